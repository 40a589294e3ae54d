// A look has no name, only six bits. It is drawn as a flower with a petal for each bit that is set.

import { robotLook } from "./shared/looks.js";

const PETALS = ["#f2b134", "#7cc7f0", "#e58fc4", "#4cc7a1", "#f08a54", "#a79bff"];

function turned(bit, points) {
  const [sin, cos] = [Math.sin((bit * Math.PI) / 3), Math.cos((bit * Math.PI) / 3)];
  return points.map(([x, y]) => `${(x * cos - y * sin).toFixed(2)} ${(x * sin + y * cos).toFixed(2)}`);
}

function petal(bit) {
  const [foot, ...curve] = turned(bit, [[0, -1], [-7.5, -8], [-4.5, -14], [0, -14], [4.5, -14], [7.5, -8], [0, -1]]);
  return [`M${foot}C${curve.join(" ")}Z`, PETALS[bit]];
}

const circle = ([x, y], radius) => `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;
const bud = (bit) => [circle(turned(bit, [[0, -9.5]])[0].split(" ").map(Number), 1.2), "#59648a"];

export const glyph = (look) => ({
  layers: [
    [circle([0, 0], 17), "#dfe5f2"],
    [circle([0, 0], 16), "#20283c"],
    ...PETALS.map((_, bit) => ((look >> bit) & 1 ? petal(bit) : bud(bit))),
    [circle([0, 0], 2.6), "#fffdf5"],
  ],
});

/** A look for someone who cannot see the picture: the letters of its bits. */
export const letters = (look) => [..."ABCDEF"].filter((_, bit) => (look >> bit) & 1).join("") || "-";

export const YOU = robotLook("6");
export const OTHER = robotLook("7");
