// The slider, the buttons and the pointer.

const CLICK_RADIUS = 12;

const slider = byId("time");
const lastFrame = recording.times.length - 1;
let chosen = null;
let playback = null;
let showsEverything = false;

const now = () => momentAt(recording.times[slider.valueAsNumber], recording.agents[byId("agent").selectedIndex]);

function render() {
  const moment = now();
  drawMap(moment);
  showWords(moment, chosen);
  byId("clock").textContent = `${moment.time.toFixed(1)} / ${seconds(recording.times[lastFrame])}`;
}

function pause() {
  cancelAnimationFrame(playback);
  playback = null;
  byId("play").textContent = "Play";
}

function play() {
  if (slider.valueAsNumber === lastFrame) slider.value = 0;
  let [time, before] = [recording.times[slider.valueAsNumber], null];
  const advance = (stamp) => {
    time += ((stamp - (before ?? stamp)) / 1000) * byId("speed").value;
    before = stamp;
    let frame = slider.valueAsNumber;
    while (frame < lastFrame && recording.times[frame + 1] <= time) frame++;
    if (frame !== slider.valueAsNumber) {
      slider.value = frame;
      render();
    }
    if (frame === lastFrame) pause();
    else playback = requestAnimationFrame(advance);
  };
  byId("play").textContent = "Pause";
  playback = requestAnimationFrame(advance);
}

/** In a crowd not every thing has a label to click. */
function chooseNearest({ offsetX, offsetY }) {
  const gap = ({ at }) => Math.hypot(at[0] - offsetX, at[1] - offsetY);
  const nearest = marksOf(now()).reduce((best, it) => (gap(it) < gap(best) ? it : best));
  if (gap(nearest) > CLICK_RADIUS) return;
  chosen = nearest;
  render();
}

function zoom(event) {
  event.preventDefault();
  const frame = canvas.getBoundingClientRect();
  const [right, up] = [event.clientX - frame.x - frame.width / 2, frame.y + frame.height / 2 - event.clientY];
  const before = view.pixelsPerMetre;
  view.pixelsPerMetre = Math.min(Math.max(before * Math.exp(-event.deltaY / 500), 1e-4), 500);
  // The point under the pointer stays there.
  view.x += right / before - right / view.pixelsPerMetre;
  view.y += up / before - up / view.pixelsPerMetre;
  render();
}

document.title = byId("title").textContent = recording.name;
byId("notes").textContent = recording.notes.join(" ");
byId("agent").append(...recording.agents.map((name) => new Option(name)));
slider.max = lastFrame;

byId("agent").onchange = render;
byId("play").onclick = () => (playback === null ? play() : pause());
byId("fit").onclick = () => {
  showsEverything = !showsEverything;
  byId("fit").textContent = showsEverything ? "Show action" : "Show all";
  fitView(showsEverything);
  render();
};
slider.oninput = () => {
  pause();
  render();
};
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-name]");
  if (button) {
    chosen = { ...button.dataset };
    render();
  }
});
canvas.parentElement.addEventListener("wheel", zoom, { passive: false });
canvas.onclick = chooseNearest;
canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
canvas.onpointermove = (event) => {
  if (!canvas.hasPointerCapture(event.pointerId)) return;
  view.x -= event.movementX / view.pixelsPerMetre;
  view.y += event.movementY / view.pixelsPerMetre;
  render();
};
addEventListener("resize", render);

fitView(showsEverything);
render();
