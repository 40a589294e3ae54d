// The looks that you have met, the voices that you have heard, and the result of a visit.

import { glyph, letters } from "./glyphs.js";
import { byId, element, write } from "./shared/dom.js";
import { language, number, say, spellBoldly } from "./shared/language.js";
import { icon } from "./shared/looks.js";

const FRESH = 1200; // milliseconds for which a word's row is lit
const LATELY = 30_000; // and for which it is listed, if nothing was found by it

export function picture(look, size) {
  return Object.assign(icon(glyph(look), size), { role: "img", ariaLabel: say("look {0}", letters(look)) });
}

const spelt = (word, more = "") => element("span", { class: `word ${more}` }, ...(word === null ? ["–"] : spellBoldly(word)));

const felt = ({ pain, food }) => [
  ...(pain ? [element("span", { class: "felt pain" }, say("pain ×{0}", number(pain)))] : []),
  ...(food ? [element("span", { class: "felt food" }, say("food ×{0}", number(food)))] : []),
];

/** Each item is [name, facts, draw]. A row is made once and keeps the focus; its parts are redrawn. */
function fill(list, items, choose) {
  const rows = new Map([...list.children].map((row) => [row.dataset.name, row]));
  for (const [name, facts, draw] of items) {
    const row = rows.get(`${name}`) ?? list.appendChild(element("li", { "data-name": name }, element("button", { class: "row" })));
    rows.delete(`${name}`);
    row.firstChild.onclick = () => facts.word === null || choose(facts.word);
    row.classList.toggle("fresh", facts.fresh === true);
    const shown = JSON.stringify([facts, language]);
    if (row.shown !== shown) row.firstChild.replaceChildren(...draw(facts));
    row.shown = shown;
  }
  for (const row of rows.values()) row.remove();
}

export function showLooks(looks, choose) {
  const draw = (met) => [
    picture(met.look, 36),
    element("span", { class: "grow" }, ...felt(met)),
    met.word === null ? element("span", { class: "quiet" }, say("not named")) : spelt(met.word),
  ];
  fill(byId("looks"), looks.map((met) => [met.look, { ...met, word: met.yours }, draw]), choose);
}

/** The words heard lately, each with the way to where it was last said, and what was found by it. */
export function showWords(evidence, { words, percept }, choose) {
  const draw = ({ word, times, turn, found }) => [
    element("span", { class: "arrow", "aria-hidden": true, style: { "--turn": `${turn}deg` } }, "➜"),
    spelt(word),
    element("span", { class: "quiet grow" }, `×${number(times)}`),
    ...found.map(([look, count]) => element("span", { class: "found" }, picture(look, 26), number(count))),
  ];
  const now = performance.now();
  const items = evidence.flatMap(([word, found]) => {
    const { times, at, time } = words.get(word) ?? {};
    if (!times || (now > time + LATELY && !found.length)) return [];
    const turn = 15 * Math.round((Math.atan2(at[1] - percept.position[1], at[0] - percept.position[0]) * 12) / Math.PI);
    return [[word, { word, times, turn, found, fresh: now < time + FRESH }, draw]];
  });
  fill(byId("voices"), items, choose);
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
