// The table of each robot's current word for each kind, under the society's and each village's commonest.

import { Grammar, bitOf } from "./grammar.js";
import { element, entry } from "./shared/dom.js";
import { bitsOf, named, number, say, spell, spellBoldly } from "./shared/language.js";
import { icon, lookOf, robotLook } from "./shared/looks.js";

/** A robot's name as a button that follows it. */
export function robotButton(name, follow) {
  const attributes = { class: "robot", "data-robot": name, title: say("Follow {0}", name), onclick: () => follow(name) };
  return element("button", attributes, icon(robotLook(name, false), 18), element("span", {}, name));
}

export class WordTable {
  #layout = null; // what the table was built for
  #letters = []; // for each kind, an element for each of its attributes
  #groups = new Map(); // from a village's name, or null for the society, to its cells
  #robots = new Map(); // from a robot's name to its cells

  constructor(panels, follow) {
    Object.assign(this, { follow, table: panels.querySelector(".words") });
    this.grammar = new Grammar(panels.querySelector(".grammar"), (village, fits) => this.#mark(village, fits));
  }

  show(moment, robots, kinds, things) {
    const all = Object.entries(moment?.villages ?? {});
    const villages = all.length > 1 ? all : [];
    const layout = [robots, kinds, kinds.map((kind) => things[kind].attributes), villages.map(([name]) => name)];
    const key = JSON.stringify([layout, say("most say")]);
    if (key !== this.#layout) this.#build(...layout);
    this.#layout = key;
    const homes = new Map(villages.flatMap(([, village]) => village.robots.map((robot) => [robot, village])));
    const common = kinds.map((kind) => entry(moment?.common_words, kind));
    kinds.forEach((kind, column) => {
      const wordOf = (robot) => entry(entry(moment?.words, robot), kind);
      const speakers = (group, word) => group.filter((robot) => word !== undefined && wordOf(robot) === word).length;
      const top = this.#groups.get(null)[column];
      fill(top, common[column], "");
      const agreeing = speakers(robots, common[column]);
      top.style.setProperty("--share", (agreeing / robots.length || 0).toFixed(2));
      for (const [name, village] of villages) {
        const word = entry(village.common_words, kind);
        fill(this.#groups.get(name)[column], word, word === undefined ? "unsaid" : word === common[column] ? "same" : "dialect");
      }
      for (const [robot, cells] of this.#robots) {
        const [word, home] = [wordOf(robot), homes.get(robot)];
        const local = word !== common[column] && home && word === entry(home.common_words, kind) && speakers(home.robots, word) > 1;
        fill(cells[column], word, word !== undefined && agreeing < 2 ? "own" : standing(word, column, common, local));
      }
    });
    this.table.querySelectorAll(".villages tr").forEach((row, index) => {
      const [name, { robots: own, agreement }] = villages[index];
      row.title = `${named(name)}: ${own.join(", ")} · ${say("Agreement")} ${agreement === null ? "–" : number(agreement, 2)}`;
    });
    this.grammar.show(moment?.grammar, villages);
  }

  #build(robots, kinds, looks, villages) {
    const cells = () => kinds.map((kind) => element("td", { style: { "--kind": lookOf(kind).colour } }));
    const row = (head, own) => element("tr", {}, element("th", { scope: "row" }, head), ...own);
    this.#letters = looks.map((letters) => [...letters].map((letter) => element("span", {}, letter)));
    this.#groups = new Map([null, ...villages].map((name) => [name, cells()]));
    const joined = this.#robots.size > 0 && robots.length === this.#robots.size + 1;
    this.#robots = new Map(robots.map((name) => [name, cells()]));
    const heads = kinds.map((kind, column) => {
      const letters = element("small", {}, ...this.#letters[column]);
      return element("th", { scope: "col", title: named(kind) }, icon(lookOf(kind), 30), element("span", {}, named(kind)), letters);
    });
    this.table.classList.toggle("dense", robots.length > 16);
    this.table.style.setProperty("--kinds", kinds.length);
    const focused = this.table.querySelector(":focus")?.dataset.robot;
    this.table.replaceChildren(
      element("thead", {}, element("tr", {}, element("td"), ...heads), row(say("most say"), this.#groups.get(null))),
      element("tbody", { class: "villages" }, ...villages.map((name) => row(named(name), this.#groups.get(name)))),
      element("tbody", { class: "robots" }, ...robots.map((name) => row(robotButton(name, this.follow), this.#robots.get(name)))),
    );
    [...this.table.querySelectorAll("[data-robot]")].find((button) => button.dataset.robot === focused)?.focus({ preventScroll: true });
    if (joined) this.table.parentNode.scrollTop = this.table.offsetHeight; // The newcomer's row is the last.
  }

  /** Mark the attribute and the syllable in each column for which one of `fits` holds. */
  #mark(village, fits) {
    for (const part of this.table.querySelectorAll(".marked")) part.classList.remove("marked");
    this.#groups.get(village)?.forEach((cell, column) => {
      for (const fit of fits) {
        const letter = this.#letters[column].find((each) => each.textContent === fit.attribute);
        if (!letter || !cell.dataset.word || bitsOf(Number(cell.dataset.word))[fit.syllable - 1] !== bitOf(fit)) continue;
        const parts = [...cell.childNodes].map((part) => (part instanceof Text ? element("span", {}, part.data) : part));
        cell.replaceChildren(...parts);
        for (const part of [letter, parts[fit.syllable - 1]]) part.classList.add("marked");
      }
    });
  }
}

function standing(word, column, common, ofItsVillage) {
  if (word === undefined) return "unsaid";
  if (word !== common[column]) return ofItsVillage ? "dialect" : "own";
  return common.indexOf(word) === common.lastIndexOf(word) ? "agreed" : "shared";
}

function fill(cell, word, className) {
  const text = word === undefined ? "·" : spell(word);
  if (cell.className !== className) cell.className = className;
  if (cell.textContent === text) return;
  cell.dataset.word = word ?? "";
  cell.replaceChildren(...(word === undefined ? [text] : spellBoldly(word)));
}
