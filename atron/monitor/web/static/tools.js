// Changing the world: drop a thing, call the weather, set how voices carry, move the land; and saving it.

import { byId, element, write } from "./shared/dom.js";
import { ARROWS } from "./gestures.js";
import { landmarks } from "./landmarks.js";
import { named, number, say } from "./shared/language.js";
import { icon, lookOf } from "./shared/looks.js";

const SEND_AFTER = 500; // milliseconds after the last arrow key until a move is sent

const CHANNELS = { open: "open", muted: "muted", scrambled: "scrambled", "no-alarms": "no alarms", "alarms-only": "alarms only" };
const MISHEARING = [0, 0.02, 0.05, 0.1, 0.2, 0.5];

export function offerChannels(select) {
  select.replaceChildren(...Object.entries(CHANNELS).map(([value, text]) => element("option", { value }, say(text))));
}

export function offerMishearing(select, present = 0) {
  const chances = [...new Set([...MISHEARING, present])].sort((a, b) => a - b);
  select.replaceChildren(...chances.map((value) => element("option", { value }, `${number(+(100 * value).toFixed(1))}%`)));
}

export class Tools {
  #tool = null; // {drop: kind}, {move: true}, or null for looking
  #handles = [];
  #wasAble = null;

  constructor(playback, { field, frame, run }) {
    Object.assign(this, { playback, field, frame });
    for (const button of document.querySelectorAll("[data-weather]")) {
      button.onclick = () => this.#change({ change: "weather", weather: button.dataset.weather });
    }
    byId("move").onclick = () => this.take(this.#tool?.move ? null : { move: true });
    byId("channel").onchange = ({ target }) => this.#set({ channel: target.value });
    byId("mishearing").onchange = ({ target }) => this.#set({ "body.mishearing": Number(target.value) });
    byId("save").onclick = () => this.#save(run).catch((error) => playback.complain(error));
    field.addEventListener("draw", () => this.#handles.forEach((handle) => handle.place()));
    playback.addEventListener("status", () => {
      if (playback.canIntervene === this.#wasAble) return;
      this.#wasAble = playback.canIntervene;
      this.take(null);
    });
  }

  take(tool) {
    this.#tool = tool;
    this.show();
  }

  /** Drop the chosen thing at a point of the screen. Returns whether one was chosen for that field. */
  dropAt(field, point) {
    const thing = this.#tool?.drop;
    if (thing === undefined || field !== this.field) return false;
    this.#change({ change: "drop", thing, at: field.camera.inside(field.camera.toField(point)) });
    return true;
  }

  show() {
    const { scenario, camera } = this.field;
    if (!scenario) return;
    const [tool, able, focused] = [this.#tool, this.playback.canIntervene, document.activeElement?.dataset.key];
    const kinds = Object.keys(scenario.things).map((kind) => {
      const chosen = tool?.drop === kind;
      const button = element("button", { "aria-pressed": chosen, "data-key": `drop ${kind}` });
      button.append(icon(lookOf(kind), 24), element("span", {}, named(kind)));
      button.onclick = () => this.take(chosen ? null : { drop: kind });
      return Object.assign(button, { disabled: !able, title: able ? say("Drop: {0}", named(kind)) : "" });
    });
    byId("kinds").replaceChildren(...kinds);
    byId("land").hidden = byId("voices").hidden = !able;
    offerChannels(byId("channel"));
    offerMishearing(byId("mishearing"), scenario.body?.mishearing);
    byId("channel").value = scenario.channel;
    byId("mishearing").value = scenario.body?.mishearing ?? 0;
    byId("move").ariaPressed = Boolean(tool?.move);
    this.frame.dataset.tool = Object.keys(tool ?? {})[0] ?? "";
    const hint = tool?.move ? "Drag a handle, or use the arrow keys on it." : "Click the field to drop: {0}";
    write(byId("hint"), tool ? say(hint, named(tool.drop ?? "")) : "");
    const movable = tool?.move ? landmarks(scenario, (at) => camera.inside(at)) : [];
    this.#handles = movable.map((landmark) => this.#handle(landmark));
    this.frame.querySelector(".handles").replaceChildren(...this.#handles.map((handle) => handle.button));
    [...document.querySelectorAll("[data-key]")].find((node) => node.dataset.key === focused)?.focus();
  }

  #handle({ at, radius = 0, title, whole, moved }) {
    const { camera, canvas } = this.field;
    const button = element("button", { class: whole ? "whole" : "", title, "aria-label": title, "data-key": title });
    let [to, pending] = [at, null];
    const place = () => {
      const [x, y] = camera.toScreen(to);
      button.style.translate = `${x}px ${y}px`;
      button.style.setProperty("--across", `${2 * radius * camera.scale}px`);
    };
    const shift = (target) => {
      to = camera.inside(target);
      place();
    };
    const send = () => to !== at && this.#set(moved(to));
    button.onpointerdown = (event) => button.setPointerCapture(event.pointerId);
    button.onpointermove = (event) => {
      const { left, top } = canvas.getBoundingClientRect();
      if (button.hasPointerCapture(event.pointerId)) shift(camera.toField([event.clientX - left, event.clientY - top]));
    };
    button.onpointerup = send;
    button.onkeydown = (event) => {
      if (!(event.key in ARROWS)) return;
      event.preventDefault();
      shift(to.map((value, axis) => value + ARROWS[event.key][axis] * (event.shiftKey ? 5 : 1)));
      clearTimeout(pending);
      pending = setTimeout(send, SEND_AFTER);
    };
    place();
    return { button, place };
  }

  /** The file is fetched with the token, which a plain link would not carry. */
  async #save({ source, setup }) {
    const href = URL.createObjectURL(await source.scenarioFile(setup.tick));
    element("a", { href, download: "scenario.toml" }).click();
    URL.revokeObjectURL(href);
  }

  async #set(values) {
    if (!(await this.#change({ change: "set", values }))) this.show();
  }

  #change(change) {
    return this.playback.steer({ do: "change", change });
  }
}
