// The society's measures over time, each in a small chart of its own. A click seeks.

import { byId, element, penFor, write } from "./shared/dom.js";
import { number, say } from "./shared/language.js";
import { FONT, disc, stroke, trace } from "./shared/paint.js";

// `top` and `rule` are given the number of kinds.
const CHARTS = [
  { key: "score", title: "Lexicon score", colour: "#f2b134", digits: 2, top: () => 1, rule: (n) => [1 / n, "chance"] },
  { key: "distinct", title: "Distinct words", colour: "#7cc7f0", digits: 0, top: (n) => n, rule: (n) => [n, "kinds"] },
  { key: "harm", title: "Harm", unit: "per 1,000 ticks", colour: "#f08a54", digits: 0, top: () => 1 },
  { key: "food", title: "Food", unit: "per 1,000 ticks", colour: "#4cc7a1", digits: 0, top: () => 1 },
];

export class Charts {
  constructor(player) {
    this.player = player;
    this.charts = CHARTS.map((chart) => {
      const [name, value, canvas] = [element("span"), element("output", { id: chart.key }), element("canvas")];
      canvas.onclick = (event) => player.seek(Math.round((event.offsetX / canvas.clientWidth) * player.news.last));
      byId("charts").append(element("figure", {}, element("figcaption", {}, name, value), canvas));
      return { ...chart, name, value, canvas };
    });
    new ResizeObserver(() => this.show()).observe(byId("charts"));
  }

  show() {
    const { chronicle, stage, news } = this.player;
    const kinds = Math.max(1, Object.keys(stage?.scenario.things ?? {}).length);
    for (const chart of this.charts) {
      const now = chronicle?.moment?.[chart.key] ?? null;
      chart.name.replaceChildren(say(chart.title), chart.unit ? element("small", {}, say(chart.unit)) : "");
      write(chart.value, now === null ? "–" : number(now, chart.digits));
      if (chronicle) draw(chart, chronicle, kinds, Math.max(news.last, chronicle.read, 1));
    }
  }
}

function draw({ key, colour, canvas, top, rule }, { series, moment, changes }, kinds, last) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const pen = penFor(canvas, width, height);
  const highest = Math.ceil(Math.max(top(kinds), ...series[key]));
  const at = (tick, value) => [4 + ((width - 8) * tick) / last, height - 4 - ((height - 16) * value) / highest];
  const line = (from, to, shade, dashes = []) => {
    trace(pen, [at(...from), at(...to)]);
    pen.setLineDash(dashes);
    stroke(pen, 1, shade);
    pen.setLineDash([]);
  };
  pen.clearRect(0, 0, width, height);
  line([0, 0], [last, 0], "#ffffff30");
  for (const tick of changes) line([tick, 0], [tick, highest], "#e2a0c666", [2, 3]);
  const points = series.tick.map((tick, i) => at(tick, series[key][i]));
  if (points.length) {
    const shade = pen.createLinearGradient(0, 0, 0, height);
    shade.addColorStop(0, `${colour}55`);
    shade.addColorStop(1, `${colour}08`);
    trace(pen, [[points[0][0], height - 4], ...points, [points.at(-1)[0], height - 4]]);
    pen.fillStyle = shade;
    pen.fill();
    trace(pen, points);
    stroke(pen, 1.8, colour);
  }
  Object.assign(pen, { font: `10px ${FONT}`, fillStyle: "#a4aec2", textAlign: "right" });
  if (rule) {
    const [value, name] = rule(kinds);
    const y = at(0, value)[1];
    line([0, value], [last, value], "#ffffff40", [3, 4]);
    pen.fillText(say(name), width - 10, y - 4);
  }
  pen.textAlign = "left";
  pen.fillText(number(highest), 4, 9);
  if (moment) disc(pen, ...at(moment.tick, moment[key]), 3.2, "#fff");
}
