// The robots × things table of current words. A cell lights up when it agrees with most others.

import { byId, element, entry } from "./shared/dom.js";
import { named, say, spell, spellBoldly } from "./shared/language.js";
import { icon, lookOf, robotLook } from "./shared/looks.js";

/** A robot's name as a button that follows it. */
export function robotButton(name, field) {
  const onclick = () => field.follow(field.followed === name ? null : name);
  const attributes = { class: "robot", "data-robot": name, title: say("Follow {0}", name), onclick };
  return element("button", attributes, icon(robotLook(name, false), 18), element("span", {}, name));
}

export class WordTable {
  #shape = null;
  #cells = [];

  constructor(field) {
    this.field = field;
  }

  show(moment, robots, kinds) {
    const shape = JSON.stringify([robots, kinds, say("most say")]);
    if (shape !== this.#shape) this.#build(robots, kinds);
    this.#shape = shape;
    const common = kinds.map((kind) => entry(moment?.common, kind));
    const shared = common.map((word) => word !== undefined && common.filter((other) => other === word).length > 1);
    this.#cells.forEach((row, index) => {
      const words = index ? entry(moment?.words, robots[index - 1]) : moment?.common;
      row.forEach((cell, column) => {
        const word = entry(words, kinds[column]);
        const agrees = word === common[column] && (shared[column] ? "shared" : "agreed");
        fill(cell, word, word === undefined ? "unsaid" : agrees || "own");
      });
    });
    this.#cells[0].forEach((head, column) => {
      const agreeing = this.#cells.slice(1).filter((row) => row[column].matches(".agreed, .shared"));
      head.style.setProperty("--share", (agreeing.length / robots.length || 0).toFixed(2));
    });
  }

  #build(robots, kinds) {
    const heads = kinds.map((kind) =>
      element("th", { scope: "col", title: named(kind) }, icon(lookOf(kind), 30), element("span", {}, named(kind))),
    );
    const names = [say("most say"), ...robots.map((name) => robotButton(name, this.field))];
    this.#cells = names.map(() => kinds.map((kind) => element("td", { style: { "--kind": lookOf(kind).colour } })));
    const rows = names.map((name, i) => element("tr", {}, element("th", { scope: "row" }, name), ...this.#cells[i]));
    byId("words").classList.toggle("dense", robots.length > 16);
    byId("words").style.setProperty("--kinds", kinds.length);
    byId("words").replaceChildren(
      element("thead", {}, element("tr", {}, element("th"), ...heads), rows[0]),
      element("tbody", {}, ...rows.slice(1)),
    );
  }
}

function fill(cell, word, standing) {
  const text = word === undefined ? "·" : spell(word);
  if (cell.className !== standing) cell.className = standing;
  if (cell.textContent === text) return;
  cell.replaceChildren(...(word === undefined ? [text] : spellBoldly(word)));
}
