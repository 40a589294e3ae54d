// A few drawn pictures, so that the page can be tried with no file at hand.

const WIDTH = 400;
const HEIGHT = 300;

// Each is a background and SVG paths with their colours, painted in order.
const SAMPLES = {
  "apple.png": ["#e6efd8", [
    ["#cbdab4", "M0 232H400V300H0z"],
    ["#5b3a1e", "M196 96q-2-34 12-54l10 6q-12 20-10 48z"],
    ["#4f9a3c", "M212 66q22-36 66-26q-16 40-66 26z"],
    ["#d42f26", "M200 90c-44-26-104-2-100 68c4 68 56 122 100 102c44 20 96-34 100-102c4-70-56-94-100-68z"],
    ["#ee7768", "M128 150q2-36 34-42q-20 18-22 44z"],
  ]],
  "banana.png": ["#35507c", [
    ["#f7d33f", "M62 62c-22 124 88 232 292 158l4-18C210 206 118 164 84 58z"],
    ["#dfae22", "M62 62c-22 124 88 232 292 158C176 252 66 176 62 62z"],
    ["#6a4a1c", "M62 64l-4-26l20-4l7 26zM352 202l16 2l-2 14l-14 3z"],
  ]],
  "mountain.png": ["#a9d4f2", [
    ["#ffe9a3", "M40 62a30 30 0 1 0 60 0a30 30 0 1 0-60 0"],
    ["#56628c", "M70 240L244 56h36L400 184V240z"],
    ["#ffffff", "M196 107l48-51h36l48 51l-28-8l-18 20l-20-20l-24 18l-14-18z"],
    ["#3f7d49", "M0 206q110-30 220 16t180 4V300H0z"],
  ]],
  "moon.png": ["#141a38", [
    ["#f8efc4", "M112 30a66 66 0 1 0 62 96a58 58 0 0 1-62-96z"],
    ["#ffffff", "M250 50h4v4h-4zM330 92h4v4h-4zM288 140h3v3h-3zM362 36h3v3h-3zM214 118h3v3h-3z"],
    ["#24477a", "M0 214H400V300H0z"],
    ["#c9cdb4", "M70 226h92v5H70zM86 244h62v5H86zM100 262h36v5h-36z"],
  ]],
};

export function sampleFiles() {
  return Promise.all(Object.entries(SAMPLES).map(async ([name, [background, shapes]]) => {
    const canvas = new OffscreenCanvas(WIDTH, HEIGHT);
    const brush = canvas.getContext("2d");
    for (const [colour, path] of [[background, `M0 0H${WIDTH}V${HEIGHT}H0z`], ...shapes]) {
      brush.fillStyle = colour;
      brush.fill(new Path2D(path));
    }
    return new File([await canvas.convertToBlob()], name);
  }));
}
