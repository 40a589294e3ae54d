// Asks for the mind's present frame again and again, and hands it to the panels.

import { byId, element, write } from "./shared/dom.js";
import { meantFor } from "./shared/keyboard.js";
import { addJapanese, number, say, wireLanguage } from "./shared/language.js";
import { icon, robotLook } from "./shared/looks.js";
import { Refusal, get, stored } from "./shared/server.js";
import { drawDispositions } from "./dispositions.js";
import { fill, legend } from "./drawing.js";
import { JAPANESE } from "./japanese.js";
import { drawMemory } from "./memory.js";
import { drawOwn } from "./own.js";
import { drawPlaces } from "./places.js";
import { drawSenses } from "./senses.js";
import { drawSettling } from "./settling.js";
import { drawWeights } from "./weights.js";

const QUICKEST = 100; // milliseconds between two frames
const SLOWEST = 1000;
const BUSY_SHARE = 0.05; // of the time. Frames come more slowly when reading them costs more.
const WATCHING_PACE = 50; // ticks a second. A faster run needs the processor, and no eye can follow it.
const STILL_AFTER = 4000;
const REPLAY_STEP = 250;

let robot = new URLSearchParams(location.search).get("robot") ?? "";
let names = [];
let frame = null;
let earlier = null; // the self that it is compared with
let replayed = null; // the number of moments shown, while its return is replayed
let [drawnTick, changedAt, trouble] = [Infinity, 0, null];

const pressed = (id) => byId(id).ariaPressed === "true";

function draw() {
  const notice = trouble?.() ?? (frame?.fault && say("Its mind cannot be run here, so less is shown: {0}", frame.fault));
  byId("notice").hidden = !notice;
  write(byId("notice"), notice || "");
  document.querySelector("main").hidden = !frame;
  drawHeader();
  if (!frame) return;
  document.querySelector("main").classList.toggle("stock", Boolean(frame.mind));
  drawSenses(frame);
  drawOwn(frame, earlier);
  if (frame.mind) {
    const then = earlier?.mind ?? null;
    drawMemory(frame, then, drawnTick);
    if (replayed === null) drawSettling(frame.mind, then, frame.moments);
    else drawSettling(frame.mind, then, frame.last_return.slice(0, replayed), frame.last_return.length);
    drawPlaces(frame, then);
    drawWeights(frame.mind, then);
    drawDispositions(frame, earlier);
  }
  drawnTick = frame.tick;
}

function drawHeader() {
  const name = frame?.name ?? robot;
  const choices = names.length > 1 ? names : [name];
  fill(byId("robot"), choices, () => choices.map((each) => element("option", { value: each }, each)));
  byId("robot").disabled = choices.length < 2;
  byId("robot").value = choices.length > 1 ? robot || name : name;
  byId("who").hidden = !name;
  byId("comparing").hidden = !frame?.selves.length;
  byId("hold").hidden = Boolean(stored);
  byId("return").hidden = !frame?.last_return.length;
  if (!frame) return;

  document.title = `${say("Inside {0}", name)} · Atron`;
  const still = !stored && frame.has_diary && !pressed("hold") && performance.now() - changedAt > STILL_AFTER;
  fill(byId("face"), [name, still], () => [icon(robotLook(name, still), 30)]);
  const clock = (label, value, id) => [`${say(label)} `, element("b", { id }, number(value))];
  fill(byId("clock"), [frame.tick, frame.age], () => [...clock("tick", frame.tick, "tick"), " · ", ...clock("age", frame.age, "age")]);
  const doing = still ? ["not acting"] : frame.mind ? [frame.mind.mode, frame.mind.errand] : [];
  fill(byId("doing"), doing, () => doing.map((what) => element("span", { class: what }, say(what))));

  const chosen = byId("self").value;
  fill(byId("self"), frame.selves.map(({ key }) => key), () => [
    element("option", { value: "" }, say("no earlier self")),
    ...frame.selves.map(({ key, kept, name: other, tick, age }) => {
      const text = other ? say("{0} at age {1}", other, number(age)) : say(kept ? "itself at tick {0}" : "the mind replaced at tick {0}", number(tick));
      return element("option", { value: key, ...(key === chosen && { selected: "" }) }, text);
    }),
  ]);
}

function complain(error) {
  trouble = () => (error instanceof Refusal ? error.text : say("The server is gone. Reconnecting…"));
}

async function follow() {
  let [pause, pace, framedAt, listedAt] = [0, 0, 0, -Infinity]; // The pace is in ticks a second.
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    pause = QUICKEST;
    if (pressed("hold") || document.hidden) continue;
    const asked = robot;
    try {
      if (performance.now() - listedAt > 5000) {
        const listing = await get("robots");
        [names, listedAt] = [listing.names, performance.now()];
        Object.assign(legend, listing.legend);
      }
      const answer = await get("now", { robot, known: frame?.version ?? "" });
      if (asked !== robot || pressed("hold")) continue;
      const now = performance.now();
      if (answer.name && frame) pace += ((1000 * Math.max(0, answer.tick - frame.tick)) / (now - framedAt) - pace) / 4;
      if (answer.name) [frame, changedAt, framedAt] = [answer, now, now];
      document.body.classList.toggle("hurried", pace > WATCHING_PACE);
      const redraw = answer.name || trouble;
      trouble = null;
      if (redraw) draw();
      else drawHeader();
      const hurry = pace > WATCHING_PACE ? pace / WATCHING_PACE : 0;
      pause = Math.min(SLOWEST, Math.max(QUICKEST, 4 * QUICKEST * hurry, (1000 * answer.seconds) / BUSY_SHARE));
    } catch (error) {
      if (error.name === "TimeoutError") trouble = () => say("Waiting for the mind to be read…");
      else complain(error);
      pause = SLOWEST;
      draw();
    }
  }
}

async function compare() {
  const [key, asked] = [byId("self").value, robot];
  try {
    const found = !key ? null : stored ? stored.selves[key] : await get("self", { robot, key });
    if (key === byId("self").value && asked === robot) earlier = found;
  } catch (error) {
    complain(error);
  }
  draw();
}

function choose() {
  robot = byId("robot").value;
  const address = new URL(location);
  address.searchParams.set("robot", robot);
  history.replaceState(null, "", address);
  byId("self").value = "";
  byId("hold").ariaPressed = "false";
  [frame, earlier, drawnTick] = [null, null, Infinity];
  stopReplay();
}

let replayTimer;

function stopReplay() {
  clearInterval(replayTimer);
  [replayed, byId("return").ariaPressed] = [null, "false"];
  draw();
}

/** Slowly, from just before the return. It stays at the end until the button is pressed again. */
function replayReturn() {
  if (pressed("return") || !frame?.last_return.length) return stopReplay();
  [replayed, byId("return").ariaPressed] = [frame.last_return.findLastIndex((moment) => moment.restored) + 1, "true"];
  replayTimer = setInterval(() => replayed < frame.last_return.length && ++replayed && draw(), REPLAY_STEP);
  draw();
}

function step(id, by) {
  const list = byId(id);
  if (list.length < 2) return;
  list.selectedIndex = (list.selectedIndex + by + list.length) % list.length;
  list.onchange();
}

const KEYS = {
  " ": () => stored || byId("hold").click(),
  "[": () => step("robot", -1),
  "]": () => step("robot", 1),
  c: () => step("self", 1),
  r: replayReturn,
  "?": () => byId("keys").showModal(),
};

addEventListener("keydown", (event) => {
  const action = Object.hasOwn(KEYS, event.key.toLowerCase()) && KEYS[event.key.toLowerCase()];
  if (!action || byId("keys").open || event.ctrlKey || event.metaKey) return;
  if (meantFor(event, event.key === " " ? "button, select" : "select")) return;
  event.preventDefault();
  action();
});
addEventListener("resize", draw);
byId("robot").onchange = choose;
byId("self").onchange = compare;
byId("return").onclick = replayReturn;
byId("help").onclick = KEYS["?"];
byId("hold").onclick = () => {
  byId("hold").ariaPressed = String(!pressed("hold"));
  changedAt = performance.now();
};
addJapanese(JAPANESE);
wireLanguage(draw);

if (stored) {
  Object.assign(legend, stored.legend);
  frame = stored.frame;
  drawHeader();
  byId("self").value = "first" in stored.selves ? "first" : "";
  compare();
} else {
  trouble = () => say("Waiting for the mind to be read…");
  draw();
  follow();
}
