// Night, rain and lightning. Rain and bolts follow the world's time, so a paused world stands still.

import { clamp, seededRandom, glow, stamp, stroke, trace } from "./shared/paint.js";

const DUSK = 600; // milliseconds that a change of light takes
const BOLT = 6; // ticks that a bolt is seen
const calm = matchMedia("(prefers-reduced-motion: reduce)");

/** How dark and how stormy it looks, from 0 to 1. Both change gently, so no speed makes it flash. */
export class Sky {
  night = 0;
  storm = 0;
  #before = -Infinity;

  /** Move toward the scene's own light. Returns whether there is further to go. */
  approach({ frame, racing }) {
    const now = performance.now();
    const step = this.#before < 0 ? 1 : Math.min(0.1, (now - this.#before) / DUSK);
    const aim = { night: Number(frame.night), storm: Number(frame.weather !== "clear") };
    for (const key in aim) this[key] = clamp(aim[key], this[key] - step, this[key] + step);
    this.#before = now;
    return !racing && (this.night !== aim.night || this.storm !== aim.storm);
  }
}

/** What lies between the ground and those who walk on it. */
export function drawLight(pen, { night, storm }, camera, robots) {
  pen.fillStyle = `rgb(38 56 88 / ${0.42 * storm})`;
  if (storm) pen.fillRect(0, 0, camera.width, camera.height);
  if (!night) return;
  const size = Math.min(240, 8 * Math.ceil(1.7 * camera.scale));
  pen.globalAlpha = night;
  for (const { at, absent } of robots.values()) {
    if (!absent) stamp(pen, "lamp", ...at, size, size, (own) => glow(own, 0, 0, size / 2, "225 240 190", 0.4));
  }
  pen.globalAlpha = 1;
}

/** What falls in front of everything. */
export function drawWeather(pen, { storm }, scene, camera, robots) {
  const { width, height } = camera;
  const drops = (storm * width * height) / 3500;
  const random = seededRandom(0);
  pen.beginPath();
  for (let drop = 0; drop < drops; drop++) {
    const [pace, fallen] = [0.6 + random(), calm.matches ? 0 : scene.time * 26];
    const y = (random() * height + fallen * pace) % height;
    const x = (random() * width + (height - y) * 0.3) % width;
    pen.moveTo(x, y);
    pen.lineTo(x - 4.5 * pace, y + 15 * pace);
  }
  stroke(pen, 1, "#e3eeff80");

  for (const { tick, weather } of scene.past(BOLT)) {
    if (weather !== "thunder" || tick % 10 || calm.matches || scene.racing) continue;
    const far = seededRandom(tick);
    const end = [far() * width, (0.25 + 0.3 * far()) * height];
    drawBolt(pen, end, tick, 0.75 * (1 - Math.max(0, scene.time - tick) / BOLT));
  }
  for (const [event, age, tick] of scene.recent(BOLT)) {
    const struck = event.thing === "lightning" && robots.get(event.robot);
    if (struck) drawBolt(pen, struck.at, tick, 1 - age);
  }
}

function drawBolt(pen, [x, y], seed, strength) {
  const random = seededRandom(seed + 1);
  const points = [[x, y]];
  while (y > 0) points.push([(x += (random() - 0.4) * 44), (y -= 12 + random() * 26)]);
  pen.globalAlpha = strength;
  glow(pen, ...points[points.length >> 1], 220, "235 240 255", 0.3);
  trace(pen, points);
  stroke(pen, 9, "#cdd8ff55");
  stroke(pen, 2.6, "#fffbe0");
  pen.globalAlpha = 1;
}
