// Starts a widget, once the controls have their old values back and the server knows who is visiting.

import { restoreLayout } from "./layout.js";
import { session } from "./visit.js";

const AT_ONCE = ["visit", "notice", "masthead"];

export async function start(name, context) {
  const [{ mount }] = await Promise.all([import(`./${name}.js`), AT_ONCE.includes(name) || session]);
  context.element.inert = false;
  mount(context);
  delete context.element.dataset.mounting;
  context.element.dataset.mounted = name;
  if (!AT_ONCE.includes(name)) restoreLayout();
}
