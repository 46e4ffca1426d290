// Puts one moment into words: labels on the map, lists, and why. Text is never read as markup.

const LEVELS = ["unseen", "detected", "recognised", "understood"];
const MOST_LISTED = 12;
const MOST_LABELS = 30;
const LABEL = { width: 70, height: 15 };

const seconds = (time) => `${time.toFixed(1)} s`;
const metres = (length) => `${length.toFixed(length < 10 ? 1 : 0)} m`;

/** Keeps the elements that are there, so that a click during play does not lose its target. */
function fill(parent, items, make, update) {
  while (parent.children.length > items.length) parent.lastChild.remove();
  while (parent.children.length < items.length) parent.append(make());
  items.forEach((item, index) => update(parent.children[index], item));
}

function mark(button, { name, sensor, style }, chosen) {
  Object.assign(button.dataset, { name, sensor });
  button.className = style;
  button.classList.toggle("chosen", chosen?.name === name && chosen?.sensor === sensor);
}

function showList(id, items, chosen) {
  const make = () => {
    const row = document.createElement("li");
    row.appendChild(document.createElement("button")).append(...[0, 1].map(() => document.createElement("span")));
    return row;
  };
  byId(id).dataset.more = items.length > MOST_LISTED ? `and ${items.length - MOST_LISTED} more` : "";
  fill(byId(id), items.slice(0, MOST_LISTED), make, (row, item) => {
    mark(row.firstChild, item, chosen);
    row.firstChild.firstChild.textContent = item.name;
    row.firstChild.lastChild.textContent = item.note;
  });
}

/** All that is on the map, with its place on the screen. */
function marksOf(moment) {
  const labels = [moment.self, ...[...moment.things.values()].filter((it) => it !== moment.self)].map((it) => ({
    name: it.name,
    sensor: "sight",
    style: standing(it, moment.self),
    at: onScreen(it.x, it.y),
  }));
  for (const it of moment.sounds.values()) {
    if (it.isNow) labels.push({ name: it.sound, sensor: "hearing", style: "sound", at: onScreen(it.source_x, it.source_y) });
  }
  return labels;
}

function showLabels(moment, chosen) {
  const isInView = ({ at: [x, y] }) => x > 0 && y > 0 && x < canvas.clientWidth && y < canvas.clientHeight;
  const inView = marksOf(moment).filter(isInView);
  // Labels would bury a crowd, so there only what is perceived or chosen has one.
  const wanted = inView.filter((it) => inView.length <= MOST_LABELS || it.style !== "unseen" || it.name === chosen?.name);
  const placed = [];
  for (const label of wanted.slice(0, MOST_LABELS)) {
    const overlaps = ({ at }) => Math.abs(at[0] - label.at[0]) < LABEL.width && Math.abs(at[1] - label.at[1]) < LABEL.height;
    // In a crowd, a label gives up before it is far from its thing.
    for (let tries = 0; tries < 3 && placed.some(overlaps); tries++) label.at[1] = placed.find(overlaps).at[1] + LABEL.height + 0.1;
    if (!placed.some(overlaps)) placed.push(label);
  }
  fill(byId("marks"), placed, () => document.createElement("button"), (button, label) => {
    mark(button, label, chosen);
    button.textContent = label.name;
    Object.assign(button.style, { left: `${label.at[0]}px`, top: `${label.at[1]}px` });
  });
}

function hearingNote(sound) {
  if (!sound.audible) return sound.why;
  return sound.noticed ? `noticed, ${sound.error.toFixed(0)}° off` : "too faint to notice";
}

function whySeen(thing, self) {
  if (!thing) return "is not there now.";
  if (thing === self) return "is the chosen agent.";
  if (!thing.sighting && thing.type === "light") return `is carried by ${self.name}.`;
  if (!thing.sighting) return `is a ${thing.type}, which can hide things but is not itself perceived.`;
  const { level, why, time, distance, exposure, visibility } = thing.sighting;
  if (level === 0) return `is not seen by ${self.name}: ${why}, since ${seconds(time)}.`;
  const how = `${metres(distance)} away and ${(100 * exposure).toFixed(0)}% exposed`;
  return `is ${LEVELS[level]} by ${self.name}: ${why}. At ${seconds(time)} it was ${how}, with a visibility of ${visibility.toFixed(2)}.`;
}

function whyHeard(sound, self) {
  if (!sound) return `has not reached ${self.name} yet.`;
  const when = `by ${self.name} at ${seconds(sound.time)}`;
  const margin = `${Math.abs(sound.margin).toFixed(0)} dB`;
  if (!sound.audible) return `was not heard ${when}: ${sound.why}${sound.margin > -100 && sound.margin < 0 ? `, ${margin} below threshold` : ""}.`;
  const verdict = sound.noticed ? "noticed" : "audible, but not noticed";
  const words = sound.intelligibility > 0 ? ` Its speech intelligibility was ${sound.intelligibility.toFixed(2)}.` : "";
  return `was ${verdict} ${when}: ${margin} above threshold. The guessed bearing was ${sound.error.toFixed(0)}° off.${words}`;
}

function explain(moment, { name, sensor }) {
  const why = sensor === "sight" ? whySeen(moment.things.get(name), moment.self) : whyHeard(moment.sounds.get(name), moment.self);
  const belief = moment.beliefs.find((it) => it.subject === name && it.sensor === sensor);
  const memory = belief?.truth && belief.age > 0 ? ` It is remembered ${metres(belief.off)} from the truth.` : "";
  return `${name} ${why}${memory}`;
}

function showWords(moment, chosen) {
  showLabels(moment, chosen);
  const sighted = [...moment.things.values()].filter((it) => it.sighting);
  const lists = {
    sight: sighted
      .sort((one, other) => (other.sighting.level > 0) - (one.sighting.level > 0))
      .map(({ name, sighting: { level, why } }) => ({ name, sensor: "sight", style: level ? "seen" : "", note: level ? LEVELS[level] : why })),
    hearing: [...moment.sounds.values()]
      .filter((it) => it.isNow)
      .map((it) => ({ name: it.sound, sensor: "hearing", style: it.audible ? "sound" : "", note: hearingNote(it) })),
    beliefs: moment.beliefs.map(({ subject, sensor, off, age, hearsay }) => ({
      name: subject,
      sensor,
      style: "belief",
      note: `${hearsay ? "told, " : ""}${off === undefined ? "gone" : `${metres(off)} off`}, ${age.toFixed(0)} s old`,
    })),
    events: moment.events.map(({ subject, sensor, kind, level, time }) => ({
      name: subject,
      sensor,
      style: "",
      note: `${kind === "level_changed" ? LEVELS[level] : kind.replace("_", " ")} at ${seconds(time)}`,
    })),
  };
  for (const [id, items] of Object.entries(lists)) showList(id, items, chosen);
  byId("why").textContent = chosen ? explain(moment, chosen) : "Click a thing or a sound to learn why it is perceived, or why not.";
}
