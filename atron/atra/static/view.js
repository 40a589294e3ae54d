// Drawing the page. Users' text only ever goes in as text nodes.

import { byId, element } from "./shared/dom.js";
import { say } from "./shared/language.js";

const CHANNELS = { red: "#d9483b", green: "#3d9a55", blue: "#3f74d4" };
const MOST_CANDIDATES = 6;
const SILENCE = "...";

function paint(id, colourOf) {
  const grid = byId(id);
  while (grid.children.length < 36) grid.append(element("i"));
  [...grid.children].forEach((cell, place) => { cell.style.background = colourOf(place) ?? ""; });
}

export function showPicture(picture) {
  const bits = (place) => picture?.pattern.slice(3 * place, 3 * place + 3);
  paint("colours", (place) => picture && `rgb(${picture.colours[place]})`);
  paint("pattern", (place) => picture && `rgb(${bits(place).map((bit) => (bit > 0 ? 236 : 62))})`);
  Object.entries(CHANNELS).forEach(([id, colour], channel) => {
    paint(id, (place) => (bits(place)?.[channel] > 0 ? colour : null));
  });
  if (!picture) return;
  Object.assign(byId("preview"), { src: picture.preview, hidden: false });
  byId("invitation").hidden = true;
  byId("name").value = picture.name;
  for (const id of ["name", "rename", "hear", "leak"]) byId(id).disabled = false;
  for (const button of byId("shelf").children) button.ariaPressed = button === picture.button;
}

export function shelve(picture, onclick) {
  const image = element("img", { src: picture.preview, alt: picture.name });
  picture.button = element("button", { type: "button", title: picture.name, onclick }, image);
  byId("shelf").append(picture.button);
}

export function showState({ heard, rule, file }) {
  byId("heard").replaceChildren(...heard.map(([word, times]) =>
    element("li", {}, element("bdi", {}, word), element("small", {}, `×${times}`))));
  byId("heard").dataset.empty = say("Nothing heard yet.");
  const learning = rule === "hebb" ? say("Hebb’s rule") : say("the projection rule");
  byId("keeping").textContent = file
    ? say("One 172×172 matrix, learnt by {0} and kept in {1}.", learning, file)
    : say("One 172×172 matrix, learnt by {0} and kept until the command ends.", learning);
}

export function showMessage(text) {
  byId("message").textContent = text && text[0].toUpperCase() + text.slice(1);
}

export function showLeaks(leaks) {
  for (const who of ["real", "fake"]) showLeak(byId(who), leaks?.[who]);
  byId("recall").hidden = !leaks?.real.nearest.length;
  if (leaks?.real.nearest.length) showRecall(leaks.real);
  const exposed = Boolean(leaks && leaks.real.text !== SILENCE && !leaks.fake.candidates.length);
  byId("verdict").classList.toggle("exposed", exposed);
  byId("verdict").textContent = verdict(leaks, exposed);
}

function showLeak(article, leak) {
  const [bubble, gradual] = article.querySelectorAll("output");
  bubble.value = leak?.text ?? "";
  gradual.value = leak?.gradual ?? "";
  const candidates = leak?.candidates ?? [];
  const rows = candidates.slice(0, MOST_CANDIDATES).map(({ word, score, heard, clarity }) => {
    const cells = [element("bdi", {}, word), bar(score), score.toFixed(2), `×${heard}`];
    const title = say("{0}: clarity {1}", word, clarity.toFixed(2));
    return element("tr", { title }, ...cells.map((cell) => element("td", {}, cell)));
  });
  const titles = [say("candidate"), "", say("score"), say("heard")].map((title) => element("th", {}, title));
  const more = candidates.length - rows.length;
  article.querySelector("table").replaceChildren(
    ...(more ? [element("caption", {}, say("and {0} more", more))] : []),
    ...(rows.length ? [element("tr", {}, ...titles), ...rows] : []),
  );
}

function bar(score) {
  const fill = element("i", { class: score < 0 ? "against" : "" });
  fill.style.left = `${50 + 50 * Math.min(score, 0)}%`;
  fill.style.width = `${50 * Math.abs(score)}%`;
  return element("div", { class: "bar" }, fill);
}

function showRecall({ recalled, nearest, candidates }) {
  byId("recalled").replaceChildren(...recalled.map((bit, place) =>
    element("i", { class: `${bit > 0 ? "on" : ""} ${bit === nearest[place] ? "" : "astray"}` })));
  const same = recalled.filter((bit, place) => bit === nearest[place]).length;
  const word = `\u2068${candidates[0].word}\u2069`; // Isolated, as it may run from right to left.
  byId("recall").querySelector("figcaption").textContent =
    say("The 64 bits that the picture brought back. {0} are those of “{1}”.", same, word);
}

function verdict(leaks, exposed) {
  if (!leaks) return say("Let Atra hear a word with each picture, a few times. Then let one leak.");
  if (!leaks.real.candidates.length) return say("Silence: Atra has not heard a word yet.");
  if (exposed) return say("The fake has never met this file name, and is silent. Atra does not read names.");
  if (leaks.real.text === SILENCE) return say("Nothing is clear enough for Atra to say. Hearing a word again helps.");
  if (leaks.real.text === leaks.fake.text) return say("So far they look the same. Now rename the picture.");
  return say("They differ: Atra goes by what the picture is like, the fake by what the file is called.");
}
