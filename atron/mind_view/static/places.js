// The mind's own map: its places, the steps between them that it has lived, and the way it plans.

import { byId, write } from "./shared/dom.js";
import { number, say } from "./shared/language.js";
import { robotLook } from "./shared/looks.js";
import { disc, glow, polygon, stroke, trace } from "./shared/paint.js";
import { ACCENT, HARM, THEN, putLook, putLooks, sheet } from "./drawing.js";

const SPOTS = {
  food: ["#4cc7a1", [[0, -5], [5, 4], [-5, 4]]],
  rest: ["#9fb0ff", [[-4, -4], [4, -4], [4, 4], [-4, 4]]],
  relief: ["#f3ea6b", [[0, -5], [5, 0], [0, 5], [-5, 0]]],
};
const MARGIN = 30;

export function drawPlaces({ mind, name }, then) {
  const { pen, width, height } = sheet(byId("map"));
  const spots = Object.values(mind.spots).flat();
  const lived = new Set(mind.links.flatMap(([from, to]) => [from, to]));
  const shown = mind.places.filter((_, place) => lived.size < 8 || lived.has(place));
  const at = fitted([...shown, ...spots, ...mind.way, mind.position], width, height);
  const places = mind.places.map(at);

  for (const place of then?.places ?? []) disc(pen, ...at(place), 2, THEN);
  for (const [from, to, count] of mind.links) {
    pen.setLineDash(count < 0 ? [2, 4] : []);
    trace(pen, [places[from], places[to]]);
    stroke(pen, 1.3, count < 0 ? `${HARM}b0` : "#7c93e666");
  }
  pen.setLineDash([]);
  places.forEach((place, index) => disc(pen, ...place, lived.has(index) ? 3 : 2, lived.has(index) ? "#aab8ee" : "#3a4569"));
  if (mind.place !== null) glow(pen, ...places[mind.place], 22, "159 176 255", 0.5);

  for (const [comfort, [colour, corners]] of Object.entries(SPOTS)) {
    for (const [x, y] of (mind.spots[comfort] ?? []).map(at)) polygon(pen, corners.map(([u, v]) => [x + u, y + v]), colour);
  }
  const way = [mind.position, ...mind.way].map(at);
  trace(pen, way);
  stroke(pen, 3, ACCENT);
  for (const step of way.slice(1)) disc(pen, ...step, 3.5, ACCENT);
  pen.setLineDash([1, 6]);
  trace(pen, [way.at(-1), at(mind.goal)]);
  stroke(pen, 2, ACCENT);
  pen.setLineDash([]);
  pen.beginPath();
  pen.arc(...at(mind.goal), 7, 0, 2 * Math.PI);
  stroke(pen, 2, ACCENT);

  const newest = new Map(mind.traces.toSorted((a, b) => b.ticks_ago - a.ticks_ago).map((one) => [one.appearance, one]));
  for (const { appearance, x, y, seen } of newest.values()) {
    pen.globalAlpha = seen ? 1 : 0.6;
    if (appearance !== null) putLooks(pen, appearance, ...at([x, y]), 20);
  }
  pen.globalAlpha = 1;
  putLook(pen, robotLook(name), ...way[0], 26);

  write(byId("steps"), say("{0} known steps", number(mind.known_steps)));
  byId("map").ariaLabel = say("Its map of places. The way that it plans has {0} steps.", mind.way.length);
}

/** From the mind's positions to the canvas. The bounds are rounded, so that the map keeps still. */
function fitted(points, width, height) {
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
    const values = points.map((point) => point[axis] / 5);
    return [5 * Math.floor(Math.min(...values)), 5 * Math.floor(Math.max(...values) + 1)];
  });
  const scale = Math.max(0, Math.min((width - MARGIN) / (right - left), (height - MARGIN) / (bottom - top)));
  return ([x, y]) => [width / 2 + (x - (left + right) / 2) * scale, height / 2 + (y - (top + bottom) / 2) * scale];
}
