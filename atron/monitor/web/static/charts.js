// The measures over time, each in a small chart. A second run is laid over the first. A click seeks.

import { byId, element, penFor, write } from "./shared/dom.js";
import { number, say } from "./shared/language.js";
import { FONT, disc, stroke, trace } from "./shared/paint.js";

// What each chart shows at first, and its colour. Its heading is a menu of all that the server has.
const USUAL = { agreement: "#f2b134", structure: "#e2a0c6", lexicon_score: "#7cc7f0", harm: "#f08a54", food: "#4cc7a1" };
// A level to read a curve against, from the number of kinds in the world.
const LEVELS = new Map([["lexicon_score", ["chance", (kinds) => 1 / kinds]], ["words_in_use", ["kinds", (kinds) => kinds]]]);
const SECOND = "#edf0f7";
const [SIDE, TOP, BOTTOM] = [4, 14, 4]; // margins, in pixels

/** A measure's value as text, with a star if ticks that it is taken from are missing. */
export function figure({ name, whole }, figures, overGap) {
  const value = figures?.[name] ?? null;
  return value === null ? "–" : number(value, whole ? 0 : 2) + (overGap.includes(name) ? "*" : "");
}

export class Charts {
  #offered = null;

  constructor(playback) {
    this.playback = playback;
    this.charts = Object.entries(USUAL).map(([name, colour]) => {
      const chart = { name, colour, menu: element("select"), canvas: element("canvas", { role: "img" }) };
      chart.values = playback.runs.map(() => element("output", { "aria-live": "off" }));
      chart.menu.onchange = () => {
        chart.name = chart.menu.value;
        this.show();
      };
      chart.canvas.onclick = ({ offsetX }) =>
        playback.seek(Math.round(((offsetX - SIDE) / (chart.canvas.clientWidth - 2 * SIDE)) * this.#last));
      const caption = element("figcaption", {}, chart.menu, ...chart.values);
      chart.box = element("figure", { style: { "--line": colour } }, caption, chart.canvas);
      byId("charts").append(chart.box);
      return chart;
    });
    for (const run of playback.runs) run.addEventListener("timeline", () => this.show());
    new ResizeObserver(() => this.show()).observe(byId("charts"));
  }

  get #last() {
    return Math.max(1, ...this.playback.runs.flatMap(({ status, timeline }) => [status.last, timeline?.read ?? 0]));
  }

  show() {
    const runs = this.playback.runs.filter((run) => run.timeline);
    if (!runs.length) return;
    const measures = runs[0].timeline.charts;
    const offered = JSON.stringify(measures.map(({ label }) => say(label)));
    for (const chart of this.charts) {
      if (offered !== this.#offered) {
        chart.menu.replaceChildren(...measures.map(({ name, label }) => element("option", { value: name }, say(label))));
        Object.assign(chart.menu, { value: chart.name, ariaLabel: say("Measure to chart") });
      }
      const measure = measures.find(({ name }) => name === chart.name);
      chart.box.dataset.measure = chart.name;
      chart.box.title = chart.canvas.ariaLabel = say(measure.description ?? measure.unit);
      this.playback.runs.forEach(({ timeline }, index) =>
        write(chart.values[index], figure(measure, timeline?.moment?.figures, timeline?.moment?.over_gap ?? [])),
      );
      draw(chart, measure, this.playback.runs, this.#last);
    }
    this.#offered = offered;
    byId("starred").hidden = !runs.some(({ timeline }) => timeline.moment?.over_gap.length);
  }
}

function draw({ name, colour, canvas }, { scale, unit }, runs, last) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const pen = penFor(canvas, width, height);
  const timelines = runs.map((run) => run.timeline).filter(Boolean);
  const [levelName, level] = LEVELS.get(name) ?? [];
  const { series: first } = timelines[0];
  const levels = level ? first.kinds.map((kinds) => (kinds ? level(kinds) : null)) : [];
  const values = [...timelines.flatMap(({ series }) => series[name]), ...levels].filter((value) => value !== null);
  const most = Math.max(0, ...values) || 1;
  const step = 10 ** Math.floor(Math.log10(most) - 0.7);
  const lowest = Math.min(0, Math.floor(2 * Math.min(...values)) / 2);
  const highest = scale?.[1] ?? Math.ceil(most / step) * step;
  const at = (tick, value) => [
    SIDE + ((width - 2 * SIDE) * tick) / last,
    height - BOTTOM - ((height - TOP - BOTTOM) * (value - lowest)) / (highest - lowest),
  ];
  const line = (points, thickness, shade, dashes = []) => {
    trace(pen, points);
    pen.setLineDash(dashes);
    stroke(pen, thickness, shade);
    pen.setLineDash([]);
  };
  /** A curve's points, in pieces that end where it has no value. */
  const pieces = (ticks, curve) =>
    curve
      .reduce((all, value, i) => (value === null ? all.push([]) : all.at(-1).push(at(ticks[i], value)), all), [[]])
      .filter((piece) => piece.length);

  pen.clearRect(0, 0, width, height);
  const ground = at(0, 0)[1];
  line([at(0, 0), at(last, 0)], 1, "#ffffff30");
  pen.fillStyle = "#ffffff14";
  for (const [from, to] of timelines.flatMap(({ gaps }) => gaps)) {
    pen.fillRect(at(from, 0)[0], TOP, Math.max(1, at(to, 0)[0] - at(from, 0)[0]), height - TOP - BOTTOM);
  }
  const forks = runs.flatMap(({ setup }) => setup?.forks.map(({ tick }) => tick) ?? []);
  for (const tick of new Set([...timelines.flatMap(({ changes }) => changes), ...forks])) {
    line([at(tick, lowest), at(tick, highest)], 1, "#e2a0c677", [2, 3]);
  }
  for (const piece of pieces(first.tick, levels)) line(piece, 1, "#ffffff50", [3, 4]);
  runs.forEach(({ timeline }, second) => {
    for (const piece of timeline ? pieces(timeline.series.tick, timeline.series[name]) : []) {
      if (!second) {
        const shade = pen.createLinearGradient(0, 0, 0, height);
        shade.addColorStop(0, `${colour}55`);
        shade.addColorStop(1, `${colour}08`);
        trace(pen, [[piece[0][0], ground], ...piece, [piece.at(-1)[0], ground]]);
        pen.fillStyle = shade;
        pen.fill();
      }
      line(piece, second ? 1.3 : 1.8, second ? SECOND : colour);
    }
  });
  runs.forEach(({ timeline }, second) => {
    const figures = timeline?.moment?.figures;
    if (!figures || figures[name] === null) return;
    disc(pen, ...at(figures.tick, figures[name]), 4.2, "#1a2030");
    disc(pen, ...at(figures.tick, figures[name]), 3, second ? SECOND : colour);
  });

  Object.assign(pen, { font: `10px ${FONT}`, fillStyle: "#a4aec2", textAlign: "left" });
  pen.fillText(number(highest, Number.isInteger(highest) ? 0 : 2), SIDE, 9);
  if (lowest < 0) pen.fillText("0", SIDE, ground - 2);
  pen.textAlign = "right";
  const consensus = name === "agreement" && runs.length === 1 && timelines[0].moment?.figures.consensus_tick;
  if (consensus || unit) pen.fillText(unit ? say(unit) : say("consensus since {0}", number(consensus)), width - SIDE, 9);
  if (levels.at(-1)) pen.fillText(say(levelName), width - 10, at(0, levels.at(-1))[1] - 4);
}
