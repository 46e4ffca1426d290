// The level's triangles: where a plane cuts them, and where a sight line meets them.

const triangles = tables.triangles;
const CORNER_COLUMNS = ["x0", "y0", "z0", "x1", "y1", "z1", "x2", "y2", "z2"].map((name) => triangles.columns[name]);
const corners = Float64Array.from({ length: 9 * triangles.length }, (_, it) => CORNER_COLUMNS[it % 9].at(Math.floor(it / 9)));
const isGlass = (triangle) => triangles.columns.is_glass.at(triangle) === 1;
const isTerrain = (triangle) => data.parts[triangles.columns.part.at(triangle)].isTerrain;
const levels = new Map();

/** The triangles that are in the level at `time`. The same level gives the same array. */
function levelAt(time) {
  const isThere = data.parts.map((it) => it.start <= time && time < (it.until ?? Infinity));
  const key = isThere.join();
  if (!levels.has(key)) {
    const all = Uint32Array.from({ length: triangles.length }, (_, it) => it);
    levels.clear();
    levels.set(key, all.filter((it) => isThere[triangles.columns.part.at(it)]));
  }
  return levels.get(key);
}

/** Calls `visit` with each triangle that the plane `side(x, y, z) = 0` cuts, and the ends of the cut. */
function eachCut(level, side, visit) {
  const sides = [0, 0, 0];
  for (const triangle of level) {
    const first = 9 * triangle;
    for (let it = 0; it < 3; it++) sides[it] = side(corners[first + 3 * it], corners[first + 3 * it + 1], corners[first + 3 * it + 2]);
    if (sides[0] < 0 === sides[1] < 0 && sides[0] < 0 === sides[2] < 0) continue;
    const ends = [];
    for (let from = 0; from < 3; from++) {
      const to = (from + 1) % 3;
      if (sides[from] < 0 === sides[to] < 0) continue;
      const share = sides[from] / (sides[from] - sides[to]);
      ends.push([0, 1, 2].map((axis) => (1 - share) * corners[first + 3 * from + axis] + share * corners[first + 3 * to + axis]));
    }
    visit(triangle, ...ends);
  }
}

/** The level, cut by the upright plane through two points. A point in it is [metres along, height]. */
function sectionThrough(level, from, to) {
  const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
  const [cos, sin] = length > 0 ? [(to[0] - from[0]) / length, (to[1] - from[1]) / length] : [1, 0];
  const flat = ([x, y, z]) => [(x - from[0]) * cos + (y - from[1]) * sin, z];
  const cuts = [];
  // A little to one side, so that the plane does not run along the edges of a level that is built on a grid.
  const side = (x, y) => (y - from[1]) * cos - (x - from[0]) * sin - 1e-4;
  eachCut(level, side, (triangle, ...ends) => cuts.push({ triangle, ends: ends.map(flat) }));
  return { flat, cuts };
}

/** The share of the way from `from` to `to` at which an opaque cut of the section is first met. */
function shareToLevel({ flat, cuts }, from, to) {
  const [[startX, startY], [endX, endY]] = [flat(from), flat(to)];
  const [run, rise] = [endX - startX, endY - startY];
  let nearest;
  for (const { triangle, ends: [[x0, y0], [x1, y1]] } of cuts) {
    const across = run * (y1 - y0) - rise * (x1 - x0);
    const share = ((x0 - startX) * (y1 - y0) - (y0 - startY) * (x1 - x0)) / across;
    const along = ((x0 - startX) * rise - (y0 - startY) * run) / across;
    if (share >= 0 && share <= (nearest ?? 1) && along >= 0 && along <= 1 && !isGlass(triangle)) nearest = share;
  }
  return nearest;
}

/** The shares of the way from `from` to `to` at which it enters and leaves a thing's upright box. */
function sharesInBox({ pose, middle }, from, to) {
  const [cos, sin] = [Math.cos(radians(pose.heading)), Math.sin(radians(pose.heading))];
  const local = (point) => {
    const [x, y, z] = point.map((it, axis) => it - middle[axis]);
    return [(x * cos + y * sin) / pose.length, (y * cos - x * sin) / pose.width, z / pose.height];
  };
  const [start, end] = [local(from), local(to)];
  const slabs = start.map((it, axis) => [-0.5, 0.5].map((face) => (face - it) / (end[axis] - it)));
  const enters = Math.max(0, ...slabs.map((it) => Math.min(...it)));
  const leaves = Math.min(1, ...slabs.map((it) => Math.max(...it)));
  return enters <= leaves ? [enters, leaves] : undefined;
}

const radians = (degrees) => (degrees * Math.PI) / 180;
const between = (from, to, share) => from.map((it, axis) => it + share * (to[axis] - it));

/**
 * The line from the agent's eyes to a thing, and where what hides the thing stands in it. That it is
 * hidden, and by what, is the engine's verdict. The page only finds the place.
 */
function sightLine(moment, thing) {
  if (!moment.self || !thing?.sighting || thing === moment.self) return undefined;
  const [from, reason] = [moment.self.eyes, reasonOf(thing.sighting)];
  const section = sectionThrough(levelAt(moment.time), from, thing.middle);
  const blocker = reason.startsWith("hidden_by") ? moment.things.get(thing.sighting.cause) : undefined;
  const shareTo = (to) => (blocker ? sharesInBox(blocker, from, to)?.[0] : shareToLevel(section, from, to));
  // A thing that shows over a wall is aimed at where it shows, and a hidden one where it is hidden.
  const aims = [0.5, 0.9, 0.1].map((share) => [...thing.base.slice(0, 2), thing.base[2] + share * thing.pose.height]);
  const isHidden = reason.startsWith("hidden_by");
  const to = aims.find((it) => (shareTo(it) !== undefined) === isHidden) ?? thing.middle;
  const share = isHidden ? shareTo(to) : undefined;
  return { from, to, thing, blocker, section, block: share === undefined ? undefined : between(from, to, share) };
}
