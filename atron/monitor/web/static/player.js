// The page's clock: it follows the newest tick, or plays the log, and keeps the scene filled.

import { Scene } from "./scene.js";
import { Refusal } from "./shared/server.js";

// Milliseconds between two questions to the server.
const SMOOTH = 80;
const RACING = 500; // a world too quick to animate gets the processor instead
const IDLE = 250;
const RETRY = 700;
const MEASURES = 800;
const GROWING = 1500; // a log that grew this lately is still being written

export class Player extends EventTarget {
  scene = new Scene();
  news = { last: 0, world: "none" }; // the server's last answer
  fault = null; // "server" while there is no answer, or the server's complaint
  stage = null; // the seed and the scenario at the tick shown
  chronicle = null; // the measures up to it
  cursor = null; // the tick to show, or null for the newest
  playing = false;
  speed = 20; // ticks a second, while playing the log
  #measured = 0;
  #hurried = false;
  #wake = () => {};
  #grew = -Infinity;

  constructor(source, tick) {
    super();
    this.source = source;
    this.cursor = tick >= 1 ? Math.min(tick, Number.MAX_SAFE_INTEGER) : null;
  }

  get moving() {
    if (this.steering) return !this.news.pace?.paused;
    return this.cursor === null ? performance.now() - this.#grew < GROWING : this.playing;
  }

  /** Whether the controls reach a world, as opposed to playing its log. */
  get steering() {
    return this.cursor === null && this.news.world !== "none";
  }

  seek(tick) {
    const { last, world } = this.news;
    this.cursor = tick === null || (tick >= last && world === "there") ? null : Math.max(1, Math.min(tick, last));
    this.#measured = 0;
    delete this.news.next;
    this.hurry();
  }

  play(playing) {
    const atEnd = (this.cursor ?? Infinity) >= this.news.last;
    this.playing = playing;
    this.seek(playing && atEnd ? 1 : (this.cursor ?? this.scene.newest));
  }

  /** Send a request to the world. Returns whether it was granted. */
  async steer(request) {
    try {
      this.news.pace = await this.source.control(request);
      this.hurry();
      return true;
    } catch (error) {
      this.#tell("refused", error instanceof Refusal ? error.text : null);
      return false;
    }
  }

  /** Ask the server now. */
  hurry() {
    this.#hurried = true;
    this.#wake();
  }

  async run() {
    for (let before = performance.now(); ; ) {
      await new Promise(requestAnimationFrame); // A hidden page asks nothing.
      const now = performance.now();
      if (this.playing && this.cursor !== null) this.#playOn(Math.min(now - before, RETRY));
      [before, this.#hurried] = [now, false];
      let rest = RETRY;
      try {
        rest = await this.#ask();
        this.fault = null;
      } catch (error) {
        this.fault = error instanceof Refusal ? error.text : "server";
      }
      this.#tell("news");
      if (!this.#hurried) await new Promise((wake) => setTimeout((this.#wake = wake), rest));
    }
  }

  #playOn(elapsed) {
    const { next = 0 } = this.news; // the log may have no tick before this one
    this.cursor = Math.max(this.cursor + (this.speed * elapsed) / 1000, next > this.scene.newest + 1 ? next : 0);
    if (this.cursor >= this.news.last) [this.cursor, this.playing, this.#measured] = [null, false, 0];
  }

  async #ask() {
    const { source, scene } = this;
    const at = this.cursor === null ? {} : { tick: Math.floor(this.cursor) };
    const news = await source.scene({ ...at, after: scene.newest });
    const another = this.stage !== null && news.run !== this.news.run;
    if (this.news.last && news.last > this.news.last) this.#grew = performance.now();
    this.news = news;
    if (another) {
      [this.stage, this.#measured, scene.frames] = [null, 0, []];
      return 0;
    }
    if (news.stage === null) return news.last ? 0 : RETRY; // The log is being opened, or has not begun.
    if (news.stage !== this.stage?.tick) {
      this.stage = await source.stage(news.stage);
      this.#tell("stage");
    }
    let rest = this.playing ? SMOOTH : IDLE;
    if (scene.racing || news.frames.length) this.#tell("moved");
    scene.racing = false;
    if (news.frames.length) {
      const follows = scene.add(news.frames, 1.7 * SMOOTH);
      scene.racing = !follows && (this.cursor === null || this.playing);
      this.#tell("frames", { frames: [...(news.prelude ?? []), ...news.frames], follows });
      rest = follows || this.cursor !== null ? SMOOTH : RACING;
    }
    if (performance.now() - this.#measured > (scene.racing ? 2 : 1) * MEASURES || !this.#measured) {
      if (!this.#hurried) this.#measured = performance.now(); // else it is for a tick already left
      this.chronicle = await source.chronicle(at);
      this.#tell("chronicle");
    }
    return rest;
  }

  #tell(what, detail) {
    this.dispatchEvent(new CustomEvent(what, { detail }));
  }
}
