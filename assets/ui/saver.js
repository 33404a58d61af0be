// Names the desk's new voice and puts it on the shelf. A voice that is there is replaced only when asked.

import { button, make, telling } from "./common.js";
import { deckOf } from "./deck.js";
import { shelf } from "./shelf.js";

const TAKEN = 409;

export function mount({ element }) {
  const [section, form, field, outcome] = ["section", "form", "input", ".outcome"].map((one) => element.querySelector(one));
  const deck = deckOf(element);
  let shown = null;

  const save = telling(async (name, overwrite) => {
    try {
      const saved = await shelf.change(`save/${deck.desk}`, { name, overwrite });
      outcome.replaceChildren(`Saved as ${saved}.`, button("quiet", "Speak with it", () => shelf.use(saved)));
    } catch (error) {
      if (error.status !== TAKEN) throw error;
      outcome.replaceChildren(make("span", "problem", error.message), button("quiet", "Replace it", () => save(name, true)));
    }
  });

  form.onsubmit = (event) => {
    event.preventDefault();
    save(field.value, false);
  };
  field.oninput = () => outcome.replaceChildren();
  deck.on("state", () => {
    const { draft, busy } = deck.state;
    section.hidden = !draft;
    form.querySelector("button").disabled = outcome.inert = busy;
    if (!draft || draft.id === shown) return;
    [shown, field.value] = [draft.id, draft.name];
    outcome.replaceChildren();
  });
}
