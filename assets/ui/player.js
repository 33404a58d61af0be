// The player: transport, progress, transcript, retakes and downloads.

import { download, route } from "./common.js";
import { deckOf } from "./deck.js";
import { RATE } from "./sound.js";
import { transcript } from "./transcript.js";
import { clock, waveform } from "./waveform.js";

export function mount({ element, onValue }) {
  const part = (selector) => element.querySelector(selector);
  const deck = deckOf(element);
  waveform(part(".wave"), deck);
  transport(part, deck);
  retakes(part, deck, transcript(part(".transcript"), deck));
  downloads(part, deck);
  deck.on("state", () => showState(part, deck.state));
  onValue(({ desk }) => {
    deck.desk = desk;
    deck.watch();
    part(".player").scrollIntoView({ block: "nearest", behavior: "smooth" });
  });
}

function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function transport(part, deck) {
  const { sound } = deck;
  part(".play").onclick = () => (sound.playing ? sound.pause() : deck.play());
  part(".stop").onclick = () => {
    deck.stop();
    sound.pause();
  };
  deck.on("state move", () => {
    const label = sound.playing ? "Pause" : "Play";
    if (part(".play").getAttribute("aria-label") !== label) part(".play").setAttribute("aria-label", label);
    const length = sound.length / RATE;
    const times = [sound.position, length].map((time) => (length < 10 ? time.toFixed(1) : clock(time)));
    write(part(".clock"), times.join(" / ") + (length < 10 ? " s" : ""));
  });
}

function showState(part, { busy, job, take }) {
  part(".play").disabled = !take;
  part(".empty").hidden = Boolean(take);
  part(".transcript").hidden = !take;
  part(".actions").disabled = busy || !take;
  part(".retake [type=submit]").disabled = busy;
  part(".stop").hidden = part("progress").hidden = !busy;
  if (job?.progress) part("progress").value = job.progress;
  else part("progress").removeAttribute("value");
  write(part(".status"), busy ? `${job.stopped ? "Stopping" : job.label}…` : summary(job, take));
}

function summary(job, take) {
  const parts = job?.stopped ? ["Stopped"] : [];
  if (take) {
    parts.push(take.voices.map((name) => name.replace(/^[a-z](?=[a-z]+$)/, (first) => first.toUpperCase())).join(", "));
    parts.push(`${take.sentences.toLocaleString("en")} ${take.isSong ? "phrase" : "sentence"}${take.sentences === 1 ? "" : "s"}`);
  }
  return parts.join(" · ");
}

function retakes(part, deck, current) {
  const form = part(".retake");
  const [words, keep] = [part(".retake textarea"), part(".retake input")];
  let chosen = null;

  function show(open) {
    form.hidden = !open;
    part(".actions").hidden = open;
  }

  function close() {
    show(false);
    part(".open-retake").focus({ preventScroll: true });
  }

  part(".open-retake").onclick = () => {
    if (!current()) return;
    deck.sound.pause();
    chosen = { ...current(), take: deck.take.name };
    words.value = chosen.text;
    keep.checked = deck.take.isDub;
    show(true);
    words.focus();
  };
  part(".cancel").onclick = close;
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (deck.state.busy) return;
    const text = words.value.trim() === chosen.text ? null : words.value;
    if (await deck.run("retake", { sentence: chosen.number, text, keep_length: keep.checked })) close();
  };
  deck.on("state", () => chosen?.take !== deck.take?.name && show(false));
  deck.on("move", () => {
    const sentence = current();
    write(part(".open-retake"), sentence ? `Retake sentence ${sentence.number + 1}` : "Retake sentence");
  });
}

function downloads(part, deck) {
  const [format, rate] = [part(".format"), part(".rate")];
  format.onchange = () => (rate.disabled = Boolean(format.selectedOptions[0].closest(".captions")));

  async function save(job, { target }) {
    if (!(await deck.run(job, { suffix: format.value, rate: Number(rate.value) }))) return;
    download(route(deck.path("download")));
    target.focus({ preventScroll: true });
  }

  part(".download").onclick = (event) => save("export", event);
  part(".stems").onclick = (event) => save("stems", event);
}
