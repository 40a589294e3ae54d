// All that the page shows of one run: its field, and its words, character and events.

import { Characters } from "./characters.js";
import { Events, describeFork } from "./events.js";
import { Field } from "./field.js";
import { write } from "./shared/dom.js";
import { number, say } from "./shared/language.js";
import { WordTable } from "./words.js";

export class View {
  /** `frame` holds the canvas, and `panels` the three cards. `follow` is given a robot's name, or null. */
  constructor(run, playback, frame, panels, follow) {
    Object.assign(this, { run, playback, frame, panels });
    const field = (this.field = new Field(frame.querySelector("canvas"), run.scene));
    const toggle = (name) => follow(field.followed === name ? null : name);
    this.words = new WordTable(panels, toggle);
    this.characters = new Characters(panels.querySelector(".characters"), toggle);
    this.events = new Events(panels, field);
    run.addEventListener("setup", () => field.setup(run.setup.scenario));
    run.addEventListener("moved", () => field.redraw());
    run.addEventListener("frames", ({ detail }) => this.events.add(detail, playback.cursor === null));
    run.addEventListener("timeline", () => this.#showMeasures());
    playback.addEventListener("status", () => this.#showCaption());
  }

  show() {
    this.field.redraw();
    this.events.show();
    this.#showMeasures();
    this.#showCaption();
  }

  #showCaption() {
    const { setup, status } = this.run;
    if (!setup) return;
    const fork = setup.forks.at(-1);
    const ended = status.last < this.playback.tick ? [say("its log ends at tick {0}", number(status.last))] : [];
    write(this.frame.querySelector(".caption b"), setup.name);
    const parts = [fork ? describeFork(fork) : say("seed {0}", setup.seed), ...ended];
    write(this.frame.querySelector(".caption span"), parts.join(" · "));
    this.frame.classList.toggle("ended", ended.length > 0);
  }

  #showMeasures() {
    const { timeline, setup, scene, status, kinds } = this.run;
    const frame = scene.frames.at(-1);
    const robots = Object.keys(frame?.robots ?? {});
    this.words.show(timeline?.moment, robots, kinds, setup?.scenario.things);
    this.characters.show(timeline?.moment, robots);
    const tick = timeline?.moment?.tick;
    const behind = timeline?.read < 0.9 * status.last - 1000;
    const reading = behind && say("reading the log: {0}%", Math.floor((100 * timeline.read) / status.last));
    write(this.panels.querySelector(".as-of"), reading || (tick ? say("at tick {0}", number(tick)) : ""));
    write(this.panels.querySelector(".whose"), this.playback.runs.length > 1 ? (setup?.name ?? "") : "");
    const absent = new Set(frame?.absent);
    for (const button of this.panels.querySelectorAll("[data-robot]")) {
      button.classList.toggle("absent", absent.has(button.dataset.robot));
      button.ariaPressed = button.dataset.robot === this.field.followed;
    }
  }
}
