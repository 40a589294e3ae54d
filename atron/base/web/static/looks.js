// How things and robots look. Each kind differs in shape as well as in colour.

import { element } from "./dom.js";
import { FONT, INK } from "./paint.js";

// Okabe and Ito's colours, lightened so that dark text reads on each.
const COLOURS = ["#7cc7f0", "#f2b134", "#f08a54", "#f3ea6b", "#4cc7a1", "#e2a0c6", "#9fb0ff", "#d5d9e0"];
const ROBOT_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#b5578f", "#5b4bc4", "#c98a00", "#2f97c9", "#4d5566"];

// Pictures are layers of [SVG path, fill, whether outlined] in a square from -16 to 16.
const oval = (x, y, a, b = a) => `M${x - a} ${y}a${a} ${b} 0 1 0 ${2 * a} 0a${a} ${b} 0 1 0 ${-2 * a} 0`;
const pair = (x, ...rest) => oval(-x, ...rest) + oval(x, ...rest);

function star(corners, outer, inner = outer * Math.cos(Math.PI / corners)) {
  const points = Array.from({ length: 2 * corners }, (_, step) => {
    const [angle, radius] = [(Math.PI * step) / corners, step % 2 ? inner : outer];
    return `${radius * Math.sin(angle)} ${-radius * Math.cos(angle)}`;
  });
  return `M${points.join("L")}Z`;
}

const PORTRAITS = new Map(Object.entries({
  avalanche: [COLOURS[0], [
    ["M-14 12L-5-13L14 12Z", "#5ea9dc", true],
    ["M-8.5-3L-5-13L4-1L-1-3L-4 1Z", "#fff"],
    [oval(9, 6, 6), "#fff", true], [oval(0, 10, 4.3), "#fff", true], [oval(8, -6, 2.3), "#fff", true],
  ]],
  lion: [COLOURS[1], [
    [star(11, 15, 11.5), "#d9730d", true],
    [pair(6, -6, 2.6) + oval(0, 1, 8.3), "#fbd26a"],
    [pair(3.5, -1, 1.2) + "M-2.3 2.3H2.3L0 5.3Z", INK],
  ]],
  bear: [COLOURS[2], [
    [pair(9, -9, 4.6), "#3f2d27", true], [oval(0, 1.5, 12.5, 11.5), "#523a31", true],
    [oval(0, 6, 5.6, 4.6), "#e9c39b"], [pair(5, -2, 1.6), "#fff"], [oval(0, 4.5, 2.3, 1.7), INK],
  ]],
  rabbit: [COLOURS[3], [
    [pair(4.3, -6.5, 3.1, 8.3), "#fff", true], [pair(4.3, -7.5, 1.2, 5), "#f3a9c0"],
    [oval(0, 6, 9, 7.8), "#fff", true], [pair(3.7, 5, 1.2), INK], [oval(0, 8.5, 1.5, 1.1), "#e0708f"],
  ]],
  nuts: [COLOURS[4], [
    ["M-8-2Q-9 9 0 13Q9 9 8-2Z", "#d99a4e", true], ["M-1-8L0-14L3-13L2-8Z", "#6b4423", true],
    ["M-10.5-1Q-10-9.5 0-9.5Q10-9.5 10.5-1Z", "#7a4e28", true], [oval(-3.5, 4, 1.2, 2.8), "#f5d6a2"],
  ]],
  boar: [COLOURS[5], [
    ["M-12-2L-13-13L-3-9L0-13L3-9L13-13L12-2Z", "#6d6178", true], [oval(0, 2, 12.5, 10.5), "#93859f", true],
    ["M-5 10Q-13 9-12 0Q-9 5-5 5ZM5 10Q13 9 12 0Q9 5 5 5Z", "#fff", true],
    [oval(0, 6.5, 5.6, 4.2), "#f0b1c6", true], [pair(2, 6.5, 1, 1.5) + pair(5, -1.5, 1.3), INK],
  ]],
}));

const SHAPES = [
  oval(0, 0, 12), star(4, 15), "M-11-11H11V11H-11Z", "M0-15L15 11H-15Z",
  star(6, 14), star(5, 15.5, 9.5), "M0 15L15-11H-15Z", "M-6-13H6V-6H13V6H6V13H-6V6H-13V-6H-6Z",
];

const looks = new Map();

/** A kind's look, which it keeps from first sight on. The first 64 are all different. */
export function lookOf(kind) {
  if (!looks.has(kind)) {
    const turn = looks.size;
    const colour = COLOURS[(turn + (turn >> 3)) % 8];
    const badge = [colour, [[SHAPES[turn % 8], colour, true]], [...kind][0]];
    looks.set(kind, PORTRAITS.get(kind) ?? badge);
  }
  const [colour, layers, initial] = looks.get(kind);
  return { colour, layers, initial };
}

export function robotColour(name) {
  const number = /\d{1,9}$/.exec(name)?.[0] ?? [...name].reduce((sum, c) => sum + c.codePointAt(0), 0);
  return ROBOT_COLOURS[(Number(number) + 7) % 8];
}

export function robotLook(name, absent) {
  const colour = absent ? "#9ba1a9" : robotColour(name);
  return {
    layers: [
      ["M-.6-7V-12H.6V-7Z", INK, true], [oval(0, -12.5, 2.3), absent ? colour : "#ffe27a", true],
      [pair(11.5, 3, 2.6, 4), "#e8ecf2", true],
      ["M-5-7H5Q11-7 11-1V7Q11 13 5 13H-5Q-11 13-11 7V-1Q-11-7-5-7Z", colour, true],
      ["M-3.5-2.5H3.5A4.5 4.5 0 0 1 3.5 6.5H-3.5A4.5 4.5 0 0 1-3.5-2.5Z", "#fff"],
      [absent ? pair(3.5, 2.5, 2.2, 0.6) : pair(3.5, 2, 1.6, 2), INK],
    ],
  };
}

export const SACK = {
  layers: [["M-4-7L-7-13H7L4-7Q13-1 12 7Q11 13 0 13Q-11 13-12 7Q-13-1-4-7Z", "#f3cf7c", true]],
};

/** Draw a look, `size` across, around the pen's origin. */
export function drawLook(pen, { layers, initial }, size) {
  pen.scale(size / 35, size / 35);
  const paths = layers.map(([path, ...rest]) => [new Path2D(path), ...rest]);
  pen.lineJoin = "round";
  [pen.lineWidth, pen.strokeStyle] = [4.5, "#fffdf5"];
  for (const [path, , outlined] of paths) if (outlined) pen.stroke(path);
  [pen.lineWidth, pen.strokeStyle] = [1.3, INK];
  for (const [path, colour, outlined] of paths) {
    pen.fillStyle = colour;
    pen.fill(path);
    if (outlined) pen.stroke(path);
  }
  if (initial) {
    Object.assign(pen, { font: `800 14px ${FONT}`, fillStyle: INK, textAlign: "center", textBaseline: "middle" });
    pen.fillText(initial.toUpperCase(), 0, 1);
  }
}

const ICON = 64; // pixels
const icons = new Map(); // from a look to the class of the style sheet that shows it

/** A look as an element of the document. */
export function icon(look, size) {
  const key = JSON.stringify(look);
  if (!icons.has(key)) {
    const canvas = element("canvas", { width: ICON, height: ICON });
    const pen = canvas.getContext("2d");
    pen.translate(ICON / 2, ICON / 2);
    drawLook(pen, look, ICON);
    icons.set(key, `look-${icons.size}`);
    document.styleSheets[0].insertRule(`.${icons.get(key)} { background-image: url(${canvas.toDataURL()}) }`);
  }
  return element("i", { class: `icon ${icons.get(key)}`, style: { "--size": `${size / 14}rem` } });
}
