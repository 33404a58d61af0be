// A network's attention in the stretch under the playhead: time runs across, and what it attends to runs down.

import { colour, onScheme } from "./common.js";
import { follow } from "./deck.js";

const EDGE = 18; // pixels, for the labels of the first row and of the seconds

// The kinds of rows: where their labels stand, how the map is told in words, and the power that turns a weight into a
// shade. Under 1, it lets faint attention be seen.
export const PHONEMES = { power: 0.5, placed: labelled, told: ({ labels }) => `Attention over the phonemes ${labels.join("")}` };
export const TIMES = { power: 0.9, placed: alongEdge, told: ({ labels }) => `Attention over a recording, up to ${labels.at(-1)}` };

// `offer` is told whether the take has any attention to show.
export function attention(figure, deck, offer, rows = PHONEMES) {
  const [canvas, playhead] = [figure.querySelector("canvas"), figure.querySelector(".playhead")];
  let map = null;

  const share = (seconds) => Math.max(0, Math.min((seconds - map.start) / (map.end - map.start), 1));
  const place = () => map && (playhead.style.transform = `translateX(${share(deck.sound.position) * canvas.clientWidth}px)`);

  function draw() {
    const { clientWidth: width, clientHeight: height } = canvas;
    if (!map || !width) return;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const [step, row] = [width / map.weights[0].length, (height - 2 * EDGE) / map.labels.length];
    [pen.imageSmoothingEnabled, pen.font] = [false, `${row < 8 ? 12 : 14}px ${getComputedStyle(figure).fontFamily}`];
    pen.drawImage(heat(map.weights, rows.power), 0, EDGE, width, height - 2 * EDGE);
    Object.assign(pen, { fillStyle: colour("ink"), strokeStyle: colour("heat-0"), lineWidth: 3, lineJoin: "round", textBaseline: "bottom" });
    for (const { text, x, index } of rows.placed(map, step, pen, row)) {
      pen.strokeText(text, x, EDGE + index * row); // a halo, since it may stand on the row above
      pen.fillText(text, x, EDGE + index * row);
    }
    [pen.fillStyle, pen.font] = [colour("muted"), pen.font.replace(/\d+px/, "11px")];
    const every = Math.ceil(((map.end - map.start) * 48) / width);
    for (let second = Math.ceil(map.start); second < map.end; second += every) {
      pen.fillRect(share(second) * width, height - EDGE, 1, EDGE);
      pen.fillText(`${second} s`, share(second) * width + 4, height - 3);
    }
    canvas.setAttribute("aria-label", rows.told(map));
    place();
  }

  function show(view) {
    ({ map } = view);
    offer(Boolean(map));
    draw();
  }

  canvas.onclick = ({ offsetX }) => deck.sound.seek(map.start + (offsetX / canvas.clientWidth) * (map.end - map.start));
  new ResizeObserver(draw).observe(canvas);
  onScheme(draw);
  deck.on("move", place);
  follow(deck, (at) => deck.get("attention", { at }), show);
}

// Rows are too thin for an axis, so a label stands over its row's middle. Those that would collide are joined.
function labelled({ labels, weights }, step, pen) {
  const found = [];
  const half = (text) => pen.measureText(text).width / 2;
  for (const [index, row] of weights.entries()) {
    const total = row.reduce((sum, weight) => sum + weight);
    if (!total) continue;
    const x = (step * row.reduce((sum, weight, at) => sum + weight * at, 0)) / total;
    const last = found.at(-1);
    const collides = last && index - last.index < 6 && Math.abs(x - last.x) < half(last.text) + half(labels[index]) + 1;
    if (collides) last.text += labels[index];
    else found.push({ text: labels[index], x, index });
  }
  return found.map((label) => ({ ...label, x: Math.max(label.x - half(label.text), 2) }));
}

function alongEdge({ labels }, _step, _pen, row) {
  const every = 4 * Math.ceil(8 / row);
  return labels.map((text, index) => ({ text, x: 4, index })).filter(({ index }) => index % every === 0);
}

// A pixel for each weight.
function heat(weights, power) {
  const image = new OffscreenCanvas(weights[0].length, weights.length);
  const pen = image.getContext("2d");
  pen.fillStyle = colour("heat-2");
  for (const [y, row] of weights.entries()) {
    for (const [x, percent] of row.entries()) {
      pen.globalAlpha = (percent / 100) ** power;
      if (percent) pen.fillRect(x, y, 1, 1);
    }
  }
  return image;
}
