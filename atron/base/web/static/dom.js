// Building the document. Text is only ever appended as text, so no name can become markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made[name] = value;
    else if (name === "style") Object.entries(value).forEach((pair) => made.style.setProperty(...pair));
    else made.setAttribute(name, value);
  }
  made.append(...children);
  return made;
}

/** Set the text only if it differs, which spares the browser a layout. */
export function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Size a canvas for the screen's pixels, and return its pen, which draws in CSS pixels. */
export function penFor(canvas, width, height) {
  const ratio = Math.min(devicePixelRatio, 2);
  const size = [width, height].map((length) => Math.max(1, Math.round(length * ratio)));
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const pen = canvas.getContext("2d");
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  return pen;
}

/** A table's own entry: a kind may well be called "constructor". */
export const entry = (table, name) => (table && Object.hasOwn(table, name) ? table[name] : undefined);
