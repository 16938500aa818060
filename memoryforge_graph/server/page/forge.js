// Watch a life being written. The server keeps all its progress, so the page only asks.
import { api } from "./api.js";
import { byId, element, showTrouble, showView } from "./dom.js";

const MILLISECONDS_BETWEEN_LOOKS = 1000;
const stages = [...byId("stages").children];

export function briefOf(job, longest) {
  if (job.has_secrets) return "Someone with a secret";
  return job.brief.length > longest ? `${job.brief.slice(0, longest)}…` : job.brief;
}

function hideWhatIsWritten(isHidden) {
  byId("so-far").open = byId("so-far").firstElementChild.hidden = !isHidden;
}

export async function showForging(id, server, signal) {
  const look = (skip) => api("forging", { id, skip }, { signal });
  const act = (method) => api("forging", { id }, { method });
  let job = await look(0);
  let seen = 0;
  byId("cast").replaceChildren();
  byId("written").replaceChildren();
  byId("forging-brief").textContent = briefOf(job, 200);
  hideWhatIsWritten(false);
  byId("meet").href = `#${new URLSearchParams({ life: id })}`;
  byId("retry").onclick = () => act("POST").catch(showTrouble);
  byId("discard").onclick = () => {
    if (confirm("Discard all that has been written of this life?")) act("DELETE").then(() => (location.hash = ""), showTrouble);
  };
  showView("forging", "A new life · MemoryForge");
  while (!signal.aborted) {
    job.written.forEach(add);
    seen += job.written.length;
    showProgress(job, server);
    if (job.state === "done") return;
    await new Promise((resolve) => setTimeout(resolve, MILLISECONDS_BETWEEN_LOOKS));
    try {
      job = await look(seen);
      showTrouble(null);
    } catch (error) {
      // A server that was restarted knows a finished life only by its file.
      if (error.status === 404) return location.reload();
      job.written = [];
      showTrouble(error);
    }
  }
}

function add(item) {
  if (item.kind === "secrets") {
    byId("forging-brief").textContent = briefOf({ has_secrets: true });
    return hideWhatIsWritten(true);
  }
  const [list, key] = [byId(item.kind === "memory" ? "written" : "cast"), `${item.kind} ${item.id}`];
  const title = item.title && element("b", { dir: "auto" }, item.title);
  const when = item.when && element("small", {}, item.when);
  const view = element("li", { className: item.kind }, when, title, element("span", { dir: "auto" }, item.text));
  view.dataset.key = key;
  // The last check may write a memory again.
  [...list.children].find((other) => other.dataset.key === key)?.remove();
  list[item.kind === "memory" ? "prepend" : "append"](view);
}

function showProgress(job, server) {
  const isDone = job.state === "done";
  const at = isDone ? stages.length : stages.findIndex((stage) => stage.dataset.stage === job.stage);
  stages.forEach((stage, index) => {
    stage.classList.toggle("past", index < at);
    stage.ariaCurrent = index === at && job.state === "running" ? "step" : null;
  });
  const count = byId("written").children.length;
  const status = {
    waiting: "Waiting for its turn.",
    running: count ? `${count} ${count === 1 ? "memory" : "memories"} so far.` : `At work${job.step && `: ${job.step}`}.`,
    failed: job.error,
    done: "The life is written.",
  }[job.state];
  if (byId("forging-status").textContent !== status) byId("forging-status").textContent = status;
  byId("forging-status").classList.toggle("error", job.state === "failed");
  const slow = server.embedded ? "The local model needs twenty minutes or more. " : "";
  byId("forging-hint").textContent = isDone ? "" : `${slow}You can leave this page, or restart the server. Nothing is lost.`;
  byId("meet").hidden = !isDone;
  byId("retry").hidden = job.state !== "failed";
  byId("discard").hidden = isDone;
}
