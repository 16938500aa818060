const search = document.getElementById("search");
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("\u2019", "'").toLowerCase();
const items = [...document.querySelectorAll("[data-findable]")].map((item) => {
  const heading = item.closest("section").querySelector("h2").textContent;
  return [item, fold(`${heading} ${item.textContent}`)];
});

function filter() {
  const words = fold(search.value).split(/\s+/).filter(Boolean);
  for (const [item, text] of items) item.hidden = !words.every((word) => text.includes(word));
  for (const section of document.querySelectorAll("section")) {
    section.hidden = words.length > 0 && !section.querySelector("[data-findable]:not([hidden])");
  }
  const count = items.filter(([item]) => !item.hidden).length;
  document.getElementById("found").textContent = words.length ? `${count} found` : "";
}
search.addEventListener("input", filter);

// In a notebook's frame, following a link would load the notebook itself.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link) return;
  event.preventDefault();
  search.value = "";
  filter();
  document.getElementById(decodeURIComponent(link.getAttribute("href").slice(1)))?.scrollIntoView();
});
