// All that the page shows of one run: its field, and its words, character and events.

import { Characters } from "./characters.js";
import { Events, describeFork } from "./events.js";
import { Field } from "./field.js";
import { write } from "./shared/dom.js";
import { number, say } from "./shared/language.js";
import { WordTable } from "./words.js";

export class View {
  /** `frame` holds the canvas, and `panels` the three cards. `follow` is given a robot's name, or null. */
  constructor(run, player, frame, panels, follow) {
    Object.assign(this, { run, player, frame, panels });
    const field = (this.field = new Field(frame.querySelector("canvas"), run.scene));
    const toggle = (name) => follow(field.followed === name ? null : name);
    this.words = new WordTable(panels, toggle);
    this.characters = new Characters(panels.querySelector(".characters"), toggle);
    this.events = new Events(panels, field);
    run.addEventListener("stage", () => field.stage(run.stage.scenario));
    run.addEventListener("moved", () => field.redraw());
    run.addEventListener("frames", ({ detail }) => this.events.add(detail, player.cursor === null));
    run.addEventListener("timeline", () => this.#showMeasures());
    player.addEventListener("news", () => this.#showCaption());
  }

  show() {
    this.field.redraw();
    this.events.show();
    this.#showMeasures();
    this.#showCaption();
  }

  #showCaption() {
    const { stage, news } = this.run;
    if (!stage) return;
    const fork = stage.forks.at(-1);
    const ended = news.last < this.player.tick ? [say("its log ends at tick {0}", number(news.last))] : [];
    write(this.frame.querySelector(".caption b"), stage.name);
    const parts = [fork ? describeFork(fork) : say("seed {0}", stage.seed), ...ended];
    write(this.frame.querySelector(".caption span"), parts.join(" · "));
    this.frame.classList.toggle("ended", ended.length > 0);
  }

  #showMeasures() {
    const { timeline, stage, scene, news, kinds } = this.run;
    const frame = scene.frames.at(-1);
    const robots = Object.keys(frame?.robots ?? {});
    this.words.show(timeline?.moment, robots, kinds, stage?.scenario.things);
    this.characters.show(timeline?.moment, robots);
    const tick = timeline?.moment?.tick;
    const behind = timeline?.read < 0.9 * news.last - 1000;
    const reading = behind && say("reading the log: {0}%", Math.floor((100 * timeline.read) / news.last));
    write(this.panels.querySelector(".as-of"), reading || (tick ? say("at tick {0}", number(tick)) : ""));
    write(this.panels.querySelector(".whose"), this.player.runs.length > 1 ? (stage?.name ?? "") : "");
    const absent = new Set(frame?.absent);
    for (const button of this.panels.querySelectorAll("[data-robot]")) {
      button.classList.toggle("absent", absent.has(button.dataset.robot));
      button.ariaPressed = button.dataset.robot === this.field.followed;
    }
  }
}
