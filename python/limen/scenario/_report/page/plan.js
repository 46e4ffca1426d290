// The level as a floor plan: cut through at one height, with what lies below seen from above.

const FLOORS_BELOW_M = 8;
const SHADES = 8;

const corners = new Float32Array(Uint8Array.from(atob(recording.triangles), (it) => it.charCodeAt(0)).buffer);

/** Paths round `recording.origin`: the walls that the cut meets, and floors from low to high. */
function planAt(height) {
  const cut = height - recording.origin[2];
  const walls = new Path2D();
  const floors = Array.from({ length: SHADES }, () => new Path2D());
  for (let first = 0; first < corners.length; first += 9) {
    const points = triangleAt(first);
    const below = points.filter((point) => point[2] < cut);
    if (below.length === 3) {
      const depth = cut - (points[0][2] + points[1][2] + points[2][2]) / 3;
      // The root spends most shades on the last metre or two, where steps and low walls are.
      const shade = Math.floor(SHADES * (1 - Math.sqrt(Math.min(depth / FLOORS_BELOW_M, 1))));
      addFloor(floors[Math.min(shade, SHADES - 1)], points);
    } else if (below.length > 0) {
      addCut(walls, points, cut);
    }
  }
  return { walls, floors };
}

/** The level cut at each of `recording.contours`, which shows the shape of terrain. */
function contourLines() {
  const lines = new Path2D();
  for (let first = 0; first < corners.length; first += 9) {
    for (const cut of recording.contours) addCut(lines, triangleAt(first), cut);
  }
  return lines;
}

function triangleAt(first) {
  return [0, 3, 6].map((corner) => corners.subarray(first + corner, first + corner + 3));
}

function addCut(path, points, cut) {
  const above = points.filter((point) => point[2] >= cut);
  const below = points.filter((point) => point[2] < cut);
  const [from, to] = below.flatMap((low) => above.map((high) => crossing(low, high, cut)));
  if (!from) return;
  path.moveTo(...from);
  path.lineTo(...to);
}

function crossing(low, high, cut) {
  const share = (cut - low[2]) / (high[2] - low[2]);
  return [0, 1].map((axis) => low[axis] + share * (high[axis] - low[axis]));
}

function addFloor(path, [a, b, c]) {
  const area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
  if (area === 0) return;
  // Opposite windings would cancel where they overlap.
  const [second, third] = area > 0 ? [b, c] : [c, b];
  path.moveTo(a[0], a[1]);
  path.lineTo(second[0], second[1]);
  path.lineTo(third[0], third[1]);
}
