// The chosen sight line from the side, in a cut through the level.

const SIDE_MARGIN = 16;
// The view has at least this much room above and below the two ends.
const HEAD_ROOM_M = 1.5;

const sidePen = byId("side").getContext("2d");

function drawSideView(moment, sight) {
  byId("side-view").hidden = !sight;
  if (!sight) return;
  const { width, height } = cleared(sidePen);
  const { from, to, thing, blocker, section } = sight;
  const length = Math.max(section.flat(to)[0], 1);
  const isBetween = ([along]) => along > 0 && along < length;
  const hills = section.cuts.filter((it) => isTerrain(it.triangle)).flatMap((it) => it.ends.filter(isBetween));
  const heights = [moment.self.base[2], from[2], thing.base[2], thing.base[2] + thing.pose.height, ...hills.map((it) => it[1])];
  const [low, high] = [Math.min(...heights) - HEAD_ROOM_M, Math.max(...heights) + HEAD_ROOM_M];
  // Heights are stretched where the line is long, but never squeezed.
  const upScale = (height - 8) / (high - low);
  const alongScale = Math.min((width - 2 * SIDE_MARGIN) / length, upScale);
  const place = ([along, z]) => [width / 2 + (along - length / 2) * alongScale, height - 4 - (z - low) * upScale];
  const project = (point) => place(section.flat(point));
  for (const { triangle, ends } of section.cuts) {
    paint(line(...ends.map(place)), { stroke: colour(isGlass(triangle) ? "glass" : "wall"), width: 1.2, on: sidePen });
  }
  for (const it of [moment.self, thing, blocker].filter(Boolean)) {
    const [foot, top] = [0, it.pose.height].map((rise) => [it.base[0], it.base[1], it.base[2] + rise]);
    const stroke = colour(it.noun === "box" ? "box" : standing(it, moment));
    // What blocks is drawn where the line meets it, which may be far from its middle.
    if (it === blocker && sight.block) for (const end of [foot, top]) end.splice(0, 2, ...sight.block.slice(0, 2));
    sidePen.lineCap = "round";
    paint(line(project(foot), project(top)), { stroke, width: 4, on: sidePen });
  }
  drawSightLine(sight, project, sidePen);
  const stretch = upScale / alongScale;
  byId("side-caption").textContent = `From the side${stretch >= 1.5 ? `, heights \u00d7${stretch.toFixed(0)}` : ""}`;
}
