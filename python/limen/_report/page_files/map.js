// Draws one moment from above. +X is to the right, and +Y up.

// What is further than this above or below the agent's feet is on another level.
const OTHER_LEVEL_M = 1.5;
const TEAM_HUES = { red: "#ff6b6b", blue: "#5c9dff", green: "#8bd450", yellow: "#f2d94e", pink: "#ff8fd0", cyan: "#4fd8d8" };

const canvas = byId("map");
const pen = canvas.getContext("2d");
const backdrop = { canvas: document.createElement("canvas"), key: null, level: null };
const view = { x: 0, y: 0, pixelsPerMetre: 1, width: 0, height: 0 };
const palette = getComputedStyle(document.documentElement);
const colour = (name) => palette.getPropertyValue(`--${name}`);

/** A team that is named after a colour gets it. */
const teamColours = (() => {
  const teams = [...new Set(things.map((it) => it.team).filter(Boolean))];
  const named = (team) => (Object.hasOwn(TEAM_HUES, team.toLowerCase()) ? TEAM_HUES[team.toLowerCase()] : undefined);
  const free = Object.values(TEAM_HUES).filter((it) => !teams.map(named).includes(it));
  return new Map(teams.map((team, index) => [team, named(team) ?? free.shift() ?? `hsl(${137.5 * index} 70% 68%)`]));
})();

const onScreen = (x, y) => [
  view.width / 2 + (x - view.x) * view.pixelsPerMetre,
  view.height / 2 - (y - view.y) * view.pixelsPerMetre,
];

/** How far a point is above the agent's feet, if it is on another level; or else 0. */
function levelsApart({ self }, [, , z]) {
  return self && Math.abs(z - self.base[2]) > OTHER_LEVEL_M ? z - self.base[2] : 0;
}

/** Shows the agents, what moves and what they notice; or else `everything`. */
function fitView(everything) {
  const [low, high] = [[Infinity, Infinity], [-Infinity, -Infinity]];
  const include = (...point) =>
    point.forEach((it, axis) => isKnown(it) && ([low[axis], high[axis]] = [Math.min(low[axis], it), Math.max(high[axis], it)]));
  const [noticed, heard] = [new Set(data.agents), new Set()];
  const [events, hearing, poses] = ["events", "hearing", "poses"].map((it) => tables[it].columns);
  for (let row = 0; row < tables.events.length; row++) if (!events.is_sound.at(row)) noticed.add(events.subject.at(row));
  for (let row = 0; row < tables.hearing.length; row++) if (hearing.noticed.at(row) === 1) heard.add(hearing.emission.at(row));
  for (let row = 0; row < tables.poses.length; row++) {
    const thing = poses.thing.at(row);
    const moves = row > 0 && poses.thing.at(row - 1) === thing;
    if (everything || moves || noticed.has(thing)) include(poses.x.at(row), poses.y.at(row));
  }
  for (const it of emissions) if (everything || heard.has(it.index)) include(it.x, it.y);
  if (everything) for (let it = 0; it < corners.length; it += 3) include(corners[it], corners[it + 1]);
  const [across, up] = [0, 1].map((axis) => Math.max(1.2 * (high[axis] - low[axis]) + 4, 24));
  [view.x, view.y] = between(low, high, 0.5);
  view.pixelsPerMetre = Math.min(canvas.clientWidth / across, canvas.clientHeight / up);
}

/** The level is drawn again only when it, the view or the agent's floor changes. */
function drawLevel(moment) {
  const { pose } = moment.self ?? { pose: tables.poses.rows({ thing: moment.agent.number }).find((it) => isKnown(it.eye_z)) };
  // The cut is a little off a round height, where levels often have a surface.
  const [floor, cut] = [Math.round(4 * pose.z) / 4, Math.round(4 * pose.eye_z) / 4 + 0.013];
  const [level, key] = [levelAt(moment.time), [floor, cut, ...Object.values(view)].join()];
  if (backdrop.key !== key || backdrop.level !== level) {
    Object.assign(backdrop, { key, level, walls: wallsAt(level, cut) });
    Object.assign(backdrop.canvas, { width: view.width, height: view.height });
    backdrop.canvas.getContext("2d").putImageData(planImage(level, floor, cut, view.width, view.height), 0, 0);
  }
  pen.drawImage(backdrop.canvas, 0, 0);
  for (const [name, path] of Object.entries(backdrop.walls)) {
    Object.assign(pen, { strokeStyle: colour(name), lineWidth: 1.4, lineCap: "round" });
    pen.stroke(path);
  }
}

/** Fills or strokes a shape, which is a function that traces it with a context. */
function paint(shape, { fill, stroke, alpha = 1, width = 1.5, dash = [], on = pen }) {
  on.beginPath();
  shape(on);
  Object.assign(on, { globalAlpha: alpha, lineWidth: width });
  on.setLineDash(dash);
  if (fill) {
    on.fillStyle = fill;
    on.fill();
  }
  if (stroke) {
    on.strokeStyle = stroke;
    on.stroke();
  }
  on.setLineDash([]);
  on.globalAlpha = 1;
}

const circle = (centre, radius) => (on) => on.arc(...centre, radius, 0, 2 * Math.PI);
const line = (...points) => (on) => points.forEach((point) => on.lineTo(...point));
const toward = ([x, y], angle, length) => [x + length * Math.cos(angle), y - length * Math.sin(angle)];
const wedge = (apex, angle, halfAngle, radius) => (on) => {
  on.moveTo(...apex);
  on.arc(...apex, radius, -angle - halfAngle, -angle + halfAngle);
};

/** Sizes a canvas to its place on the page, which clears it. */
function cleared(context) {
  const { clientWidth, clientHeight } = context.canvas;
  const size = { width: Math.max(clientWidth, 1), height: Math.max(clientHeight, 1) };
  Object.assign(context.canvas, { width: size.width * devicePixelRatio, height: size.height * devicePixelRatio });
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "12px system-ui, sans-serif";
  return size;
}

function drawGaze(self) {
  const [eyes, gaze] = [onScreen(...self.eyes), Math.atan2(self.pose.gaze_y, self.pose.gaze_x)];
  const reach = Math.min(0.45 * view.height, (self.range_m ?? Infinity) * view.pixelsPerMetre);
  const glow = pen.createRadialGradient(...eyes, 0, ...eyes, reach);
  glow.addColorStop(0, colour("gaze"));
  glow.addColorStop(1, `${colour("gaze")}20`);
  paint(wedge(eyes, gaze, radians(self.field_deg / 2), reach), { fill: glow, alpha: 0.25 });
  paint(line(eyes, toward(eyes, gaze, reach)), { stroke: colour("gaze") });
}

function drawTrail({ self, frame }) {
  const [low, high] = tables.poses.span({ thing: self.number });
  const { x, y, frame: frames } = tables.poses.columns;
  const trail = (on) => {
    for (let row = low; row < high && frames.at(row) <= frame; row++) on.lineTo(...onScreen(x.at(row), y.at(row)));
  };
  paint(trail, { stroke: colour("self"), alpha: 0.2 });
}

function drawSound(moment, { emission, hearing, isOwn }, isChosen) {
  const [source, orange] = [sourceOf(emission, moment.frame), colour("sound")];
  const isAudible = hearing && isKnown(hearing.x) && !isOwn;
  for (const radius of source ? [9, 13] : []) {
    paint(circle(onScreen(...source), radius), { stroke: orange, alpha: isAudible || isChosen ? 0.9 : 0.35 });
  }
  if (!isAudible) return;
  const [ears, guess] = [onScreen(hearing.ear_x, hearing.ear_y), onScreen(hearing.x, hearing.y)];
  const [bearing, reach] = [Math.atan2(ears[1] - guess[1], guess[0] - ears[0]), distance(ears, guess)];
  if (!hearing.noticed) return paint(line(ears, guess), { stroke: orange, alpha: 0.6, dash: [3, 4] });
  paint(wedge(ears, bearing, radians(hearing.uncertainty), reach), { fill: orange, alpha: 0.25 });
  paint(line(ears, guess), { stroke: orange });
  // Distances are judged far worse than bearings, so the line runs on.
  paint(line(guess, toward(guess, bearing, view.height / 3)), { stroke: orange, alpha: 0.3, width: 1 });
  const blamed = blamedFor(hearing);
  const belief = moment.beliefs.find((it) => !it.is_sound && it.subject === blamed?.number);
  if (belief) paint(circle(onScreen(...belief.guess), 11), { stroke: orange, width: 2, dash: [3, 3] });
}

function drawBelief({ guess, uncertainty, truth }) {
  const [centre, violet] = [onScreen(...guess), colour("belief")];
  paint(circle(centre, uncertainty * view.pixelsPerMetre), { stroke: violet, alpha: 0.22, width: 1 });
  paint(circle(centre, 8), { stroke: violet, width: 2 });
  if (!truth) return;
  paint(line(centre, onScreen(...truth)), { stroke: violet, dash: [2, 4], width: 1 });
  paint(circle(onScreen(...truth), 2), { fill: violet });
}

/** The name of its colour, and of its label's class. */
function standing(thing, { agent }) {
  return thing.number === agent.number ? "self" : thing.sighting?.level > 0 ? "seen" : "unseen";
}

function drawThing(thing, moment) {
  const [centre, heading] = [onScreen(...thing.base), radians(thing.pose.heading)];
  const [halfLength, halfWidth] = [thing.pose.length, thing.pose.width].map((it) => Math.max((it * view.pixelsPerMetre) / 2, 1.5));
  const corner = ([ahead, left]) => toward(toward(centre, heading, ahead * halfLength), heading + Math.PI / 2, left * halfWidth);
  const outline = thing.is_round
    ? (on) => on.ellipse(...centre, halfLength, halfWidth, -heading, 0, 2 * Math.PI)
    : line(...[[1, 1], [1, -1], [-1, -1], [-1, 1]].map(corner));
  const [state, isApart] = [standing(thing, moment), levelsApart(moment, thing.base) !== 0];
  const fill = teamColours.get(thing.team) ?? colour(state);
  if (thing.noun === "box") return paint(outline, { fill: colour("box"), alpha: isApart ? 0.3 : 1 });
  if (thing.noun === "volume") return paint(outline, { fill, alpha: 0.25 });
  if (thing.noun === "light") {
    for (let ray = 0; ray < 8; ray++) {
      paint(line(...[2, 6].map((it) => toward(centre, (ray * Math.PI) / 4, it))), { stroke: fill, width: 1 });
    }
    return;
  }
  const alpha = thing.team && state === "unseen" ? 0.55 : 1;
  paint(outline, { fill, alpha: alpha * (isApart ? 0.2 : 0.5) });
  paint(line(centre, toward(centre, heading, 11)), { stroke: fill, width: 2, alpha });
  paint(circle(centre, 4), { fill: isApart ? colour("void") : fill, stroke: fill, alpha });
  if (isHalfAware(thing)) {
    // It fills clockwise from the top.
    paint((on) => on.arc(...centre, 8, -Math.PI / 2, (2 * thing.awareness - 0.5) * Math.PI), { stroke: colour("uneasy"), width: 3 });
  }
  if (thing.team && state !== "unseen") paint(circle(centre, 6), { stroke: colour(state), width: 1.5 });
}

/** On the map or in the side view, where `project` gives a point's place. */
function drawSightLine({ from, to, block, thing }, project, on) {
  const stroke = colour(thing.sighting.level > 0 ? "seen" : "text");
  paint(line(project(from), project(block ?? to)), { stroke, on, dash: block || thing.sighting.level > 0 ? [] : [6, 4] });
  if (!block) return;
  const [at, red] = [project(block), { stroke: colour("blocked"), on }];
  paint(line(at, project(to)), { ...red, dash: [2, 4] });
  for (const angle of [Math.PI / 4, -Math.PI / 4]) paint(line(toward(at, angle, -7), toward(at, angle, 7)), { ...red, width: 2.5 });
}

function drawScale() {
  const length = 10 ** Math.floor(Math.log10(Math.min(200, view.width / 4) / view.pixelsPerMetre));
  const [y, end] = [view.height - 16, 16 + length * view.pixelsPerMetre];
  paint(line([16, y - 4], [16, y], [end, y], [end, y - 4]), { stroke: colour("unseen") });
  pen.fillStyle = colour("unseen");
  pen.fillText(`${length} m`, end + 6, y + 1);
}

function drawMap(moment, chosen, sight) {
  Object.assign(view, cleared(pen));
  drawLevel(moment);
  if (moment.self) {
    drawTrail(moment);
    drawGaze(moment.self);
  }
  for (const it of soundsShown(moment, chosen)) drawSound(moment, it, it.emission === chosen?.emission);
  moment.beliefs.forEach(drawBelief);
  drawSuspicion(moment);
  if (sight) drawSightLine(sight, (point) => onScreen(...point), pen);
  for (const thing of moment.things.values()) drawThing(thing, moment);
  drawScale();
}

/** Those of the moment, and the chosen one for as long as it is chosen. */
function soundsShown({ sounds, agent, frame }, chosen) {
  const isExtra = chosen?.emission && !sounds.some((it) => it.emission === chosen.emission);
  return isExtra ? [...sounds, hearingOf(agent, chosen.emission, frame)] : sounds;
}
