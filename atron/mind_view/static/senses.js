// The last percept, with the robot in the middle: what it sees, hears, stands on and feels.

import { byId, element, write } from "./shared/dom.js";
import { say, spell } from "./shared/language.js";
import { robotLook } from "./shared/looks.js";
import { FONT, INK, clamp, disc, glow, stroke, trace } from "./shared/paint.js";
import { ACCENT, FAINT, HARM, QUIET, TEXT, bar, fill, legend, lettersOf, nameOf, put, putLook, putLooks, sheet } from "./drawing.js";

// Open land, trees, mountain, river, crossing, village, store, and the field's edge.
const GROUNDS = ["#5f7a4c", "#2f7a52", "#858aa3", "#4b94d0", "#9fd0ea", "#c9b48a", "#e0b04f", "#0b0e16"];
const FEELINGS = { pain: HARM, food: "#4cc7a1", load: ACCENT, fatigue: "#9fb0ff" };

export function drawSenses({ percept, act, name }) {
  const { pen, width, height } = sheet(byId("around"));
  const levels = Object.keys(FEELINGS).map((feeling) => percept?.[feeling] ?? 0);
  fill(byId("body"), levels, () =>
    Object.entries(FEELINGS).map(([feeling, colour], index) => element("span", {}, say(feeling), bar(0, levels[index], colour))),
  );
  write(byId("sky"), percept ? `${say(percept.night ? "night" : "day")} · ${say(percept.weather)}` : "");
  if (!percept) {
    byId("around").ariaLabel = say("No percept is stored.");
    return put(pen, say("No percept is stored."), width / 2, height / 2);
  }

  const [x, y, rim] = [width / 2, height / 2, Math.max(30, Math.min(width, height) / 2 - 26)];
  const seen = [...percept.robots, ...percept.things];
  const offset = (u, v) => [u - percept.position[0], v - percept.position[1]];
  const sight = Math.max(legend.sight ?? 10, ...seen.map(([, u, v]) => Math.hypot(...offset(u, v))));
  // What touches the robot is drawn beside it, and what lies beyond sight on the rim.
  const place = (u, v, nearest = 0.3) => {
    const [dx, dy] = offset(u, v);
    const [angle, share] = [Math.atan2(dy, dx), nearest + (1 - nearest) * Math.min(1, Math.hypot(dx, dy) / sight)];
    return [x + share * rim * Math.cos(angle), y + share * rim * Math.sin(angle)];
  };

  glow(pen, x, y, rim * 1.25, percept.night ? "90 110 200" : "150 190 160", 0.24);
  if (percept.pain) glow(pen, x, y, rim, "240 110 70", 0.3 + percept.pain / 2);
  for (const share of [0.65, 1]) {
    pen.beginPath();
    pen.arc(x, y, rim * share, 0, 2 * Math.PI);
    stroke(pen, 1, share < 1 ? FAINT : "#46527a");
  }
  drawGround(pen, x, y, rim, percept.ground);

  if (act && Math.hypot(...offset(...act.position)) > 0.5) {
    const goal = place(...act.position);
    pen.setLineDash([1, 6]);
    trace(pen, [[x, y], goal]);
    stroke(pen, 2, percept.blocked ? HARM : ACCENT);
    pen.setLineDash([]);
    disc(pen, ...goal, 3.5, percept.blocked ? HARM : ACCENT);
  }
  for (const [appearance, u, v] of seen.toReversed()) putLooks(pen, lettersOf(appearance), ...place(u, v), 32);
  putLook(pen, robotLook(name), x, y, 38);

  const taken = [];
  for (const [word, u, v] of percept.voices) {
    const [left, top] = place(u, v);
    for (const radius of [7, 13, 19]) {
      const toward = Math.atan2(y - top, x - left);
      pen.beginPath();
      pen.arc(left, top, radius + 10, toward - 0.5, toward + 0.5);
      stroke(pen, 1.5, QUIET);
    }
    const spot = [clamp(left, 48, width - 48), clamp(top + (top > y ? 16 : -22), 13, height - 13)];
    if (taken.every(([a, b]) => Math.abs(a - spot[0]) > 90 || Math.abs(b - spot[1]) > 22)) {
      taken.push(spot);
      bubble(pen, spell(word), ...spot, TEXT);
    }
  }
  if (act && act.word !== null) bubble(pen, spell(act.word), x, y - 33, ACCENT);

  const sights = seen.map(([appearance]) => nameOf(lettersOf(appearance))).join(", ") || say("nothing");
  const voices = percept.voices.map(([word]) => spell(word)).join(", ") || say("nothing");
  byId("around").ariaLabel = say("It sees {0}, and hears {1}.", sights, voices);
}

/** The ground underfoot, and that at its eight feelers. */
function drawGround(pen, x, y, rim, [underfoot, ...feelers]) {
  pen.globalAlpha = 0.55;
  disc(pen, x, y, rim * 0.2, GROUNDS[underfoot]);
  feelers.forEach((ground, turn) => {
    pen.beginPath();
    pen.arc(x, y, rim * 0.29, (turn - 0.44) * (Math.PI / 4), (turn + 0.44) * (Math.PI / 4));
    Object.assign(pen, { lineWidth: rim * 0.13, lineCap: "butt", strokeStyle: GROUNDS[ground] });
    pen.stroke();
  });
  pen.globalAlpha = 1;
}

function bubble(pen, text, x, y, colour) {
  pen.font = `500 12px ${FONT}`;
  const width = pen.measureText(text).width + 16;
  pen.beginPath();
  pen.roundRect(x - width / 2, y - 10, width, 20, 10);
  pen.fillStyle = colour;
  pen.fill();
  put(pen, text, x, y, INK, "center", 12);
}
