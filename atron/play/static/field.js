// The first-person view: you in the middle, and around you only what you sense or have felt.

import { OTHER, YOU, glyph } from "./glyphs.js";
import { penFor } from "./shared/dom.js";
import { bitsOf, syllable } from "./shared/language.js";
import { drawLook } from "./shared/looks.js";
import { FONT, INK, clamp, seededRandom, disc, glow, polygon, stamp, stroke } from "./shared/paint.js";

const GROUNDS = ["#4b7a80", "#3f9b73", "#9a8fb8", "#3d8fd6", "#8fd6dc", "#d9b878", "#f2d04e", "#a8506c"];
const ACROSS = 25; // units, over the shorter side
const SPOKEN = 2600; // milliseconds for which a word is shown
const FELT = 700; // and pain or food
const calm = matchMedia("(prefers-reduced-motion: reduce)");

export class Field {
  #middle = null;
  #before = 0;
  #night = 0;

  constructor(canvas) {
    this.canvas = canvas;
  }

  /** The place in the world under a pointer. */
  placeOf({ offsetX, offsetY }) {
    return [offsetX - this.width / 2, offsetY - this.height / 2].map((pixels, axis) => this.#middle[axis] + pixels / this.scale);
  }

  #toScreen = ([x, y]) => [this.width / 2 + (x - this.#middle[0]) * this.scale, this.height / 2 + (y - this.#middle[1]) * this.scale];

  draw(experience, now) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const pen = penFor(this.canvas, width, height);
    Object.assign(this, { width, height, scale: Math.min(width, height) / ACROSS });
    pen.fillStyle = "#0b0f19";
    pen.fillRect(0, 0, width, height);
    const { percept } = experience;
    if (!percept) return;

    const ease = 1 - Math.exp((this.#before - now) / 70);
    const toward = (from, to) => from.map((value, axis) => value + (to[axis] - value) * ease);
    this.#before = now;
    this.#middle = toward(this.#middle ?? percept.position, percept.position);
    this.#night += (percept.night - this.#night) * ease * 0.2;
    for (const signs of [experience.things, experience.robots]) {
      for (const sign of signs) {
        sign.drawn = toward(sign.drawn, sign.at);
        sign.strength += (sign.seen - sign.strength) * ease * (sign.seen ? 1 : 0.35);
      }
      signs.splice(0, signs.length, ...signs.filter((sign) => sign.seen || sign.strength > 0.03));
    }

    this.#drawGround(pen, experience);
    this.#drawSigns(pen, experience);
    if (percept.weather !== "clear") this.#drawRain(pen, now, percept.weather === "thunder" ? 2 : 1);
    this.#drawFeelings(pen, experience.when, now);
    this.#drawVoices(pen, experience, now);
  }

  #drawGround(pen, { ground, goal }) {
    const { width, height, scale } = this;
    const light = (strength) => glow(pen, width / 2, height / 2, 14 * scale, this.#night > 0.5 ? "84 104 200" : "120 190 190", strength);
    light(0.2 + 0.25 * Math.abs(this.#night - 0.5));
    const [left, top] = this.placeOf({ offsetX: 0, offsetY: 0 }).map(Math.floor);
    for (let x = left; x <= left + width / scale + 1; x++) {
      for (let y = top; y <= top + height / scale + 1; y++) {
        const [u, v] = this.#toScreen([x + 0.5, y + 0.5]);
        const kind = ground.get(`${x},${y}`)?.[2];
        const near = clamp(1.25 - Math.hypot(u - width / 2, v - height / 2) / (13 * scale), 0, 1);
        if (kind === undefined) {
          pen.globalAlpha = 0.06 + 0.2 * near;
          pen.fillStyle = "#c9d4ee";
          pen.fillRect(u - 1, v - 1, 2, 2);
          continue;
        }
        pen.globalAlpha = 0.22 + 0.45 * near;
        stamp(pen, `ground ${kind}`, u, v, scale, scale, (own) => {
          own.roundRect(-0.44 * scale, -0.44 * scale, 0.88 * scale, 0.88 * scale, 0.24 * scale);
          own.fillStyle = GROUNDS[kind];
          own.fill();
        });
      }
    }
    pen.globalAlpha = 1;
    if (goal) this.#ring(pen, this.#toScreen(goal), 0.45 * scale, "#f2b134");
  }

  #drawSigns(pen, { things, robots }) {
    const put = (key, look, at, size) => stamp(pen, key, ...at, size + 4, size + 4, (own) => drawLook(own, look, size));
    for (const { drawn, strength } of robots) {
      pen.globalAlpha = strength;
      put("robot", OTHER, this.#toScreen(drawn), 1.8 * this.scale);
    }
    for (const { look, drawn, strength } of things) {
      pen.globalAlpha = strength;
      put(`look ${look}`, glyph(look), this.#toScreen(drawn), 2.4 * this.scale);
    }
    pen.globalAlpha = 1;
    glow(pen, this.width / 2, this.height / 2, 2.6 * this.scale, "242 177 52", 0.3);
    put("you", YOU, [this.width / 2, this.height / 2], 2 * this.scale);
  }

  #drawRain(pen, now, heaviness) {
    const roll = seededRandom(0);
    pen.beginPath();
    for (let drop = 0; drop < (heaviness * this.width * this.height) / 7000; drop++) {
      const pace = 0.6 + roll();
      const y = (roll() * this.height + (calm.matches ? 0 : now * 0.5 * pace)) % this.height;
      const x = (roll() * this.width + (this.height - y) * 0.3) % this.width;
      pen.moveTo(x, y);
      pen.lineTo(x - 4.5 * pace, y + 15 * pace);
    }
    stroke(pen, 1, "#c9dcff48");
  }

  #drawFeelings(pen, when, now) {
    const middle = [this.width / 2, this.height / 2];
    for (const [sense, colour] of [["blocked", "200 210 230"], ["food", "127 224 168"], ["pain", "255 96 80"]]) {
      const age = Math.max(0, now - when[sense]) / FELT;
      if (age >= 1) continue;
      this.#ring(pen, middle, this.scale * (1.3 + (sense === "blocked" ? 0.3 : 2.5) * age), `rgb(${colour} / ${1 - age})`);
      if (sense === "blocked") continue;
      const rim = pen.createRadialGradient(...middle, 8 * this.scale, ...middle, Math.hypot(...middle));
      rim.addColorStop(0, `rgb(${colour} / 0)`);
      rim.addColorStop(1, `rgb(${colour} / ${(sense === "pain" ? 0.6 : 0.25) * (1 - age)})`);
      pen.fillStyle = rim;
      pen.fillRect(0, 0, this.width, this.height);
    }
  }

  /** A voice from beyond the view stands at its edge, and points the way. None covers a newer one. */
  #drawVoices(pen, { voices, said }, now) {
    const letter = clamp(0.6 * this.scale, 12, 17);
    const [halfWidth, halfHeight] = [this.width / 2 - 5 * letter, this.height / 2 - 2.2 * letter];
    const taken = [];
    for (const { word, at, time } of said ? [said, ...voices] : voices) {
      const age = Math.max(0, now - time) / SPOKEN;
      if (age >= 1) continue;
      const [u, v] = this.#toScreen(at ?? this.#middle);
      const [dx, dy] = [u - this.width / 2, v - 1.1 * this.scale - letter - this.height / 2];
      const share = Math.min(1, halfWidth / Math.abs(dx), halfHeight / Math.abs(dy));
      const [x, y] = [this.width / 2 + share * dx, this.height / 2 + share * dy];
      if (taken.some(([a, b]) => Math.abs(a - x) < 7.4 * letter && Math.abs(b - y) < 1.9 * letter)) continue;
      taken.push([x, y]);
      pen.globalAlpha = Math.min(1, 3 * (1 - age));
      if (share === 1 && age < 0.4) this.#ring(pen, [u, v], this.scale * (1 + 6 * age), `rgb(255 255 255 / ${0.5 - 1.25 * age})`);
      const colours = !at ? ["#f2b134", INK] : share < 1 ? ["#39445f", "#edf0f7"] : ["#fff", INK];
      drawBubble(pen, word, [x, y], letter, share < 1 ? Math.atan2(dy, dx) : Math.PI / 2, colours);
    }
    pen.globalAlpha = 1;
  }

  #ring(pen, at, radius, colour) {
    pen.beginPath();
    pen.arc(...at, radius, 0, 2 * Math.PI);
    stroke(pen, 2, colour);
  }
}

/** Its tip points at `angle`. Every bu is bold, as in the lists. */
function drawBubble(pen, word, [x, y], letter, angle, [fill, ink]) {
  const parts = bitsOf(word).map((bit) => {
    pen.font = `${bit ? 400 : 800} ${letter}px ${FONT}`;
    return [syllable(bit), pen.font, pen.measureText(syllable(bit)).width];
  });
  const text = parts.reduce((sum, part) => sum + part[2], 0);
  const [a, b] = [text / 2 + 0.7 * letter, 0.9 * letter];
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const rim = Math.min((a - 0.15 * letter) / Math.abs(cos), b / Math.abs(sin));
  const point = (out, side) => [x + out * cos - side * sin, y + out * sin + side * cos];
  polygon(pen, [point(rim - 0.6 * letter, -0.55 * letter), point(rim + 0.65 * letter, 0), point(rim - 0.6 * letter, 0.55 * letter)], fill);
  pen.beginPath();
  pen.roundRect(x - a, y - b, 2 * a, 2 * b, b);
  pen.fill();
  Object.assign(pen, { fillStyle: ink, textAlign: "left", textBaseline: "middle" });
  let left = x - text / 2;
  for (const [sound, font, width] of parts) {
    pen.font = font;
    pen.fillText(sound, left, y);
    left += width;
  }
}

/** All the ground felt so far, with you and the latest voices on it. */
export function drawMap(canvas, { percept, ground, voices }) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const pen = penFor(canvas, width, height);
  pen.clearRect(0, 0, width, height);
  if (!percept) return;
  const places = [...ground.values(), ...voices.map((voice) => voice.at)];
  const [[left, right], [top, bottom]] = [0, 1].map((axis) =>
    places.reduce(([low, high], place) => [Math.min(low, place[axis] - 6), Math.max(high, place[axis] + 6)], [Infinity, -Infinity]),
  );
  const scale = Math.min(3, width / (right - left), height / (bottom - top));
  const at = ([x, y]) => [width / 2 + (x - (left + right) / 2) * scale, height / 2 + (y - (top + bottom) / 2) * scale];
  for (const square of ground.values()) {
    pen.fillStyle = GROUNDS[square[2]];
    pen.fillRect(...at(square), scale + 0.4, scale + 0.4);
  }
  for (const voice of voices) disc(pen, ...at(voice.at), 1.6, `rgb(255 255 255 / ${clamp(1 - (performance.now() - voice.time) / 8000, 0, 1)})`);
  disc(pen, ...at(percept.position), 4.5, INK);
  disc(pen, ...at(percept.position), 3, "#f2b134");
}
