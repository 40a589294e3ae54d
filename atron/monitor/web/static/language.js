// English and Japanese. English sentences are their own keys.

import { entry } from "./dom.js";
import { JAPANESE, JAPANESE_NAMES } from "./japanese.js";

const asked = new URLSearchParams(location.search).get("lang") ?? navigator.language;
let language = asked.startsWith("ja") ? "ja" : "en";
let spellings = { en: [], ja: [] };

export const say = (text, ...values) =>
  ((language === "ja" && entry(JAPANESE, text)) || text).replace(/\{(\d)\}/g, (_, index) => values[index]);

/** The name of a kind or village. Those of the default world are translated. */
export const named = (name) => (language === "ja" && entry(JAPANESE_NAMES, name)) || name;

export const spell = (word) => spellings[language][word];

export function learnSpellings(table) {
  spellings = table;
}

const FORMATS = [0, 1, 2, 3].map(
  (digits) => new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }),
);

export const number = (value, digits = Number.isInteger(value) ? 0 : 1) => FORMATS[digits].format(value);

export function switchLanguage() {
  language = language === "ja" ? "en" : "ja";
  const address = new URL(location);
  address.searchParams.set("lang", language);
  history.replaceState(null, "", address);
}

/** Put the fixed texts of the document into the present language. */
export function translate() {
  document.documentElement.lang = language;
  for (const node of document.querySelectorAll("[data-say]")) {
    node.textContent = say((node.dataset.say ||= node.textContent));
  }
  for (const node of document.querySelectorAll("[data-label]")) node.ariaLabel = say(node.dataset.label);
  for (const node of document.querySelectorAll(":is(button, a, select)[data-label]")) node.title = node.ariaLabel;
  document.getElementById("language").textContent = language === "ja" ? "English" : "日本語";
}
