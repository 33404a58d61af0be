// A map of points that can be pointed at, clicked, or walked with the arrow keys and chosen with Enter.

import { make } from "./common.js";

const REACH = 22; // pixels from the pointer within which the nearest point is meant
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export const MOODS = { neutral: "#8b9a96", happy: "#e0a100", sad: "#3f7fd6", angry: "#d6453a" };

// Returns a function that draws points: { place: [x, y] from 0 to 1, title, colour, kind, label }, and anything else
// that `choose` needs. `kind` is a class, and `caption` shows the title of the point in hand.
export function scatter(field, caption, choose = () => {}) {
  const hint = caption.textContent;
  let [points, current] = [[], null];

  const pixels = ({ place: [x, y] }) => [x * field.firstChild.clientWidth, y * field.firstChild.clientHeight];

  // Towards a `heading`, a point to one side counts as further than it is.
  function nearest([x, y], reach, heading) {
    let best = null;
    for (const point of points) {
      const [dx, dy] = pixels(point).map((value, axis) => value - [x, y][axis]);
      const [distance, ahead] = [Math.hypot(dx, dy), heading && dx * heading[0] + dy * heading[1]];
      const cost = heading ? (ahead > 0 ? distance ** 3 / ahead ** 2 : Infinity) : distance;
      if (cost < reach) [best, reach] = [point, cost];
    }
    return best;
  }

  function take(point) {
    current?.node.classList.remove("current");
    current = point;
    current?.node.classList.add("current");
    caption.textContent = current?.title ?? hint;
  }

  function under({ clientX, clientY }) {
    const { left, top } = field.firstChild.getBoundingClientRect();
    return nearest([clientX - left, clientY - top], REACH);
  }

  field.replaceChildren(make("div", "points"));
  field.onpointermove = (event) => take(under(event));
  field.onclick = (event) => {
    take(under(event));
    if (current) choose(current);
  };
  field.onkeydown = (event) => {
    const heading = ARROWS[event.key];
    if (heading) take(current ? (nearest(pixels(current), Infinity, heading) ?? current) : points.at(-1));
    else if (current && ["Enter", " "].includes(event.key)) choose(current);
    else return;
    event.preventDefault();
  };

  return (given) => {
    take(null);
    points = given.map((point) => ({ ...point, node: dot(point) }));
    field.firstChild.replaceChildren(...points.map(({ node }) => node));
  };
}

function dot({ place: [x, y], colour, kind = "", label }) {
  const node = make("i", `point ${kind} ${x > 0.6 ? "right" : ""}`, ...(label ? [make("b", "", label)] : []));
  Object.assign(node.style, { left: `${100 * x}%`, top: `${100 * y}%`, backgroundColor: colour ?? "" });
  return node;
}

// An entry of a legend.
export function key(text, kind, colour = "") {
  const mark = make("i", `point ${kind}`);
  mark.style.backgroundColor = colour;
  return make("span", "", mark, text);
}

// One of many colours that stay apart, and show on light and on dark.
export const hue = (index) => `oklch(${[0.62, 0.74, 0.53][index % 3]} 0.15 ${(index * 137.5 + 150) % 360})`;
