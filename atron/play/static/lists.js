// The looks that you have met, the voices that you have heard, and the result of a visit.

import { glyph, letters } from "./glyphs.js";
import { byId, element, write } from "./shared/dom.js";
import { number, say, spellBoldly } from "./shared/language.js";
import { icon } from "./shared/looks.js";

export function picture(look, size) {
  return Object.assign(icon(glyph(look), size), { role: "img", ariaLabel: say("look {0}", letters(look)) });
}

const spelt = (word, more = "") => element("span", { class: `word ${more}` }, ...(word === null ? ["–"] : spellBoldly(word)));

const felt = ({ pain, food }) => [
  ...(pain ? [element("span", { class: "felt pain" }, say("pain ×{0}", number(pain)))] : []),
  ...(food ? [element("span", { class: "felt food" }, say("food ×{0}", number(food)))] : []),
];

/** Rows stay as they are while a pointer or the keyboard is among them, so that one can be chosen. */
function fill(list, content, rows, inUse) {
  const key = JSON.stringify([content, say("tick")]);
  if (list.shown === key || list.querySelector(inUse)) return;
  list.shown = key;
  list.replaceChildren(...rows().map((row) => element("li", {}, ...row)));
}

export function showLooks(looks, choose) {
  const row = (met) => [
    picture(met.look, 36),
    element("span", { class: "grow" }, ...felt(met)),
    met.yours === null ? element("span", { class: "quiet" }, say("not named")) : element("button", { onclick: () => choose(met.yours) }, spelt(met.yours)),
  ];
  fill(byId("looks"), looks, () => looks.map(row), "button:is(:active, :focus)");
}

export function showVoices(voices, choose) {
  const row = ({ word, from: [x, y], topic }) => [
    element(
      "button",
      { class: "row", onclick: () => choose(word) },
      element("span", { class: "arrow", "aria-hidden": true, style: { "--turn": `${Math.atan2(y, x)}rad` } }, "→"),
      element("span", { class: "far" }, Math.round(Math.hypot(x, y))),
      spelt(word, "grow"),
      ...(topic === null ? [] : [element("span", { class: "quiet" }, say("beside")), picture(topic, 26)]),
    ),
  ];
  fill(byId("voices"), voices, () => voices.map(row), matchMedia("(hover)").matches ? "button:is(:hover, :focus)" : "button:is(:active, :focus)");
}

function verdict({ right, judged, unjudged, looks }) {
  if (looks.some((look) => look.taught)) return say("They took up a word of yours");
  if (!judged) return unjudged ? say("No word of yours could be compared") : say("You only listened");
  if (right >= 0.8 * judged) return say("You spoke their language");
  return right >= 0.3 * judged ? say("You spoke some of their language") : say("You spoke a language of your own");
}

export function showResult(result) {
  const { right, judged, unjudged, looks } = result;
  byId("dial").style.setProperty("--share", judged ? right / judged : 0);
  write(byId("share"), judged ? `${Math.round((100 * right) / judged)}%` : "–");
  write(byId("verdict"), verdict(result));
  const sentences = [
    judged && say("{0} of {1} times you said the robots' own word.", number(right), number(judged)),
    unjudged && say("Not counted: {0}. A word counts with one look in sight that you have heard them name.", number(unjudged)),
  ];
  write(byId("detail"), sentences.filter(Boolean).join(" "));
  const row = (look) => [
    [picture(look.look, 36)],
    [spelt(look.theirs), ...(look.taught ? [element("span", { class: "felt taught" }, say("your word"))] : [])],
    [spelt(look.yours, look.heard && look.yours === look.theirs ? "same" : "")],
    [look.heard && look.said ? `${look.right} / ${look.said}` : "–"],
  ];
  byId("words").tBodies[0].replaceChildren(...looks.map((look) => element("tr", {}, ...row(look).map((cell) => element("td", {}, ...cell)))));
}
