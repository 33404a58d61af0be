// The saved voices: hear, use, rename, export, delete and import.

import { ask, auditioner, button, download, make, onFiles, telling } from "./common.js";
import { deckOf } from "./deck.js";
import { shelf } from "./shelf.js";

const audition = auditioner();

export function mount({ element }) {
  const part = (selector) => element.querySelector(selector);
  const deck = deckOf(element);

  const open = telling(async ([file]) => {
    await ask(`voices/import/${await deck.open()}`, { name: file.name.slice(-255) }, file);
    await deck.watch();
  });

  // The row that had the focus is made anew.
  const change = telling(async (action, body) => {
    await shelf.change(action, body);
    part(".import").focus({ preventScroll: true });
  });

  onFiles(part("section"), part(".import"), open);
  shelf.watch(({ own, isTemporary }) => {
    part("ul").replaceChildren(...own.map((voice) => row(voice, change)));
    [part(".none").hidden, part(".kept").hidden] = [own.length > 0, !isTemporary];
  });
}

function row({ name, about, place }, change) {
  const actions = make("div", "choices");
  const item = make("li", "", make("strong", "", name), make("span", place ? "about" : "problem", about), actions);
  item.setAttribute("aria-label", name);

  function offer(...children) {
    actions.replaceChildren(...children);
    actions.querySelector("input, button:last-child").focus({ preventScroll: true });
  }

  const cancel = button("quiet", "Cancel", () => offer(...usual));
  const sure = () => offer("Delete it for good?", button("quiet wrong", "Yes, delete", () => change("delete", { name })), cancel);

  function rename() {
    const field = Object.assign(make("input", "field"), { type: "text", value: name, ariaLabel: "New name" });
    const submit = () => (field.value === name ? cancel.click() : change("rename", { name, to: field.value }));
    field.onkeydown = ({ key, isComposing }) => isComposing || { Enter: submit, Escape: () => cancel.click() }[key]?.();
    offer(field, button("quiet", "Rename", submit), cancel);
    field.select();
  }

  const usual = [
    button("quiet", "Hear", () => audition.fetched("voices/greeting", { name })),
    button("quiet", "Use", () => shelf.use(name)),
    button("quiet", "Rename", rename),
    button("quiet", "Export", () => save(name)),
    button("quiet wrong", "Delete", sure),
  ].slice(place ? 0 : -1);
  actions.append(...usual);
  return item;
}

const save = telling(async (name) => {
  const response = await ask("voices/export", {}, { name });
  const url = URL.createObjectURL(await response.blob());
  download(url, name + response.headers.get("Melisma-Suffix"));
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
});
