// The head of a report: each run's closing figures, its interventions, and its scenario.

import { figure } from "./charts.js";
import { describeFork, sentence } from "./events.js";
import { byId, element } from "./shared/dom.js";
import { number, say } from "./shared/language.js";

export function showSummary({ runs, version }, playback) {
  const card = (label, text, title = "") =>
    element("div", { title }, ...runs.map(({ summary }) => element("b", {}, text(summary))), label);
  const cards = runs[0].timeline.charts
    .filter(({ name }) => name in runs[0].summary)
    .map((measure) => card(say(measure.label), (summary) => figure(measure, summary, summary.over_gap), say(measure.description)));
  const gaps = runs
    .filter(({ summary }) => summary.missed_ticks)
    .map(({ summary, setups }) => element("p", {}, say("* The log of {0} lacks {1} ticks. The marked figures leave them out.", setups[0].name, number(summary.missed_ticks))));
  byId("summary").replaceChildren(
    ...cards,
    card(say("Robots"), (summary) => number(summary.robots.length)),
    card(say("Ticks"), (summary) => number(summary.ticks)),
    ...gaps,
    ...runs.map((run) => details(run, version, playback)),
  );
  byId("summary").hidden = false;
}

function details({ changes, scenarios, setups: [{ name, seed, forks }] }, version, playback) {
  const told = [
    ...forks.map((fork) => [fork.tick, describeFork(fork)]),
    ...changes.map((change) => [change.tick, sentence(change)]),
  ].sort(([a], [b]) => a - b);
  const seek = (tick) => element("button", { onclick: () => playback.seek(tick) }, `${say("tick")} ${number(tick)}`);
  const file = (when, label) =>
    element("a", { href: `data:application/toml,${encodeURIComponent(scenarios[when])}`, download: "scenario.toml" }, label);
  return element(
    "details",
    {},
    element("summary", {}, say("{0}: scenario and interventions", name)),
    element("ul", {}, ...told.map(([tick, text]) => element("li", {}, seek(tick), " ", text))),
    element("p", {}, `Atron ${version} · ${say("seed {0}", seed)} · `, file("start", say("the scenario at the start")), " · ", file("end", say("the scenario at the end"))),
    element("pre", {}, `# ${say("the scenario at the end")}\n\n${scenarios.end}`),
  );
}
