// The emotion that is set: its markup, the style attention, and its place among real recordings.

import { ask, capital, make, telling, write } from "./common.js";
import { key, MOODS, scatter } from "./scatter.js";

const SETTLE = 80; // milliseconds, so that sliders that move together are asked about once

export const mount = telling(async ({ element, onValue, trigger }) => {
  const part = (selector) => element.querySelector(selector);
  let timer;
  document.addEventListener("melisma-feeling", () => {
    clearTimeout(timer);
    timer = setTimeout(() => trigger("submit"), SETTLE);
  });
  part("button").onclick = () => {
    getSelection().selectAllChildren(part("code"));
    if (document.execCommand("copy")) write(part("button"), "Copied"); // the clipboard API needs HTTPS
  };
  const mark = maps(element, await (await ask("emotions/map")).json());
  onValue((view) => {
    write(part("code"), view.markup);
    write(part("button"), "Copy");
    write(part(".scaled"), view.note);
    write(part(".about"), view.reference ? `Of “${view.reference.label}”` : "Of each emotion's representative");
    part("table").replaceChildren(...heads(view));
    mark(view.places);
  });
  trigger("submit");
});

// A row for each head and a column for each token. A head shares 100% out within each emotion's own set.
function heads({ moods, attention, reference }) {
  const percent = (share) => Math.round(100 * share);
  const row = (name, cells) => make("tr", "", make(name ? "th" : "td", "", name), ...cells);
  const first = (index) => (index ? "" : "first");
  const title = (mood, set) => capital(mood) + (reference ? `, ${percent(reference.chances[set])}% likely` : "");
  const sets = moods.map((mood, set) => Object.assign(make("th", "first", title(mood, set)), { colSpan: attention[set][0].length }));
  const numbers = attention.flatMap(([tokens]) => tokens.map((_, index) => make("th", first(index), index + 1)));

  function cell(share, index) {
    const node = make("td", `weight ${first(index)}`, percent(share));
    node.style.setProperty("--share", share);
    return node;
  }

  const rows = attention[0].map((_, head) => row(`Head ${head + 1}`, attention.flatMap((set) => set[head].map(cell))));
  return [row("", sets), row("Token", numbers), ...rows];
}

// Returns a function that marks the setting on each map.
function maps(element, { places, emotions }) {
  const draws = [...element.querySelectorAll(".scatter")].map((field) => {
    const { kind } = field.dataset;
    const draw = scatter(field, element.querySelector(".caption"));
    const real = emotions.map((emotion, at) => ({ place: places[kind][at], title: `Recording ${at + 1}, ${emotion}`, colour: MOODS[emotion] }));
    draw(real);
    return (marks) => draw([...real, { place: marks[kind], kind: "own", label: "Your setting", title: "Your setting" }]);
  });
  element.querySelector(".legend").append(...Object.entries(MOODS).map(([mood, colour]) => key(capital(mood), "", colour)));
  return (marks) => draws.forEach((draw) => draw(marks));
}
