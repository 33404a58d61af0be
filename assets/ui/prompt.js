// The flow decoder's attention on a cloned voice's recording.

import { attention, TIMES } from "./attention.js";
import { deckOf } from "./deck.js";

export function mount({ element }) {
  const [none, figure] = [element.querySelector(".none"), element.querySelector("figure")];
  attention(figure, deckOf(element), (hasAny) => ([none.hidden, figure.hidden] = [hasAny, !hasAny]), TIMES);
}
