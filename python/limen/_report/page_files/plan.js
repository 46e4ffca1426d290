// The level as a floor plan: what lies below the agent's eyes, seen from above and shaded by height.
// Terrain is never cut, so that hills above the agent show too.

// A surface this near to the height of the agent's feet is its own floor.
const SAME_FLOOR_M = 0.75;
// The darkest shade is this far below that.
const DEEPEST_M = 8;
// A step of this height between two pixels is an edge, on top of what a slope of 45 degrees gives.
const EDGE_M = 0.15;
const CONTOURS = 12;
// Slopes are measured over this many pixels each way, which smooths a coarse grid.
const SLOPE_PIXELS = 4;
const SHADES = {
  floor: [46, 56, 72], ledge: [96, 110, 133], below: [22, 30, 52], deepest: [14, 17, 27], edge: [104, 118, 140],
  valley: [30, 52, 48], crest: [104, 98, 76],
};

const terrainHeights = (() => {
  let [low, high] = [Infinity, -Infinity];
  for (let it = 2; it < corners.length; it += 3) {
    if (isTerrain(Math.floor(it / 9))) [low, high] = [Math.min(low, corners[it]), Math.max(high, corners[it])];
  }
  const rough = Math.max(high - low, 1) / CONTOURS;
  const decade = 10 ** Math.floor(Math.log10(rough));
  return { low, high, interval: decade * [1, 2, 5, 10].find((it) => it * decade >= rough) };
})();

/** For each pixel, the height of the top surface below `cut`, and whether that is terrain. */
function topSurfaces(level, cut, width, height) {
  const tops = new Float32Array(width * height).fill(-Infinity);
  const isGround = new Uint8Array(width * height);
  for (const triangle of level) {
    const [first, ground] = [9 * triangle, isTerrain(triangle)];
    const [z0, z1, z2] = [corners[first + 2], corners[first + 5], corners[first + 8]];
    if (!ground && Math.min(z0, z1, z2) >= cut) continue;
    const [[x0, y0], [x1, y1], [x2, y2]] = [0, 3, 6].map((it) => onScreen(corners[first + it], corners[first + it + 1]));
    const area = (x1 - x0) * (y2 - y0) - (y1 - y0) * (x2 - x0);
    if (Math.abs(area) < 1e-9) continue;
    const [left, right] = [Math.max(Math.ceil(Math.min(x0, x1, x2)), 0), Math.min(Math.max(x0, x1, x2), width - 1)];
    const [top, bottom] = [Math.max(Math.ceil(Math.min(y0, y1, y2)), 0), Math.min(Math.max(y0, y1, y2), height - 1)];
    for (let y = top; y <= bottom; y++) {
      for (let x = left; x <= right; x++) {
        const second = ((x - x0) * (y2 - y0) - (y - y0) * (x2 - x0)) / area;
        const third = ((y - y0) * (x1 - x0) - (x - x0) * (y1 - y0)) / area;
        if (second < -1e-9 || third < -1e-9 || second + third > 1 + 1e-9) continue;
        const [z, pixel] = [z0 + second * (z1 - z0) + third * (z2 - z0), y * width + x];
        if (z > tops[pixel] && (ground || z < cut)) {
          tops[pixel] = z;
          isGround[pixel] = ground;
        }
      }
    }
  }
  return { tops, isGround };
}

/** The surfaces below `cut`, for someone who stands at the height `floor`. */
function planImage(level, floor, cut, width, height) {
  const { tops, isGround } = topSurfaces(level, cut, width, height);
  const image = new ImageData(width, height);
  const edge = EDGE_M + 1 / view.pixelsPerMetre;
  const { low, high, interval } = terrainHeights;
  const put = (pixel, from, to, share, light) => {
    const clamped = Math.min(Math.max(share, 0), 1);
    for (let it = 0; it < 3; it++) image.data[4 * pixel + it] = light * (from[it] + clamped * (to[it] - from[it]));
    image.data[4 * pixel + 3] = 255;
  };
  for (let pixel = 0; pixel < tops.length; pixel++) {
    const z = tops[pixel];
    if (z === -Infinity) continue;
    const [x, y] = [pixel % width, Math.floor(pixel / width)];
    const [east, south] = [x + 1 < width ? tops[pixel + 1] : z, y + 1 < height ? tops[pixel + width] : z];
    if (isGround[pixel]) {
      // Lit from the top left, as on a printed map.
      const reach = Math.min(SLOPE_PIXELS, x, y, width - 1 - x, height - 1 - y);
      const [near, far] = [pixel - reach * (width + 1), pixel + reach * (width + 1)];
      const slope = reach && isGround[near] && isGround[far] ? ((tops[far] - tops[near]) * view.pixelsPerMetre) / (2.8 * reach) : 0;
      const band = Math.floor(z / interval);
      const isContour = band !== Math.floor(east / interval) || band !== Math.floor(south / interval);
      put(pixel, SHADES.valley, SHADES.crest, (z - low) / (high - low || 1), (1 + 0.5 * Math.tanh(3 * slope)) * (isContour ? 1.35 : 1));
    } else if (Math.abs(east - z) > edge || Math.abs(south - z) > edge) {
      put(pixel, SHADES.edge, SHADES.below, (floor - Math.max(z, east, south)) / DEEPEST_M, 1);
    } else if (z >= floor - SAME_FLOOR_M) {
      put(pixel, SHADES.floor, SHADES.ledge, (z - floor) / (cut - floor) / 1.2, 1);
    } else {
      // Lower floors are hatched.
      put(pixel, SHADES.below, SHADES.deepest, (floor - z) / DEEPEST_M, (x + y) % 7 === 0 ? 1.7 : 1);
    }
  }
  return image;
}

/** What the plane at the height `cut` meets, on the screen. */
function wallsAt(level, cut) {
  const paths = { wall: new Path2D(), glass: new Path2D() };
  eachCut(level, (x, y, z) => z - cut, (triangle, from, to) => {
    if (isTerrain(triangle)) return;
    const path = isGlass(triangle) ? paths.glass : paths.wall;
    path.moveTo(...onScreen(...from));
    path.lineTo(...onScreen(...to));
  });
  return paths;
}
