// What the page knows of one run at the tick shown. It tells of "stage", "frames", "moved" and "timeline".

import { Scene } from "./scene.js";

export class Run extends EventTarget {
  scene = new Scene();
  news = { last: 0, world: "none" }; // the server's last answer
  stage = null; // the name, the seed and the scenario
  timeline = null; // the measures

  constructor(source) {
    super();
    this.source = source;
  }

  /** Whether the server can run this command on the run. */
  offers(command) {
    return this.news.commands?.includes(command) ?? false;
  }

  /** The kinds of which the world holds any. */
  get kinds() {
    const things = Object.entries(this.stage?.scenario.things ?? {});
    return things.filter(([, kind]) => kind.count).map(([name]) => name);
  }

  /**
   * Move on to the tick in `at`, or to the newest, and reach it within some milliseconds.
   * Returns "unopened" if the log cannot be shown yet, or else "still", "glided" or "jumped".
   */
  async show(at, within, advancing) {
    const { source, scene } = this;
    const news = await source.scene({ ...at, after: scene.newest });
    const another = this.stage !== null && news.opened !== this.news.opened;
    this.news = news;
    if (another) [this.stage, this.timeline, scene.frames] = [null, null, []];
    if (another || news.stage === null) return "unopened";
    if (news.stage !== this.stage?.tick) {
      this.stage = await source.stage(news.stage);
      this.#tell("stage");
    }
    if (scene.racing || news.frames.length) this.#tell("moved");
    scene.racing = false;
    if (!news.frames.length) return "still";
    const follows = scene.add(news.frames, within);
    scene.racing = !follows && advancing;
    this.#tell("frames", { frames: [...(news.prelude ?? []), ...news.frames], follows });
    return follows ? "glided" : "jumped";
  }

  async measure(at) {
    if (!this.stage) return;
    this.timeline = await this.source.timeline(at);
    this.#tell("timeline");
  }

  #tell(what, detail) {
    this.dispatchEvent(new CustomEvent(what, { detail }));
  }
}
