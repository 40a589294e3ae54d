// What all the drawing shares.

export const FONT = '-apple-system, BlinkMacSystemFont, "Segoe UI", "Noto Sans", "Noto Sans CJK JP", Arial, sans-serif';
export const INK = "#1d2433";

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** A repeatable series of numbers in [0, 1), so that the same tick always looks the same. */
export function seededRandom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return (Math.imul(state ^ (state >>> 15), 0x85ebca6b) >>> 0) / 2 ** 32;
  };
}

export function disc(pen, x, y, radius, colour) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = colour;
  pen.fill();
}

export function trace(pen, points) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
}

export function polygon(pen, points, colour) {
  trace(pen, points);
  pen.fillStyle = colour;
  pen.fill();
}

export function stroke(pen, width, colour) {
  pen.lineWidth = width;
  pen.strokeStyle = colour;
  pen.lineCap = pen.lineJoin = "round";
  pen.stroke();
}

/** A soft round light; `colour` is "r g b". */
export function glow(pen, x, y, radius, colour, strength) {
  const light = pen.createRadialGradient(x, y, 0, x, y, radius);
  light.addColorStop(0, `rgb(${colour} / ${strength})`);
  light.addColorStop(1, `rgb(${colour} / 0)`);
  disc(pen, x, y, radius, light);
}

const MOST_STAMPS = 2000;
const stamps = new Map();

/** Put a small picture with its middle at (x, y). It is drawn once for each key, then copied. */
export function stamp(pen, key, x, y, width, height, draw) {
  const ratio = pen.getTransform().a;
  const name = `${ratio} ${width} ${key}`;
  if (!stamps.has(name)) {
    if (stamps.size > MOST_STAMPS) stamps.clear();
    const picture = document.createElement("canvas");
    [picture.width, picture.height] = [Math.ceil(width * ratio), Math.ceil(height * ratio)];
    const own = picture.getContext("2d");
    own.setTransform(ratio, 0, 0, ratio, picture.width / 2, picture.height / 2);
    draw(own);
    stamps.set(name, picture);
  }
  const picture = stamps.get(name);
  const [left, top] = [x * ratio - picture.width / 2, y * ratio - picture.height / 2].map(Math.round);
  pen.drawImage(picture, left / ratio, top / ratio, picture.width / ratio, picture.height / ratio);
}

/** Dark text with a light rim, which reads on any ground and by night. */
export function label(pen, text, x, y, size, colour = INK) {
  const short = text.length > 18 ? `${text.slice(0, 17)}…` : text;
  stamp(pen, `label ${size} ${colour} ${short}`, x, y, short.length * size + 8, size + 10, (own) => {
    own.font = `700 ${size}px ${FONT}`;
    own.textAlign = "center";
    own.textBaseline = "middle";
    own.lineJoin = "round";
    own.lineWidth = 3;
    own.strokeStyle = "#fffdf5e6";
    own.strokeText(short, 0, 0);
    own.fillStyle = colour;
    own.fillText(short, 0, 0);
  });
}
