// One tab's take, as its widgets share it. Events: "state" when the server has news, "move" as the position does.

import { ask, hush, inTurn, sleep, tell } from "./common.js";
import { RATE, Sound } from "./sound.js";
import { desks, session } from "./visit.js";

const [SOON, PATIENT] = [0.25, 0.8]; // seconds to wait for news: of a job that has just begun, and at most
const [STEP, BUSY_STEP] = [25, 120]; // milliseconds between moves, when the server is at rest and at work
const decks = new Map();

export const deckOf = (element) => deckNamed(element.closest(".bench").id.replace("bench-", ""));

export function deckNamed(tab) {
  if (!decks.has(tab)) decks.set(tab, new Deck(tab));
  return decks.get(tab);
}

export class Deck extends EventTarget {
  desk = null;
  state = { busy: false, job: null, take: null };
  sound = new Sound(
    (first, count) => this.get("audio", { first, count }, "arrayBuffer"),
    () => this.#animate(),
  );
  isResumed = false; // what it shows was begun before a reload, and is not played unasked
  isQuiet = false; // a new take has only just begun, and drawing it would slow its making
  #watches = 0;
  #step = STEP;
  #frame = 0;
  #timer = 0;
  #pause = () => this.sound.pause();

  // With no `tab`, it only plays what it is given to hold.
  constructor(tab) {
    super();
    this.tab = tab;
    document.addEventListener("melisma-hush", this.#pause);
    this.ready = desks[tab] ? this.#resume(desks[tab]) : Promise.resolve(); // once it shows what a reload left
  }

  #resume(desk) {
    this.watch(desk, true);
    return new Promise((resolve) => this.addEventListener("state", resolve, { once: true }));
  }

  close() {
    this.#pause();
    document.removeEventListener("melisma-hush", this.#pause);
  }

  // Finds the tab's desk, or a new one if the server has let it go.
  async open(owner = session) {
    this.desk = await (await ask("desks", {}, { session: await owner, tab: this.tab })).json();
    return this.desk;
  }

  tray(name) {
    return this.state.trays?.[name] ?? [];
  }

  // After a change to a tray that no job made.
  async refresh() {
    const { trays } = await this.#news("");
    this.state = { ...this.state, trays };
    this.dispatchEvent(new Event("state"));
  }

  // A finished sound of a desk, or none, paused at its start.
  hold(desk, take) {
    [this.desk, this.state, this.sound.length] = [desk, { ...this.state, take }, take?.samples ?? 0];
    this.#pause();
    this.sound.seek(0);
    this.dispatchEvent(new Event("state"));
  }

  get take() {
    return this.state.take;
  }

  // A widget that is mounted late is told the state that it missed.
  on(events, listener) {
    for (const name of events.split(" ")) this.addEventListener(name, listener);
    if (this.state.trays && events.includes("state")) queueMicrotask(listener);
  }

  path(part) {
    return `desks/${this.desk}/${this.take.name}/${part}`;
  }

  // A part of the take, or nothing if another take has come since.
  async get(part, query, form = "json") {
    const { name } = this.take;
    try {
      const answer = await (await ask(this.path(part), query))[form]();
      return name === this.take?.name ? answer : null;
    } catch (error) {
      if (name === this.take?.name && !this.state.busy && part === "audio") tell(error.message);
      return null;
    }
  }

  play() {
    hush();
    this.sound.play();
  }

  stop() {
    ask(`desks/${this.desk}/stop`, {}, {}).catch((error) => tell(error.message));
  }

  // Starts a job on the take, and says whether it came to a good end.
  async run(job, options) {
    try {
      await ask(this.path(job), {}, options);
    } catch (error) {
      tell(error.message);
      return false;
    }
    return this.watch();
  }

  async watch(desk = this.desk, isResumed = false) {
    [this.desk, this.isResumed, this.#step] = [desk, isResumed, BUSY_STEP];
    const watch = ++this.#watches;
    const old = this.take?.name;
    let [state, wait] = [this.state, isResumed ? 0 : SOON];
    let wasBusy = !isResumed;
    do {
      state = await this.#news(state.revision ?? "", wait);
      if (watch !== this.#watches) return false;
      wasBusy ||= state.busy;
      this.#show(state, state.take?.name !== old);
      const inHand = this.sound.growing && this.sound.playing ? this.sound.length / RATE - this.sound.position : Infinity;
      wait = Math.max(0.05, Math.min(inHand / 2, PATIENT));
    } while (state.busy);
    this.#step = STEP;
    if (wasBusy && state.job?.error) tell(state.job.error);
    document.dispatchEvent(new Event("melisma-made"));
    return !state.job?.error && !state.job?.stopped;
  }

  async #news(known, wait = 0) {
    for (let tries = 1; ; tries++) {
      try {
        return await (await ask(`desks/${this.desk}/state`, { known, wait })).json();
      } catch (error) {
        if (tries === 4) return { ...this.state, busy: false, job: { error: error.message, stopped: true } };
        await sleep(500 * tries);
      }
    }
  }

  #show(state, isOwn) {
    const isNew = state.take && state.take.name !== this.take?.name;
    this.state = state;
    this.isQuiet = this.sound.isSparing = isNew && state.busy && !this.isResumed;
    this.sound.length = state.take?.samples ?? 0;
    this.sound.growing = state.busy && isOwn;
    if (isNew) {
      this.sound.seek(state.take.cue);
      if (!this.isResumed) this.play();
    }
    this.sound.fill();
    this.dispatchEvent(new Event("state"));
    this.#animate();
  }

  #animate() {
    cancelAnimationFrame(this.#frame);
    clearTimeout(this.#timer);
    if (this.isQuiet && this.sound.playing) return;
    this.#frame = requestAnimationFrame(() => {
      this.dispatchEvent(new Event("move"));
      if (this.sound.playing) this.#timer = setTimeout(() => this.#animate(), this.#step);
    });
  }
}

// Keeps a view of the part of the take under the playhead. `load` fetches one, with the times it holds between.
// Returns a function that fetches it afresh.
export function follow(deck, load, show) {
  let held = null;
  let stale = false;

  function isCurrent(at) {
    const isWhole = held.to !== null || held.samples === deck.take.samples;
    return held.name === deck.take.name && isWhole && held.from <= at && at < (held.to ?? Infinity);
  }

  const refresh = inTurn(async () => {
    const at = deck.sound.position;
    if (!deck.take || deck.isQuiet || (held && !stale && isCurrent(at))) return;
    [held, stale] = [null, false];
    const { name, samples } = deck.take;
    const view = await load(at);
    if (!view) return sleep(250);
    held = { name, samples, from: view.from, to: view.to };
    await show(view);
  });

  deck.on("state move", refresh);
  return () => {
    stale = true;
    refresh();
  };
}
