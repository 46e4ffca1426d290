// The slider, the buttons, the pointer and the keyboard.

const CLICK_RADIUS = 12;
// A pointer that moves further than this between press and release drags, and does not click.
const DRAG_PIXELS = 4;
const PAN_PIXELS = 60;
const ZOOM_STEP = 1.4;
const MOST_TEAMS_IN_LEGEND = 8;

const slider = byId("time");
let chosen = null;
let playback = null;
let showsEverything = false;
let dragged = 0;

const chosenAgent = () => agents[byId("agent").selectedIndex];
const now = () => momentAt(slider.valueAsNumber, chosenAgent());

function render() {
  const moment = now();
  const sight = sightLine(moment, moment.things.get(chosen?.thing));
  drawMap(moment, chosen, sight);
  drawSideView(moment, sight);
  showWords(moment, chosen, sight);
  byId("clock").textContent = `${moment.time.toFixed(1)} / ${seconds(times[lastFrame])}`;
  slider.setAttribute("aria-valuetext", seconds(moment.time));
}

function setPlayback(request) {
  playback = request;
  byId("play").textContent = request === null ? "Play" : "Pause";
  // A screen reader could not keep up.
  byId("why").setAttribute("aria-live", request === null ? "polite" : "off");
}

function pause() {
  cancelAnimationFrame(playback);
  setPlayback(null);
}

function playOrPause() {
  if (playback !== null) return pause();
  if (slider.valueAsNumber === lastFrame) slider.value = 0;
  let [time, before] = [times[slider.valueAsNumber], null];
  const advance = (stamp) => {
    time += ((stamp - (before ?? stamp)) / 1000) * byId("speed").value;
    before = stamp;
    const frame = firstWhere(0, times.length, (it) => times[it] > time) - 1;
    if (frame !== slider.valueAsNumber) {
      slider.value = frame;
      render();
    }
    if (frame === lastFrame) pause();
    else playback = requestAnimationFrame(advance);
  };
  setPlayback(requestAnimationFrame(advance));
}

function goTo(frame) {
  pause();
  slider.value = frame;
}

function goToEvent(event) {
  if (!event) return;
  goTo(event.frame);
  chosen = { ...choiceOf(event, event.is_sound ? emissionOfEvent(event) : undefined), event };
}

/** To the agent's next event, or with a `direction` of -1 to the one before. */
function stepToEvent(direction) {
  const { events } = mindOf(chosenAgent().number);
  const frame = slider.valueAsNumber;
  const at = chosen?.event?.frame === frame ? events.indexOf(chosen.event) : -1;
  const nearest = direction > 0 ? events.find((it) => it.frame > frame) : events.findLast((it) => it.frame < frame);
  goToEvent(at < 0 ? nearest : events[at + direction]);
}

function act({ choice, event, agent, list }) {
  if (choice) chosen = choice;
  if (agent) byId("agent").selectedIndex = agents.indexOf(agent);
  if (list && !openLists.delete(list)) openLists.add(list);
  goToEvent(event);
  render();
}

const nearestBy = (items, gap) => items.reduce((best, it) => (gap(it) < (best ? gap(best) : CLICK_RADIUS) ? it : best), undefined);

function pan(right, down) {
  view.x += right / view.pixelsPerMetre;
  view.y -= down / view.pixelsPerMetre;
}

/** The point that is so far `right` of the middle, and `down` from it, stays where it is. */
function zoom(factor, right = 0, down = 0) {
  pan(right, down);
  view.pixelsPerMetre = Math.min(Math.max(view.pixelsPerMetre * factor, 1e-4), 500);
  pan(-right, -down);
}

function toggleFit() {
  showsEverything = !showsEverything;
  byId("fit").textContent = showsEverything ? "Show action" : "Show all";
  fitView(showsEverything);
}

const KEYS = new Map([
  ["ArrowLeft", () => pan(-PAN_PIXELS, 0)],
  ["ArrowRight", () => pan(PAN_PIXELS, 0)],
  ["ArrowUp", () => pan(0, -PAN_PIXELS)],
  ["ArrowDown", () => pan(0, PAN_PIXELS)],
  ["+", () => zoom(ZOOM_STEP)],
  ["=", () => zoom(ZOOM_STEP)],
  ["-", () => zoom(1 / ZOOM_STEP)],
  ["f", toggleFit],
  ["c", () => ([view.x, view.y] = now().self?.base ?? [view.x, view.y])],
  [" ", playOrPause],
  ["k", playOrPause],
  [",", () => goTo(slider.valueAsNumber - 1)],
  [".", () => goTo(slider.valueAsNumber + 1)],
  ["p", () => stepToEvent(-1)],
  ["n", () => stepToEvent(1)],
  ["Escape", () => (chosen = null)],
]);

function onKey(event) {
  const { key, target } = event;
  const isTaken = target.matches("select") || (target === slider && key.startsWith("Arrow")) || (target.matches("button, summary") && key === " ");
  if (isTaken || event.ctrlKey || event.metaKey || event.altKey || !KEYS.has(key)) return;
  event.preventDefault();
  KEYS.get(key)();
  render();
}

function showLegend() {
  for (const [team, background] of [...teamColours].slice(0, MOST_TEAMS_IN_LEGEND)) {
    const swatch = Object.assign(document.createElement("i"), { className: "dot" });
    swatch.style.background = background;
    byId("teams").appendChild(document.createElement("li")).append(swatch, team);
  }
  byId("suspected").hidden = !tables.suspicion.length;
  byId("contours").hidden = !data.parts.some((it) => it.isTerrain);
  byId("contours").append(`contours every ${terrainHeights.interval} m`);
  byId("legend").open = matchMedia("(min-width: 721px)").matches;
}

document.title = byId("title").textContent = data.name;
byId("notes").textContent = data.notes.join(" ");
for (const { name } of agents) byId("agent").append(new Option(name));
slider.max = lastFrame;
showLegend();

byId("agent").onchange = render;
byId("play").onclick = playOrPause;
byId("fit").onclick = () => {
  toggleFit();
  render();
};
slider.oninput = () => {
  pause();
  render();
};
byId("event-marks").onclick = ({ offsetX }) => {
  act({ event: nearestBy(mindOf(chosenAgent().number).events, (it) => Math.abs(placeOnSlider(it.frame) - offsetX)) });
};
document.addEventListener("click", ({ target }) => {
  const action = actions.get(target.closest("button"));
  if (action) act(action);
});
document.addEventListener("keydown", onKey);
canvas.parentElement.addEventListener("wheel", (event) => {
  event.preventDefault();
  const { x, y, width, height } = canvas.getBoundingClientRect();
  zoom(Math.exp(-event.deltaY / 500), event.clientX - x - width / 2, event.clientY - y - height / 2);
  render();
}, { passive: false });
// In a crowd not every thing has a label to click.
canvas.onclick = ({ offsetX, offsetY }) => {
  const nearest = dragged <= DRAG_PIXELS && nearestBy(marksOf(now(), chosen), (it) => distance(it.at, [offsetX, offsetY]));
  if (nearest) act(nearest.action);
};
canvas.onpointerdown = (event) => {
  dragged = 0;
  canvas.setPointerCapture(event.pointerId);
};
canvas.onpointermove = ({ pointerId, movementX, movementY }) => {
  if (!canvas.hasPointerCapture(pointerId)) return;
  dragged += Math.hypot(movementX, movementY);
  pan(-movementX, -movementY);
  render();
};

fitView(showsEverything);
render();
new ResizeObserver(render).observe(canvas);
// For scripts that drive the page, which can wait for this to appear.
globalThis.replay = { onScreen, view, things, times };
