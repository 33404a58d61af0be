// The whole lyric as text. What is typed goes on the notes when the box is left, and before the song is used.

import { asData } from "./beats.js";
import { ask } from "./common.js";
import { song, written } from "./song.js";

const UNSPACED = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]{2}\p{P}*$/u; // a sign to a note needs no hyphen

export function mount({ element }) {
  const [box, button, problem] = ["textarea", "button", ".problem"].map((selector) => element.querySelector(selector));
  let shown = "";
  let work = Promise.resolve();

  const isTyped = () => box.value !== shown;

  // Words that are not yet on the notes are never overwritten.
  function show() {
    const wasTyped = isTyped();
    shown = asText(song.notes);
    if (!wasTyped) box.value = shown;
    button.hidden = !isTyped();
    if (!isTyped()) problem.textContent = "";
  }

  async function fit() {
    if (!isTyped()) return;
    const [{ score }, text] = [song, box.value];
    try {
      const { notes, warnings } = await (await ask("scores/lyrics", {}, { score: asData(score), text })).json();
      const words = new Map(score.notes.map(({ id }, index) => [id, notes[index]]));
      await song.gesture;
      if (box.value === text) shown = text;
      song.alter(song.notes, ({ id }) => words.get(id));
      show();
      problem.textContent = warnings.join(" ");
    } catch (error) {
      problem.textContent = error.message;
    }
  }

  const finish = () => (work = work.then(fit));
  box.oninput = () => (button.hidden = !isTyped());
  box.onchange = button.onclick = finish;
  song.unfinished.add(finish);
  element.closest(".bench").addEventListener("melisma-preview", ({ detail }) => {
    Object.assign(detail, { text: shown, language: song.score.language ?? null });
  });
  song.on("open", () => (box.value = shown));
  song.on("edit", show);
  show();
}

// A line ends at a rest, or at the end of a sentence.
function asText(notes) {
  if (!notes.some(({ syllable }) => syllable)) return "";
  const parts = notes.map((note, index) => {
    const next = notes[index + 1];
    if (note.joins_next && next?.syllable) return UNSPACED.test(note.syllable + next.syllable) ? note.syllable : written(note);
    const breaks = next?.syllable && !note.joins_next && (next.from - note.to >= 0.5 || /[.!?。]$/.test(note.syllable));
    return (written(note) || "_") + (breaks ? "\n" : " ");
  });
  return parts.join("").trim();
}
