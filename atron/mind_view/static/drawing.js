// What the panels share: the names of cells and looks, colours, and a canvas to draw on.

import { element, penFor } from "./shared/dom.js";
import { named, number, say, spellBoldly } from "./shared/language.js";
import { drawLook, icon, lookOf, robotLook } from "./shared/looks.js";
import { FONT, clamp, stamp } from "./shared/paint.js";

export const LETTERS = [..."ABCDEF"];
export const CELLS = [...LETTERS, "−", "+", "t"]; // then avoid, approach and touched
export const [TEXT, QUIET, FAINT, ACCENT] = ["#edf0f7", "#a4aec2", "#2c3550", "#f2b134"];
export const [HARM, GOOD, THEN] = ["#f08a54", "#7cc7f0", "#e2a0c6"];

/** What the owner knows and the mind does not: the kinds that have each look. */
export const legend = { kinds: [], robots: null, sight: null };

export const lettersOf = (appearance) => LETTERS.filter((_, bit) => (appearance >> bit) & 1).join("");

const kindsWith = (letters) => legend.kinds.filter(([, looks]) => looks === letters).map(([name]) => name);

export function nameOf(letters) {
  const names = [...(letters === legend.robots ? [say("robot")] : []), ...kindsWith(letters).map(named)];
  return names.join(", ") || letters || "∅";
}

function pictureOf(letters) {
  if (letters === legend.robots) return robotLook("r8");
  const [kind] = kindsWith(letters);
  return kind === undefined ? null : lookOf(kind);
}

/** Looks as an element: the picture and name of their kind, or else their letters. */
export function kindOf(letters, size = 22) {
  const look = pictureOf(letters);
  return element("span", { class: "kind" }, ...(look ? [icon(look, size)] : []), element("span", {}, nameOf(letters)));
}

export function putLook(pen, look, x, y, size) {
  stamp(pen, JSON.stringify(look), x, y, size, size, (own) => drawLook(own, look, size));
}

export function putLooks(pen, letters, x, y, size) {
  const look = pictureOf(letters);
  if (look) putLook(pen, look, x, y, size);
  else put(pen, letters || "∅", x, y, TEXT, "center", clamp(size / 2.4, 8, 12));
}

export function put(pen, text, x, y, colour = QUIET, align = "center", size = 11) {
  Object.assign(pen, { font: `500 ${size}px ${FONT}`, fillStyle: colour, textAlign: align, textBaseline: "middle" });
  pen.fillText(text, x, y);
}

export const wordOf = (word) => element("span", { class: "word" }, ...(word === null ? ["–"] : spellBoldly(word)));

export function signed(value, digits = 2) {
  const size = number(Math.abs(value), digits);
  return Number(size) === 0 ? size : (value < 0 ? "−" : "+") + size;
}

/** Blue for -1, dark for 0 and amber for 1, as red, green and blue. */
export function heatChannels(level) {
  const [zero, end] = [[34, 42, 62], level < 0 ? [90, 169, 240] : [242, 177, 52]];
  const share = Math.min(1, Math.abs(level) || 0) ** 0.8;
  return zero.map((from, channel) => Math.round(from + share * (end[channel] - from)));
}

export const heat = (level) => `rgb(${heatChannels(level).join(" ")})`;

/** A bar that is filled between two shares of its width. */
export function bar(from, to, colour) {
  const [low, high] = [Math.min(from, to), Math.max(from, to)].map((share) => `${100 * clamp(share, 0, 1)}%`);
  return element("i", { class: "bar", style: { "--from": low, "--to": high, "--colour": colour } });
}

/** Clear a canvas, and give its pen and size. */
export function sheet(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const pen = penFor(canvas, width, height);
  pen.clearRect(0, 0, width, height);
  return { pen, width, height };
}

const shown = new WeakMap();

/** Give a node new children, unless `key` is what it was the last time. */
export function fill(node, key, children) {
  const text = JSON.stringify([key, document.documentElement.lang]);
  if (shown.get(node) !== text) node.replaceChildren(...children());
  shown.set(node, text);
}
