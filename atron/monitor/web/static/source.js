// Where the page gets its run from: the server, or the data stored in a report.
// The page only ever asks, so one that stalls costs the server nothing.

const PATIENCE = 8000; // milliseconds

/** The server's own words on why it will not do something. */
export class Refusal extends Error {}

export class Server {
  kept = false;

  constructor() {
    const keep = () => {
      const token = new URLSearchParams(location.hash.slice(1)).get("token");
      if (!token) return;
      sessionStorage.setItem("token", token);
      history.replaceState(null, "", location.pathname + location.search); // off the projector
    };
    keep();
    addEventListener("hashchange", keep);
  }

  scene = (query) => this.#ask("scene", query);
  stage = (tick) => this.#ask("stage", { tick });
  chronicle = (query) => this.#ask("chronicle", query);
  control = (request) => this.#ask("control", {}, { method: "POST", body: JSON.stringify(request) });

  async #ask(path, query, options = {}) {
    const answer = await fetch(`${path}?${new URLSearchParams(query)}`, {
      ...options,
      headers: { "Content-Type": "application/json", "X-Atron-Token": sessionStorage.getItem("token") ?? "" },
      signal: AbortSignal.timeout(PATIENCE),
    });
    const token = answer.headers.get("X-Atron-Token");
    if (token) sessionStorage.setItem("token", token);
    if (!answer.ok) throw new Refusal(await answer.text());
    return answer.json();
  }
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
