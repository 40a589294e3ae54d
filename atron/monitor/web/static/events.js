// What has happened lately, as sentences. Repeats are counted, and it moves slowly enough to read.

import { element } from "./shared/dom.js";
import { named, number, say, spell } from "./shared/language.js";
import { icon, lookOf, robotLook } from "./shared/looks.js";

const KEPT = 300;
const SHOWN = 30;
const REPEAT = 60; // ticks within which the same event is counted, not told again
const PACE = 700; // milliseconds between two updates

/** Keys with their values, where those are short. */
const settings = (values) =>
  Object.entries(values)
    .map(([key, value]) => [key, typeof value === "string" ? value : JSON.stringify(value)])
    .map(([key, text]) => (text.length > 40 ? key : `${key} = ${text}`))
    .join(", ");

export const describeFork = ({ tick, settings: values }) =>
  say("forked at tick {0}", number(tick)) + (Object.keys(values).length ? `: ${settings(values)}` : "");

const NOTES = {
  kill: ({ robot }) => say("killed {0}", robot),
  add: ({ robot }) => say("added {0}", robot),
  fork: ({ from_tick: tick }) => say("forked at tick {0}", number(tick ?? 0)),
  respawn: ({ robot, from_tick: tick, drift }) =>
    (tick === null ? say("respawned {0}", robot) : say("respawned {0} as it was at tick {1}", robot, number(tick))) +
    (drift ? say(", with drift {0}", drift) : ""),
};

const CHANGES = {
  drop: ({ thing }) => say("Intervention: dropped {0}", named(thing)),
  weather: ({ weather }) => say("Intervention: weather set to {0}", say(weather)),
  set: ({ values }) => say("Intervention: changed {0}", settings(values)),
  note: (event) => say("Intervention: {0}", NOTES[event.did]?.(event) ?? event.did),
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

export class Events {
  #speech = [];
  #others = [];
  #before = null;
  #due = null;

  constructor(panels, field) {
    Object.assign(this, { field, list: panels.querySelector(".events"), withSpeech: panels.querySelector(".speech") });
    this.withSpeech.onchange = () => this.show();
  }

  add({ frames, follows }, live) {
    if (!follows && (!live || frames[0].tick <= this.#before?.tick)) [this.#speech, this.#others, this.#before] = [[], [], null];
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
    if (this.list.matches(held)) this.#due = setTimeout(() => this.#showUnlessRead(), PACE);
    else this.show();
  }

  #note(event, tick) {
    // Talk has a list of its own, or it would crowd out all else.
    const notes = event.event === "said" ? this.#speech : this.#others;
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
    const notes = [...(this.withSpeech.checked ? this.#speech : []), ...this.#others]
      .filter(({ event }) => !followed || (event.robot ?? followed) === followed)
      .sort((a, b) => a.tick - b.tick);
    this.list.replaceChildren(...notes.slice(-SHOWN).reverse().map(line));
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
