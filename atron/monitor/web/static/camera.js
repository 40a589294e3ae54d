// Which part of the field is on the screen.

import { clamp } from "./shared/paint.js";

const CLOSEST = 60; // pixels to a unit of the field

export class Camera {
  width = 1;
  height = 1;
  field = { width: 1, height: 1 };
  middle = [0.5, 0.5];
  zoom = 1; // 1 shows the whole field

  get scale() {
    return this.zoom * Math.min(this.width / this.field.width, this.height / this.field.height);
  }

  frame(field) {
    const resized = field.width !== this.field.width || field.height !== this.field.height;
    this.field = field;
    if (resized) this.fit();
  }

  fit() {
    this.zoom = 1;
    this.middle = [this.field.width / 2, this.field.height / 2];
  }

  toScreen([x, y]) {
    const { scale, middle } = this;
    return [(x - middle[0]) * scale + this.width / 2, (y - middle[1]) * scale + this.height / 2];
  }

  toField([x, y]) {
    const { scale, middle } = this;
    return [(x - this.width / 2) / scale + middle[0], (y - this.height / 2) / scale + middle[1]];
  }

  /** Whether a screen point is on the screen, or within a margin of it. */
  sees([x, y], margin = 30) {
    return x > -margin && y > -margin && x < this.width + margin && y < this.height + margin;
  }

  /** The nearest place inside the field, to a tenth. */
  inside([x, y]) {
    const within = (value, length) => Math.round(10 * clamp(value, 0, length - 0.1)) / 10;
    return [within(x, this.field.width), within(y, this.field.height)];
  }

  lookAt([x, y]) {
    this.middle = [clamp(x, 0, this.field.width), clamp(y, 0, this.field.height)];
  }

  /** Look at a place, but no further out than keeps the screen full of field. */
  track([x, y]) {
    const axis = (value, length, pixels) => {
      const half = Math.min(length, pixels / this.scale) / 2;
      return clamp(value, half, length - half);
    };
    this.middle = [axis(x, this.field.width, this.width), axis(y, this.field.height, this.height)];
  }

  pan(right, down) {
    this.lookAt(this.toField([this.width / 2 + right, this.height / 2 + down]));
  }

  /** Zoom so that what lies under the screen point `pivot` stays there. */
  zoomBy(factor, pivot = [this.width / 2, this.height / 2]) {
    const held = this.toField(pivot);
    this.zoom = Math.max(1, this.zoom * Math.min(factor, CLOSEST / this.scale));
    const [x, y] = this.toScreen(held);
    this.pan(x - pivot[0], y - pivot[1]);
    if (this.zoom === 1) this.fit();
  }
}
