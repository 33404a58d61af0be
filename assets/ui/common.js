// What every widget needs: elements made of text, the server, and the page's one notice.

export const route = (path) => new URL(`../${path}`, import.meta.url);

export function make(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children); // strings become text, never HTML
  return node;
}

export const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

export function onScheme(changed) {
  new MutationObserver(changed).observe(document.body, { attributeFilter: ["class"] });
}

export function tell(text) {
  document.dispatchEvent(new CustomEvent("melisma-notice", { detail: text }));
}

// Only one thing sounds at a time.
export const hush = () => document.dispatchEvent(new Event("melisma-hush"));

export async function ask(path, query = {}, body = undefined) {
  const url = route(path);
  url.search = new URLSearchParams(query);
  const json = { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const post = { method: "POST", ...(body instanceof Blob ? { body } : json) };
  const response = await fetch(url, body ? post : {}).catch(() => {
    throw new Error("The server is not answering: check that Melisma is still running.");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? `The server could not do that (status ${response.status}).`);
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
