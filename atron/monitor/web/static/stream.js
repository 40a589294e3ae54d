// What has happened lately, as sentences. Repeats are counted, and it moves slowly enough to read.

import { byId, element } from "./shared/dom.js";
import { named, number, say, spell } from "./shared/language.js";
import { icon, lookOf, robotLook } from "./shared/looks.js";

const KEPT = 300;
const SHOWN = 30;
const REPEAT = 60; // ticks within which the same event is counted, not told again
const PACE = 700; // milliseconds between two updates

const CHANGES = {
  drop: ({ thing }) => say("Intervention: dropped {0}", named(thing)),
  weather: ({ weather }) => say("Intervention: weather set to {0}", say(weather)),
  set: ({ values }) => say("Intervention: changed {0}", Object.keys(values).join(", ")),
};

const SENTENCES = new Map(Object.entries({
  said: ({ robot, word, saw }) =>
    saw.length ? say("{0} sees {2}: “{1}”", robot, spell(word), named(saw[0])) : say("{0}: “{1}”", robot, spell(word)),
  hurt: ({ robot, thing }) => say("{0} is hurt by {1}", robot, named(thing)),
  gathered: ({ robot, thing }) => say("{0} gathers {1}", robot, named(thing)),
  gave: ({ robot, village }) => say("{0} gives food to {1}", robot, named(village)),
  joined: ({ robot }) => say("{0} joins", robot),
  absent: ({ robot }) => say("{0} is absent", robot),
  returned: ({ robot }) => say("{0} is back", robot),
  removed: ({ robot }) => say("{0} is gone for good", robot),
  changed: (event) => CHANGES[event.change]?.(event) ?? event.change,
  light: ({ night }) => say(night ? "Night falls" : "Day breaks"),
  storm: ({ clear }) => say(clear ? "The sky clears" : "A storm rises"),
}));

export const sentence = (event) => SENTENCES.get(event.event)?.(event) ?? `${event.robot ?? ""} ${event.event}`;

export class Stream {
  #speech = [];
  #deeds = [];
  #before = null;
  #due = null;

  constructor(field) {
    this.field = field;
    byId("speech").onchange = () => this.show();
  }

  add({ frames, follows }, live) {
    if (!follows && (!live || frames[0].tick <= this.#before?.tick)) [this.#speech, this.#deeds, this.#before] = [[], [], null];
    const begun = this.#before !== null;
    for (const frame of frames) {
      const [before, clear] = [this.#before ?? frame, frame.weather === "clear"];
      if (before.night !== frame.night) this.#note({ event: "light", night: frame.night }, frame.tick);
      if ((before.weather === "clear") !== clear) this.#note({ event: "storm", clear }, frame.tick);
      for (const event of frame.events) this.#note(event, frame.tick);
      this.#before = frame;
    }
    this.#due ??= setTimeout(() => this.#showUnlessRead(), begun ? (follows ? PACE : 3 * PACE) : 0);
  }

  /** The list stands still under the mouse and the keyboard's focus. */
  #showUnlessRead() {
    const held = matchMedia("(hover: hover)").matches ? ":hover, :focus-visible" : ":focus-visible";
    if (byId("events").matches(held)) this.#due = setTimeout(() => this.#showUnlessRead(), PACE);
    else this.show();
  }

  #note(event, tick) {
    // Talk has a list of its own, or it would crowd out all else.
    const notes = event.event === "said" ? this.#speech : this.#deeds;
    const key = [event.event, event.robot, event.thing ?? event.saw?.[0], event.word].join(" ");
    const repeats = ["said", "hurt", "gathered", "gave"].includes(event.event);
    const same = repeats && notes.findLast((note) => note.key === key && tick - note.tick <= REPEAT);
    if (same) same.times++;
    else if (notes.push({ key, event, tick, times: 1 }) > KEPT) notes.shift();
  }

  show() {
    clearTimeout(this.#due);
    this.#due = null;
    const { followed } = this.field;
    const notes = [...(byId("speech").checked ? this.#speech : []), ...this.#deeds]
      .filter(({ event }) => !followed || (event.robot ?? followed) === followed)
      .sort((a, b) => a.tick - b.tick);
    byId("events").replaceChildren(...notes.slice(-SHOWN).reverse().map(line));
  }
}

function line(note) {
  const { event, tick, times } = note;
  const text = sentence(event) + (times > 1 ? ` ×${times}` : "");
  if (note.line?.lastChild.textContent === text) return note.line;
  const kind = event.thing === "lightning" ? undefined : (event.thing ?? event.saw?.[0]);
  const look = kind === undefined ? event.robot && robotLook(event.robot, event.event === "absent") : lookOf(kind);
  const parts = [element("time", {}, number(tick)), look ? icon(look, 18) : element("i"), element("span", {}, text)];
  return (note.line = element("li", { "data-event": event.event }, ...parts));
}
