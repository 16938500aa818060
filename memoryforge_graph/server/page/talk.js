// One person: a conversation for each age, beside the page of their life.
import { api, chatChunks } from "./api.js";
import { byId, element, portrait, showView, stored } from "./dom.js";

const QUESTIONS = {
  child: ["Who do you live with?", "What do you like to do all day?", "What are you afraid of?"],
  adult: ["What is your earliest memory?", "Who matters most to you, and why?", "Tell me about a day that changed things."],
};
const SECONDS_BEFORE_A_HINT = 8;
const [slider, message, scroller] = ["age", "message", "scroller"].map(byId);
let person, exchanges, answering;

// The age is null for the present, which may be later than the last birthday.
const chosenAge = () => (slider.hidden || slider.value === slider.max ? null : Number(slider.value));
const modelName = () => (chosenAge() === null ? person.id : `${person.id}@${chosenAge()}`);

function userId() {
  const random = crypto.getRandomValues(new Uint32Array(4)).join("-");
  return stored("localStorage", "user") ?? stored("localStorage", "user", `web-${random}`);
}

export async function showPerson(id, listing, age, server, signal) {
  person = { id, server, ...(await api("life", { id }, { signal })) };
  signal.onabort = () => answering?.abort();
  byId("portrait").replaceChildren(portrait(person.name));
  byId("name").textContent = person.name;
  byId("about").textContent = ["Synthetic person", listing?.occupation, listing?.home].filter(Boolean).join(" · ");
  slider.hidden = person.years.length < 2;
  slider.max = Math.max(0, person.years.length - 1);
  slider.value = /^\d+$/.test(age) ? age : slider.max;
  message.value = "";
  showView("person", `${person.name} · MemoryForge`);
  showPane("talk");
  showLife(person.page);
  openConversation();
}

// A new frame, since setting `srcdoc` on the old one would add a step to the browser's history.
function showLife(page) {
  byId("life").replaceWith(element("iframe", { id: "life", title: byId("life").title, srcdoc: page }));
}

function showPane(name) {
  byId("person").dataset.pane = name;
  for (const pane of ["talk", "read"]) byId(`show-${pane}`).ariaPressed = pane === name;
}

function openConversation() {
  answering?.abort();
  const [age, name] = [chosenAge(), person.given_name];
  const when = age === null ? "today" : `in ${person.years[age]}`;
  const label = slider.hidden ? "Today" : `Age ${slider.value}`;
  byId("age-label").replaceChildren(element("b", {}, label), slider.hidden ? "" : ` ${when}`);
  slider.ariaValueText = `${label}, ${when}`;
  byId("invitation").textContent =
    age === null
      ? `Ask ${name} anything.${slider.hidden ? "" : " Move the slider to meet a younger self."}`
      : `It is ${person.years[age]}. ${name} has just turned ${age}, and knows nothing of what comes next.`;
  const questions = QUESTIONS[age !== null && age < 14 ? "child" : "adult"];
  byId("suggestions").replaceChildren(...questions.map((text) => element("button", { onclick: () => ask(text) }, text)));
  message.placeholder = `Say something to ${name}`;
  exchanges = stored("sessionStorage", `talk ${modelName()}`) ?? [];
  byId("exchanges").replaceChildren(...exchanges.map((exchange) => exchangeView(exchange).item));
  showWhetherEmpty();
  scroller.scrollTop = scroller.scrollHeight;
}

function showWhetherEmpty() {
  byId("opening").hidden = byId("exchanges").children.length > 0;
  byId("start-over").disabled = !byId("opening").hidden;
}

function exchangeView({ question, answer, memories }) {
  const speaker = (name) => element("span", { className: "unseen" }, `${name}: `);
  const said = element("p", { className: "answer", dir: "auto" }, answer);
  const asked = element("p", { className: "question", dir: "auto" }, question);
  const item = element("li", {}, speaker("You"), asked, speaker(person.given_name), said, memories && memoriesView(memories));
  return { item, said };
}

function memoriesView(memories) {
  const heading = element("p", { className: "faint" }, memories.length ? "What came to mind" : "No memory came to mind");
  return element("div", { className: "memories" }, heading, ...memories.map(memoryView));
}

function memoryView(memory) {
  const title = element("span", { dir: "auto" }, memory.title || memory.text);
  const summary = element("summary", {}, title, element("small", {}, memory.when));
  const hindsight = memory.hindsight && element("p", { className: "hindsight", dir: "auto" }, `Looking back: ${memory.hindsight}`);
  const find = memory.kind !== "note" && element("button", { className: "quiet", onclick: () => findInLife(memory.id) }, "Find it in the life →");
  const view = element("details", {}, summary, element("p", { dir: "auto" }, memory.text), hindsight, find);
  view.dataset.kind = memory.kind;
  return view;
}

async function findInLife(id) {
  showPane("read");
  const entry = () => byId("life").contentDocument.getElementById(`memory-${id}`);
  if (!entry()) {
    // The memory may have been written since the life was opened.
    showLife((await api("life", { id: person.id })).page);
    await new Promise((loaded) => (byId("life").onload = loaded));
  }
  const target = entry() ?? byId("life").contentDocument.getElementById("secrets");
  if (!target) return;
  // The life's page follows its own links: it clears its search, unfolds, and moves the focus.
  const link = element("a", { href: `#${encodeURIComponent(target.id)}` });
  target.append(link);
  link.click();
  link.remove();
}

// Follow the answer as it grows, unless the reader has scrolled up.
function keepingToTheEnd(change) {
  const isAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 60;
  change();
  if (isAtEnd) scroller.scrollTop = scroller.scrollHeight;
}

async function ask(question) {
  if (answering || !question) return;
  const [earlier, model, exchange] = [exchanges, modelName(), { question, answer: "" }];
  const { item, said } = exchangeView(exchange);
  const messages = earlier.flatMap((past) => [
    { role: "user", content: past.question },
    { role: "assistant", content: past.answer },
  ]);
  messages.push({ role: "user", content: question });
  byId("exchanges").querySelector(".failed")?.remove();
  byId("exchanges").append(item);
  showWhetherEmpty();
  scroller.scrollTop = scroller.scrollHeight;
  if (document.activeElement === document.body || document.activeElement.closest("#opening")) scroller.focus();
  const slow = person.server.embedded ? "The local model may still be loading, which can take minutes the first time." : "Still thinking. A first answer takes longer, while the life is indexed.";
  const hint = element("p", { className: "faint" }, slow);
  const timer = setTimeout(() => exchange.answer || keepingToTheEnd(() => item.append(hint)), SECONDS_BEFORE_A_HINT * 1000);
  answering = new AbortController();
  byId("send").textContent = "Stop";
  said.ariaBusy = true;
  try {
    const user = person.server.remembers ? userId() : undefined;
    for await (const chunk of chatChunks({ model, messages, user }, answering.signal)) {
      hint.remove();
      exchange.answer += chunk.choices[0].delta.content ?? "";
      exchange.memories = chunk.memories;
      keepingToTheEnd(() => (said.textContent = exchange.answer));
    }
    keepingToTheEnd(() => item.append(memoriesView(exchange.memories)));
    stored("sessionStorage", `talk ${model}`, [...earlier, exchange]);
    earlier.push(exchange);
    byId("announcer").textContent = exchange.answer;
  } catch (error) {
    const cause = error.name === "AbortError" ? "Stopped." : error.message;
    const again = element("button", { className: "quiet", onclick: () => ask(question) }, "Ask again");
    item.className = "failed";
    keepingToTheEnd(() => item.append(element("p", { className: "error", role: "alert" }, cause, " ", again)));
  } finally {
    clearTimeout(timer);
    hint.remove();
    said.ariaBusy = false;
    answering = null;
    byId("send").textContent = "Send";
  }
}

byId("composer").onsubmit = (event) => {
  event.preventDefault();
  if (answering) return answering.abort();
  ask(message.value.trim());
  message.value = "";
};
message.onkeydown = (event) => {
  if (event.key === "Escape") answering?.abort();
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  if (!answering) byId("composer").requestSubmit();
};
slider.oninput = openConversation;
slider.onchange = () => {
  const age = chosenAge() === null ? {} : { age: chosenAge() };
  history.replaceState(null, "", `#${new URLSearchParams({ life: person.id, ...age })}`);
};
byId("start-over").onclick = () => {
  stored("sessionStorage", `talk ${modelName()}`, []);
  openConversation();
  message.focus();
};
byId("show-talk").onclick = () => showPane("talk");
byId("show-read").onclick = () => showPane("read");
