// The roll under a mouse or a finger. A gesture is a function from where the pointer is to the notes as they would be.

import { exact, tempoMap } from "./beats.js";
import { HIGHEST, LOWEST, moved, newNote, song, withChanges, withPlaced } from "./song.js";

const SLACK = 4; // pixels that a click may wander
const BEND_RATE = 40; // points a second
const MOST_POINTS = 200;
const WIDEST_BEND = 12; // semitones

function snapped(beats, round = Math.round) {
  const { pickup } = song.score;
  return exact(pickup + round((beats - pickup) / song.snap) * song.snap);
}

export function gestures(roll, isDrawing, type) {
  const { sheet } = roll;

  sheet.onpointerdown = (down) => {
    if (down.button || !down.isPrimary || down.target.matches("input")) return;
    const wasTyping = !roll.part(".typing").hidden;
    sheet.focus({ preventScroll: true });
    const note = song.notes.find(({ id }) => `note-${id}` === down.target.closest(".note")?.id);
    const start = roll.pointed(down);
    if (isDrawing()) return track(down, drawing(start), true);
    if (!note) return wasTyping || track(down, adding(start), true);
    if (down.shiftKey) return song.chooseUpTo(note);
    const isGrip = down.target.matches(".grip");
    song.choose(note, song.chosen.has(note.id) && !isGrip ? song.selection : []);
    track(down, isGrip ? resizing(note, start) : moving(start), false, () => song.choose(note));
  };
  sheet.ondblclick = (event) => !isDrawing() && !event.target.matches("input") && type();

  function track(down, gesture, actsAtOnce, clicked) {
    let isDrag = false;
    const follow = (event) => song.sketch(gesture(roll.pointed(event), isDrag));
    let end;
    song.gesture = new Promise((ended) => {
      end = () => ended((song.gesture = sheet.onpointermove = sheet.onpointerup = sheet.onpointercancel = null));
    });
    sheet.setPointerCapture(down.pointerId);
    if (actsAtOnce && down.pointerType !== "touch") follow(down); // a finger may be about to scroll
    sheet.onpointermove = (event) => {
      isDrag ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > SLACK;
      if (isDrag) follow(event);
    };
    sheet.onpointerup = (event) => {
      end();
      if (isDrag || actsAtOnce) follow(event);
      else clicked();
      song.keep();
    };
    sheet.onpointercancel = () => {
      end();
      song.sketch();
    };
  }
}

function adding(start) {
  const { notes } = song;
  const from = Math.max(snapped(start.beats, Math.floor), notes.findLast(({ to }) => to <= start.beats)?.to ?? 0);
  const room = notes.find((note) => note.from > from)?.from ?? Infinity;
  const pitch = Math.max(LOWEST, Math.min(Math.round(start.pitch), HIGHEST));
  const note = newNote(from, Math.min(from + Math.max(1, song.snap), room), pitch);
  return ({ beats }, isDrag) => {
    song.choose(note);
    const to = isDrag ? Math.max(snapped(beats, Math.ceil), exact(from + song.snap)) : note.to;
    return withPlaced(notes, [{ ...note, to }]);
  };
}

function moving(start) {
  const { notes, selection, current } = song;
  return ({ beats, pitch }) => {
    const along = Math.round((beats - start.beats) / song.snap) && snapped(current.from + beats - start.beats) - current.from;
    return withChanges(notes, selection, moved(selection, along, Math.round(pitch - start.pitch)));
  };
}

function resizing(note, start) {
  const { notes } = song;
  const soonest = Math.min(exact(note.from + song.snap), note.to);
  return ({ beats }) => withChanges(notes, [note], () => ({ to: Math.max(snapped(note.to + beats - start.beats), soonest) }));
}

// The stroke is written into every note that it passes over.
function drawing(start) {
  const { seconds } = tempoMap(song.score.tempos);
  let { notes } = song;
  let last = start;

  function bent({ from, to, pitch, bend }, left, right) {
    const count = Math.max(8, Math.min(Math.round((seconds(to) - seconds(from)) * BEND_RATE), MOST_POINTS));
    const step = (to - from) / (count - 1);
    return Array.from({ length: count }, (_, index) => {
      const beats = from + index * step;
      if (beats < left.beats - step / 2 || beats > right.beats + step / 2) {
        return bend[Math.round((index / (count - 1)) * (bend.length - 1))] ?? 0;
      }
      const share = Math.max(0, Math.min((beats - left.beats) / (right.beats - left.beats || 1), 1));
      const drawn = left.pitch + share * (right.pitch - left.pitch) - pitch;
      return Number(Math.max(-WIDEST_BEND, Math.min(drawn, WIDEST_BEND)).toFixed(2));
    });
  }

  return (point, isDrag) => {
    const [left, right] = [last, point].sort((one, other) => one.beats - other.beats);
    const crossed = notes.filter(({ from, to }) => from <= right.beats && to > left.beats);
    if (crossed.length) song.choose(crossed[0], notes.filter((note) => isDrag && song.chosen.has(note.id)));
    if (isDrag) notes = withChanges(notes, crossed, (note) => ({ bend: bent(note, left, right) }));
    last = point;
    return notes;
  };
}
