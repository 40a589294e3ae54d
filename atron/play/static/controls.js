// Walking by keys or pointer, and the five keys of a word.

import { WORD_BITS } from "./shared/constants.js";
import { byId, element } from "./shared/dom.js";
import { meantFor } from "./shared/keyboard.js";
import { bitsOf, say, syllable } from "./shared/language.js";

const HEADINGS = {
  ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1],
  KeyA: [-1, 0], KeyD: [1, 0], KeyW: [0, -1], KeyS: [0, 1],
};
const FAR = 5000; // units: a held key walks toward a place beyond any field
const RUN_FROM = 9; // units: a pointer farther off than this makes the body run

export class Controls {
  #word = 0b10110;
  #held = new Set();
  #pointer = null; // its last event, while it is down

  /** `act` sends a wish to the robot, and `position` gives where it is, if it is in the world. */
  constructor(field, position, act) {
    Object.assign(this, { field, position, act });
    const keys = Array.from({ length: WORD_BITS }, (_, place) => element("button", { onclick: () => this.#flip(place) }));
    byId("syllables").append(...keys);
    byId("speak").onclick = () => act({ word: this.#word });
    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("keyup", (event) => (this.#held.delete(event.code) || (event.key === "Shift" && this.#held.size)) && this.#head(event));
    addEventListener("blur", (event) => this.#held.size && (this.#held.clear(), this.#head(event)));
    field.canvas.onpointerdown = (event) => {
      field.canvas.setPointerCapture(event.pointerId);
      this.#point(event);
    };
    field.canvas.onpointermove = ({ offsetX, offsetY, shiftKey }) => this.#pointer &&= { offsetX, offsetY, shiftKey };
    field.canvas.onlostpointercapture = () => (this.#pointer = null);
    setInterval(() => this.#pointer && this.#point(this.#pointer), 200);
  }

  choose(word = this.#word) {
    this.#word = word;
    bitsOf(word).forEach((bit, place) => {
      const key = byId("syllables").children[place];
      key.replaceChildren(element("small", {}, place + 1), syllable(bit));
      key.ariaPressed = Boolean(bit);
      key.ariaLabel = say("Syllable {0}: {1}", place + 1, syllable(bit));
    });
  }

  #flip(place) {
    this.choose(this.#word ^ (1 << (WORD_BITS - 1 - place)));
  }

  #press(event) {
    if (!this.position() || event.ctrlKey || event.metaKey || event.altKey) return;
    const place = Number(/^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1]) - 1;
    if (event.code in HEADINGS) {
      this.#held.add(event.code);
      this.#head(event);
    } else if (event.key === "Shift" && this.#held.size) this.#head(event);
    else if (place >= 0 && place < WORD_BITS) event.repeat || this.#flip(place);
    else if (["Space", "Enter"].includes(event.code) && !meantFor(event, "button")) event.repeat || this.act({ word: this.#word });
    else return;
    event.preventDefault();
  }

  #head({ shiftKey = false }) {
    const heading = [0, 1].map((axis) => Math.sign([...this.#held].reduce((sum, code) => sum + HEADINGS[code][axis], 0)));
    const goal = this.position()?.map((at, axis) => at + FAR * heading[axis]);
    if (goal) this.act({ goal: heading.some(Boolean) ? goal : null, run: shiftKey });
  }

  #point({ offsetX, offsetY, shiftKey }) {
    const here = this.position();
    if (!here) return;
    const goal = this.field.placeOf((this.#pointer = { offsetX, offsetY, shiftKey }));
    this.act({ goal, run: shiftKey || Math.hypot(goal[0] - here[0], goal[1] - here[1]) > RUN_FROM });
  }
}
