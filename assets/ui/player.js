// The player: transport, progress, transcript, retakes and downloads.

import { capital, download, route, write } from "./common.js";
import { deckOf } from "./deck.js";
import { keepChoice } from "./memory.js";
import { sendOn } from "./send.js";
import { transcript } from "./transcript.js";
import { transport, work } from "./transport.js";

export function mount({ element, onValue }) {
  const part = (selector) => element.querySelector(selector);
  const deck = deckOf(element);
  transport(part(".transport"), deck);
  work(part(".work"), deck, summary);
  if (deck.tab === "convert") part(".captions").remove();
  if (deck.tab !== "direct") retakes(part, deck, transcript(part(".transcript"), deck));
  downloads(part, deck);
  part(".send-on").onclick = () => sendOn(deck.desk, deck.take);
  deck.on("state", () => showState(part, deck.state));
  onValue(({ desk }) => {
    deck.watch(desk);
    part(".player").scrollIntoView({ block: "nearest", behavior: "smooth" });
  });
}

function showState(part, { busy, take }) {
  part(".empty").hidden = Boolean(take);
  part(".transcript").hidden = !take;
  part(".actions").disabled = busy || !take;
  part(".retake [type=submit]").disabled = busy;
}

function summary({ take }) {
  if (!take) return [];
  const count = `${take.sentences.toLocaleString("en")} ${take.isSong ? "phrase" : "sentence"}${take.sentences === 1 ? "" : "s"}`;
  return [take.voices.map(capital).join(", "), ...(take.sentences ? [count] : [])];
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
  keepChoice(`${deck.tab} format`, format);
  keepChoice(`${deck.tab} rate`, rate);

  async function save(job, { target }) {
    if (!(await deck.run(job, { suffix: format.value, rate: Number(rate.value) }))) return;
    download(route(deck.path("download")));
    target.focus({ preventScroll: true });
  }

  part(".download").onclick = (event) => save("export", event);
  part(".stems").onclick = (event) => save("stems", event);
}
