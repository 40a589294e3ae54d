// The page's clock: it follows the newest tick, or plays the log, and keeps one or two runs at that tick.

import { Refusal } from "./shared/server.js";

// Milliseconds between two questions to the server.
const SMOOTH = 80;
const RACING = 500; // a world too quick to animate gets the processor instead
const IDLE = 250;
const RETRY = 700;
const MEASURES = 800;
const GROWING = 1500; // a log that grew this lately is still being written

export class Playback extends EventTarget {
  fault = null; // "server" while there is no answer, or the server's complaint
  cursor = null; // the tick to show, or null for the newest
  playing = false;
  speed = 20; // ticks a second, while playing the log
  #measured = 0;
  #hurried = false;
  #wake = () => {};
  #grew = -Infinity;
  #answered = 0;

  /** Only the first of `runs` can have a world to steer. */
  constructor(runs, tick) {
    super();
    this.runs = runs;
    this.cursor = tick >= 1 ? Math.min(tick, Number.MAX_SAFE_INTEGER) : null;
  }

  /** The run that the other keeps in step with: the live one, or else the longer. */
  get leader() {
    const [first, second] = this.runs;
    return first.status.world === "none" && second?.status.last > first.status.last ? second : first;
  }

  get status() {
    return this.leader.status;
  }

  get tick() {
    return this.leader.scene.newest;
  }

  get moving() {
    if (this.steering) return !this.status.pace?.paused;
    return this.cursor === null ? performance.now() - this.#grew < GROWING : this.playing;
  }

  /** Whether the controls reach a world, as opposed to playing its log. */
  get steering() {
    return this.cursor === null && this.status.world !== "none";
  }

  /** Whether that world is there to be changed. */
  get canIntervene() {
    return this.steering && this.status.world === "there" && !this.fault;
  }

  seek(tick) {
    const { last, world } = this.status;
    this.cursor = tick === null || (tick >= last && world === "there") ? null : Math.max(1, Math.min(tick, last));
    this.#measured = 0;
    delete this.status.next;
    this.hurry();
  }

  play(playing) {
    const atEnd = (this.cursor ?? Infinity) >= this.status.last;
    this.playing = playing;
    this.seek(playing && atEnd ? 1 : (this.cursor ?? this.tick));
  }

  /** Send a request to the world. Returns whether it was granted. */
  async steer(request) {
    try {
      this.status.pace = await this.runs[0].source.control(request);
      this.hurry();
      return true;
    } catch (error) {
      this.complain(error);
      return false;
    }
  }

  complain(error) {
    this.dispatchEvent(new CustomEvent("refused", { detail: error instanceof Refusal ? error.text : null }));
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
      this.dispatchEvent(new Event("status"));
      if (!this.#hurried) await new Promise((wake) => setTimeout((this.#wake = wake), rest));
    }
  }

  #playOn(elapsed) {
    const { next = 0 } = this.status; // the log may have no tick before this one
    this.cursor = Math.max(this.cursor + (this.speed * elapsed) / 1000, next > this.tick + 1 ? next : 0);
    if (this.cursor >= this.status.last) [this.cursor, this.playing, this.#measured] = [null, false, 0];
  }

  /** Returns the milliseconds until it should ask again. */
  async #ask() {
    const { leader, cursor } = this;
    const { last } = leader.status;
    const at = cursor === null ? {} : { tick: Math.floor(cursor) };
    const show = (run, when) => run.show(when, 1.7 * SMOOTH, cursor === null || this.playing);
    const motion = await show(leader, at);
    const now = performance.now();
    const pace = (leader.status.last - last) / (now - this.#answered); // ticks a millisecond
    this.#answered = now;
    if (last && pace > 0) this.#grew = now;
    if (motion === "unopened") return leader.status.last ? 0 : RETRY;
    const other = this.runs.find((run) => run !== leader);
    const inStep = leader.status.gap ? at : { tick: leader.scene.newest };
    if (other) await show(other, inStep);
    if (leader !== this.leader) return 0;
    const due = performance.now() - this.#measured > (leader.scene.racing ? 2 : 1) * MEASURES;
    if (due || !this.#measured || !leader.timeline) {
      if (!this.#hurried) this.#measured = performance.now(); // else it is for a tick already left
      // The figures of two runs are of one tick, as far as the second has been measured.
      await other?.measure(inStep);
      const shared = other?.timeline?.read >= inStep.tick && other.timeline.moment;
      await leader.measure(shared ? { tick: shared.tick } : at);
    }
    if (motion === "still") return this.playing ? SMOOTH : IDLE;
    // One jump may be a hiccup. To rest long after it would cause the next, and so on for ever.
    const tooQuick = motion === "jumped" && 1.5 * SMOOTH * pace > leader.status.frames.length;
    return tooQuick && cursor === null ? RACING : SMOOTH;
  }
}
