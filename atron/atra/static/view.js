// Drawing the page. Users' text only ever goes in as text nodes.

const CHANNELS = { red: "#d9483b", green: "#3d9a55", blue: "#3f74d4" };
const MOST_CANDIDATES = 6;
const SILENCE = "...";

export const byId = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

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
  const learning = rule === "hebb" ? "Hebb’s rule" : "the projection rule";
  const keeping = file ? `kept in ${file}` : "kept until the command ends";
  byId("keeping").textContent = `One 172×172 matrix, learnt by ${learning} and ${keeping}.`;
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
    const title = `${word}: clarity ${clarity.toFixed(2)}`;
    return element("tr", { title }, ...cells.map((cell) => element("td", {}, cell)));
  });
  const titles = ["candidate", "", "score", "heard"].map((title) => element("th", {}, title));
  const more = candidates.length - rows.length;
  article.querySelector("table").replaceChildren(
    ...(more ? [element("caption", {}, `and ${more} more`)] : []),
    ...(rows.length ? [element("tr", {}, ...titles), ...rows] : []),
  );
}

function bar(score) {
  const fill = element("i", { className: score < 0 ? "against" : "" });
  fill.style.left = `${50 + 50 * Math.min(score, 0)}%`;
  fill.style.width = `${50 * Math.abs(score)}%`;
  return element("div", { className: "bar" }, fill);
}

function showRecall({ recalled, nearest, candidates }) {
  byId("recalled").replaceChildren(...recalled.map((bit, place) =>
    element("i", { className: `${bit > 0 ? "on" : ""} ${bit === nearest[place] ? "" : "astray"}` })));
  const same = recalled.filter((bit, place) => bit === nearest[place]).length;
  byId("recall").querySelector("figcaption").replaceChildren(
    `The 64 bits that the picture brought back. ${same} are those of “`,
    element("bdi", {}, candidates[0].word), "”.");
}

function verdict(leaks, exposed) {
  if (!leaks) return "Let Atra hear a word with each picture, a few times. Then let one leak.";
  if (!leaks.real.candidates.length) return "Silence: Atra has not heard a word yet.";
  if (exposed) return "The fake has never met this file name, and is silent. Atra does not read names.";
  if (leaks.real.text === SILENCE) return "Nothing is clear enough for Atra to say. Hearing a word again helps.";
  if (leaks.real.text === leaks.fake.text) return "So far they look the same. Now rename the picture.";
  return "They differ: Atra goes by what the picture is like, the fake by what the file is called.";
}
