// The words as blocks, each as wide as it is long, over its sound and its bars. Rows wrap, as staves do.

import { ask, capital, inTurn, make } from "./common.js";
import { paintOf, script } from "./direct-script.js";

const SECOND = 135; // pixels
const LONGEST = 2.4; // seconds drawn of a word and the silence after it
const LETTER = 0.062; // seconds, for a word that has not been spoken yet
const LEAD = 0.025; // seconds ahead of a word at which a jump to it lands
const BARS = 60; // of the outline, in a second
const NAMES = ["Words", "Sound", "Strength", "Rate"];

// Where a value stands in its lane, from 0 to 1, and back.
export const SCALES = {
  strength: { share: (value) => value / 2, value: (share) => Math.max(0.1, Math.round(20 * share) / 10) },
  rate: { share: (value) => (Math.log2(value) + 1) / 2, value: (share) => Math.round(20 * 2 ** (2 * share - 1)) / 20 },
};

export class Lanes {
  times = []; // by word: { start, end, until, levels, isStale }, if the take has its sentence
  #timed = { name: null, sentences: [] };
  #lit = null;
  #wanted = null; // the sentence of the next take from which to play, and the take before it

  constructor(element, deck) {
    [this.names, this.list] = element.children;
    [this.element, this.deck] = [element, deck];
    script.on("read", () => this.draw());
    script.on("choose", () => this.#showChoice());
    deck.on("state", () => this.#hold() || this.#load());
    deck.on("move", () => this.#light());
    new ResizeObserver(() => this.#nameRows()).observe(this.list);
  }

  // The next take plays from the first sentence that differs from this one.
  playFromChange() {
    const changed = script.words.find((_, index) => this.times[index]?.isStale !== false);
    this.#wanted = changed?.sentence ? { sentence: changed.sentence, old: this.deck.take?.name } : null;
  }

  seek(index, share = 0) {
    const time = this.times[index];
    if (time) this.deck.sound.seek(time.start - LEAD + share * drawn(time));
    return Boolean(time);
  }

  draw() {
    this.times = timesOf(this.#timed.sentences);
    const nodes = [...this.list.children];
    for (const extra of nodes.splice(script.words.length)) extra.remove();
    for (const [index, word] of script.words.entries()) {
      const [before, time] = [script.words[index - 1], this.times[index]];
      const opens = word.sentence !== before?.sentence && script.sentences[word.sentence].opensParagraph;
      const key = JSON.stringify([{ ...word, span: 0 }, opens, before?.voice, before?.emotion, before?.rate, time?.start, time?.until, time?.isStale, this.#timed.name]);
      if (nodes[index]?.key === key) continue;
      const node = Object.assign(block(word, before, time), { key, index, id: `direct-word-${index}` });
      node.classList.toggle("opens", opens);
      if (nodes[index]) nodes[index].replaceWith(node);
      else this.list.append(node);
    }
    this.#showChoice();
    this.#light();
  }

  // While a drag goes on.
  preview(index, lane, value) {
    const node = this.list.children[index];
    node.key = null;
    node.querySelector(`.${lane}`).replaceWith(bar(lane, value, true));
  }

  reveal(node) {
    const top = node.offsetTop - this.element.scrollTop;
    if (top < 0 || top + node.offsetHeight > this.element.clientHeight) this.element.scrollTop = node.offsetTop;
  }

  #hold() {
    if (!this.#wanted || this.#wanted.isHeld || this.deck.take?.name === this.#wanted.old) return;
    this.#wanted.isHeld = true;
    this.deck.sound.pause();
  }

  // The last sentence that is known may have grown since.
  #load = inTurn(async () => {
    const { take, desk, isQuiet } = this.deck;
    if (!take || (isQuiet && !(this.#wanted?.isHeld && take.sentences > this.#wanted.sentence))) return;
    if (take.name !== this.#timed.name) this.#timed = { name: take.name, sentences: [] };
    const timed = this.#timed;
    while (timed.samples !== take.samples) {
      const first = Math.max(timed.sentences.length - 1, 0);
      const more = await ask(`scripts/${desk}/${take.name}/timed`, { first }).then((answer) => answer.json(), () => null);
      if (!more) return;
      timed.sentences.splice(first, Infinity, ...more);
      if (timed.sentences.length >= take.sentences || more.length < 2) timed.samples = take.samples;
    }
    this.#release(timed);
    this.draw();
  });

  #release({ sentences }) {
    const sentence = this.#wanted?.isHeld && sentences[this.#wanted.sentence];
    if (!sentence) return;
    this.#wanted = null;
    this.deck.sound.seek(sentence.words[0].start - 2 * LEAD);
    if (!this.deck.state.job?.stopped) this.deck.play();
  }

  #showChoice() {
    const chosen = new Set(script.chosen);
    for (const node of this.list.children) {
      const isChosen = String(chosen.has(node.index));
      if (node.ariaSelected !== isChosen) node.ariaSelected = isChosen;
      node.classList.toggle("focus", node.index === script.focus);
    }
    this.list.setAttribute("aria-activedescendant", `direct-word-${script.focus}`);
  }

  #light() {
    const { position, playing } = this.deck.sound;
    const at = position + 2 * LEAD;
    const index = position || playing ? this.times.findIndex((time) => time && time.start <= at && at < time.until) : -1;
    const [node, time] = [this.list.children[index], this.times[index]];
    if (node !== this.#lit) {
      this.#lit?.classList.remove("now");
      node?.classList.add("now");
      if (node && playing && !this.element.matches(":hover")) this.reveal(node);
    }
    this.#lit = node;
    node?.style.setProperty("--played", Math.min((at - time.start) / drawn(time), 1));
  }

  #nameRows() {
    const rows = Math.round(this.list.offsetHeight / (this.list.firstElementChild?.offsetHeight || Infinity));
    const row = () => make("div", "", make("span", ""), ...NAMES.map((name) => make("span", "", name)));
    this.names.replaceChildren(...Array.from({ length: rows }, row));
  }
}

const drawn = ({ start, until }) => Math.max(Math.min(until - start, LONGEST), 0.02);

// A sentence keeps its sound for as long as its words are the same, wherever it has moved to.
function timesOf(spoken) {
  const left = new Set(spoken);
  const found = script.sentences.map(() => null);
  for (const keys of [["said", "told"], ["said"]]) {
    for (const [number, sentence] of script.sentences.entries()) {
      found[number] ??= [spoken[number], ...left].find((one) => left.has(one) && keys.every((key) => one[key] === sentence[key]));
      left.delete(found[number]);
    }
  }
  let part = 0;
  return script.words.map(({ sentence, parts }, index) => {
    if (sentence !== script.words[index - 1]?.sentence) part = 0;
    const own = found[sentence]?.words.slice(part, (part += parts));
    if (!own?.length) return null;
    const isStale = found[sentence].told !== script.sentences[sentence].told;
    return { ...own.at(-1), start: own[0].start, levels: own.flatMap(({ levels }) => levels), isStale };
  });
}

function block(word, before, time) {
  const { written, spoken, voice, emotion, strength, rate, pitch, emphasis, pause } = word;
  const isNew = (name) => word[name] !== (before ?? { voice: null, emotion: null, rate: 1 })[name];
  const marks = [pitch && `${pitch > 0 ? "↑" : "↓"}${Math.abs(pitch)}`, pause !== null && `‖ ${pause} s`].filter(Boolean);
  const heads = [isNew("voice") && make("b", "", voice ? capital(voice) : "Main voice"), isNew("emotion") && emotion?.replace(/:[\d.]+$/, "")];
  const node = make(
    "div",
    `word${time?.isStale ? " stale" : ""}${emphasis ? " stressed" : ""}`,
    make("span", "head", ...heads.filter(Boolean)),
    make("span", "text", make("span", "", written), ...marks.map((mark) => make("small", "", mark))),
    outline(time),
    bar("strength", strength, isNew("emotion")),
    bar("rate", rate, isNew("rate") && rate !== 1),
  );
  const seconds = time ? drawn(time) : Math.min(((spoken.length + 1) * LETTER) / rate + (pause ?? 0), LONGEST);
  const told = [emotion, voice, rate !== 1 && `rate ${rate}`, pitch && `pitch ${pitch}`, emphasis && `emphasis ${emphasis}`, pause !== null && `pause ${pause} s`];
  node.style.setProperty("--width", `${Math.round(seconds * SECOND)}px`);
  node.dataset.paint = paintOf(word);
  node.role = "option";
  node.title = [written, ...told].filter(Boolean).join(", ");
  for (const drawing of node.children) drawing.ariaHidden = true;
  node.append(make("span", "unseen", node.title));
  return node;
}

function bar(lane, value, isLabelled) {
  const node = make("span", `lane ${lane}`, make("i", ""), isLabelled && value ? String(value) : "");
  node.dataset.lane = lane;
  node.style.setProperty("--share", SCALES[lane].share(value));
  return node;
}

function outline(time) {
  const node = make("span", "sound");
  if (!time) return node;
  const levels = time.levels.slice(0, LONGEST * BARS);
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", `0 -70 ${levels.length || 1} 140`);
  svg.setAttribute("preserveAspectRatio", "none");
  path.setAttribute("d", levels.map((level, x) => `M${x} ${-level - 2}h0.7v${2 * level + 4}h-0.7z`).join(""));
  svg.append(path);
  node.append(svg);
  return node;
}
