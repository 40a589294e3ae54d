// All that the page knows: the latest percept, and what it remembers of earlier ones.

const FEELER = 2; // how far off the ground is felt
const MOST_VOICES = 40;

/** Move each sign of `shown` toward the nearest like one of `sensed`, and add the new ones. */
function follow(shown, sensed) {
  const free = new Set(shown);
  for (const [look, ...at] of sensed) {
    const away = (sign) => (sign.look === look ? Math.hypot(sign.at[0] - at[0], sign.at[1] - at[1]) : Infinity);
    const [nearest] = [...free].filter((sign) => away(sign) < 6).sort((a, b) => away(a) - away(b));
    if (free.delete(nearest)) Object.assign(nearest, { at, seen: true });
    else shown.push({ look, at, drawn: [...at], seen: true, strength: 0 });
  }
  for (const sign of free) sign.seen = false;
}

export class Experience {
  percept = null;
  number = 0; // of the last moment taken
  goal = null;
  things = [];
  robots = [];
  voices = []; // newest first
  words = new Map(); // how often each was heard, and where and when last
  ground = new Map(); // by square
  /** When each was last felt, in milliseconds. */
  when = { percept: performance.now(), pain: -Infinity, food: -Infinity, blocked: -Infinity };

  take({ number, percept, said, goal }) {
    const now = (this.when.percept = performance.now());
    const [x, y] = percept.position;
    Object.assign(this, { number, percept, goal });
    for (const sense of ["pain", "food", "blocked"]) if (percept[sense]) this.when[sense] = now;
    follow(this.things, percept.things);
    follow(this.robots, percept.robots);
    percept.ground.forEach((kind, feeler) => {
      const [reach, angle] = [feeler ? FEELER : 0, ((feeler - 1) * Math.PI) / 4];
      this.#feel(x + reach * Math.cos(angle), y + reach * Math.sin(angle), kind);
    });
    for (const [word, u, v] of percept.voices) {
      this.voices.unshift({ word, at: [u, v], time: now });
      this.words.set(word, { times: (this.words.get(word)?.times ?? 0) + 1, at: [u, v], time: now });
    }
    if (said !== null) this.said = { word: said, time: now };
    this.voices.length = Math.min(this.voices.length, MOST_VOICES);
  }

  /** The squares round a felt one are taken to be alike, until they are felt themselves. */
  #feel(x, y, kind) {
    for (const [dx, dy] of [[0, 0], [-0.6, 0], [0.6, 0], [0, -0.6], [0, 0.6]]) {
      const square = [x + dx, y + dy].map(Math.floor);
      if (!(dx || dy) || !this.ground.has(`${square}`)) this.ground.set(`${square}`, [...square, kind]);
    }
  }
}
