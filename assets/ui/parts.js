// The parts that are sung together: which one the roll shows, their voices, and adding or removing one.

import { newId, partName, singersOf } from "./beats.js";
import { make } from "./common.js";
import { shelf } from "./shelf.js";
import { song } from "./song.js";

const MOST_PARTS = 16;

// `fromFile` adds the opened file's part of a number, or with none all of its vocal parts.
export function parts(part, fromFile) {
  const [tabs, adding, voice] = [part(".singers"), part(".add-part"), part(".part-voice")];
  let [shown, isBegun] = ["", false];

  async function turnTo(index) {
    await song.finish();
    if (index !== song.score.singer) song.cast(singersOf(song.score), index);
    tabs.children[index]?.focus();
  }

  function copy() {
    const singers = singersOf(song.score);
    let number = 1;
    while (singers.some((singer) => partName(singer) === `Harmony ${number}`)) number++;
    const notes = song.notes.map((note) => ({ ...note, id: newId() }));
    song.cast([...singers, { parts: [`Harmony ${number}`], part: 1, notes }], singers.length);
    song.choose(notes[0], notes);
    part(".sheet").focus({ preventScroll: true });
  }

  function show() {
    const { singers, singer, source } = song.score;
    const named = source ? source.parts.map((name, index) => [name, index + 1]) : [];
    const unsung = named.filter(([, number]) => !singers.some((one) => one.inFile && one.part === number));
    const now = JSON.stringify([singers.map(partName), singer, singers[singer].voice, unsung]);
    if (now === shown) return;
    [shown, isBegun] = [now, true];
    part(".parts").hidden = singers.length < 2;
    tabs.replaceChildren(...singers.map((one, index) => tab(partName(one), index)));
    const offers = [["A copy of this part", "copy"], ...(unsung.length ? [["Every vocal part", "all"], ...unsung] : [])];
    adding.replaceChildren(adding.options[0], ...offers.map((offer) => new Option(...offer)));
    [adding.value, adding.disabled] = ["", singers.length >= MOST_PARTS];
    const chosen = singers[singer].voice ?? "";
    if (![...voice.options].some(({ value }) => value === chosen)) voice.append(new Option(chosen));
    [voice.value, voice.parentElement.hidden, part(".lead").hidden] = [chosen, !singer, singer > 0];
  }

  function tab(name, index) {
    const button = Object.assign(make("button", "plain", name), { type: "button", onclick: () => turnTo(index) });
    button.setAttribute("aria-pressed", index === song.score.singer);
    return button;
  }

  shelf.watch(({ choices }) => {
    voice.replaceChildren(voice.options[0], ...choices.map((choice) => new Option(...choice)));
    shown = "";
    if (isBegun) show();
  });
  voice.onchange = () => {
    const { singers, singer } = song.score;
    song.change({ singers: singers.with(singer, { ...singers[singer], voice: voice.value }) });
  };
  adding.onchange = async () => {
    const { value } = adding;
    adding.value = "";
    await song.finish();
    if (value === "copy") copy();
    else fromFile(value === "all" ? null : Number(value));
  };
  part(".remove-part").onclick = () => song.cast(singersOf(song.score).toSpliced(song.score.singer, 1), 0);
  song.on("edit", show);
}
