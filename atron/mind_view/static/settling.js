// The valleys of W with the activation in one of them, and the activation at each recent waking.
//
// A valley is the energy -½ xᵀW x along the line from 0 to a remembered core. The ball is as low as
// the activation's own energy, and in the valley of the core that it overlaps most.

import { byId, write } from "./shared/dom.js";
import { number, say } from "./shared/language.js";
import { clamp, disc, glow, stroke, trace } from "./shared/paint.js";
import { ACCENT, CELLS, FAINT, QUIET, TEXT, THEN, heat, nameOf, put, putLooks, sheet, signed } from "./drawing.js";

const MOST_VALLEYS = 16;
const COLUMNS = 96;

const vectorOf = (core) => [...core].map((dot) => (dot === "●" ? 1 : -1));
const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);
const energyOf = (weights, x) => -dot(x, weights.map((row) => dot(row, x))) / 2;

/** The last of `moments` is the present. The chart has room for `columns` of them. */
export function drawSettling(mind, then, moments, columns = COLUMNS) {
  const now = moments.at(-1) ?? mind;
  write(byId("energy"), signed(now.energy));
  const depths = (of) => of.world_memory.map(({ appearance, core }) => {
    const vector = vectorOf(core);
    return { appearance, vector, depth: energyOf(of.weights, vector) };
  });
  const all = depths(mind);
  const nearest = all.reduce((best, one) => (dot(one.vector, now.activation) > dot(best.vector, now.activation) ? one : best), all[0]);
  const kept = new Set([nearest, ...all.toSorted((a, b) => a.depth - b.depth).slice(0, MOST_VALLEYS - 1)]);
  const valleys = all.filter((valley) => kept.has(valley));
  const before = new Map(then ? depths(then).map(({ appearance, depth }) => [appearance, depth]) : []);
  const floor = Math.min(-0.5, ...all.map(({ depth }) => depth), ...before.values(), now.energy, ...moments.map(({ energy }) => energy));
  drawValleys(valleys, then && before, nearest, now, floor);
  drawMoments(moments, columns, floor);
}

function drawValleys(valleys, before, nearest, now, floor) {
  const { pen, width, height } = sheet(byId("valleys"));
  if (!valleys.length) {
    byId("valleys").ariaLabel = say("It has met nothing yet.");
    return put(pen, say("It has met nothing yet."), width / 2, height / 2);
  }
  const [left, top, bottom] = [34, 30, height - 44];
  const span = (width - left - 10) / valleys.length;
  const level = (energy) => top + (Math.min(0, energy) / floor) * (bottom - top);
  const middle = (index) => left + span * (index + 0.5);
  // The share of the core is a cosine of the place, which makes ridges and floors round.
  const land = (depthOf) => valleys.flatMap((valley, index) =>
    Array.from({ length: 25 }, (_, step) => {
      const off = step / 24 - 0.5;
      return [middle(index) + off * span, level(depthOf(valley) * Math.cos(Math.PI * off) ** 2)];
    }),
  );

  for (const energy of [0, floor]) put(pen, energy ? signed(energy, 1) : "0", left - 6, level(energy), QUIET, "right", 10);
  const outline = land(({ depth }) => depth);
  const rock = pen.createLinearGradient(0, top, 0, height);
  rock.addColorStop(0, "#44558c");
  rock.addColorStop(1, "#161c2d");
  trace(pen, [[left, height], ...outline, [width - 10, height]]);
  pen.fillStyle = rock;
  pen.fill();
  trace(pen, outline);
  stroke(pen, 2, "#9fb0ff");
  if (before) {
    pen.setLineDash([3, 4]);
    trace(pen, land(({ appearance }) => before.get(appearance) ?? 0));
    stroke(pen, 1.5, THEN);
    pen.setLineDash([]);
  }
  valleys.forEach(({ appearance }, index) => putLooks(pen, appearance, middle(index), height - 20, Math.min(28, span)));

  const off = Math.acos(Math.sqrt(clamp(now.energy / nearest.depth || 0, 0, 1))) / Math.PI;
  const radius = clamp(span / 9, 4, 7);
  const [x, y] = [middle(valleys.indexOf(nearest)) - off * span + radius * Math.sin(2 * Math.PI * off), level(now.energy) - radius * Math.abs(Math.cos(2 * Math.PI * off)) - 1];
  glow(pen, x, y, 30, "242 177 52", 0.55);
  disc(pen, x, y, radius, ACCENT);
  disc(pen, x - radius / 3, y - radius / 3, radius / 3, "#fff3d1");
  byId("valleys").ariaLabel = say("Its activation is nearest the valley of {0}.", nameOf(nearest.appearance));
}

function drawMoments(moments, columns, floor) {
  const { pen, width, height } = sheet(byId("moments"));
  const [left, top, split] = [34, 8, height * 0.66];
  const [wide, high] = [(width - left - 10) / columns, (split - top) / CELLS.length];
  const first = columns === COLUMNS ? columns - moments.length : 0;
  const at = (index) => left + (first + index) * wide;
  const edge = (cell) => Math.round(top + cell * high);
  CELLS.forEach((name, cell) => put(pen, name, left - 12, top + (cell + 0.5) * high, QUIET, "center", Math.min(11, high)));
  moments.forEach(({ activation }, index) => activation.forEach((value, cell) => {
    pen.fillStyle = heat(value);
    pen.fillRect(Math.round(at(index)), edge(cell), Math.ceil(wide), edge(cell + 1) - edge(cell) - 1);
  }));

  const [zero, deepest] = [split + 8, height - 20];
  const level = (energy) => zero + (Math.min(0, energy) / floor) * (deepest - zero);
  put(pen, "E", left - 12, (zero + deepest) / 2);
  trace(pen, [[left, zero], [width - 10, zero]]);
  stroke(pen, 1, FAINT);
  if (!moments.length) return;
  const points = moments.map(({ energy }, index) => [at(index + 0.5), level(energy)]);
  trace(pen, [[points[0][0], zero], ...points, [points.at(-1)[0], zero]]);
  pen.fillStyle = "#f2b13422";
  pen.fill();
  trace(pen, points);
  stroke(pen, 1.5, ACCENT);
  disc(pen, ...points.at(-1), 3, TEXT);

  const returned = moments.findLastIndex((moment) => moment.restored);
  if (returned >= 0) {
    trace(pen, [[at(returned), top - 3], [at(returned), deepest + 3]]);
    stroke(pen, 2, TEXT);
    put(pen, say("back at tick {0}", number(moments[returned].tick)), clamp(at(returned), left + 55, width - 65), height - 9, TEXT);
  } else {
    put(pen, `${say("tick")} ${number(moments[0].tick)}`, Math.min(at(0), width - 130), height - 9, QUIET, "left", 10);
    put(pen, number(moments.at(-1).tick), width - 10, height - 9, QUIET, "right", 10);
  }
}
