// An opened file: its name and opening lines. The whole text stays on the server.

import { encodings } from "./encodings.js";

export function mount({ element, onValue, trigger }) {
  const part = (selector) => element.querySelector(selector);
  part("select").append(...encodings());
  part("select").onchange = (event) => trigger("submit", { encoding: event.target.value });
  part(".edit").onclick = () => trigger("edit");
  part(".close").onclick = () => trigger("clear");
  onValue((card) => {
    part(".document").hidden = !("name" in card);
    for (const name of ["name", "about", "opening", "problem"]) part(`.${name}`).textContent = card[name] ?? "";
    part("select").value = card.encoding ?? "";
    part(".edit").hidden = !card.editable;
  });
}
