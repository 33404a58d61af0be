import { auditioner } from "./common.js";

export function mount({ element, onValue, trigger }) {
  const audition = auditioner();
  element.querySelector("button").onclick = () => {
    audition.prepare();
    const about = { text: "", language: null }; // which a tab's own widgets may fill in
    element.dispatchEvent(new CustomEvent("melisma-preview", { bubbles: true, detail: about }));
    trigger("play", about);
  };
  onValue(({ audio }) => audition.play(audio));
}
