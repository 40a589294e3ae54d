// The ground, drawn in the field's own units from the scenario.

import { seededRandom, disc, glow, polygon, stroke } from "./shared/paint.js";

/** `view` is the [left, top, right, bottom] that is needed. */
export function drawTerrain(pen, scenario, view) {
  const { field, river, trees, mountains, villages } = scenario;
  const seen = ({ at: [x, y], radius }) =>
    x + radius + 5 > view[0] && y + radius + 5 > view[1] && x - radius - 5 < view[2] && y - radius - 5 < view[3];
  const each = (patches, draw) =>
    patches.forEach((patch, index) => {
      if (!seen(patch)) return;
      pen.save();
      pen.translate(...patch.at);
      draw(pen, patch, seededRandom(index));
      pen.restore();
    });
  pen.save();
  pen.beginPath();
  pen.roundRect(0, 0, field.width, field.height, 1.2);
  pen.clip();
  drawMeadow(pen, field, view);
  each(trees.patches, drawWood);
  each(mountains.patches, drawRange);
  drawRiver(pen, river, seen);
  each(Object.values(villages), drawVillage);
  pen.restore();
}

function drawMeadow(pen, field, [left, top, right, bottom]) {
  pen.fillStyle = "#cbdfa4";
  pen.fillRect(0, 0, field.width, field.height);
  const tile = Math.max(120, field.width, field.height) / 3;
  const first = (edge) => Math.max(0, Math.floor(edge / tile) - 1) * tile;
  for (let x = first(left); x < Math.min(right + tile, field.width); x += tile) {
    for (let y = first(top); y < Math.min(bottom + tile, field.height); y += tile) {
      const random = seededRandom(x * 4001 + y);
      const spot = () => [x + random() * tile, y + random() * tile];
      glow(pen, ...spot(), tile * (0.35 + 0.25 * random()), "232 236 178", 0.6);
      glow(pen, ...spot(), tile * (0.3 + 0.25 * random()), "160 200 132", 0.45);
      pen.beginPath();
      for (let tuft = 0; tuft < Math.min(300, tile ** 2 / 100); tuft++) {
        const [u, v] = spot();
        for (const lean of [-0.4, 0, 0.4]) {
          pen.moveTo(u + lean / 2, v);
          pen.lineTo(u + lean * 1.2, v - 0.7 + Math.abs(lean) / 2);
        }
      }
      stroke(pen, 0.12, "#7fa86399");
      for (let flower = 0; flower < 9; flower++) disc(pen, ...spot(), 0.17, "#fffef0cc");
    }
  }
}

/** Places about `spacing` apart within a circle, from back to front. */
function scatter(radius, spacing, random) {
  const count = Math.ceil(3 * (radius / spacing) ** 2);
  return Array.from({ length: count }, (_, index) => {
    const [far, angle] = [radius * Math.sqrt(index / count), index * 2.4 + random() * 0.25];
    return [far * Math.cos(angle), far * Math.sin(angle), 1 - far / radius];
  }).sort((a, b) => a[1] - b[1]);
}

function drawWood(pen, { radius }, random) {
  disc(pen, 0, 0, radius, "#8fbb7cb3");
  const unit = Math.max(1, radius / 20);
  for (const [x, y] of scatter(radius * 0.92, 2.6 * unit, random)) {
    const size = unit * (1.15 + 0.45 * random());
    disc(pen, x + 0.3 * size, y + 0.55 * size, 0.9 * size, "#2c563a33");
    pen.fillStyle = "#6f5137";
    pen.fillRect(x - 0.14 * size, y, 0.28 * size, size);
    if (random() < 0.45) {
      for (const [rise, half] of [[0, 1], [0.7, 0.75]]) {
        const [foot, tip] = [y + (0.55 - rise) * size, y - (1.1 + rise * 0.8) * size];
        polygon(pen, [[x - half * size, foot], [x, tip], [x + half * size, foot]], "#2f6f52");
        polygon(pen, [[x - half * size, foot], [x, tip], [x, foot]], "#43875f");
      }
    } else {
      disc(pen, x, y - 0.4 * size, size, "#4b8f56");
      disc(pen, x - 0.2 * size, y - 0.62 * size, 0.68 * size, "#69ab66");
    }
  }
}

function drawRange(pen, { radius }, random) {
  disc(pen, 0, 0, radius, "#bfc0aecc");
  const unit = Math.max(0.3, radius / 11);
  for (const [x, base, inner] of scatter(radius * 0.74, 4.3 * unit, random)) {
    const size = unit * (2.9 + 2.3 * inner + 0.7 * random());
    const y = base + 0.4 * size;
    const at = (right, up) => [x + right * size, y - up * size];
    polygon(pen, [at(-1, 0), at(0, 1.25), at(1, 0), at(0.2, -0.14)], "#a3a7b3");
    polygon(pen, [at(0, 1.25), at(1, 0), at(0.2, -0.14), at(-0.06, 0.5)], "#787f92");
    polygon(pen, [at(0, 1.25), at(0.34, 0.82), at(0.15, 0.88), at(-0.04, 0.72), at(-0.17, 0.9), at(-0.36, 0.8)], "#fbfcff");
    polygon(pen, [at(0, 1.25), at(0.34, 0.82), at(0.15, 0.88), at(-0.04, 0.72)], "#d3dcec");
  }
}

function drawRiver(pen, { path, branches = [], width, crossings }, seen) {
  const courses = () => {
    pen.beginPath();
    for (const course of [path, ...branches]) course.forEach((at, i) => (i ? pen.lineTo(...at) : pen.moveTo(...at)));
  };
  courses();
  stroke(pen, width + 1.3, "#e9e2b8");
  stroke(pen, width, "#5fa8d8");
  stroke(pen, width * 0.5, "#77b9e3");
  pen.setLineDash([1.4, 3.1, 0.5, 4.3]);
  stroke(pen, 0.16, "#eaf6ffcc");
  pen.setLineDash([]);
  const toPixels = pen.getTransform();
  for (const { at, radius } of crossings.filter(seen)) {
    pen.save();
    pen.beginPath();
    pen.arc(...at, radius, 0, 2 * Math.PI);
    pen.clip();
    courses();
    stroke(pen, width + 1.3, "#e9e2b8");
    stroke(pen, width, "#b5dbe4");
    const random = seededRandom(0);
    const unit = Math.max(1, radius / 12);
    const stones = scatter(radius - 0.4, 1.5 * unit, random)
      .map(([x, y]) => [at[0] + x, at[1] + y])
      .filter(([x, y]) => {
        const pixel = toPixels.transformPoint({ x, y });
        return pen.isPointInStroke(pixel.x, pixel.y);
      });
    pen.restore();
    for (const [x, y] of stones) {
      const size = unit * (0.36 + 0.16 * random());
      disc(pen, x, y + 0.3 * size, size, "#7d8f9b");
      disc(pen, x, y, size, "#f3efe2");
    }
  }
}

function drawVillage(pen, { radius, store }) {
  disc(pen, 0, 0, radius + 0.5, "#8a7a4a22");
  disc(pen, 0, 0, radius, "#f1e3bd");
  pen.setLineDash([0.01, 0.75]);
  stroke(pen, 0.5, "#9a7448");
  pen.setLineDash([]);
  disc(pen, 0, 0, store, "#e6cf98");
  const size = radius / 6;
  for (let hut = 0; hut < 6; hut++) {
    const angle = (hut * Math.PI) / 3;
    drawHut(pen, 0.73 * radius * Math.cos(angle), 0.73 * radius * Math.sin(angle), 0.85 * size, "#c4643f");
  }
  drawHut(pen, 0, 0, 1.3 * size, "#c79a35");
}

function drawHut(pen, x, y, size, roof) {
  const shape = (points, colour) => polygon(pen, points.map(([u, v]) => [x + u * size, y + v * size]), colour);
  shape([[-0.8, 0], [1.1, 0], [1.1, 1.1], [-0.6, 1.1]], "#5a462826");
  shape([[-0.8, 0], [0.8, 0], [0.8, 0.9], [-0.8, 0.9]], "#fffaf0");
  shape([[-0.2, 0.3], [0.2, 0.3], [0.2, 0.9], [-0.2, 0.9]], "#6f5137");
  shape([[-1.15, 0.1], [0, -1.05], [1.15, 0.1]], roof);
  shape([[0, 0.1], [0, -1.05], [1.15, 0.1]], "#00000024");
}
