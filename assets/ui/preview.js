import { hush, tell } from "./common.js";

export function mount({ element, onValue, trigger }) {
  const sound = new Audio();
  element.querySelector("button").onclick = () => {
    sound.load(); // Safari lets an element play later only if a click has touched it
    const about = { text: "", language: null }; // which a tab's own widgets may fill in
    element.dispatchEvent(new CustomEvent("melisma-preview", { bubbles: true, detail: about }));
    trigger("play", about);
  };
  document.addEventListener("melisma-hush", () => sound.pause());
  onValue(({ audio }) => {
    hush();
    sound.src = audio;
    sound.play().catch((error) => error.name === "NotAllowedError" && tell("Allow this page to play sound."));
  });
}
