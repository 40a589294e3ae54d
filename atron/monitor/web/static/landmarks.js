// What can be moved on the field. `moved(to)` gives the scenario's keys with their new values.

import { named, say } from "./shared/language.js";
import { clamp } from "./shared/paint.js";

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
  const courses = [river.path, ...(river.branches ?? [])];
  return courses.flatMap((path, number) => {
    if (path.length < 2) return [];
    const key = number ? `river.branches.${number - 1}` : "river.path";
    const suffix = number ? ` (${number + 1})` : "";
    const rerouted = (to) => ({
      [key]: to,
      "river.crossings": carried(river.crossings, courses, courses.with(number, to), inside),
    });
    const bends = path.map((at, index) => ({
      at,
      title: `${say("river bend")} ${index + 1}${suffix}`,
      moved: (to) => rerouted(path.with(index, to)),
    }));
    const grip = along(path, path.length - 2, 0.8);
    const shifted = ([x, y]) =>
      path.map(([u, v]) => [slide(u, x - grip[0], field.width), slide(v, y - grip[1], field.height)]);
    return [...bends, { at: grip, title: say("river") + suffix, whole: true, moved: (to) => rerouted(shifted(to)) }];
  });
}

/** An end that lies on the field's edge stays on it, so that no way opens round the river. */
const slide = (value, by, edge) =>
  value <= 0.5 || value >= edge - 0.5 ? value : Math.round(10 * clamp(value + by, 0, edge)) / 10;

const along = (path, reach, share) => path[reach].map((from, axis) => from + share * (path[reach + 1][axis] - from));

/** Crossings go with the nearest stretch of river, or it could no longer be crossed. */
function carried(crossings, before, after, inside) {
  return crossings.map((crossing) => {
    const [x, y] = crossing.at;
    const places = before.flatMap((path, number) =>
      path.slice(1).map(([u, v], reach) => {
        const [a, b] = path[reach];
        const share = ((x - a) * (u - a) + (y - b) * (v - b)) / ((u - a) ** 2 + (v - b) ** 2 || 1);
        return [path, after[number]].map((course) => along(course, reach, clamp(share, 0, 1)));
      }),
    );
    const far = ([[u, v]]) => Math.hypot(u - x, v - y);
    const [from, to] = places.sort((a, b) => far(a) - far(b))[0];
    return { ...crossing, at: inside([x + to[0] - from[0], y + to[1] - from[1]]) };
  });
}
