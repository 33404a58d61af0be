// Readings of the text with several seeds. The one that is kept becomes the take.

import { button } from "./common.js";
import { deckOf } from "./deck.js";
import { tray } from "./tray.js";

export function mount({ element, trigger }) {
  element.querySelector(".more").onclick = () => trigger("submit");
  tray(element.querySelector(".tray"), deckOf(element), "takes", {
    extras: ({ name }) => [button("quiet", "Keep", () => trigger("apply", { name }))],
  });
}
