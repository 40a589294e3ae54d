// Under the table of words: a box for each syllable, which says what attribute it follows.

import { element } from "./shared/dom.js";
import { bitsOf, named, say, syllable } from "./shared/language.js";

export const bitOf = (fit) => Number(fit.sound === "pa");

export class Grammar {
  #shown = null;

  /** `mark(village, fits)` shows in the table where these hold; `village` is null for the whole society. */
  constructor(panel, mark) {
    Object.assign(this, { panel, mark });
  }

  /** A society that shares too few words for a verdict gets one for each village. */
  show(whole, villages) {
    const judged = (grammar) => typeof grammar?.holistic === "boolean";
    const dialects = villages.map(([name, { grammar }]) => [name, grammar]).filter(([, grammar]) => judged(grammar));
    const lines = (judged(whole) || !dialects.length ? [[null, whole]] : dialects).map(([village, grammar]) => [
      village,
      grammar?.holistic ?? null,
      grammar?.follows ?? [],
    ]);
    const shown = JSON.stringify([lines, say("Syllables")]);
    if (shown !== this.#shown) this.panel.replaceChildren(...lines.map((line) => this.#line(...line)));
    this.#shown = shown; // A box that has not changed keeps the keyboard's focus.
  }

  #line(village, holistic, follows) {
    const head = element("small", {}, village === null ? say("Syllables") : named(village));
    const boxes = bitsOf(0).map((_, place) => this.#box(village, place + 1, follows.filter((fit) => fit.syllable === place + 1)));
    let verdict = say("Like things have like words, but no one syllable follows one attribute.");
    if (holistic === null) verdict = say("Too few words are shared to tell what they follow.");
    if (holistic) verdict = say("Holistic: the words fit the looks no better than chance could.");
    return element("p", {}, head, ...(follows.length ? boxes : [verdict]));
  }

  #box(village, place, fits) {
    const sentences = fits.map((fit) =>
      say("Syllable {0} is {1} for things with {2}: true of {3} of {4} kinds.", place, syllable(bitOf(fit)), fit.attribute, fit.fits, fit.kinds),
    );
    const title = sentences.join("\n") || say("Syllable {0} follows no attribute.", place);
    const rules = fits.map((fit) => element("span", {}, element("b", {}, fit.attribute), `→${syllable(bitOf(fit))}`));
    const box = element("span", { title, role: "img", "aria-label": title }, element("small", {}, place), ...rules);
    const [on, off] = [() => this.mark(village, fits), () => this.mark(village, [])];
    return fits.length ? Object.assign(box, { tabIndex: 0, onpointerenter: on, onfocus: on, onpointerleave: off, onblur: off }) : box;
  }
}
