// Where the page gets its run from: the server, or the data stored in a report.

import { get, post } from "./shared/server.js";

export class Server {
  kept = false;
  scene = (query) => get("scene", query);
  stage = (tick) => get("stage", { tick });
  chronicle = (query) => get("chronicle", query);
  control = (request) => post("control", request);
}

const upTo = (entries, tick) => entries.findLast((entry) => entry.tick <= tick) ?? entries[0];

export class Stored {
  kept = true;

  constructor(run) {
    this.run = run;
  }

  async scene({ tick = this.run.last, after = 0 }) {
    const { last, frames, stages } = this.run;
    const end = Math.max(0, frames.findLastIndex((frame) => frame.tick <= tick));
    let start = end;
    while (start > 0 && end - start < 250 && frames[start - 1].tick === frames[start].tick - 1) start--;
    const shown = frames[end]?.tick ?? 0;
    const fresh = frames.slice(start, end + 1).filter((frame) => shown < after || frame.tick > after);
    const next = frames[end + 1]?.tick;
    return { run: "stored", last, next, frames: fresh, stage: upTo(stages, shown).tick, world: "none" };
  }

  async stage(tick) {
    return upTo(this.run.stages, tick);
  }

  async chronicle({ tick = this.run.last }) {
    const { moments, last } = this.run;
    return { ...this.run.chronicle, read: last, moment: moments.findLast((moment) => moment.tick <= tick) };
  }
}
