// W and M as heat maps. In a comparison they show the change.

import { byId, element, write } from "./shared/dom.js";
import { number, say } from "./shared/language.js";
import { CELLS, fill, heat, signed } from "./drawing.js";

export function drawWeights(mind, then) {
  const [weights, voice] = ["weights", "voice"].map((name) =>
    mind[name].map((row, r) => row.map((value, c) => Math.round(100 * (value - (then?.[name][r][c] ?? 0))) / 100)),
  );
  write(byId("weights-note"), then ? say("the change since then") : `${say("speech rule")}: ${mind.rules.speech}`);
  const holder = byId("heat");
  if (!holder.children.length) holder.append(element("figure", { id: "W" }), element("figure", { id: "M" }));
  fill(byId("W"), weights, () => heatMap("W", say("which cells go together"), weights, CELLS));
  fill(byId("M"), voice, () => heatMap("M", say("from cells to syllables"), voice.toReversed(), voice.map((_, bit) => bit + 1)));
}

function heatMap(name, meaning, rows, rowNames) {
  const most = Math.max(0.01, ...rows.flat().map(Math.abs));
  const label = (text) => element("span", {}, text);
  const cell = (value) => element("i", { title: signed(value), style: { background: heat(value / most) } });
  const grid = element(
    "div",
    { class: "heat", role: "img", "aria-label": `${name}: ${meaning}`, style: { "--columns": CELLS.length } },
    ...["", ...CELLS].map(label),
    ...rows.flatMap((row, index) => [label(rowNames[index]), ...row.map(cell)]),
  );
  return [element("figcaption", {}, element("b", {}, name), ` ${meaning}`), grid, scaleOf(most)];
}

export const scaleOf = (most) => element("div", { class: "scale" }, signed(-most), element("i"), `+${number(most, 2)}`);
