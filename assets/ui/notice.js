// One sentence about what went wrong. It stays until it is dismissed or something new is tried.

export function mount({ element, onValue }) {
  const show = (text) => (element.querySelector("p").textContent = text);
  onValue(({ text }) => show(text));
  document.addEventListener("melisma-notice", (event) => show(event.detail));
  document.addEventListener("click", (event) => event.target.closest("button") && show(""), true);
  document.addEventListener("keydown", (event) => event.key === "Escape" && show(""));
}
