// The table of each robot's current word for each kind, with each village's, and what the words' syllables follow.

import { element, entry } from "./shared/dom.js";
import { bitsOf, named, number, say, spell, spellBoldly, syllable } from "./shared/language.js";
import { icon, lookOf, robotLook } from "./shared/looks.js";

/** A robot's name as a button that follows it. */
export function robotButton(name, follow) {
  const attributes = { class: "robot", "data-robot": name, title: say("Follow {0}", name), onclick: () => follow(name) };
  return element("button", attributes, icon(robotLook(name, false), 18), element("span", {}, name));
}

export class WordTable {
  #layout = null; // of the robots and kinds that the table was built for
  #rows = new Map(); // from a robot's name to its cells
  #heads = [];
  #common = element("tr");
  #villages = element("tbody", { class: "villages" });
  #shown = null; // the commonest words and the villages'
  #grammarShown = null;

  constructor(panels, follow) {
    Object.assign(this, { follow, table: panels.querySelector(".words"), grammar: panels.querySelector(".grammar") });
  }

  show(moment, robots, kinds, things) {
    const layout = JSON.stringify([robots, kinds, say("most say")]);
    if (layout !== this.#layout) this.#build(robots, kinds);
    const common = kinds.map((kind) => entry(moment?.common_words, kind));
    const villages = Object.entries(moment?.villages ?? {});
    const homes = new Map(villages.flatMap(([, village]) => village.robots.map((robot) => [robot, village])));
    const agreeing = kinds.map(() => 0);
    for (const [robot, cells] of this.#rows) {
      const village = homes.get(robot);
      cells.forEach((cell, column) => {
        const word = entry(entry(moment?.words, robot), kinds[column]);
        const says = (other) => entry(entry(moment.words, other), kinds[column]) === word;
        const local = word !== common[column] && villages.length > 1 && word === entry(village?.common_words, kinds[column]);
        fill(cell, word, standing(word, column, common, local && village.robots.filter(says).length > 1));
        agreeing[column] += word !== undefined && word === common[column];
      });
    }
    const looks = kinds.map((kind) => things[kind].attributes);
    const shown = JSON.stringify([layout, common, villages, moment?.grammar, looks]);
    if (shown !== this.#shown) {
      this.#showLanguage(kinds, looks, common, moment?.grammar);
      this.#showVillages(kinds, common, villages.length > 1 ? villages : []);
    }
    [this.#layout, this.#shown] = [layout, shown];
    agreeing.forEach((count, column) => this.#common.cells[column + 1].style.setProperty("--share", count / robots.length || 0));
  }

  #build(robots, kinds) {
    this.#heads = kinds.map(() => element("small"));
    const heads = kinds.map((kind, column) =>
      element("th", { scope: "col", title: named(kind) }, icon(lookOf(kind), 30), element("span", {}, named(kind)), this.#heads[column]),
    );
    this.#rows = new Map(robots.map((robot) => [robot, kinds.map(cellOf)]));
    const rows = [...this.#rows].map(([robot, cells]) => row(robotButton(robot, this.follow), cells));
    this.table.classList.toggle("dense", robots.length > 16);
    this.table.style.setProperty("--kinds", kinds.length);
    this.table.replaceChildren(
      element("thead", {}, element("tr", {}, element("td"), ...heads), this.#common),
      this.#villages,
      element("tbody", { class: "robots" }, ...rows),
    );
  }

  /** The commonest words, and a box for each syllable that says what it follows. Pointing at one marks it above. */
  #showLanguage(kinds, looks, common, { holistic = null, follows = [] } = {}) {
    const markable = (text, fits) => element("span", { "data-syllables": fits.map((fit) => fit.syllable).join(" ") }, text);
    const cells = kinds.map((kind, column) => {
      const bits = common[column] === undefined ? [] : bitsOf(common[column]);
      const holds = follows.filter((fit) => looks[column].includes(fit.attribute) && bits[fit.syllable - 1] === bitOf(fit));
      const letters = [...looks[column]].map((letter) => markable(letter, holds.filter((fit) => fit.attribute === letter)));
      this.#heads[column].replaceChildren(...letters);
      const cell = cellOf(kind);
      const parts = bits.length ? spellBoldly(common[column]) : ["·"];
      cell.append(...parts.map((part, place) => markable(part, holds.filter((fit) => fit.syllable === place + 1))));
      return cell;
    });
    this.#common.replaceChildren(element("th", { scope: "row" }, say("most say")), ...cells);

    const content = JSON.stringify([holistic, follows, say("Syllables")]);
    if (content === this.#grammarShown) return; // A box keeps the keyboard's focus.
    this.#grammarShown = content;
    const boxes = bitsOf(0).map((_, place) => this.#box(place + 1, follows.filter((fit) => fit.syllable === place + 1)));
    let verdict = say("Like things have like words, but no one syllable follows one attribute.");
    if (holistic === null) verdict = say("Too few words yet to tell whether syllables follow attributes.");
    if (holistic) verdict = say("Holistic: the words fit the looks no better than chance could.");
    this.grammar.replaceChildren(...(follows.length ? [element("small", {}, say("Syllables")), ...boxes] : [verdict]));
  }

  #box(place, fits) {
    const sentences = fits.map((fit) =>
      say("Syllable {0} is {1} for things with {2}: true of {3} of {4} kinds.", place, syllable(bitOf(fit)), fit.attribute, fit.fits, fit.kinds),
    );
    const title = sentences.join("\n") || say("Syllable {0} follows no attribute.", place);
    const rules = fits.map((fit) => element("span", {}, element("b", {}, fit.attribute), `→${syllable(bitOf(fit))}`));
    const box = element("span", { title, role: "img", "aria-label": title }, element("small", {}, place), ...rules);
    if (!fits.length) return box;
    const mark = (on) => () => {
      for (const part of this.table.querySelectorAll(`[data-syllables~="${place}"]`)) part.classList.toggle("marked", on);
    };
    return Object.assign(box, { tabIndex: 0, onpointerenter: mark(true), onfocus: mark(true), onpointerleave: mark(false), onblur: mark(false) });
  }

  #showVillages(kinds, common, villages) {
    const rows = villages.map(([name, { robots, agreement, common_words: words }]) => {
      const cells = kinds.map(cellOf);
      cells.forEach((cell, column) => {
        const word = entry(words, kinds[column]);
        fill(cell, word, word === undefined ? "unsaid" : word === common[column] ? "same" : "dialect");
      });
      const made = row(element("span", {}, named(name)), cells);
      made.title = `${named(name)}: ${robots.join(", ")} · ${say("Agreement")} ${agreement === null ? "–" : number(agreement, 2)}`;
      return made;
    });
    this.#villages.replaceChildren(...rows);
  }
}

const bitOf = (fit) => Number(fit.sound === "pa");
const cellOf = (kind) => element("td", { style: { "--kind": lookOf(kind).colour } });
const row = (head, cells) => element("tr", {}, element("th", { scope: "row" }, head), ...cells);

function standing(word, column, common, ofItsVillage) {
  if (word === undefined) return "unsaid";
  if (word !== common[column]) return ofItsVillage ? "dialect" : "own";
  return common.indexOf(word) === common.lastIndexOf(word) ? "agreed" : "shared";
}

function fill(cell, word, className) {
  const text = word === undefined ? "·" : spell(word);
  if (cell.className !== className) cell.className = className;
  if (cell.textContent === text) return;
  cell.replaceChildren(...(word === undefined ? [text] : spellBoldly(word)));
}
