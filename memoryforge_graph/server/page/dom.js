export const byId = (id) => document.getElementById(id);

// Strings become text nodes, so that no text of a life or a model is ever read as markup.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function portrait(name) {
  const words = name.split(/\s+/).filter(Boolean);
  const initials = [words[0], words.slice(1).at(-1)].map((word) => [...(word ?? "")][0] ?? "").join("");
  const made = element("span", { className: "portrait", ariaHidden: "true" }, initials);
  made.style.setProperty("--hue", [...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 360, 0));
  return made;
}

export function showView(id, title) {
  for (const view of document.querySelectorAll("main")) view.hidden = view.id !== id;
  document.title = title;
  byId(id).querySelector("h1").focus({ preventScroll: true });
}

export function showTrouble(error) {
  if (error?.name === "AbortError") return;
  byId("trouble").textContent = error?.message ?? "";
  byId("trouble").hidden = !error;
}

// A browser may refuse storage, or run out of it. The page then forgets on a reload.
export function stored(storage, name, value) {
  try {
    if (value !== undefined) window[storage].setItem(name, JSON.stringify(value));
    return JSON.parse(window[storage].getItem(name));
  } catch {
    return value ?? null;
  }
}
