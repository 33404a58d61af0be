// The score engraved, as images, so that no lyric is ever markup. It is asked for only while it is in view.

import { ask, inTurn, make } from "./common.js";
import { song } from "./song.js";

export function notation(element) {
  let shown = {};

  const refresh = inTurn(async () => {
    const width = Math.min(Math.floor(element.offsetWidth / 40) * 40, 2000);
    if (!width || (shown.score === song.score && shown.width === width)) return;
    shown = { score: song.score, width };
    if (!element.querySelector("img")) element.replaceChildren(make("p", "", "Engraving…"));
    try {
      const pages = await (await ask("scores/notation", {}, { score: await song.data(), width })).json();
      element.replaceChildren(...pages.map(image));
    } catch (error) {
      element.replaceChildren(make("p", "problem", error.message));
    }
  });

  new ResizeObserver(refresh).observe(element);
  song.on("edit", refresh);
}

function image(svg, index) {
  const src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  return Object.assign(make("img", ""), { src, alt: `The score in notation, page ${index + 1}` });
}
