// The ground by day and by night. Each is drawn once, somewhat larger than the screen, then copied.

import { penFor } from "./shared/dom.js";
import { glow } from "./shared/paint.js";
import { drawTerrain } from "./terrain.js";

const MARGIN = 160; // pixels

class Sheet {
  canvas = document.createElement("canvas");

  /** `draw` gets a pen in the field's units, the scenario, and the part of the field to draw. */
  constructor(draw) {
    this.draw = draw;
  }

  copyTo(pen, camera, scenario, strength) {
    const [width, height] = [camera.width + 2 * MARGIN, camera.height + 2 * MARGIN];
    const size = `${camera.scale} ${width} ${height} ${devicePixelRatio}`;
    const near = (pixels) => pixels <= 0 && pixels >= -2 * MARGIN;
    if (this.scenario !== scenario || this.size !== size || !camera.toScreen(this.corner).every(near)) {
      const corner = camera.toField([-MARGIN, -MARGIN]);
      const own = penFor(this.canvas, width, height);
      own.clearRect(0, 0, width, height);
      own.scale(camera.scale, camera.scale);
      own.translate(-corner[0], -corner[1]);
      this.draw(own, scenario, [...corner, ...camera.toField([width - MARGIN, height - MARGIN])]);
      Object.assign(this, { scenario, size, corner });
    }
    const corner = camera.toScreen(this.corner).map((pixels) => Math.round(pixels * pen.getTransform().a));
    pen.save();
    pen.resetTransform();
    pen.globalAlpha = strength;
    pen.drawImage(this.canvas, ...corner);
    pen.restore();
  }
}

/** The ground under moonlight, and under the fires of the villages. */
function drawNight(pen, scenario, view) {
  const light = Object.assign(document.createElement("canvas"), { width: 400, height: 300 }).getContext("2d");
  const [left, top, right, bottom] = view;
  light.fillStyle = "#4762a6";
  light.fillRect(0, 0, 400, 300);
  light.scale(400 / (right - left), 300 / (bottom - top));
  light.translate(-left, -top);
  for (const { at, radius } of Object.values(scenario.villages)) {
    glow(light, ...at, 2.6 * radius, "255 200 130", 0.8);
    glow(light, ...at, 1.4 * radius, "255 226 160", 1);
  }
  drawTerrain(pen, scenario, view);
  pen.save();
  pen.beginPath();
  pen.roundRect(0, 0, scenario.field.width, scenario.field.height, 1.2);
  pen.clip();
  pen.globalCompositeOperation = "multiply";
  pen.drawImage(light.canvas, left, top, right - left, bottom - top);
  pen.restore();
}

export class Ground {
  #day = new Sheet(drawTerrain);
  #night = new Sheet(drawNight);

  /** `night` runs from 0 to 1. */
  draw(pen, camera, scenario, night) {
    if (night < 1) this.#day.copyTo(pen, camera, scenario, 1);
    if (night > 0) this.#night.copyTo(pen, camera, scenario, night);
  }
}
