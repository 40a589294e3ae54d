// Looking around the fields, which move together: drag, pinch, wheel and keys. A tap is handed on.

import { byId } from "./shared/dom.js";

const TAP = 5; // pixels that a finger may slip
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function wireGestures(fields, follow, tapped) {
  const zoom = (factor, pivot) => {
    for (const field of fields) {
      field.camera.zoomBy(factor, pivot);
      field.redraw();
    }
  };
  const pan = ({ camera }, right, down) => {
    follow(null);
    camera.pan(right, down);
    for (const field of fields) {
      field.camera.lookAt(camera.middle);
      field.redraw();
    }
  };
  const fit = () => {
    follow(null);
    zoom(0);
  };
  for (const field of fields) listen(field, zoom, (...by) => pan(field, ...by), (point) => tapped(field, point));
  byId("closer").onclick = () => zoom(1.5);
  byId("farther").onclick = () => zoom(1 / 1.5);
  byId("fit").onclick = fit;
  return { zoom, fit };
}

function listen({ canvas, camera }, zoom, pan, tapped) {
  const fingers = new Map();
  let travelled = 0;
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, [event.offsetX, event.offsetY]);
    travelled = fingers.size > 1 ? Infinity : 0;
  };
  canvas.onpointermove = ({ pointerId, offsetX: x, offsetY: y }) => {
    if (!fingers.has(pointerId)) return;
    const [u, v] = fingers.get(pointerId);
    const other = [...fingers].find(([id]) => id !== pointerId)?.[1];
    fingers.set(pointerId, [x, y]);
    travelled += Math.hypot(x - u, y - v);
    if (other) zoom(Math.hypot(x - other[0], y - other[1]) / (Math.hypot(u - other[0], v - other[1]) || 1), other);
    else if (travelled > TAP) pan(u - x, v - y);
  };
  canvas.onpointerup = (event) => {
    if (fingers.delete(event.pointerId) && travelled <= TAP) tapped([event.offsetX, event.offsetY]);
  };
  canvas.onpointercancel = (event) => fingers.delete(event.pointerId);
  canvas.onwheel = (event) => {
    event.preventDefault();
    zoom(Math.exp(-Math.max(-100, Math.min(100, event.deltaY)) / 400), [event.offsetX, event.offsetY]);
  };
  canvas.onkeydown = (event) => {
    if (event.key in ARROWS) pan(...ARROWS[event.key].map((way) => 30 * way));
    else if (event.key === "Enter") tapped([camera.width / 2, camera.height / 2]);
    else return;
    event.preventDefault();
  };
}
