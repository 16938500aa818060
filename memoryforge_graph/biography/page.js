const search = document.getElementById("search");
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC").toLowerCase();

// Scripts without spaces have no whole words, so a run of them is matched by its parts.
const UNSPACED = "\\u0e00-\\u0e7f\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af";
const WORD = new RegExp(`[${UNSPACED}]+|\\p{N}+(?:s\\b)?|(?:(?![${UNSPACED}])[\\p{L}\\p{M}])+`, "gu");
const isUnspaced = RegExp.prototype.test.bind(new RegExp(`^[${UNSPACED}]`));

const stems = new Map(fold(search.dataset.forms).split(" ").filter(Boolean).map((pair) => pair.split(":")));
const stemOf = (word) => stems.get(word) ?? word;

// Each piece of a findable item's text, with its words. Marks are drawn over the original text.
let items;
function readItems() {
  return all("[data-findable]").map((element) => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const pieces = [];
    while (walker.nextNode()) {
      const node = walker.currentNode;
      if (node.parentElement.closest("[data-unfindable]")) continue;
      const words = [...node.data.matchAll(WORD)].map((found) => ({ at: found.index, raw: found[0], word: fold(found[0]) }));
      if (words.length) pieces.push({ node, words, marked: null });
    }
    const also = (element.dataset.also ?? "").split(" ").map(stemOf);
    return { element, pieces, also, years: (element.dataset.years ?? "").split(" ").map(Number) };
  });
}

// A word that the page lacks has no stem here, so the endings of the page's own words are tried.
function stemsFor(word) {
  const isOnPage = items.some((item) => item.pieces.some((piece) => piece.words.some((own) => own.word === word)));
  const found = new Set([stemOf(word)]);
  if (isOnPage || stems.has(word)) return found;
  for (const [form, stem] of stems) {
    let shared = 0;
    while (shared < stem.length && form[shared] === stem[shared]) shared++;
    const ending = form.slice(shared);
    if (ending && word.endsWith(ending) && word.length - ending.length >= 3) {
      found.add(word.slice(0, -ending.length) + stem.slice(shared));
    }
  }
  return found;
}

function termsOf(query) {
  return (fold(query).replace(/['\u2019]s\b/g, "").match(WORD) ?? []).map((word) => {
    const year = /^\d{3,4}$|^\d{3}0s$/.test(word) && parseInt(word);
    return { word, stems: stemsFor(word), years: year && [year, word.endsWith("s") ? year + 9 : year] };
  });
}

// Where a term is in a piece of text, as [start, end] pairs.
function placesOf(term, piece) {
  if (!isUnspaced(term.word)) {
    return piece.words.filter((own) => term.stems.has(stemOf(own.word))).map((own) => [own.at, own.at + own.raw.length]);
  }
  return [...piece.node.data.matchAll(new RegExp(term.word, "g"))].map((found) => [found.index, found.index + term.word.length]);
}

function mark(piece, places) {
  piece.marked?.replaceWith(piece.node);
  piece.marked = null;
  if (!places.length) return;
  const marked = (piece.marked = document.createElement("span"));
  let done = 0;
  for (const [start, end] of places.sort((a, b) => a[0] - b[0])) {
    if (start < done) continue;
    const textContent = piece.node.data.slice(start, end);
    marked.append(piece.node.data.slice(done, start), Object.assign(document.createElement("mark"), { textContent }));
    done = end;
  }
  marked.append(piece.node.data.slice(done));
  piece.node.replaceWith(marked);
  marked.closest("details")?.setAttribute("open", "");
}

function filter() {
  if (!items && !search.value) return;
  items ??= readItems();
  const terms = termsOf(search.value);
  for (const { element, pieces, also, years } of items) {
    const inYears = (term) => term.years && years[0] <= term.years[1] && term.years[0] <= years[1];
    const holds = (term) =>
      inYears(term) || also.some((stem) => term.stems.has(stem)) || pieces.some((piece) => placesOf(term, piece).length);
    element.hidden = !terms.every(holds);
    element.classList.toggle("in-years", terms.some(inYears));
    for (const piece of pieces) mark(piece, element.hidden ? [] : terms.flatMap((term) => placesOf(term, piece)));
  }
  for (const section of all("section")) {
    section.hidden = terms.length > 0 && !section.querySelector("[data-findable]:not([hidden])");
  }
  const count = items.filter((item) => !item.element.hidden).length;
  document.getElementById("found").textContent = terms.length ? `${count || "Nothing"} found` : "";
  document.body.classList.toggle("searching", terms.length > 0);
}

// Each entry of the browser's history holds its search, and the link by which it was left.
function record(method, state, hash) {
  try {
    // In a notebook's frame, an address would be relative to the notebook itself.
    history[method](state, "", location.protocol === "about:" ? undefined : hash);
  } catch {
    // A browser may limit how often the history changes. The page works without it.
  }
}

const targetOf = (hash) => document.getElementById(hash.slice(1)) ?? document.getElementById(decodeURIComponent(hash.slice(1)));

function unfold(target) {
  if (target?.matches(".card")) all("details", target).forEach((list) => (list.open = true));
}

function goTo(target) {
  if (!target) return;
  unfold(target);
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

search.addEventListener("input", () => {
  record(history.state?.searched ? "replaceState" : "pushState", { query: search.value, searched: true }, "#");
  filter();
  const top = document.querySelector("header").getBoundingClientRect().bottom + scrollY;
  if (scrollY > top || search.value) scrollTo(0, top);
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const hash = link.getAttribute("href");
  record("replaceState", { ...history.state, link: all("a").indexOf(link) });
  record("pushState", {}, hash);
  search.value = "";
  filter();
  goTo(targetOf(hash));
});

function restore() {
  search.value = history.state?.query ?? "";
  filter();
  unfold(targetOf(location.hash));
  all("a")[history.state?.link]?.focus({ preventScroll: true });
}
addEventListener("popstate", restore);
addEventListener("pageshow", restore);

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.focus({ preventScroll: true });
  } else if (event.key === "Enter" && event.target === search && search.value && !event.isComposing) {
    goTo(document.querySelector("[data-findable]:not([hidden])"));
  }
});
