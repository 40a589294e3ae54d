// Room on the screen for names and speech bubbles, so that no text covers another.

const CELL = 64; // pixels; boxes are filed in a grid, so that a crowd costs no more than its size

export class Layout {
  #cells = new Map();

  /** Take a box, given by its middle and size, whether it is free or not. */
  take(box) {
    for (const key of cellsOf(box)) this.#cells.get(key)?.push(box) ?? this.#cells.set(key, [box]);
  }

  /** Take a box if it is free. Returns whether it was. */
  claim(box) {
    const [x, y, width, height] = box;
    const covers = ([u, v, w, h]) => 2 * Math.abs(x - u) < width + w && 2 * Math.abs(y - v) < height + h;
    if (cellsOf(box).some((key) => this.#cells.get(key)?.some(covers))) return false;
    this.take(box);
    return true;
  }
}

function cellsOf([x, y, width, height]) {
  const keys = [];
  for (let column = Math.floor((x - width / 2) / CELL); column * CELL <= x + width / 2; column++) {
    for (let row = Math.floor((y - height / 2) / CELL); row * CELL <= y + height / 2; row++) keys.push(column * 1024 + row);
  }
  return keys;
}

/** The width of a label, with its rim; never too small, and quicker than measuring it. */
export const textWidth = (text, height) =>
  height * [...text].slice(0, 18).reduce((sum, letter) => sum + (/[\d a-ln-vx-z]/.test(letter) ? 0.62 : 1), 0.3);

// Where a name may stand, in names' widths and heights from its usual place under the robot. Nearest first.
const SLOTS = Array.from({ length: 7 * 11 }, (_, index) => [(index % 7) - 3, Math.floor(index / 7) - 6]).sort(
  ([a, b], [c, d]) => Math.hypot(1.6 * a, b + 0.3) - Math.hypot(1.6 * c, d + 0.3),
);

/** Finds each robot's name a free place. A name keeps its place while it can, so that it does not flicker. */
export class Names {
  #slots = new Map();

  /** Returns each name that found room, with its place and whether that is away from the usual one. */
  place(layout, camera, robots, size, height, followed) {
    const seen = [...robots].filter(([, { at }]) => camera.sees(at, size / 4)).sort(([a], [b]) => (b === followed) - (a === followed));
    for (const [, { at }] of seen) layout.take([...at, 0.7 * size, 0.8 * size]);
    const before = this.#slots;
    this.#slots = new Map();
    return seen.flatMap(([name, { at: [x, y] }]) => {
      const width = textWidth(name, height);
      const to = ([right, down]) => [x + right * width, y + (size + height) / 2 + down * (height + 1)];
      const shows = ([u, v]) => u > width / 2 && u < camera.width - width / 2 && v > height / 2 && v < camera.height - height / 2;
      const slot = [SLOTS[0], before.get(name) ?? SLOTS[0], ...SLOTS].find((each) => shows(to(each)) && layout.claim([...to(each), width, height]));
      if (!slot) return [];
      this.#slots.set(name, slot);
      return [{ name, at: to(slot), moved: slot !== SLOTS[0] }];
    });
  }
}
