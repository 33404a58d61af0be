// What every widget needs: elements made of text, the server, and the page's one notice.

export const route = (path) => new URL(`../${path}`, import.meta.url);

export function make(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children); // strings become text, never HTML
  return node;
}

export const button = (className, text, onclick) => Object.assign(make("button", className, text), { type: "button", onclick });

export function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export const capital = (name) => name.replace(/^[a-z](?=[a-z]+$)/, (first) => first.toUpperCase());

export const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

export function onScheme(changed) {
  new MutationObserver(changed).observe(document.body, { attributeFilter: ["class"] });
}

export function tell(text) {
  document.dispatchEvent(new CustomEvent("melisma-notice", { detail: text }));
}

// The same function, with its failures told.
export const telling = (task) => (...given) => task(...given).catch((error) => tell(error.message));

// The secret by which a shared server knows this browser's voices. A cookie would not work inside a Space's frame.
export const visitor = (() => {
  const drawn = crypto.getRandomValues(new Uint8Array(24)).reduce((text, byte) => text + byte.toString(16).padStart(2, "0"), "");
  try {
    return (localStorage["melisma visitor"] ??= drawn);
  } catch {
    return drawn; // storage is blocked
  }
})();

// Only one thing sounds at a time.
export const hush = () => document.dispatchEvent(new Event("melisma-hush"));

export async function ask(path, query = {}, body = undefined) {
  const url = route(path);
  url.search = new URLSearchParams(query);
  const headers = { "Melisma-Visitor": visitor };
  const json = { headers: { ...headers, "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const post = { method: "POST", ...(body instanceof Blob ? { headers, body } : json) };
  const response = await fetch(url, body ? post : { headers }).catch(() => {
    throw new Error("The server is not answering: check that Melisma is still running.");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  const { status } = response;
  throw Object.assign(new Error(error ?? `The server could not do that (status ${status}).`), { status });
}

// Plays short, whole sounds: at a URL, or fetched from one of the server's routes.
export function auditioner() {
  const sound = new Audio();
  let turns = 0;
  document.addEventListener("melisma-hush", () => sound.pause());

  // Safari lets an element play later only if a click has touched it.
  const prepare = () => sound.load();

  function play(url) {
    hush();
    URL.revokeObjectURL(sound.src);
    sound.src = url;
    sound.play().catch((error) => error.name === "NotAllowedError" && tell("Allow this page to play sound."));
  }

  const fetched = telling(async (path, body) => {
    const turn = ++turns;
    prepare();
    const blob = await (await ask(path, {}, body)).blob();
    if (turn === turns) play(URL.createObjectURL(blob));
  });
  return { prepare, play, fetched };
}

// Files that are dropped on an area, or picked with a button through the area's own file input.
export function onFiles(area, opener, take) {
  const input = area.querySelector("[type=file]");
  const give = (files) => files.length && take([...files].slice(0, input.multiple ? Infinity : 1));
  opener.onclick = () => input.click();
  input.onchange = () => {
    give(input.files);
    input.value = "";
  };
  area.ondragover = area.ondragleave = area.ondrop = (event) => {
    event.preventDefault();
    area.classList.toggle("dropping", event.type === "dragover");
    if (event.type === "drop") give(event.dataTransfer.files);
  };
}

export const download = (href, name = "") => Object.assign(make("a", ""), { href, download: name }).click();

export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

// Runs one call at a time. Calls made meanwhile become a single further one.
export function inTurn(task) {
  let running = false;
  let again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    try {
      while (again) {
        again = false;
        await task();
      }
    } finally {
      running = false;
    }
  };
}
