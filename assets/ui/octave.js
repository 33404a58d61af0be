// The octave that suits the voice, one click away.

import { asParts } from "./beats.js";
import { song } from "./song.js";

export function mount({ element, onValue, trigger }) {
  const [label, button] = element.querySelector("p").children;
  let timer;

  function refresh() {
    clearTimeout(timer);
    if (!song.notes.length) return show({});
    timer = setTimeout(() => trigger("submit", { score: asParts({ ...song.score, accompaniment: [] }).scores[0] }), 300);
  }

  function show({ voice, suggested, transpose }) {
    const octaves = Math.abs(suggested / 12);
    const move = `${octaves === 1 ? "an octave" : `${octaves} octaves`} ${suggested < 0 ? "down" : "up"}`;
    const suits = Math.abs(suggested - transpose) <= 6;
    label.textContent = !voice ? "" : suits ? `This octave suits ${voice}.` : `${voice} would sing it best`;
    button.hidden = !voice || suits;
    button.textContent = suggested ? move : "as written";
    button.onclick = () => trigger("apply", { semitones: suggested });
  }

  onValue(show);
  song.on("edit", refresh);
  document.addEventListener("melisma-singer", refresh);
  refresh();
}
