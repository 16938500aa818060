// The address says what is shown: #life=NAME&age=N, #forging=NAME, or else the list.
import { api } from "./api.js";
import { byId, element, portrait, showTrouble, showView } from "./dom.js";
import { briefOf, showForging } from "./forge.js";
import { showPerson } from "./talk.js";

const MOST_CARDS = 60;
const link = (query) => `#${new URLSearchParams(query)}`;
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function card(href, picture, title, ...lines) {
  const words = lines.filter(Boolean).map((line) => element("span", { className: "faint", dir: "auto" }, line));
  const heading = element("b", { dir: "auto" }, title);
  return element("li", {}, element("a", { href }, picture, element("span", { className: "words" }, heading, ...words)));
}

function showHome(server) {
  const names = server.lives.map((life) => life.name);
  const lifeCard = (life) => {
    const title = life.age === null ? life.name : `${life.name}, ${life.age}`;
    const hasNamesake = names.indexOf(life.name) !== names.lastIndexOf(life.name);
    return card(link({ life: life.id }), portrait(life.name), title, life.occupation, life.home, hasNamesake && life.id);
  };
  const jobCard = (job) => {
    const state = job.state === "failed" ? "Stopped" : "Being written";
    return card(link({ forging: job.id }), element("span", { className: "portrait unborn" }), state, briefOf(job, 90));
  };
  const list = () => {
    const words = fold(byId("filter").value).split(/\s+/);
    const matches = (life) => words.every((word) => fold(`${life.id} ${life.name} ${life.occupation} ${life.home}`).includes(word));
    const found = server.lives.filter(matches);
    byId("lives").replaceChildren(...server.unfinished.map(jobCard), ...found.slice(0, MOST_CARDS).map(lifeCard));
    const more = found.length > MOST_CARDS ? `${found.length - MOST_CARDS} more. Search to find them.` : "";
    byId("list-note").textContent = server.lives.length && !found.length ? "Nobody matches." : more;
  };
  byId("filter").hidden = server.lives.length < 10;
  byId("filter").oninput = list;
  byId("new-life").hidden = !server.forges;
  byId("how-to-forge").hidden = server.forges;
  if (server.embedded) byId("detail").value = "quick";
  list();
  showView("home", "MemoryForge");
}

byId("new-life").onsubmit = async (event) => {
  event.preventDefault();
  const button = event.target.querySelector("button");
  button.disabled = true;
  try {
    const job = await api("forgings", {}, { body: { brief: byId("brief").value, detail: byId("detail").value } });
    byId("brief").value = "";
    location.hash = link({ forging: job.id });
  } catch (error) {
    showTrouble(error);
  }
  button.disabled = false;
};

let leaving;
async function route() {
  leaving?.abort();
  const { signal } = (leaving = new AbortController());
  const address = new URLSearchParams(location.hash.slice(1));
  showTrouble(null);
  let server;
  try {
    server = await api("lives", {}, { signal });
    const id = address.get("life") ?? address.get("forging");
    const listing = server.lives.find((life) => life.id === id);
    if (id === null) showHome(server);
    else if (address.has("forging") && !listing) await showForging(id, server, signal);
    else await showPerson(id, listing, address.get("age"), server, signal);
  } catch (error) {
    if (server && !signal.aborted) showHome(server);
    showTrouble(error);
  }
}

addEventListener("hashchange", route);
route();
