// The five dispositions over the robot's life, on a scale of logarithms.

import { byId } from "./shared/dom.js";
import { number, say } from "./shared/language.js";
import { disc, stroke, trace } from "./shared/paint.js";
import { FAINT, QUIET, THEN, put, sheet } from "./drawing.js";

const COLOURS = ["#7cc7f0", "#f08a54", "#f3ea6b", "#4cc7a1", "#9fb0ff"];
const MARKS = [0.1, 0.2, 0.5, 1, 2, 5, 10];
const LINE = 16; // pixels between two labels

export function drawDispositions({ mind, life, tick, age }, earlier) {
  const { pen, width, height } = sheet(byId("life"));
  const names = Object.keys(mind.dispositions);
  const birth = tick - age; // It means nothing for a mind that was brought from another time.
  const born = birth >= 0 && birth <= life[0][0] ? [[birth, Object.fromEntries(names.map((name) => [name, 1]))]] : [];
  const samples = [...born, ...life];
  const logarithms = [...samples.map(([, all]) => all), earlier?.mind?.dispositions ?? {}].flatMap(Object.values).map(Math.log);
  const [low, high] = [Math.min(-0.3, ...logarithms), Math.max(0.3, ...logarithms)];
  const [left, right, top, bottom] = [34, width - 112, 16, height - 28];
  const start = samples[0][0];
  const x = (when) => left + ((when - start) / Math.max(1, tick - start)) * (right - left);
  const y = (weight) => bottom - ((Math.log(weight) - low) / (high - low)) * (bottom - top);

  for (const mark of MARKS.filter((weight) => y(weight) >= top - 6 && y(weight) <= bottom + 6)) {
    trace(pen, [[left, y(mark)], [right, y(mark)]]);
    stroke(pen, 1, mark === 1 ? "#46527a" : FAINT);
    put(pen, number(mark), left - 7, y(mark), QUIET, "right", 10);
  }
  put(pen, `${say("tick")} ${number(start)}`, left, height - 11, QUIET, "left", 10);
  put(pen, number(tick), right, height - 11, QUIET, "right", 10);

  const thenAt = earlier?.mind && x(Math.min(tick, Math.max(start, earlier.tick)));
  if (thenAt) {
    pen.setLineDash([3, 4]);
    trace(pen, [[thenAt, top - 6], [thenAt, bottom + 6]]);
    stroke(pen, 1.5, THEN);
    pen.setLineDash([]);
  }
  const ordered = names.toSorted((a, b) => mind.dispositions[b] - mind.dispositions[a]);
  let below = -Infinity;
  ordered.forEach((name, rank) => {
    const [colour, weight] = [COLOURS[names.indexOf(name)], mind.dispositions[name]];
    trace(pen, samples.map(([when, all]) => [x(when), y(all[name])]));
    stroke(pen, 2, colour);
    disc(pen, right, y(weight), 3.5, colour);
    if (thenAt) disc(pen, thenAt, y(earlier.mind.dispositions[name]), 3.5, colour);
    below = Math.min(Math.max(y(weight), below + LINE), bottom - LINE * (names.length - 1 - rank));
    put(pen, say(name), right + 10, below, colour, "left", 12);
    put(pen, number(weight, 2), width - 10, below, colour, "right", 12);
  });
  byId("life").ariaLabel = names.map((name) => `${say(name)} ${number(mind.dispositions[name], 2)}`).join(", ");
}
