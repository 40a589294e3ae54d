// Hands on the world: drop a thing, call the weather, move the land, save the scenario.

import { byId, element, write } from "./shared/dom.js";
import { ARROWS } from "./gestures.js";
import { landmarks } from "./landmarks.js";
import { named, say } from "./shared/language.js";
import { icon, lookOf } from "./shared/looks.js";

const SETTLING = 500; // milliseconds after the last arrow key until a move is sent

export class Hands {
  #tool = null; // {drop: kind}, {move: true}, or null for looking
  #grips = [];

  constructor(player, field) {
    Object.assign(this, { player, field });
    for (const button of document.querySelectorAll("[data-weather]")) {
      button.onclick = () => this.#change({ change: "weather", weather: button.dataset.weather });
    }
    byId("move").onclick = () => this.take(this.#tool?.move ? null : { move: true });
    field.addEventListener("draw", () => this.#grips.forEach((grip) => grip.place()));
    player.addEventListener("news", () => {
      byId("save").search = `?tick=${player.stage?.tick ?? 0}`;
      if (this.#able === this.#wasAble) return;
      this.#wasAble = this.#able;
      this.take(null);
    });
  }

  #wasAble = null;

  get #able() {
    return this.player.steering && this.player.news.world === "there" && !this.player.fault;
  }

  take(tool) {
    this.#tool = tool;
    this.show();
  }

  /** A tap drops the chosen thing, or else picks the robot to follow. */
  tap(point) {
    const { camera } = this.field;
    const thing = this.#tool?.drop;
    if (thing === undefined) this.field.follow(this.field.robotAt(point));
    else this.#change({ change: "drop", thing, at: camera.inside(camera.toField(point)) });
  }

  show() {
    const { scenario, camera } = this.field;
    if (!scenario) return;
    const [tool, focused] = [this.#tool, document.activeElement?.dataset.key];
    const kinds = Object.keys(scenario.things).map((kind) => {
      const chosen = tool?.drop === kind;
      const button = element("button", { "aria-pressed": chosen, "data-key": `drop ${kind}` });
      button.append(icon(lookOf(kind), 24), element("span", {}, named(kind)));
      button.onclick = () => this.take(chosen ? null : { drop: kind });
      return Object.assign(button, { disabled: !this.#able, title: this.#able ? say("Drop: {0}", named(kind)) : "" });
    });
    byId("kinds").replaceChildren(...kinds);
    byId("powers").hidden = !this.#able;
    byId("move").ariaPressed = Boolean(tool?.move);
    byId("stage").dataset.tool = Object.keys(tool ?? {})[0] ?? "";
    const hint = tool?.move ? "Drag a handle, or use the arrow keys on it." : "Click the field to drop: {0}";
    write(byId("hint"), tool ? say(hint, named(tool.drop ?? "")) : "");
    const movable = tool?.move ? landmarks(scenario, (at) => camera.inside(at)) : [];
    this.#grips = movable.map((landmark) => this.#grip(landmark));
    byId("grips").replaceChildren(...this.#grips.map((grip) => grip.button));
    [...document.querySelectorAll("[data-key]")].find((node) => node.dataset.key === focused)?.focus();
  }

  #grip({ at, radius = 0, title, whole, moved }) {
    const { camera, canvas } = this.field;
    const button = element("button", { class: whole ? "whole" : "", title, "aria-label": title, "data-key": title });
    let [to, settling] = [at, null];
    const place = () => {
      const [x, y] = camera.toScreen(to);
      button.style.translate = `${x}px ${y}px`;
      button.style.setProperty("--across", `${2 * radius * camera.scale}px`);
    };
    const shift = (target) => {
      to = camera.inside(target);
      place();
    };
    const send = async () => {
      if (to !== at && !(await this.#change({ change: "set", values: moved(to) }))) this.show();
    };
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
      clearTimeout(settling);
      settling = setTimeout(send, SETTLING);
    };
    place();
    return { button, place };
  }

  #change(change) {
    return this.player.steer({ do: "change", change });
  }
}
