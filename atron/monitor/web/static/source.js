// Where the page gets a run from: the server, or the data stored in a report.

import { download, get, post } from "./shared/server.js";

const COMMAND_PATIENCE = 30 * 60_000; // milliseconds; a fork copies the whole log

export class Server {
  /** `run` is the run's number at the server. */
  constructor(run) {
    this.run = run;
  }

  scene = (query) => get("scene", { ...query, run: this.run });
  setup = (tick) => get("setup", { tick, run: this.run });
  timeline = (query) => get("timeline", { ...query, run: this.run });
  milestones = (tick) => get("milestones", { tick, run: this.run });
  scenarioFile = async (tick) => (await download("scenario.toml", { tick, run: this.run })).blob();
  control = (request) => post(`control?run=${this.run}`, request);
  command = (request) => post(`control?run=${this.run}`, request, COMMAND_PATIENCE);
}

const upTo = (entries, tick) => entries.findLast((entry) => entry.tick <= tick) ?? entries[0];

export class Stored {
  constructor(digest) {
    this.digest = digest;
  }

  async scene({ tick = this.digest.last, after = 0 }) {
    const { last, frames, setups } = this.digest;
    const end = Math.max(0, frames.findLastIndex((frame) => frame.tick <= tick));
    let start = end;
    while (start > 0 && end - start < 250 && frames[start - 1].tick === frames[start].tick - 1) start--;
    const shown = frames[end].tick;
    const fresh = frames.slice(start, end + 1).filter((frame) => shown < after || frame.tick > after);
    const gap = this.digest.timeline.gaps.find(([first, final]) => first <= tick && tick <= final);
    const setup = upTo(setups, shown).tick;
    return { opened: 0, last, next: frames[end + 1]?.tick, gap, frames: fresh, setup, world: "none" };
  }

  async setup(tick) {
    return upTo(this.digest.setups, tick);
  }

  async timeline({ tick = this.digest.last }) {
    const { moments, last, timeline } = this.digest;
    return { ...timeline, read: last, moment: moments.findLast((moment) => moment.tick <= tick) };
  }
}

/** Load the page again with the server's run of this number beside the first; 0 for none. */
export function showBeside(run, tick) {
  const query = new URLSearchParams(location.search);
  query.set("beside", run);
  if (tick === null) query.delete("tick");
  else if (tick) query.set("tick", tick);
  location.replace(`?${query}`);
}
