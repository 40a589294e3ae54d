// The last few ticks, and the moment between two of them that is on the screen.

const KEPT = 80; // ticks
const LEAP = 5; // nothing walks this far in a tick: it has appeared anew

export class Scene {
  frames = []; // tick records without a hole, oldest first
  time = 0; // a tick, with a fraction
  racing = false; // whether time passes too quickly to show every tick
  #pace = 0; // ticks a millisecond
  #clock = 0;

  get newest() {
    return this.frames.at(-1)?.tick ?? 0;
  }

  /** The record of the tick that is being shown. */
  get frame() {
    return this.frames[this.#index];
  }

  get #index() {
    return this.frames.length - 1 - (this.newest - Math.ceil(this.time));
  }

  /**
   * Take in records, and reach the newest within some milliseconds.
   * Returns whether they go on from those before; else the scene jumps.
   */
  add(frames, within) {
    const follows = this.frames.length > 0 && frames[0].tick === this.newest + 1;
    this.glide();
    this.frames = (follows ? [...this.frames, ...frames] : frames).slice(-KEPT);
    this.time = follows ? Math.max(this.time, this.frames[0].tick) : this.newest;
    this.#pace = (this.newest - this.time) / within;
    return follows;
  }

  /** Let time pass. Returns whether there is further to go. */
  glide() {
    const now = performance.now();
    this.time = Math.min(this.newest, this.time + this.#pace * (now - this.#clock));
    this.#clock = now;
    return this.time < this.newest;
  }

  /** The records of the last `ticks` ticks up to the one shown, oldest first. */
  past(ticks) {
    return this.frames.slice(Math.max(0, this.#index + 1 - ticks), this.#index + 1);
  }

  /** The events of the last `ticks` ticks, newest first, each with its age from 0 to 1. */
  *recent(ticks) {
    for (const { tick, events } of this.past(ticks).reverse()) {
      for (const event of events) yield [event, Math.max(0, this.time - tick) / ticks, tick];
    }
  }

  /** Where each robot is at this moment. */
  robots() {
    const before = this.frames[this.#index - 1]?.robots ?? {};
    const places = Object.entries(this.frame.robots);
    return new Map(places.map(([name, at]) => [name, this.#between(before[name], at)]));
  }

  /** Each thing's kind and place at this moment. */
  things() {
    const before = this.frames[this.#index - 1]?.things ?? [];
    return this.frame.things.map(([kind, ...at], i) => [kind, this.#between(before[i]?.slice(1), at)]);
  }

  #between(from, [x, y]) {
    if (!Array.isArray(from) || Math.hypot(x - from[0], y - from[1]) > LEAP) return [x, y];
    const left = Math.ceil(this.time) - this.time;
    return [x + (from[0] - x) * left, y + (from[1] - y) * left];
  }
}
