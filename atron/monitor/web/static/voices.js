// Speech on the field: a bubble for each word, and a line to each robot that heard it.

import { spell } from "./shared/language.js";
import { drawLook, lookOf, robotColour } from "./shared/looks.js";
import { FONT, INK, clamp, disc, stamp, stroke, trace } from "./shared/paint.js";

const BUBBLE = 24; // ticks for which a word is shown
const ECHO = 14; // ticks for which its hearers are
const MOST_BUBBLES = 20;
const RISES = [0, 0.5, 1, 1.5, 2]; // bubbles' heights by which one may rise to find room
const MOST_LINES = 90;

/** Each robot's latest word, the followed robot's first and the rest in a steady order. */
function latest(scene, ticks, robots, followed) {
  const words = new Map();
  for (const [event, age] of scene.recent(ticks)) {
    if (event.event === "said" && !words.has(event.robot)) words.set(event.robot, { ...event, age });
  }
  const names = [...new Set([followed, ...robots.keys()])];
  return names.filter((name) => words.has(name) && robots.has(name)).map((name) => words.get(name));
}

export function drawHearing(pen, scene, robots, size, followed) {
  let lines = 0;
  for (const { robot, heard = [], age } of latest(scene, ECHO, robots, followed)) {
    const [x, y] = robots.get(robot).at;
    pen.globalAlpha = 1 - age;
    pen.beginPath();
    pen.arc(x, y, size * (0.6 + 0.9 * age), 0, 2 * Math.PI);
    stroke(pen, 1.5, "#ffffffcc");
    for (const hearer of heard) {
      const concerns = !followed || robot === followed || hearer === followed;
      if (!concerns || !robots.has(hearer) || lines++ > MOST_LINES) continue;
      const [u, v] = robots.get(hearer).at;
      const bend = [(x + u) / 2 + (v - y) * 0.14, (y + v) / 2 - (u - x) * 0.14];
      pen.beginPath();
      pen.moveTo(x, y);
      pen.quadraticCurveTo(...bend, u, v);
      if (robots.size <= 40) stroke(pen, 3.6, `${robotColour(robot)}55`);
      stroke(pen, 1.4, "#fff");
      const t = 0.25 + 0.7 * age; // the word on its way
      const along = (a, b, c) => (1 - t) ** 2 * a + 2 * t * (1 - t) * b + t * t * c;
      disc(pen, along(x, bend[0], u), along(y, bend[1], v), Math.max(2, size / 10), robotColour(robot));
    }
  }
  pen.globalAlpha = 1;
}

export function drawBubbles(pen, layout, scene, camera, robots, size, followed) {
  const letter = Math.round(clamp(0.44 * size, 10, 15));
  const bubbles = [];
  for (const { robot, word, saw, age } of latest(scene, BUBBLE, robots, followed)) {
    const [x, y] = robots.get(robot).at;
    const [text, topic] = [spell(word), saw[0]];
    pen.font = `700 ${letter}px ${FONT}`;
    const height = 1.75 * letter;
    const width = Math.ceil(pen.measureText(text).width + letter + (topic === undefined ? 0 : 1.35 * letter));
    const middle = clamp(x, width / 2 + 2, camera.width - width / 2 - 2);
    if (bubbles.length >= MOST_BUBBLES || !camera.sees([x, y])) continue;
    const heights = RISES.map((rise) => Math.max(height / 2 + 2, y - size / 2 - 4 - (rise + 0.5) * (height + 1)));
    const above = heights.find((each) => layout.claim([middle, each, width, height]));
    if (above === undefined) continue;
    bubbles.push({ text, topic, age, middle, above, width, height });
    pen.globalAlpha = Math.min(1, 4 * (1 - age));
    if (above !== heights[0]) {
      trace(pen, [[middle, above + height / 2], [x, y - size / 2]]);
      stroke(pen, 1.2, "#fff");
    }
  }
  for (const { text, topic, age, middle, above, width, height } of bubbles) {
    pen.globalAlpha = Math.min(1, 4 * (1 - age));
    stamp(pen, `bubble ${letter} ${text} ${topic}`, middle, above, width + 6, height + 14, (own) => {
      drawBubble(own, width, height);
      Object.assign(own, { font: pen.font, fillStyle: INK, textAlign: "right", textBaseline: "middle" });
      own.fillText(text, (width - letter) / 2, 0.5);
      own.translate(0.95 * letter - width / 2, 0);
      if (topic !== undefined) drawLook(own, lookOf(topic), 1.45 * letter);
    });
  }
  pen.globalAlpha = 1;
}

function drawBubble(pen, width, height) {
  pen.beginPath();
  pen.roundRect(-width / 2, -height / 2, width, height, height / 2);
  pen.moveTo(-4, height / 2 - 1);
  pen.lineTo(4, height / 2 - 1);
  pen.lineTo(0, height / 2 + 5);
  pen.closePath();
  stroke(pen, 2, "#1d243399");
  pen.fillStyle = "#fff";
  pen.fill();
}
