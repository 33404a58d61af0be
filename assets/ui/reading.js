// The text as it will be spoken. It is asked for only while it is in view.

import { make } from "./common.js";

export function mount({ element, onValue, trigger }) {
  const part = (selector) => element.querySelector(selector);
  let page = 0;
  let stale = true;
  let timer;

  function refresh() {
    if (!stale || !element.offsetParent) return;
    stale = false;
    trigger("submit", { page });
  }

  function turnTo(wanted, delay) {
    [page, stale] = [wanted, true];
    clearTimeout(timer);
    timer = setTimeout(refresh, delay);
  }

  document.addEventListener("melisma-script", () => turnTo(0, 350));
  new ResizeObserver(refresh).observe(element);
  part(".earlier").onclick = () => turnTo(Math.max(page - 1, 0), 0);
  part(".later").onclick = () => turnTo(page + 1, 0);

  onValue((view) => {
    const list = part("ol");
    if (list.start !== view.first) list.scrollTop = 0;
    list.start = view.first ?? 1;
    list.replaceChildren(...(view.sentences ?? []).map(sentence));
    part(".problem").textContent = view.problem ?? "";
    part(".earlier").hidden = !view.page;
    part(".later").hidden = !view.more;
  });
}

function sentence(words) {
  const cells = words.map(([written, spoken, ipa, code, language, emotion], index) => {
    const before = words[index - 1] ?? [];
    const changes = [language !== before[4] && language, emotion !== (before[5] ?? "") && (emotion || "[emotion:default]")];
    const letters = (text) => text.toLowerCase().replace(/[^\p{L}\p{M}\p{N}]/gu, "");
    const cell = make(
      "span",
      letters(written) === letters(spoken) ? "cell" : "cell changed",
      make("span", "language", changes.filter(Boolean).join(" ")),
      make("span", "written", written),
      make("span", "spoken", spoken),
      make("span", "ipa", ipa),
    );
    cell.lang = code;
    return cell;
  });
  return make("li", "", make("div", "cells", ...cells));
}
