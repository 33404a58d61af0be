// Tells Gradio's handlers who is visiting, and keeps their lists of voices in step with the shelf.

import { visitor } from "./common.js";
import { shelf } from "./shelf.js";

let begin;
export const session = new Promise((resolve) => (begin = resolve));

export function mount({ onValue, trigger }) {
  onValue((visit) => begin(visit.session));
  trigger("submit", { key: visitor });
  session.then(() => shelf.keepFresh((change) => trigger("apply", { use: null, renamed: {}, ...change })));
}
