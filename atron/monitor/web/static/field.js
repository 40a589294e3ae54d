// The picture of the field: ground, light, actors, weather and speech, in that order.

import { drawMarks, drawNames, drawRobots, drawThings, drawTrails } from "./actors.js";
import { Camera } from "./camera.js";
import { penFor } from "./shared/dom.js";
import { Ground } from "./ground.js";
import { Layout, Names, textWidth } from "./labels.js";
import { named } from "./shared/language.js";
import { clamp, label, stroke } from "./shared/paint.js";
import { Sky, drawLight, drawWeather } from "./sky.js";
import { drawBubbles, drawHearing } from "./voices.js";

const FOLLOWING_SCALE = 12;

export class Field extends EventTarget {
  camera = new Camera();
  scenario = null;
  followed = null; // a robot's name
  #ground = new Ground();
  #sky = new Sky();
  #names = new Names();
  #due = false;

  constructor(canvas, scene) {
    super();
    Object.assign(this, { canvas, scene });
    new ResizeObserver(([{ contentRect }]) => {
      Object.assign(this.camera, { width: contentRect.width || 1, height: contentRect.height || 1 });
      this.redraw();
    }).observe(canvas);
  }

  setup(scenario) {
    this.scenario = scenario;
    this.camera.frame(scenario.field);
    this.redraw();
  }

  follow(name) {
    this.followed = name;
    if (name) this.camera.zoomBy(Math.max(this.camera.zoom > 1 ? 1 : 1.6, FOLLOWING_SCALE / this.camera.scale));
    this.redraw();
  }

  /** The robot under a screen point, or null. */
  robotAt([x, y]) {
    const far = ([, place]) => Math.hypot(...this.camera.toScreen(place).map((v, i) => v - [x, y][i]));
    const robots = this.scene.frame ? [...this.scene.robots()] : [];
    return robots.filter((robot) => far(robot) < 24).sort((a, b) => far(a) - far(b))[0]?.[0] ?? null;
  }

  /** Draw the picture anew, and go on doing so while anything moves. A still page does no work. */
  redraw() {
    if (!this.#due) requestAnimationFrame(() => this.#draw());
    this.#due = true;
  }

  #draw() {
    const { scene, camera, scenario, followed } = this;
    this.#due = false;
    if (!scenario) return;
    const moving = [scene.glide(), scene.frame && this.#sky.approach(scene)];
    if (moving.some(Boolean)) this.redraw();
    const places = scene.frame ? scene.robots() : new Map();
    if (places.has(followed)) camera.track(places.get(followed));
    const pen = penFor(this.canvas, camera.width, camera.height);
    pen.clearRect(0, 0, camera.width, camera.height);
    this.#ground.draw(pen, camera, scenario, this.#sky.night);
    if (scene.frame) this.#drawLife(pen, places);
    this.dispatchEvent(new Event("draw"));
  }

  #drawLife(pen, places) {
    const { scene, camera, scenario, followed } = this;
    const absent = new Set(scene.frame.absent);
    const robots = new Map(
      [...places].map(([name, place], index) => [
        name,
        { at: camera.toScreen(place), absent: absent.has(name), load: scene.frame.loads?.[index] ?? 0 },
      ]),
    );
    const size = 2 * Math.round(clamp(6.2 * camera.scale ** 0.42, 7, 24));
    const [left, top] = camera.toScreen([0, 0]);
    const ground = [left, top, scenario.field.width * camera.scale, scenario.field.height * camera.scale];
    const overGround = (draw) => {
      pen.save();
      pen.beginPath();
      pen.rect(...ground.map(Math.round));
      pen.clip();
      draw();
      pen.restore();
    };
    overGround(() => drawLight(pen, this.#sky, camera, robots));
    const layout = new Layout();
    for (const [name, { at: [x, y], radius }] of Object.entries(scenario.villages)) {
      const [u, v] = camera.toScreen([x, y + radius]);
      if (camera.scale <= 2.5 || !camera.sees([u, v])) continue;
      label(pen, named(name), u, v + 11, 12, "#6b4a25");
      layout.take([u, v + 11, textWidth(named(name), 12), 12]);
    }
    if (robots.has(followed)) {
      pen.beginPath();
      pen.arc(...robots.get(followed).at, 0.85 * size, 0, 2 * Math.PI);
      stroke(pen, 6, "#1d243366");
      stroke(pen, 3, "#ffe27a");
    }
    drawTrails(pen, scene, camera, robots, size);
    drawHearing(pen, scene, robots, size, followed);
    drawThings(pen, scene, camera, size + 2);
    drawRobots(pen, robots, size);
    drawMarks(pen, scene, robots, size);
    overGround(() => drawWeather(pen, this.#sky, scene, camera, robots));
    const letters = Math.round(clamp(0.42 * size, 9, 14));
    drawNames(pen, this.#names.place(layout, camera, robots, size, letters, followed), robots, size, letters);
    drawBubbles(pen, layout, scene, camera, robots, size, followed);
  }
}
