// The pictures that a user's own mind offers. They are data only.

import { byId, element, write } from "./shared/dom.js";
import { say } from "./shared/language.js";
import { ACCENT, GOOD, bar, fill, heatChannels } from "./drawing.js";
import { scaleOf } from "./weights.js";

const short = (value) => (Number.isFinite(value) ? String(Number(value.toPrecision(4))) : "–");
const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value) || 0), 0) || 1;

export function drawOwn({ own, kind, mind }, earlier) {
  const pictures = own ?? [];
  byId("own").hidden = Boolean(mind) && !pictures.length;
  write(byId("kind"), kind ?? "");
  const before = new Map(earlier?.own?.map((picture) => [picture.title, picture]));
  const none = element("p", {}, say("This mind shows nothing of its inside. A method `portrait` in its class would."));
  fill(byId("pictures"), [pictures, earlier?.own], () =>
    pictures.length ? pictures.flatMap((picture) => figures(picture, before.get(picture.title))) : [none],
  );
}

/** A picture, and beside it on the same scale what it was in the earlier self. */
function figures(now, then) {
  const values = [now, then].flatMap((picture) => picture?.bars ?? picture?.rows?.flat() ?? []);
  const scale = { most: largest(values), zero: values.some((value) => value < 0) ? 0.5 : 0 };
  const former = then && Object.assign(figure({ ...then, title: say("{0}, then", then.title) }, scale), { className: "former" });
  return [figure(now, scale), ...(former ? [former] : [])];
}

function figure({ title, text, bars, rows, labels }, scale) {
  const content = bars ? [barsOf(bars, labels, scale)] : rows ? heatMapOf(rows, title, scale) : [element("output", { "aria-live": "off" }, text)];
  return element("figure", {}, element("figcaption", {}, title), ...content);
}

function barsOf(values, labels, { most, zero }) {
  const parts = values.flatMap((value, index) => [
    element("span", {}, labels?.[index] ?? index),
    bar(zero, zero + ((1 - zero) * value) / most, value < 0 ? GOOD : ACCENT),
    element("span", {}, short(value)),
  ]);
  return element("div", { class: "bars" }, ...parts);
}

function heatMapOf(rows, title, { most }) {
  const [values, width] = [rows.flat(), rows[0]?.length];
  if (!width) return [];
  const canvas = element("canvas", { width, height: rows.length, role: "img", "aria-label": title });
  const pixels = Uint8ClampedArray.from(values.flatMap((value) => [...heatChannels(value / most), 255]));
  canvas.getContext("2d").putImageData(new ImageData(pixels, width), 0, 0);
  return [canvas, scaleOf(most)];
}
