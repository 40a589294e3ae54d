// Each robot's traits as bars. The robot that has most of a trait is marked.

import { element, entry, write } from "./shared/dom.js";
import { number, say } from "./shared/language.js";
import { robotButton } from "./words.js";

const percent = (share) => `${number(100 * share, 0)}%`;
const TRAITS = [
  ["home", "Share of its time spent in a village", percent],
  ["caution", "Mean distance that it runs from an alarm nearby", (far) => number(far, 1)],
  ["curiosity", "Mean distance from the nearest village, when out", (far) => number(far, 1)],
  ["company", "Share of its time out in which it heads for the nearest robot", percent],
  ["giving", "Gifts for each bite gathered", (gifts) => number(gifts, 2)],
];

export class Characters {
  #layout = null;
  #cells = [];

  constructor(table, follow) {
    Object.assign(this, { table, follow });
  }

  show(moment, robots) {
    const layout = JSON.stringify([robots, say("home")]);
    if (layout !== this.#layout) this.#build(robots);
    this.#layout = layout;
    TRAITS.forEach(([trait, , format], column) => {
      const values = robots.map((robot) => entry(moment?.traits, robot)?.[trait]);
      const most = Math.max(0, ...values.filter(Boolean));
      const alone = values.length > 1 && values.filter((value) => value === most).length === 1;
      values.forEach((value, row) => {
        const cell = this.#cells[row][column];
        write(cell, value === undefined ? "–" : format(value));
        cell.style.setProperty("--share", (value / most || 0).toFixed(2));
        cell.classList.toggle("most", alone && value === most);
      });
    });
  }

  #build(robots) {
    const heads = TRAITS.map(([trait, meaning]) => element("th", { scope: "col", title: say(meaning) }, say(trait)));
    this.#cells = robots.map(() => TRAITS.map(() => element("td")));
    const rows = robots.map((name, row) =>
      element("tr", {}, element("th", { scope: "row" }, robotButton(name, this.follow)), ...this.#cells[row]),
    );
    for (const row of rows) row.querySelector("button").tabIndex = -1; // The table of words has them.
    this.table.replaceChildren(
      element("thead", {}, element("tr", {}, element("th"), ...heads)),
      element("tbody", {}, ...rows),
    );
  }
}
