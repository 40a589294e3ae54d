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
  ground = new Map(); // by square
  /** When each was last felt, in milliseconds. */
  when = { percept: performance.now(), pain: -Infinity, food: -Infinity, blocked: -Infinity };

  take({ number, percept, topics, said, goal }) {
    const now = (this.when.percept = performance.now());
    const [x, y] = percept.position;
    Object.assign(this, { number, percept, goal });
    for (const sense of ["pain", "food", "blocked"]) if (percept[sense]) this.when[sense] = now;
    follow(this.things, percept.things);
    follow(this.robots, percept.robots);
    percept.ground.forEach((kind, feeler) => {
      const [reach, angle] = [feeler ? FEELER : 0, ((feeler - 1) * Math.PI) / 4];
      const square = [x + reach * Math.cos(angle), y + reach * Math.sin(angle)].map(Math.floor);
      this.ground.set(`${square}`, [...square, kind]);
    });
    percept.voices.forEach(([word, u, v], index) => {
      this.voices.unshift({ word, at: [u, v], from: [u - x, v - y], topic: topics[index], time: now });
    });
    if (said !== null) this.said = { word: said, time: now };
    this.voices.length = Math.min(this.voices.length, MOST_VOICES);
  }
}
