// The page: a player feeds the field, the table of words, the charts and the stream of events.

import { Characters } from "./characters.js";
import { Charts } from "./charts.js";
import { byId, write } from "./shared/dom.js";
import { Field } from "./field.js";
import { wireGestures } from "./gestures.js";
import { Hands } from "./hands.js";
import { addJapanese, number, say, wireLanguage } from "./shared/language.js";
import { JAPANESE } from "./japanese.js";
import { stored } from "./shared/server.js";
import { Player } from "./player.js";
import { Server, Stored } from "./source.js";
import { Stream } from "./stream.js";
import { showSummary } from "./summary.js";
import { wireTransport } from "./transport.js";
import { WordTable } from "./words.js";

addJapanese(JAPANESE);
const player = new Player(stored ? new Stored(stored) : new Server(), new URLSearchParams(location.search).get("tick"));
const field = new Field(byId("field"), player.scene);
const hands = new Hands(player, field);
const [words, characters, stream] = [new WordTable(field), new Characters(field), new Stream(field)];
const charts = new Charts(player);
const transport = wireTransport(player);
const view = wireGestures(field, (point) => hands.tap(point));

function showMeasures() {
  const { chronicle, stage, scene, news } = player;
  const frame = scene.frames.at(-1);
  const robots = Object.keys(frame?.robots ?? {});
  words.show(chronicle?.moment, robots, Object.keys(stage?.scenario.things ?? {}));
  characters.show(chronicle?.moment, robots);
  charts.show();
  const tick = chronicle?.moment?.tick;
  const behind = chronicle?.read < 0.9 * news.last - 1000;
  const reading = behind && say("reading the log: {0}%", Math.floor((100 * chronicle.read) / news.last));
  write(byId("as-of"), reading || (tick ? say("at tick {0}", number(tick)) : ""));
  const absent = new Set(frame?.absent);
  for (const button of document.querySelectorAll("[data-robot]")) {
    button.classList.toggle("absent", absent.has(button.dataset.robot));
    button.ariaPressed = button.dataset.robot === field.followed;
  }
}

function showAll() {
  if (stored) showSummary(stored, player);
  if (player.stage) {
    write(byId("run"), `${player.stage.name} · ${say("seed {0}", player.stage.seed)}`);
    document.title = `${player.stage.name} · Atron`;
  }
  field.redraw();
  hands.show();
  stream.show();
  showMeasures();
}

player.addEventListener("stage", () => {
  field.stage(player.stage.scenario);
  showAll();
});
player.addEventListener("moved", () => field.redraw());
player.addEventListener("frames", ({ detail }) => stream.add(detail, player.cursor === null));
player.addEventListener("chronicle", showMeasures);
field.addEventListener("follow", showAll);
wireLanguage(() => {
  showAll();
  player.hurry();
});
byId("help").onclick = () => byId("keys").showModal();

const KEYS = {
  " ": transport.toggle,
  ".": () => transport.step(1),
  ",": () => transport.step(-1),
  "+": () => view.zoom(1.5),
  "=": () => view.zoom(1.5),
  "-": () => view.zoom(1 / 1.5),
  0: view.fit,
  f: () => {
    const robots = Object.keys(player.scene.frame?.robots ?? {});
    field.follow(robots[robots.indexOf(field.followed) + 1] ?? null);
  },
  Escape: () => {
    hands.take(null);
    field.follow(null);
  },
  "?": byId("help").onclick,
};
addEventListener("keydown", (event) => {
  const taken = event.key === " " && event.target.matches("button, select, summary, [type=checkbox]");
  if (taken || !(event.key in KEYS) || event.ctrlKey || event.metaKey || event.altKey || byId("keys").open) return;
  event.preventDefault();
  KEYS[event.key]();
});

showAll();
player.run();
