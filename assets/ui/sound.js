// Plays a take that may still be growing. Blocks are fetched by sample number and scheduled end to end on the
// audio clock, and only the next few seconds are ever held.

import { inTurn } from "./common.js";

export const RATE = 24000;
const BLOCK = 4 * RATE;
const AHEAD = 16 * RATE;
const HEAD_START = 0.03; // seconds

let context;

// A browser starts sound only from a click or a key press.
function wake() {
  context ??= new AudioContext({ sampleRate: RATE }); // at the take's own rate, blocks join exactly
  if (context.state !== "running") context.resume();
}
document.addEventListener("click", wake, true);
document.addEventListener("keydown", wake, true);

export class Sound {
  length = 0; // samples that the server has
  growing = false;
  isSparing = false; // it fetches no more than it needs to begin
  playing = false;
  #next = 0; // the first sample not yet scheduled
  #run = null; // where the present unbroken stretch began: { sample, time }
  #nodes = new Set();
  #moves = 0;

  // `read` gives an ArrayBuffer of 16-bit samples, or nothing if it failed.
  constructor(read, changed) {
    this.read = read;
    this.changed = changed;
  }

  get position() {
    if (!this.#run) return this.#next / RATE;
    const elapsed = context.currentTime - (context.outputLatency ?? 0) - this.#run.time;
    return Math.min(this.#run.sample / RATE + Math.max(elapsed, 0), this.#next / RATE);
  }

  play() {
    wake();
    this.playing = true;
    this.seek(this.#finished ? 0 : this.position);
  }

  pause() {
    this.playing = false;
    this.seek(this.position);
  }

  seek(seconds) {
    for (const node of this.#nodes) {
      node.onended = null;
      node.stop();
    }
    this.#nodes.clear();
    this.#run = null;
    this.#next = Math.max(0, Math.min(Math.round(seconds * RATE), this.length));
    this.#moves += 1;
    this.changed();
    this.fill();
  }

  fill = inTurn(async () => {
    while (this.playing && this.#next < this.length && this.#next - this.position * RATE < (this.isSparing ? BLOCK / 2 : AHEAD)) {
      const moves = this.#moves;
      const bytes = await this.read(this.#next, BLOCK);
      if (moves !== this.#moves) continue;
      if (bytes?.byteLength) this.#schedule(new Int16Array(bytes));
      else this.pause();
    }
    if (this.playing && this.#finished) {
      [this.playing, this.#run] = [false, null];
      this.changed();
    }
  });

  get #finished() {
    return this.#next >= this.length && !this.growing && !this.#nodes.size;
  }

  #schedule(samples) {
    const buffer = context.createBuffer(1, samples.length, RATE);
    const channel = buffer.getChannelData(0);
    for (let at = 0; at < samples.length; at++) channel[at] = samples[at] / 32768;
    const due = () => this.#run.time + (this.#next - this.#run.sample) / RATE;
    if (!this.#run || due() < context.currentTime) {
      this.#run = { sample: this.#next, time: Math.ceil((context.currentTime + HEAD_START) * RATE) / RATE };
    }
    const node = new AudioBufferSourceNode(context, { buffer });
    node.connect(context.destination);
    node.onended = () => {
      this.#nodes.delete(node);
      this.fill();
    };
    node.start(due());
    this.#nodes.add(node);
    this.#next += samples.length;
  }
}
