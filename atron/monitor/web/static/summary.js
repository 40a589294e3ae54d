// The head of a report: the run's closing figures, its interventions, and how to repeat it.

import { byId, element } from "./shared/dom.js";
import { number, say } from "./shared/language.js";
import { sentence } from "./stream.js";

export function showSummary({ summary, changes, scenario, version }, player) {
  const { ticks, robots, kinds, early, late, missed_ticks: missed } = summary;
  const ratio = (half) => (half.harm_per_food === null ? "–" : number(half.harm_per_food, 3));
  const figures = [
    [number(summary.lexicon_score, 2), say("lexicon score; chance is {0}", number(1 / (kinds.length || 1), 2))],
    [number(summary.distinct_words), say("distinct words for {0} kinds", kinds.length)],
    [`${ratio(early)} → ${ratio(late)}`, say("harm per food, first and second half")],
    [number(summary.said), say("words said")],
    [number(ticks), say("ticks, with {0} robots", robots.length)],
    ...(missed ? [[number(missed), say("ticks are missing from the log")]] : []),
  ];
  const seek = (tick) => element("button", { onclick: () => player.seek(tick) }, `${say("tick")} ${number(tick)}`);
  const file = `data:application/toml,${encodeURIComponent(scenario)}`;
  const how = element(
    "details",
    {},
    element("summary", {}, say("Scenario and interventions")),
    element("ul", {}, ...changes.map((change) => element("li", {}, seek(change.tick), " ", sentence(change)))),
    element("p", {}, `Atron ${version} · `, element("a", { href: file, download: "scenario.toml" }, say("the scenario at the start"))),
    element("pre", {}, `# atron run scenario.toml --seed ${player.stage?.seed}\n\n${scenario}`),
  );
  const cards = figures.map(([figure, meaning]) => element("div", {}, element("b", {}, figure), meaning));
  byId("summary").replaceChildren(...cards, how);
  byId("summary").hidden = false;
}
