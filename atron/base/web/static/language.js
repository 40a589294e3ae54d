// English and Japanese. English sentences are their own keys.

import { WORD_BITS } from "./constants.js";
import { element, entry } from "./dom.js";
import { JAPANESE, JAPANESE_NAMES } from "./japanese.js";

const asked = new URLSearchParams(location.search).get("lang") ?? navigator.language;
export let language = asked.startsWith("ja") ? "ja" : "en";

/** Add a page's own texts, as {English: Japanese}. */
export const addJapanese = (table) => Object.assign(JAPANESE, table);

/** A text in the page's language, with {0}, {1} and so on filled in. */
export const say = (text, ...values) =>
  ((language === "ja" && entry(JAPANESE, text)) || text).replace(/\{(\d)\}/g, (mark, index) => values[index] ?? mark);

/** The name of a kind or village. Those of the default world are translated. */
export const named = (name) => (language === "ja" && entry(JAPANESE_NAMES, name)) || name;

/** One bit of a word, as it sounds. */
export const syllable = (bit) => (language === "ja" ? ["ブ", "パ"] : ["bu", "pa"])[bit];

/** A word's bits in the order in which they are spoken: the highest first. */
export const bitsOf = (word) => Array.from({ length: WORD_BITS }, (_, place) => (word >> (WORD_BITS - 1 - place)) & 1);

export const spell = (word) => bitsOf(word).map(syllable).join("");

/** A word as nodes. Every bu is bold, so that two words differ in shape before they are read. */
export const spellBoldly = (word) => bitsOf(word).map((bit) => (bit ? syllable(bit) : element("b", {}, syllable(bit))));

const FORMATS = [0, 1, 2, 3].map(
  (digits) => new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }),
);

export const number = (value, digits = Number.isInteger(value) ? 0 : 1) => FORMATS[digits].format(value);

/** Translate the document now. The button #language then switches the language, and calls `redraw`. */
export function wireLanguage(redraw) {
  translate();
  document.getElementById("language").onclick = () => {
    language = language === "ja" ? "en" : "ja";
    const address = new URL(location);
    address.searchParams.set("lang", language);
    history.replaceState(null, "", address);
    translate();
    redraw();
  };
}

/** The text of a `data-say` element is translated, and a `data-label` becomes its accessible name. */
function translate() {
  document.documentElement.lang = language;
  for (const node of document.querySelectorAll("[data-say]")) {
    node.textContent = say((node.dataset.say ||= node.textContent));
  }
  for (const node of document.querySelectorAll("[data-label]")) node.ariaLabel = say(node.dataset.label);
  for (const node of document.querySelectorAll(":is(button, a, select)[data-label]")) node.title = node.ariaLabel;
  document.getElementById("language").textContent = language === "ja" ? "English" : "日本語";
}
