// The timeline's card: its paints, files and takes.

import { ask, download, onFiles, tell, telling } from "./common.js";
import { deckOf } from "./deck.js";
import { script } from "./direct-script.js";
import { history } from "./direct-text.js";
import { remember, withOtherHalf } from "./project.js";
import { inspector, keys, pointer } from "./timeline-editing.js";
import { Lanes } from "./timeline-lanes.js";

export function mount({ element, initial, onValue, trigger }) {
  const part = (selector) => element.querySelector(selector);
  const deck = deckOf(element);
  const lanes = new Lanes(part(".lanes"), deck);
  const send = async (event, more) => trigger(event, { ...(await script.settled()), ...more });

  pointer(lanes, paints(part));
  keys(lanes, initial.ranges);
  inspector(part(".inspector"), initial.ranges);
  commands(part);
  part("section").onkeydown = history;
  part(".save").onclick = () => send("download");
  onFiles(part("section"), part(".open"), ([file]) => open(file, initial.largest, trigger));
  document.addEventListener("melisma-perform", () => {
    if (part(".inspector").contains(document.activeElement)) document.activeElement.dispatchEvent(new Event("change"));
    send("submit", { quietly: false });
  });

  const isFresh = script.begin(initial.example);
  trigger("input");
  let isFirst = true;
  onValue(({ desk, quietly, project, text }) => {
    if (text !== undefined) script.change({ text });
    if (project) save(withOtherHalf("script", project));
    if (desk && !quietly) lanes.playFromChange();
    if (desk) deck.watch(desk, quietly);
    if (desk && !quietly) part(".lanes").scrollIntoView({ block: "nearest", behavior: "smooth" });
    isFirst &&= text === undefined;
  });
  deck.ready.then(() => isFresh && isFirst && !deck.take && !deck.state.busy && send("submit", { quietly: true }));
}

// Returns a function that gives the brush's paint, if the brush is in use.
function paints(part) {
  const buttons = [...part(".paints").querySelectorAll("button")];
  let last = buttons[1];
  const show = () => buttons.forEach((one) => one.classList.toggle("loaded", part(".brush").checked && one === last));
  for (const button of buttons) {
    button.onclick = () => {
      last = button;
      show();
      if (!part(".brush").checked) script.direct({ emotion: button.value });
    };
  }
  part(".brush").onchange = show;
  return () => part(".brush").checked && last.value;
}

function commands(part) {
  part(".undo").onclick = () => script.undo();
  part(".redo").onclick = () => script.redo();
  part(".suggest").onclick = async () => {
    if ((await script.suggest()) !== false) return;
    tell("There is nothing to suggest: it knows English only, needs plain words of feeling, and leaves painted words alone.");
  };
  script.on("text read", () => {
    [part(".undo").disabled, part(".redo").disabled] = [!script.past.length, !script.future.length];
    for (const name of [".lanes", ".paints", ".inspector", ".suggest"]) part(name).inert = Boolean(script.problem);
  });
  script.on("choose", () => (part(".said").textContent = part(".words .focus")?.title ?? ""));
}

const open = telling(async (file, largest, trigger) => {
  if (file.size > largest) throw new Error(`'${file.name}' is larger than the limit of ${largest / 1e6} MB.`);
  const { text, clips, ...settings } = await (await ask("scripts/open", { name: file.name.slice(-255) }, file)).json();
  await remember("script", file);
  script.change({ text, clips });
  trigger("apply", { settings });
});

function save(text) {
  const words = script.words.slice(0, 4).flatMap(({ written }) => written.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []);
  const url = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  download(url, `${words.join("-").slice(0, 60) || "script"}.melisma`);
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
