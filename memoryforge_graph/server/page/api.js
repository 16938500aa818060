import { byId, stored } from "./dom.js";

let key = stored("sessionStorage", "key");
let asking;

function askForKey() {
  const dialog = byId("key-dialog");
  return (asking ??= new Promise((resolve) => {
    byId("key-note").textContent = key ? "That key was not right." : "Ask whoever started it.";
    dialog.onclose = () => {
      key = stored("sessionStorage", "key", byId("key").validity.valid ? byId("key").value.trim() : "");
      byId("key").value = "";
      asking = null;
      resolve();
    };
    dialog.showModal();
  }));
}

function unreachable(error) {
  throw error.name === "AbortError" ? error : new Error("The server cannot be reached. Is it still running?");
}

async function send(path, { body, method = body ? "POST" : "GET", signal } = {}) {
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(path, { method, headers, signal, body: JSON.stringify(body) }).catch(unreachable);
  if (response.ok) return response;
  if (response.status === 401) return askForKey().then(() => send(path, { body, method, signal }));
  const said = await response.json().catch(() => ({}));
  const message = said.error?.message ?? `The server answered ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

export async function api(name, query = {}, options = {}) {
  const response = await send(`api/${name}?${new URLSearchParams(query)}`, options);
  return response.status === 204 ? null : response.json();
}

export async function* chatChunks(request, signal) {
  const body = { ...request, stream: true, include_memories: true };
  const response = await send("v1/chat/completions", { body, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part; !(part = await reader.read().catch(unreachable)).done; ) {
    const events = (rest + part.value).split("\n\n");
    rest = events.pop();
    for (const data of events.map((event) => event.slice("data: ".length))) {
      if (data === "[DONE]") return;
      const chunk = JSON.parse(data);
      if (chunk.error) throw new Error(chunk.error.message);
      yield chunk;
    }
  }
  throw new Error("The answer was cut off.");
}
