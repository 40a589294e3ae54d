// The page: one playback feeds a view of each run, and the charts.

import { Charts } from "./charts.js";
import { RobotCard, wireCommands } from "./commands.js";
import { describeFork } from "./events.js";
import { wireGestures } from "./gestures.js";
import { JAPANESE } from "./japanese.js";
import { Playback } from "./playback.js";
import { Run } from "./run.js";
import { byId, write } from "./shared/dom.js";
import { meantFor } from "./shared/keyboard.js";
import { addJapanese, say, wireLanguage } from "./shared/language.js";
import { stored } from "./shared/server.js";
import { Server, Stored, showBeside } from "./source.js";
import { showSummary } from "./summary.js";
import { Tools } from "./tools.js";
import { wireTransport } from "./transport.js";
import { View } from "./view.js";

addJapanese(JAPANESE);
const query = new URLSearchParams(location.search);
const beside = Number(query.get("beside"));
const sources = stored?.runs.map((digest) => new Stored(digest)) ?? (beside ? [0, beside] : [0]).map((run) => new Server(run));
const playback = new Playback(sources.map((source) => new Run(source)), query.get("tick"));
document.body.classList.toggle("paired", sources.length > 1);

/** The element for the first run, and a copy of it for the second. */
function oneForEachRun(selector) {
  const first = document.querySelector(selector);
  if (sources.length === 1) return [first];
  const second = first.cloneNode(true);
  second.querySelector("canvas")?.removeAttribute("id");
  first.after(second);
  return [first, second];
}

const [frames, panels] = [oneForEachRun(".view"), oneForEachRun("aside")];
const views = playback.runs.map((run, index) => new View(run, playback, frames[index], panels[index], follow));
const fields = views.map((view) => view.field);
const cards = views.map((view) => new RobotCard(view, () => follow(null)));
const tools = new Tools(playback, views[0]);
const charts = new Charts(playback);
const transport = wireTransport(playback);
const camera = wireGestures(fields, follow, (field, point) => tools.dropAt(field, point) || follow(field.robotAt(point)));
wireCommands(playback);

function follow(name) {
  if (name === fields[0].followed) return;
  for (const field of fields) field.follow(name);
  showAll();
}

function showAll() {
  if (stored) showSummary(stored, playback);
  const setups = playback.runs.map((run) => run.setup).filter(Boolean);
  if (setups.length) {
    const [{ seed, forks }, names] = [setups[0], setups.map((setup) => setup.name).join(" | ")];
    const origin = setups.length > 1 ? [] : [say("seed {0}", seed), ...forks.map(describeFork)];
    write(byId("run"), [names, ...origin].join(" · "));
    document.title = `${names} · Atron`;
  }
  for (const part of [...views, ...cards, tools, charts]) part.show();
}

for (const run of playback.runs) run.addEventListener("setup", showAll);
playback.addEventListener("status", () => playback.status.paired && !query.has("beside") && showBeside(1));
byId("alone").hidden = Boolean(stored) || !beside;
byId("alone").onclick = () => showBeside(0);
byId("help").onclick = () => byId("keys").showModal();
wireLanguage(() => {
  showAll();
  playback.hurry();
});

const KEYS = {
  " ": transport.toggle,
  ".": () => transport.step(1),
  ",": () => transport.step(-1),
  "+": () => camera.zoom(1.5),
  "=": () => camera.zoom(1.5),
  "-": () => camera.zoom(1 / 1.5),
  0: camera.fit,
  f: () => {
    const robots = Object.keys(playback.leader.scene.frame?.robots ?? {});
    follow(robots[robots.indexOf(fields[0].followed) + 1] ?? null);
  },
  m: () => cards[0].openMind(),
  Escape: () => {
    tools.take(null);
    follow(null);
  },
  "?": byId("help").onclick,
};
addEventListener("keydown", (event) => {
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (modified || !(event.key in KEYS) || document.querySelector("dialog[open]")) return;
  if (event.key === " " && meantFor(event, "button, select, summary, [type=checkbox]")) return;
  event.preventDefault();
  KEYS[event.key]();
});

showAll();
playback.run();
