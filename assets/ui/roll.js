// The piano roll's picture. Only the notes near the view are in the document, so a whole song stays smooth.

import { barAt, barLength, barStart, pitchName } from "./beats.js";
import { make } from "./common.js";
import { HIGHEST, LOWEST, song, written } from "./song.js";

const ZOOMS = [8, 16, 24, 32, 40, 48, 56, 72, 96, 128, 192, 256]; // pixels to a quarter note
const SPARE_BARS = 8;
const BLACK = new Set([1, 3, 6, 8, 10]);

export class Roll {
  row = matchMedia("(pointer: coarse)").matches ? 26 : 22; // pixels to a semitone
  beat = 48;
  layers = []; // functions that draw more, given the quarter notes in view
  #nodes = new Map(); // by note
  #frame = 0;
  #isFramed = false;

  constructor(scroller) {
    this.scroller = scroller;
    this.part = (selector) => scroller.querySelector(selector);
    this.sheet = this.part(".sheet");
    for (let pitch = HIGHEST; pitch >= LOWEST; pitch--) {
      const isBlack = BLACK.has(pitch % 12);
      const key = make("span", isBlack ? "black" : pitch % 12 ? "" : "tonic", isBlack ? "" : pitchName(pitch));
      this.part(".keys").append(key);
    }
    scroller.onscroll = () => this.redraw();
    new ResizeObserver(() => this.redraw()).observe(scroller);
    song.on("draw", () => this.redraw());
    song.on("open", () => (this.#isFramed = false));
  }

  x = (beats) => beats * this.beat;
  y = (pitch) => (HIGHEST - pitch + 0.5) * this.row; // of its middle

  get #view() {
    const { clientWidth, clientHeight } = this.scroller;
    return { width: clientWidth - this.part(".keys").offsetWidth, height: clientHeight - this.part(".ruler").offsetHeight };
  }

  pointed({ clientX, clientY }) {
    const { left, top } = this.sheet.getBoundingClientRect();
    return { beats: Math.max((clientX - left) / this.beat, 0), pitch: HIGHEST + 0.5 - (clientY - top) / this.row };
  }

  zoom(steps) {
    const first = this.scroller.scrollLeft / this.beat;
    this.beat = ZOOMS[ZOOMS.indexOf(this.beat) + steps] ?? this.beat;
    this.#size();
    this.scroller.scrollLeft = this.x(first);
    this.redraw();
  }

  reveal({ from, to = from, pitch }) {
    const { scroller } = this;
    const { width, height } = this.#view;
    this.#size();
    if (this.x(from) < scroller.scrollLeft || this.x(to) > scroller.scrollLeft + width) {
      scroller.scrollLeft = this.x(from) - width / 8;
    }
    // No further than it must, so that the rest of the tune stays in sight. A syllable stands above its note.
    const [most, least] = [this.y(pitch) - 1.5 * this.row, this.y(pitch) + this.row - height];
    if (scroller.scrollTop > most) scroller.scrollTop = most;
    else if (scroller.scrollTop < least) scroller.scrollTop = least;
  }

  redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (this.scroller.clientWidth) this.#draw();
    });
  }

  #size() {
    const bar = barLength(song.score);
    const end = Math.max(song.notes.at(-1)?.to ?? 0, this.#view.width / this.beat);
    const sizes = {
      row: this.row,
      height: (HIGHEST - LOWEST + 1) * this.row,
      beat: this.beat,
      bar: this.x(bar),
      pickup: this.x(song.score.pickup),
      step: this.x(song.snap) >= 12 ? this.x(song.snap) : this.x(bar),
      width: this.x((Math.ceil(end / bar) + SPARE_BARS) * bar),
    };
    for (const [name, size] of Object.entries(sizes)) this.scroller.style.setProperty(`--${name}`, `${size}px`);
  }

  // A short tune is shown whole, and a long one from its first note.
  #frameScore() {
    const { width, height } = this.#view;
    const end = song.notes.at(-1)?.to ?? 16;
    this.beat = ZOOMS.find((zoom, index) => zoom >= 48 && (zoom >= 96 || ZOOMS[index + 1] * end > width));
    this.#size();
    const pitches = song.notes.length ? song.notes.slice(0, 32).map(({ pitch }) => pitch) : [65];
    this.scroller.scrollTop = this.y((Math.min(...pitches) + Math.max(...pitches)) / 2) - height / 2;
    const first = this.x(song.notes[0]?.from ?? 0);
    this.scroller.scrollLeft = first > width / 2 ? first - width / 8 : 0;
    this.#isFramed = true;
  }

  #draw() {
    if (this.#isFramed) this.#size();
    else this.#frameScore();
    const { width } = this.#view;
    const [first, last] = [-0.5, 1.5].map((views) => Math.max(this.scroller.scrollLeft + views * width, 0) / this.beat);
    const near = ({ from, to }) => to > first && from < last;
    this.#drawNotes(song.notes.filter((note) => near(note) || note.id === song.cursor));
    this.#drawBars(first, last);
    const stroke = ({ from, to, pitch }) => `M${this.x(from) + 1} ${this.y(pitch)}H${this.x(to) - 1}`;
    this.part(".backing").setAttribute("d", song.score.accompaniment.filter(near).map(stroke).join(""));
    const others = song.score.singers.toSpliced(song.score.singer, 1).flatMap(({ notes }) => notes.filter(near));
    this.part(".others").setAttribute("d", others.map(stroke).join(""));
    this.part(".bends").setAttribute("d", song.notes.filter(near).map((note) => this.#bend(note)).join(""));
    for (const layer of this.layers) layer(first, last);
  }

  #bend({ from, to, pitch, bend }) {
    const values = bend.length === 1 ? [bend[0], bend[0]] : bend;
    const along = (index) => this.x(from + ((to - from) * index) / (values.length - 1));
    return values.map((value, index) => `${index ? "L" : "M"}${along(index)} ${this.y(pitch + value)}`).join("");
  }

  #drawBars(first, last) {
    const { score } = song;
    const every = Math.ceil(32 / this.x(barLength(score)));
    const numbers = [];
    for (let bar = Math.max(barAt(score, first), 1); barStart(score, bar) < last; bar++) {
      if ((bar - 1) % every) continue;
      numbers.push(make("span", "", bar));
      numbers.at(-1).style.left = `${this.x(barStart(score, bar))}px`;
    }
    this.part(".ruler").replaceChildren(...numbers);
  }

  #drawNotes(notes) {
    const nodes = new Map(notes.map((note) => [note, this.#nodes.get(note) ?? this.#node(note)]));
    for (const [note, node] of this.#nodes) if (!nodes.has(note)) node.remove();
    this.#nodes = nodes;
    let [after, nextPitch] = [null, null];
    for (const [note, node] of [...nodes].reverse()) {
      if (!node.isConnected) this.part(".notes").insertBefore(node, after);
      node.setAttribute("aria-selected", song.chosen.has(note.id));
      node.setAttribute("aria-label", `${written(note) || "held"}, ${place(note)}`);
      node.classList.toggle("crowded", note.pitch === nextPitch);
      [after, nextPitch] = [node, note.pitch];
    }
    if (song.current) this.sheet.setAttribute("aria-activedescendant", `note-${song.cursor}`);
    else this.sheet.removeAttribute("aria-activedescendant");
  }

  #node(note) {
    const kinds = ["note", note.syllable === null && "held", note.ipa && "respelt"].filter(Boolean);
    const node = make("div", kinds.join(" "), make("span", "", written(note)), make("i", "grip"));
    node.id = `note-${note.id}`;
    node.setAttribute("role", "option");
    this.put(node, note);
    return node;
  }

  put(node, { from, to, pitch }) {
    for (const [name, value] of Object.entries({ from, length: to - from, down: HIGHEST - pitch })) {
      node.style.setProperty(`--${name}`, value);
    }
  }
}

export function place({ from, to, pitch }) {
  const [bar, unit] = [barAt(song.score, from), 4 / song.score.meter[1]];
  const inBeats = (quarters) => Number((quarters / unit).toFixed(2));
  const length = `${inBeats(to - from)} beat${inBeats(to - from) === 1 ? "" : "s"}`;
  return `${pitchName(pitch)}, bar ${bar} beat ${inBeats(from - barStart(song.score, bar) + unit)}, ${length}`;
}
