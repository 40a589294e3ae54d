// Things and robots on the field, with their trails, loads and mishaps.

import { SACK, drawLook, lookOf, robotColour, robotLook } from "./shared/looks.js";
import { INK, label, stamp, stroke, trace } from "./shared/paint.js";
import { entry } from "./shared/dom.js";

const TRAIL = 36; // ticks
const MARK = 12; // ticks for which a hurt or a find is marked
const MARKS = { hurt: ["✕", "#c23b00"], gathered: ["+", "#006f9e"], gave: ["♥", "#a83f7d"] };

function put(pen, key, look, [x, y], size) {
  stamp(pen, key, x, y, size + 4, size + 4, (own) => drawLook(own, look(), size));
}

export function drawTrails(pen, scene, camera, robots, size) {
  const frames = scene.past(TRAIL).slice(0, -1);
  for (const [name, { at }] of robots) {
    const places = frames.map((frame) => entry(frame.robots, name)).filter(Boolean);
    const points = [...places.map((place) => camera.toScreen(place)), at];
    // Three strokes, each shorter than the last, make a tail that fades.
    for (const part of robots.size > 40 ? [1] : [1, 0.6, 0.3]) {
      trace(pen, points.slice(Math.floor(points.length * (1 - part))));
      stroke(pen, size / 9, `${robotColour(name)}${robots.size > 40 ? "77" : "44"}`);
    }
  }
}

export function drawThings(pen, scene, camera, size) {
  for (const [kind, place] of scene.things()) {
    const at = camera.toScreen(place);
    if (camera.sees(at)) put(pen, `thing ${kind}`, () => lookOf(kind), at, size);
  }
}

export function drawRobots(pen, robots, size) {
  const standing = [...robots].sort(([, a], [, b]) => a.at[1] - b.at[1]);
  for (const [name, { at, absent, load }] of standing) {
    pen.globalAlpha = absent ? 0.6 : 1;
    put(pen, `robot ${absent} ${robotColour(name)}`, () => robotLook(name, absent), at, size);
    const sack = Math.round(size * (0.3 + 0.4 * load));
    if (load > 0.02) put(pen, "sack", () => SACK, [at[0] + 0.45 * size, at[1] + 0.2 * size], sack);
  }
  pen.globalAlpha = 1;
}

/** `names` come from `Names.place`. One that had to move aside has its robot's colour, and a line to it. */
export function drawNames(pen, names, robots, size, height) {
  for (const { name, at, moved } of names) {
    const from = robots.get(name).at;
    const far = Math.hypot(at[0] - from[0], at[1] - from[1]);
    if (!moved || far < 0.4 * size + 0.7 * height) continue;
    trace(pen, [0.4 * size, far - 0.7 * height].map((way) => from.map((start, axis) => start + ((at[axis] - start) * way) / far)));
    stroke(pen, 1.2, robotColour(name));
  }
  for (const { name, at, moved } of names) {
    label(pen, name, ...at, height, robots.get(name).absent ? "#6c727c" : moved ? robotColour(name) : INK);
  }
}

export function drawMarks(pen, scene, robots, size) {
  for (const [event, age] of scene.recent(MARK)) {
    const [mark, robot] = [entry(MARKS, event.event), robots.get(event.robot)];
    if (!mark || !robot) continue;
    const [x, y] = robot.at;
    pen.globalAlpha = 1 - age * age;
    if (event.event === "hurt") {
      pen.beginPath();
      pen.arc(x, y, size * (0.6 + 0.6 * age), 0, 2 * Math.PI);
      stroke(pen, size / 8, mark[1]);
    }
    label(pen, mark[0], x - 0.6 * size, y - size * (0.1 + 0.6 * age), Math.round(0.6 * size), mark[1]);
  }
  pen.globalAlpha = 1;
}
