// The roll from the keyboard, and typing on a note.

import { exact } from "./beats.js";
import { fromWritten, moved, newNote, song, withPlaced, written } from "./song.js";

const neighbour = (step) => (song.current ? song.notes[song.notes.indexOf(song.current) + step] : song.notes[0]);

// `actions` are those that the roll cannot do itself: { type, play }.
export function keys(roll, actions) {
  const move = (beats, semitones) => song.alter(song.selection, moved(song.selection, beats, semitones));
  const go = (note) => note && song.choose(note);
  const extend = (note) => note && song.chooseUpTo(note);
  const table = {
    ArrowLeft: () => go(neighbour(-1)),
    ArrowRight: () => go(neighbour(1)),
    Home: () => go(song.notes[0]),
    End: () => go(song.notes.at(-1)),
    "Shift+ArrowLeft": () => extend(neighbour(-1)),
    "Shift+ArrowRight": () => extend(neighbour(1)),
    "Shift+Home": () => extend(song.notes[0]),
    "Shift+End": () => extend(song.notes.at(-1)),
    "Ctrl+a": () => song.choose(song.current ?? song.notes[0], song.notes),
    ArrowUp: () => move(0, 1),
    ArrowDown: () => move(0, -1),
    "Shift+ArrowUp": () => move(0, 12),
    "Shift+ArrowDown": () => move(0, -12),
    "Ctrl+ArrowLeft": () => move(-song.snap, 0),
    "Ctrl+ArrowRight": () => move(song.snap, 0),
    "Ctrl+Shift+ArrowLeft": () => lengthen(-song.snap),
    "Ctrl+Shift+ArrowRight": () => lengthen(song.snap),
    Escape: () => song.choose(),
    n: add,
    Delete: () => song.remove(),
    Backspace: () => song.remove(),
    Enter: actions.type,
    "Ctrl+z": () => song.undo(),
    "Ctrl+Shift+z": () => song.redo(),
    "Ctrl+y": () => song.redo(),
  };
  const inPlace = {
    " ": actions.play,
    "+": () => roll.zoom(1),
    "=": () => roll.zoom(1),
    "-": () => roll.zoom(-1),
  };

  roll.sheet.onkeydown = (event) => {
    if (event.target !== roll.sheet || event.altKey) return;
    const [ctrl, key] = [event.ctrlKey || event.metaKey, event.key.length === 1 ? event.key.toLowerCase() : event.key];
    const edit = table[`${ctrl ? "Ctrl+" : ""}${event.shiftKey ? "Shift+" : ""}${key}`];
    const action = edit ?? (!ctrl && inPlace[key]);
    if (!action) return;
    event.preventDefault();
    action();
    if (edit && song.current) roll.reveal(song.current);
  };
}

function lengthen(beats) {
  const note = song.current;
  if (note && note.to + beats > note.from + 1 / 64) song.alter([note], () => ({ to: exact(note.to + beats) }));
}

// After the note in hand, and like it. What follows makes room.
function add() {
  const before = song.current ?? song.notes.at(-1) ?? { from: -1, to: 0, pitch: 60 };
  const note = newNote(before.to, 2 * before.to - before.from, before.pitch);
  const later = song.notes.filter(({ from }) => from >= before.to);
  const push = moved(later, Math.max(note.to - (later[0]?.from ?? Infinity), 0), 0);
  song.change({ notes: withPlaced(song.notes, [note, ...later.map((other) => ({ ...other, ...push(other) }))]) });
  song.choose(note);
}

// Returns a function that opens the field on the note in hand. A space or a hyphen moves on to the next.
export function typing(roll, field) {
  let id = null;

  function open() {
    const note = song.current;
    if (!note) return;
    [id, field.hidden, field.value] = [note.id, false, written(note)];
    roll.put(field, note);
    roll.reveal(note);
    field.focus({ preventScroll: true });
    field.select();
  }

  function save() {
    const notes = song.notes.filter((note) => note.id === id && written(note) !== field.value);
    const typed = fromWritten(field.value);
    song.alter(notes, ({ syllable, ipa }) => ({ ...typed, ipa: typed.syllable === syllable ? ipa : null }));
  }

  function close() {
    id = null;
    if (document.activeElement === field) roll.sheet.focus({ preventScroll: true });
    field.hidden = true;
  }

  function step(by) {
    save();
    const next = by && neighbour(by);
    if (!next) return close();
    song.choose(next);
    open();
  }

  field.onblur = () => id !== null && step(0);
  field.oninput = (event) => !event.isComposing && /^[-\s]$/.test(event.data ?? "") && /[-\s]$/.test(field.value) && step(1);
  field.onkeydown = (event) => {
    if (event.isComposing || !["Enter", "Tab", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape") close();
    else step(event.key === "Enter" ? 0 : event.shiftKey ? -1 : 1);
  };
  song.unfinished.add(save);
  return open;
}
