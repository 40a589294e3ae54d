// The WorldMemory as rows of ●○, and what the last words were taken to mean.

import { byId, element } from "./shared/dom.js";
import { number, say } from "./shared/language.js";
import { CELLS, GOOD, HARM, LETTERS, bar, fill, kindOf, signed, wordOf } from "./drawing.js";

const LOOKS = LETTERS.length;

/** `then` is the mind that it is compared with, if any. `since` is the tick that was last drawn. */
export function drawMemory({ mind, moments, hearings }, then, since) {
  fill(byId("cell-names"), null, cellNames);
  const before = new Map(then?.world_memory.map((entry) => [entry.appearance, entry]));
  const recalled = moments.filter(({ tick }) => tick > since).map((moment) => mind.world_memory[moment.recalled]?.appearance);
  const lit = new Set([mind.recalled, ...recalled.slice(-3)]);
  const known = new Set(mind.world_memory.map((entry) => entry.appearance));
  const lost = [...before.values()].filter((entry) => !known.has(entry.appearance));

  const entries = [...mind.world_memory, ...lost];
  const table = byId("entries");
  fill(table, entries.map((entry) => entry.appearance), () => entries.map((entry) => element("tr", { "data-looks": entry.appearance })));
  entries.forEach((entry, index) => {
    const [row, old] = [table.rows[index], before.get(entry.appearance)];
    const remark = !known.has(entry.appearance) ? "only then" : then && !old ? "new" : null;
    fill(row, [entry.core, signed(entry.worth), entry.word, old, remark], () => cells(entry, old, remark));
    row.classList.toggle("lit", lit.has(entry.appearance));
  });

  const meaning = (entry) => mind.world_memory[entry]?.appearance ?? null;
  const heard = hearings.slice(0, 3).map((hearing) => [hearing.word, meaning(hearing.meaning), hearing.tick]);
  if (!heard.length && mind.last_word !== null) heard.push([mind.last_word, mind.last_meaning]);
  fill(byId("hearings"), heard, () => (heard.length ? heard.map(hearingOf) : [element("li", {}, "–")]));
}

function cellNames() {
  const names = (part) => element("th", {}, element("span", { class: "cells" }, ...part.map((name) => element("i", {}, name))));
  return [element("th"), names(CELLS.slice(0, LOOKS)), names(CELLS.slice(LOOKS)), element("th"), element("th")];
}

function cells({ appearance, core, worth, word }, old, remark) {
  const dots = [...core].map((dot, cell) =>
    element("i", { class: `${dot === "●" ? "on" : ""} ${old && old.core[cell] !== dot ? "changed" : ""}` }, dot),
  );
  const formerly = (differs, ...what) => (differs ? [element("span", { class: "then" }, ...what)] : []);
  const value = element("span", {}, signed(worth), ...formerly(old && signed(old.worth) !== signed(worth), signed(old?.worth ?? 0)));
  return [
    [kindOf(appearance), ...formerly(remark, say(remark ?? ""))],
    [element("span", { class: "cells" }, ...dots.slice(0, LOOKS))],
    [element("span", { class: "cells stance", title: say("avoid, approach, touched") }, ...dots.slice(LOOKS))],
    [element("span", { class: "worth" }, bar(0.5, 0.5 + worth / 2, worth < 0 ? HARM : GOOD), value)],
    [wordOf(word), ...formerly(old && old.word !== word, wordOf(old?.word ?? null))],
  ].map((parts) => element("td", {}, ...parts));
}

function hearingOf([word, looks, tick], index) {
  const meaning = looks === null ? say("not understood") : kindOf(looks, index ? 18 : 26);
  const when = tick === undefined ? "" : `${say("tick")} ${number(tick)}`;
  return element("li", {}, wordOf(word), "→", element("span", {}, meaning), element("small", {}, when));
}
