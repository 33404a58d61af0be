// Scores and projects, in and out. The browser keeps an opened file, and sends it again for another part or verse.

import { ask, download, make, tell } from "./common.js";
import { encodings } from "./encodings.js";
import { song } from "./song.js";

const CHOICES = ["part", "verse", "encoding"];

// No more than `largest` bytes of a file are sent, so that a huge one is refused at once.
export function opening(part, largest, applySettings) {
  const picker = part(".picker");
  let failed = null; // the last file tried, if it could not be read
  let tries = 0;

  async function read(source) {
    const { file, ...choices } = source;
    const mine = ++tries;
    part(".about").textContent = `Reading ${file.name}…`;
    try {
      const query = Object.entries({ name: file.name, ...choices }).filter(([, value]) => value);
      const { score, settings } = await (await ask("scores/open", query, file.slice(0, largest))).json();
      if (mine !== tries) return;
      failed = null;
      song.open(score, settings ? undefined : source);
      if (settings) applySettings(settings);
    } catch (error) {
      if (mine === tries) failed = { ...source, problem: error.message };
    }
    show();
  }

  function show() {
    const source = failed ?? song.score.source;
    const isOwn = source && source.file === song.score.source?.file;
    const { parts = [], verses = 1, warnings = [] } = song.score;
    const lists = {
      part: isOwn ? parts : [],
      verse: Array.from({ length: isOwn ? verses : 0 }, (_, index) => index + 1),
    };
    for (const [name, labels] of Object.entries(lists)) {
      part(`.${name}`).replaceChildren(...labels.map((label, index) => new Option(label, index + 1)));
      part(`.${name}`).parentElement.hidden = labels.length < 2;
    }
    if (isOwn && verses > 1) part(".verse").prepend(new Option("Each in turn", ""));
    part(".part").value = source?.part ?? song.score.part;
    part(".verse").value = source?.verse ?? "";
    part(".encoding").value = source?.encoding ?? "";
    part(".source").hidden = !source;
    part(".name").textContent = source?.file.name ?? "";
    part(".forget").hidden = !failed;
    part(".source .problem").textContent = failed?.problem ?? "";
    part(".warnings").replaceChildren(...(failed ? [] : warnings).map((text) => make("li", "", text)));
    part(".about").textContent = `${song.notes.length.toLocaleString("en")} note${song.notes.length === 1 ? "" : "s"}`;
  }

  function forget() {
    failed = null;
    show();
  }

  part(".encoding").append(...encodings());
  part(".encoding").options[0].text = "Its own, or UTF-8";
  for (const name of CHOICES) {
    part(`.${name}`).onchange = ({ target }) => {
      const { problem, ...source } = failed ?? song.score.source;
      read({ ...source, ...(name === "part" && { verse: "" }), [name]: target.value });
    };
  }
  part(".open").onclick = () => picker.click();
  picker.onchange = () => {
    if (picker.files.length) read({ file: picker.files[0] });
    picker.value = "";
  };
  part(".forget").onclick = forget;
  song.on("open", forget);
  song.on("edit", show);
}

export function save(data, suffix) {
  const name = song.score.title.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-").replace(/^-|-$/g, "").slice(0, 60);
  const url = URL.createObjectURL(new Blob([data], { type: "application/octet-stream" }));
  download(url, (name || "melisma") + suffix);
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

export async function exportAs(suffix) {
  try {
    save(await (await ask("scores/export", {}, { score: await song.data(), suffix })).blob(), suffix);
  } catch (error) {
    tell(error.message);
  }
}
