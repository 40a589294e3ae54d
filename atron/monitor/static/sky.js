// Night, rain and lightning. All follow the world's time, so a paused world stands still.

import { dice, glow, stamp, stroke, trace } from "./paint.js";

const DUSK = 12; // ticks that a change of light takes
const BOLT = 6; // ticks that a bolt is seen
const calm = matchMedia("(prefers-reduced-motion: reduce)");

/** The share of the last few ticks for which `holds` is true. */
function lately(scene, holds) {
  const frames = scene.past(DUSK);
  return frames.filter(holds).length / frames.length;
}

const storminess = (scene) => lately(scene, (frame) => frame.weather !== "clear");

/** What lies between the ground and those who walk on it. */
export function drawLight(pen, scene, camera, scenario, robots) {
  const [night, storm] = [lately(scene, (frame) => frame.night), storminess(scene)];
  for (const [colour, strength] of [["52 64 86", 0.46 * storm], ["14 22 66", 0.66 * night]]) {
    pen.fillStyle = `rgb(${colour} / ${strength})`;
    if (strength) pen.fillRect(0, 0, camera.width, camera.height);
  }
  if (!night) return;
  for (const { at, radius } of Object.values(scenario.villages)) {
    glow(pen, ...camera.toScreen(at), 2 * radius * camera.scale, "255 196 104", 0.62 * night);
  }
  const size = Math.min(240, 8 * Math.ceil(1.5 * camera.scale));
  pen.globalAlpha = night;
  for (const { at, absent } of robots.values()) {
    if (!absent) stamp(pen, "lamp", ...at, size, size, (own) => glow(own, 0, 0, size / 2, "255 236 180", 0.3));
  }
  pen.globalAlpha = 1;
}

/** What falls in front of everything. */
export function drawWeather(pen, scene, camera, robots) {
  const { width, height } = camera;
  const drops = (storminess(scene) * width * height) / 3500;
  const roll = dice(0);
  pen.beginPath();
  for (let drop = 0; drop < drops; drop++) {
    const [pace, fallen] = [0.6 + roll(), calm.matches ? 0 : scene.time * 26];
    const y = (roll() * height + fallen * pace) % height;
    const x = (roll() * width + (height - y) * 0.3) % width;
    pen.moveTo(x, y);
    pen.lineTo(x - 4.5 * pace, y + 15 * pace);
  }
  stroke(pen, 1, "#e3eeff80");

  for (const { tick, weather } of scene.past(BOLT)) {
    if (weather !== "thunder" || tick % 10 || calm.matches) continue;
    const far = dice(tick);
    const end = [far() * width, (0.25 + 0.3 * far()) * height];
    drawBolt(pen, end, tick, 0.75 * (1 - Math.max(0, scene.time - tick) / BOLT));
  }
  for (const [event, age, tick] of scene.recent(BOLT)) {
    const struck = event.thing === "lightning" && robots.get(event.robot);
    if (struck) drawBolt(pen, struck.at, tick, 1 - age);
  }
}

function drawBolt(pen, [x, y], seed, strength) {
  const roll = dice(seed + 1);
  const points = [[x, y]];
  while (y > 0) points.push([(x += (roll() - 0.4) * 44), (y -= 12 + roll() * 26)]);
  pen.globalAlpha = strength;
  glow(pen, ...points[points.length >> 1], 220, "235 240 255", 0.3);
  trace(pen, points);
  stroke(pen, 9, "#cdd8ff55");
  stroke(pen, 2.6, "#fffbe0");
  pen.globalAlpha = 1;
}
