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
    const points = [0, 3, 6].map((corner) => corners.subarray(first + corner, first + corner + 3));
    const below = points.filter((point) => point[2] < cut);
    if (below.length === 3) {
      const depth = cut - (points[0][2] + points[1][2] + points[2][2]) / 3;
      // The root spends most shades on the last metre or two, where steps and low walls are.
      const shade = Math.floor(SHADES * (1 - Math.sqrt(Math.min(depth / FLOORS_BELOW_M, 1))));
      addFloor(floors[Math.min(shade, SHADES - 1)], points);
    } else if (below.length > 0) {
      const [from, to] = below.flatMap((low) =>
        points.filter((point) => point[2] >= cut).map((high) => crossing(low, high, cut)),
      );
      walls.moveTo(...from);
      walls.lineTo(...to);
    }
  }
  return { walls, floors };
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
