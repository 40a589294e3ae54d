// What the page knows of one run at the tick shown. It tells of "setup", "frames", "moved" and "timeline".

import { Scene } from "./scene.js";

export class Run extends EventTarget {
  scene = new Scene();
  status = { last: 0, world: "none" }; // the server's last answer
  setup = null; // the name, the seed and the scenario
  timeline = null; // the measures

  constructor(source) {
    super();
    this.source = source;
  }

  /** Whether the server can run this command on the run. */
  offers(command) {
    return this.status.commands?.includes(command) ?? false;
  }

  /** The kinds of which the world holds any. */
  get kinds() {
    const things = Object.entries(this.setup?.scenario.things ?? {});
    return things.filter(([, kind]) => kind.count).map(([name]) => name);
  }

  /**
   * Move on to the tick in `at`, or to the newest, and reach it within some milliseconds.
   * Returns "unopened" if the log cannot be shown yet, or else "still", "glided" or "jumped".
   */
  async show(at, within, advancing) {
    const { source, scene } = this;
    const status = await source.scene({ ...at, after: scene.newest });
    const another = this.setup !== null && status.opened !== this.status.opened;
    this.status = status;
    if (another) [this.setup, this.timeline, scene.frames] = [null, null, []];
    if (another || status.setup === null) return "unopened";
    if (status.setup !== this.setup?.tick) {
      this.setup = await source.setup(status.setup);
      this.#tell("setup");
    }
    if (scene.racing || status.frames.length) this.#tell("moved");
    scene.racing = false;
    if (!status.frames.length) return "still";
    const follows = scene.add(status.frames, within);
    scene.racing = !follows && advancing;
    this.#tell("frames", { frames: [...(status.prelude ?? []), ...status.frames], follows });
    return follows ? "glided" : "jumped";
  }

  async measure(at) {
    if (!this.setup) return;
    this.timeline = await this.source.timeline(at);
    this.#tell("timeline");
  }

  #tell(what, detail) {
    this.dispatchEvent(new CustomEvent(what, { detail }));
  }
}
