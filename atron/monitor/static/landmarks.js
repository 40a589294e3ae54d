// What can be moved on the field. `moved(to)` gives the scenario's keys with their new values.

import { named, say } from "./language.js";
import { clamp } from "./paint.js";

export function landmarks({ villages, mountains, trees, river, field }, inside) {
  const ofVillages = Object.entries(villages).map(([name, village]) => ({
    ...village,
    title: say("village {0}", named(name)),
    // A name with a dot cannot be part of a dotted key.
    moved: (at) =>
      name.includes(".") ? { villages: { ...villages, [name]: { ...village, at } } } : { [`villages.${name}.at`]: at },
  }));
  const round = (key, title, patches) =>
    patches.map((patch, index) => ({
      ...patch,
      title: `${say(title)} ${index + 1}`,
      moved: (at) => ({ [`${key}.${index}.at`]: at }),
    }));
  return [
    ...ofVillages,
    ...round("mountains.patches", "mountains", mountains.patches),
    ...round("trees.patches", "trees", trees.patches),
    ...round("river.crossings", "crossing", river.crossings),
    ...ofRiver(river, field, inside),
  ];
}

function ofRiver(river, field, inside) {
  const { path } = river;
  if (path.length < 2) return [];
  const bends = path.map((at, index) => ({
    at,
    title: `${say("river bend")} ${index + 1}`,
    moved: (to) => rerouted(river, path.with(index, to), inside),
  }));
  const grip = along(path, path.length - 2, 0.85);
  const shifted = ([x, y]) => path.map(([u, v]) => [slide(u, x - grip[0], field.width), slide(v, y - grip[1], field.height)]);
  return [...bends, { at: grip, title: say("river"), whole: true, moved: (to) => rerouted(river, shifted(to), inside) }];
}

/** An end that lies on the field's edge stays on it, so that no way opens round the river. */
const slide = (value, by, edge) =>
  value <= 0.5 || value >= edge - 0.5 ? value : Math.round(10 * clamp(value + by, 0, edge)) / 10;

const along = (path, reach, share) => path[reach].map((from, axis) => from + share * (path[reach + 1][axis] - from));

/** A new course for the river. Its crossings go with it, or it could no longer be crossed. */
function rerouted(river, path, inside) {
  const crossings = river.crossings.map((crossing) => {
    const [x, y] = crossing.at;
    const places = river.path.slice(1).map(([u, v], reach) => {
      const [a, b] = river.path[reach];
      const share = ((x - a) * (u - a) + (y - b) * (v - b)) / ((u - a) ** 2 + (v - b) ** 2 || 1);
      return [river.path, path].map((course) => along(course, reach, clamp(share, 0, 1)));
    });
    const far = ([[u, v]]) => Math.hypot(u - x, v - y);
    const [from, to] = places.sort((a, b) => far(a) - far(b))[0];
    return { ...crossing, at: inside([x + to[0] - from[0], y + to[1] - from[1]]) };
  });
  return { "river.path": path, "river.crossings": crossings };
}
