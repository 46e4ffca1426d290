// Draws one moment from above. +X is to the right, and +Y up.

const canvas = byId("map");
const pen = canvas.getContext("2d");
const backdrop = { canvas: document.createElement("canvas"), key: null, height: null, plan: null };
const contours = contourLines();
const view = { x: 0, y: 0, pixelsPerMetre: 1 };
const palette = getComputedStyle(document.documentElement);
const colour = (name) => palette.getPropertyValue(`--${name}`);
const radians = (degrees) => (degrees * Math.PI) / 180;

function onScreen(x, y) {
  return [
    canvas.clientWidth / 2 + (x - view.x) * view.pixelsPerMetre,
    canvas.clientHeight / 2 - (y - view.y) * view.pixelsPerMetre,
  ];
}

/** Shows the agents, what moves and what they notice; or else `everything`. */
function fitView(everything) {
  const points = [];
  const noticed = new Set([...minds.values()].flatMap((mind) => mind.events.map((it) => it.subject)));
  for (const [name, track] of tracks) {
    if (!(everything || track.length > 1 || minds.has(name) || noticed.has(name))) continue;
    for (const it of track) points.push([it.position_x, it.position_y]);
  }
  for (const it of [...minds.values()].flatMap((mind) => [...mind.hearing.values()].flat())) {
    if (everything || it.noticed) points.push([it.source_x, it.source_y]);
  }
  const [across, up] = [0, 1].map((axis) => {
    const low = points.reduce((least, point) => Math.min(least, point[axis]), Infinity);
    const high = points.reduce((most, point) => Math.max(most, point[axis]), -Infinity);
    return { middle: (low + high) / 2, span: Math.max(1.15 * (high - low) + 4, 24) };
  });
  [view.x, view.y] = [across.middle, up.middle];
  view.pixelsPerMetre = Math.min(canvas.clientWidth / across.span, canvas.clientHeight / up.span);
}

/** The level is drawn again only when the view, or the height of the agent's eyes, changes. */
function drawLevel(eyeHeight) {
  const height = Math.round(2 * eyeHeight) / 2 + 0.013;
  if (backdrop.height !== height) Object.assign(backdrop, { height, plan: planAt(height) });
  const key = [height, view.x, view.y, view.pixelsPerMetre, canvas.width, canvas.height].join();
  if (backdrop.key !== key) {
    backdrop.key = key;
    Object.assign(backdrop.canvas, { width: canvas.width, height: canvas.height });
    const brush = backdrop.canvas.getContext("2d");
    brush.scale(devicePixelRatio, devicePixelRatio);
    brush.translate(...onScreen(...recording.origin));
    brush.scale(view.pixelsPerMetre, -view.pixelsPerMetre);
    backdrop.plan.floors.forEach((floor, shade) => {
      const share = Math.round(100 * (shade / (SHADES - 1)) ** 3);
      brush.fillStyle = `color-mix(in srgb, ${colour("ledge")} ${share}%, ${colour("floor")})`;
      brush.fill(floor);
    });
    Object.assign(brush, { strokeStyle: colour("ledge"), lineWidth: 1 / view.pixelsPerMetre });
    brush.stroke(contours);
    Object.assign(brush, { strokeStyle: colour("wall"), lineWidth: 1.2 / view.pixelsPerMetre, lineCap: "round" });
    brush.stroke(backdrop.plan.walls);
  }
  pen.drawImage(backdrop.canvas, 0, 0, canvas.clientWidth, canvas.clientHeight);
}

function paint(trace, { fill, stroke, alpha = 1, width = 1.5, dash = [] }) {
  pen.beginPath();
  trace();
  Object.assign(pen, { globalAlpha: alpha, lineWidth: width });
  pen.setLineDash(dash);
  if (fill) {
    pen.fillStyle = fill;
    pen.fill();
  }
  if (stroke) {
    pen.strokeStyle = stroke;
    pen.stroke();
  }
  pen.globalAlpha = 1;
}

const circle = (centre, radius) => () => pen.arc(...centre, radius, 0, 2 * Math.PI);
const line = (...points) => () => points.forEach((point) => pen.lineTo(...point));
const toward = ([x, y], angle, length) => [x + length * Math.cos(angle), y - length * Math.sin(angle)];
const wedge = (apex, angle, halfAngle, radius) => () => {
  pen.moveTo(...apex);
  pen.arc(...apex, radius, -angle - halfAngle, -angle + halfAngle);
};

function drawGaze(self) {
  const eyes = onScreen(self.x, self.y);
  const gaze = radians(self.pose.gaze);
  const reach = Math.min(0.45 * canvas.clientHeight, (self.range ?? Infinity) * view.pixelsPerMetre);
  const glow = pen.createRadialGradient(...eyes, 0, ...eyes, reach);
  glow.addColorStop(0, colour("gaze"));
  glow.addColorStop(1, `${colour("gaze")}20`);
  paint(wedge(eyes, gaze, radians(self.field / 2), reach), { fill: glow, alpha: 0.25 });
  paint(line(eyes, toward(eyes, gaze, reach)), { stroke: colour("gaze") });
}

function drawTrail(self, time) {
  const track = tracks.get(self.name);
  const past = track.slice(0, countUntil(track, time)).map((it) => onScreen(it.position_x, it.position_y));
  paint(() => past.forEach((point) => pen.lineTo(...point)), { stroke: colour("self"), alpha: 0.2 });
}

function drawSound(sound) {
  const source = onScreen(sound.source_x, sound.source_y);
  const orange = colour("sound");
  for (const radius of [9, 13]) paint(circle(source, radius), { stroke: orange, alpha: sound.audible ? 0.9 : 0.35 });
  if (!sound.audible) return;
  const [ears, guess] = [onScreen(sound.listener_x, sound.listener_y), onScreen(sound.guess_x, sound.guess_y)];
  const bearing = Math.atan2(ears[1] - guess[1], guess[0] - ears[0]);
  const reach = Math.hypot(guess[0] - ears[0], guess[1] - ears[1]);
  if (!sound.noticed) return paint(line(ears, guess), { stroke: orange, alpha: 0.6, dash: [3, 4] });
  paint(wedge(ears, bearing, radians(sound.uncertainty), reach), { fill: orange, alpha: 0.25 });
  paint(line(ears, guess), { stroke: orange });
  // Distances are judged far worse than bearings, so the line runs on.
  paint(line(guess, toward(guess, bearing, canvas.clientHeight / 3)), { stroke: orange, alpha: 0.3, width: 1 });
}

function drawBelief({ guess_x, guess_y, uncertainty, truth }) {
  const [guess, violet] = [onScreen(guess_x, guess_y), colour("belief")];
  const doubt = circle(guess, uncertainty * view.pixelsPerMetre);
  paint(doubt, { stroke: violet, alpha: 0.22, width: 1 });
  paint(circle(guess, 7), { stroke: violet, width: 2 });
  if (truth) paint(line(guess, onScreen(truth.x, truth.y)), { stroke: violet, dash: [2, 4], width: 1 });
}

/** The name of its colour, and of its label's class. */
function standing(thing, self) {
  return thing === self ? "self" : thing.sighting?.level > 0 ? "seen" : "unseen";
}

function drawThing(thing, self) {
  const [centre, heading] = [onScreen(thing.x, thing.y), radians(thing.pose.heading)];
  const [halfLength, halfWidth] = thing.size.map((it) => Math.max((it * view.pixelsPerMetre) / 2, 1.5));
  const outline = thing.round
    ? () => pen.ellipse(...centre, halfLength, halfWidth, -heading, 0, 2 * Math.PI)
    : line(
        ...[[1, 1], [1, -1], [-1, -1], [-1, 1]].map(([ahead, left]) =>
          toward(toward(centre, heading, ahead * halfLength), heading + Math.PI / 2, left * halfWidth),
        ),
      );
  const fill = colour(standing(thing, self));
  if (thing.type === "box") return paint(outline, { fill: colour("box") });
  if (thing.type === "volume") return paint(outline, { fill, alpha: 0.25 });
  if (thing.type === "light") {
    for (let ray = 0; ray < 8; ray++) {
      paint(line(...[2, 6].map((it) => toward(centre, (ray * Math.PI) / 4, it))), { stroke: fill, width: 1 });
    }
    return;
  }
  paint(outline, { fill, alpha: 0.5 });
  paint(circle(centre, 4.5), { fill });
  paint(line(centre, toward(centre, heading, 10)), { stroke: fill, width: 2 });
}

function drawScale() {
  const metres = 10 ** Math.floor(Math.log10(200 / view.pixelsPerMetre));
  const [y, end] = [canvas.clientHeight - 16, 16 + metres * view.pixelsPerMetre];
  paint(line([16, y - 4], [16, y], [end, y], [end, y - 4]), { stroke: colour("unseen") });
  Object.assign(pen, { fillStyle: colour("unseen"), font: "12px system-ui, sans-serif" });
  pen.fillText(`${metres} m`, end + 6, y + 1);
}

function drawMap(moment) {
  canvas.width = Math.max(canvas.clientWidth * devicePixelRatio, 1);
  canvas.height = Math.max(canvas.clientHeight * devicePixelRatio, 1);
  pen.scale(devicePixelRatio, devicePixelRatio);
  drawLevel(moment.self.pose.position_z);
  drawTrail(moment.self, moment.time);
  drawGaze(moment.self);
  for (const sound of moment.sounds.values()) if (sound.isNow) drawSound(sound);
  moment.beliefs.forEach(drawBelief);
  for (const thing of moment.things.values()) drawThing(thing, moment.self);
  drawScale();
}
