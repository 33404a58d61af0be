// Recordings by upload, drop or microphone, with advice on those of a speaker.

import { ask, button, hush, inTurn, make, onFiles, telling } from "./common.js";
import { deckOf } from "./deck.js";
import { record } from "./microphone.js";
import { tray } from "./tray.js";
import { clock } from "./waveform.js";

export function mount({ element, initial: slot }) {
  const part = (selector) => element.querySelector(selector);
  const deck = deckOf(element);
  const path = (...rest) => ["clips", deck.desk, slot.tray, ...rest].join("/");
  const idle = part(".doing").textContent;
  const doing = (text = idle) => (part(".doing").textContent = text);
  let queue = Promise.resolve();

  const send = telling(async (blob, name) => {
    if (blob.size > slot.largest) throw new Error(`'${name}' is larger than the limit of ${slot.largest / 1e6} MB.`);
    doing(`Reading ${name}…`);
    await deck.open();
    await ask(path(), { name: name.slice(-255) }, blob);
    await deck.refresh();
  });
  const add = (blob, name = blob.name) => (queue = queue.then(() => send(blob, name)).then(() => doing()));

  const remove = telling(async ({ name }) => {
    await deck.open();
    await ask(path(name, "remove"), {}, {});
    await deck.refresh();
    part(".upload").focus({ preventScroll: true });
  });

  const advise = inTurn(async () => {
    part(".advice").replaceChildren();
    if (!slot.is_speaker || !deck.tray(slot.tray).length) return;
    const { advice, problem } = await (await ask(path("advice"))).json();
    const lines = problem ? [make("li", "problem", problem)] : advice.map((line) => make("li", "", line));
    part(".advice").append(...(lines.length ? lines : [make("li", "good", "This is clear and long enough.")]));
  });

  [part("h3").textContent, part(".hint").textContent] = [slot.title, slot.hint];
  part("section").setAttribute("aria-label", slot.title);
  part("input").multiple = slot.most > 1;
  onFiles(part("section"), part(".upload"), (files) => files.slice(0, slot.most + 1).forEach((file) => add(file)));
  recording(part, slot, add, doing);
  tray(part(".tray"), deck, slot.tray, {
    extras: (take) => [button("quiet", "Remove", () => remove(take))],
    changed: telling(advise),
  });
}

function recording(part, { longest, is_speaker }, add, doing) {
  const [toggle, meter] = [part(".record"), part("meter")];
  let [running, count] = [null, 0];

  function show(isOn) {
    toggle.textContent = isOn ? "Stop recording" : "Record";
    toggle.setAttribute("aria-pressed", isOn);
    [meter.hidden, part(".upload").hidden] = [!isOn, isOn];
  }

  function tick(seconds, level) {
    meter.value = Math.sqrt(Math.max(level, 0));
    doing(clock(seconds));
  }

  toggle.onclick = telling(async () => {
    if (running) return (await running).stop();
    hush();
    try {
      const { done } = await (running = record(longest, tick));
      show(true);
      const blob = await done;
      add(blob, `${is_speaker ? "My voice" : "My recording"}${count++ ? ` ${count}` : ""}`);
    } finally {
      running = null;
      show(false);
    }
  });
}
