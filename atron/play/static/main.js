// The player's page. It asks for the newest percepts again and again, and sends what you wish.

import { Controls } from "./controls.js";
import { Experience } from "./experience.js";
import { Field, drawMap } from "./field.js";
import { YOU } from "./glyphs.js";
import { TEXTS } from "./japanese.js";
import { picture, showLooks, showResult, showWords } from "./lists.js";
import { byId, write } from "./shared/dom.js";
import { addJapanese, say, wireLanguage } from "./shared/language.js";
import { icon } from "./shared/looks.js";
import { Refusal, get, post } from "./shared/server.js";

const STILL = 1500; // milliseconds without a percept, after which the page says so

let news = { state: "outside", visit: 0 };
let experience = new Experience();
let sending = Promise.resolve();

/** Requests go one after the other, so that a key's release never overtakes its press. */
const send = (path, body = {}) => (sending = sending.then(() => post(path, body)).catch(complain));

const field = new Field(byId("field"));
const position = () => (news.state === "inside" ? experience.percept?.position : undefined);
const controls = new Controls(field, position, (wish) => send("act", wish));
const choose = (word) => controls.choose(word);

function complain(error) {
  write(byId("notice"), error instanceof Refusal ? error.text : say("The server is gone. Reconnecting…"));
}

function showState() {
  document.body.dataset.state = news.state;
  byId("who").replaceChildren(icon(YOU, 24), news.name ?? "");
  byId("sample").replaceChildren(picture(0b100101, 44), picture(0b010110, 44), icon(YOU, 60), picture(0b100010, 44), picture(0b001011, 44));
  if (news.result) showResult(news.result);
  choose();
}

function showSenses() {
  const { percept, when } = experience;
  const still = performance.now() - when.percept > STILL;
  write(byId("hint"), !percept ? say("Waiting for the world…") : still ? say("The world stands still, or is gone.") : "");
  showLooks(news.looks, choose);
  showWords(news.words, experience, choose);
  drawMap(byId("map"), experience);
  if (!percept) return;
  for (const level of ["load", "fatigue"]) byId(level).value = percept[level];
  write(byId("sky"), `${percept.night ? say("night") : say("day")} · ${say(percept.weather)}`);
}

async function ask() {
  const before = news;
  news = await get("news", { after: experience.number });
  write(byId("notice"), news.fault ?? "");
  if (news.visit !== before.visit) experience = new Experience();
  else for (const moment of news.moments ?? []) experience.take(moment);
  if (news.state === before.state && news.name === before.name) return;
  showState();
  byId({ outside: "join", inside: "field", left: "verdict" }[news.state]).focus();
}

let listed = 0;
function frame(now) {
  requestAnimationFrame(frame);
  if (news.state !== "inside") return;
  field.draw(experience, now);
  if (now < listed + 200) return;
  listed = now;
  showSenses();
}

addJapanese(TEXTS);
wireLanguage(showState);
showState();
byId("join").onclick = byId("again").onclick = () => send("join");
byId("leave").onclick = () => send("leave");
requestAnimationFrame(frame);
for (;;) {
  const answered = await ask().then(() => true, complain);
  await new Promise((wake) => setTimeout(wake, !answered ? 1000 : news.state === "inside" ? 30 : 200));
}
