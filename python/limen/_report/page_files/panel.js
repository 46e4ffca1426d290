// The labels on the map, the lists beside it and the events on the slider.

const MOST_LABELS = 30;
const LABEL = { character: 6.5, gap: 22, height: 15 };
// Where a label may go, in order: on which side of its thing, and how many lines down.
const LABEL_SPOTS = [[1, 0], [-1, 0], [1, 1], [1, -1], [-1, 1], [-1, -1]];
// A belief that is nearer than this to its truth, in pixels, needs no label of its own.
const BELIEF_APART = 16;
// Of the events that a closed list shows, this many are still to come.
const EVENTS_AHEAD = 4;
const EVENT_COLOURS = new Map([["noticed", "seen"], ["level_changed", "seen"], ["heard", "sound"], ["told", "belief"], ["lost", "unseen"], ["forgotten", "unseen"], ["calmed", "unseen"], ["suspicious", "uneasy"]]);

const eventPen = byId("event-marks").getContext("2d");

const thingItem = (thing, moment, chosen) => ({
  key: `thing ${thing.number}`,
  name: thing.name,
  style: standing(thing, moment),
  isChosen: chosen?.thing === thing.number && !chosen.isBelief,
  action: { choice: { thing: thing.number } },
});

const soundItem = ({ emission, hearing, isOwn }, chosen) => ({
  key: `emission ${emission.index}`,
  name: emissionName(emission),
  style: hearing && reasonOf(hearing) === "heard" && !isOwn ? "sound" : "unseen",
  isChosen: chosen?.emission === emission && !chosen.isBelief,
  action: { choice: { emission } },
});

const choiceOf = ({ is_sound, subject }, emission) => (is_sound ? { sound: subject, emission } : { thing: subject });

const beliefItem = (belief, chosen) => ({
  key: `belief ${belief.is_sound} ${belief.subject}`,
  name: beliefName(belief),
  style: "belief",
  isChosen: chosen?.isBelief && isBeliefIn(belief, chosen),
  action: { choice: { ...choiceOf(belief, belief.emission), isBelief: true } },
});

/** All that is on the map, with its place on the screen. What matters most comes first. */
function marksOf(moment, chosen) {
  const marked = (item, point, suffix) => ({ ...item, text: item.name + suffix, at: onScreen(...point) });
  const marks = [...moment.things.values()].map((it) => {
    // A lamp on a wall is not on another storey.
    const rise = it.noun === "light" ? 0 : levelsApart(moment, it.base);
    return marked(thingItem(it, moment, chosen), it.base, rise ? ` ${rise > 0 ? "\u25b2" : "\u25bc"} ${metres(Math.abs(rise))}` : "");
  });
  const sounds = soundsShown(moment, chosen);
  const latest = new Map(sounds.map((it) => [it.emission.sound, it]));
  for (const it of sounds) {
    const [item, source] = [soundItem(it, chosen), sourceOf(it.emission, moment.frame)];
    const last = latest.get(it.emission.sound);
    const lastSource = sourceOf(last.emission, moment.frame);
    // Of a trail of footsteps, only the last has a label.
    const isInTrail = it !== last && source && lastSource && distance(onScreen(...source), onScreen(...lastSource)) < 10 * LABEL.height;
    if (source) marks.push({ ...marked(item, source, ""), isQuiet: isInTrail });
  }
  for (const it of moment.beliefs) {
    const isTruthShown = it.is_sound ? sounds.some(({ emission }) => emission === it.emission) : it.truth;
    const isQuiet = isTruthShown && it.off * view.pixelsPerMetre < BELIEF_APART;
    marks.push({ ...marked(beliefItem(it, chosen), it.guess, "?"), isQuiet });
  }
  const rank = (it) => (it.style === "self" ? 0 : it.isChosen ? 1 : it.isQuiet ? 4 : it.style === "unseen" ? 3 : 2);
  return marks.sort((one, other) => rank(one) - rank(other));
}

function showLabels(moment, chosen) {
  const focused = focusedKey(byId("marks"));
  const isInView = ({ at: [x, y] }) => x > 0 && y > 0 && x < view.width && y < view.height;
  const isKept = (it) => it.isChosen || it.key === focused;
  const inView = marksOf(moment, chosen).filter((it) => isInView(it) && (!it.isQuiet || isKept(it)));
  // Labels would bury a crowd, so there only what is perceived or chosen has one.
  const wanted = inView.filter((it, index) => isKept(it) || (index < MOST_LABELS && (inView.length <= MOST_LABELS || it.style !== "unseen")));
  const placed = [];
  for (const label of wanted) {
    const width = LABEL.gap + LABEL.character * Math.min(label.text.length, 28);
    const spots = LABEL_SPOTS.map(([side, lines]) => {
      const [x, y] = [label.at[0], label.at[1] + lines * LABEL.height];
      return { ...label, side, width, at: [x, y], left: side > 0 ? x : x - width };
    });
    const overlap = (one, other) =>
      one.left < other.left + other.width && other.left < one.left + one.width && Math.abs(one.at[1] - other.at[1]) < LABEL.height - 0.1;
    const fits = (spot) => spot.left >= 0 && spot.left + width <= view.width && !placed.some((it) => overlap(it, spot));
    // In a crowd, a label gives up before it is far from its thing.
    const spot = spots.find(fits) ?? (isKept(label) && spots[0]);
    if (spot) placed.push(spot);
  }
  reconcile(byId("marks"), placed, () => document.createElement("button"), (button, label) => {
    dress(button, label);
    button.classList.toggle("flipped", label.side < 0);
    button.textContent = label.text;
    Object.assign(button.style, { left: `${label.at[0]}px`, top: `${label.at[1]}px` });
  });
}

function showListeners({ agent, frame }, emission) {
  byId("listeners-part").hidden = !emission;
  if (!emission) return showList("listeners", []);
  const rank = ({ hearing }) => (!hearing ? 0 : hearing.noticed ? 3 : reasonOf(hearing) === "heard" ? 2 : 1);
  const all = agents.filter((it) => it.world === emission.world).map((it) => hearingOf(it, emission, frame));
  byId("listeners-title").textContent = `Who heard ${emissionName(emission)}`;
  showList("listeners", all.sort((one, other) => rank(other) - rank(one)).map((it) => ({
    ...soundItem(it),
    key: `agent ${it.agent.number}`,
    name: it.agent.name,
    isChosen: it.agent === agent,
    action: { agent: it.agent },
    note: () => hearingNote(it, frame),
  })));
}

function showEvents({ agent, frame }, chosen) {
  const events = mindOf(agent.number).events;
  const items = events.map((event) => ({
    key: `event ${event.index}`,
    name: subjectName(event),
    style: event.frame > frame ? "coming" : "past",
    isChosen: chosen?.event?.index === event.index,
    action: { event },
    note: () => `${eventNote(event)} at ${seconds(event.time)}`,
  }));
  const coming = events.filter((it) => it.frame > frame).length;
  showList("events", items.reverse(), Math.max(Math.min(coming - EVENTS_AHEAD, events.length - MOST_LISTED), 0));
}

/** Where a frame is along the strip above the slider, in pixels. */
const placeOnSlider = (frame) => (frame / Math.max(lastFrame, 1)) * (eventPen.canvas.clientWidth - 2) + 1;

function drawEventMarks({ agent }, chosen) {
  const { height } = cleared(eventPen);
  drawSuspicionCurve(agent, height);
  const isAbout = (it) => chosen && (it.is_sound ? it.subject === (chosen.emission?.sound ?? chosen.sound) : it.subject === chosen.thing);
  for (const event of mindOf(agent.number).events) {
    const x = placeOnSlider(event.frame);
    const stroke = colour(EVENT_COLOURS.get(data.words[event.kind]) ?? "blocked");
    paint(line([x, isAbout(event) ? 0 : height / 2], [x, height]), { stroke, width: 2, on: eventPen });
  }
}

function showWords(moment, chosen, sight) {
  showLabels(moment, chosen);
  const isListed = (it) => it.sighting && reasonOf(it.sighting) !== "own_body";
  const rank = (it) => it.sighting.level + (reasonOf(it.sighting) === "unnoticed" || isHalfAware(it)) / 2;
  const sighted = [...moment.things.values()].filter(isListed).sort((one, other) => rank(other) - rank(one));
  showList("sight", sighted.map((it) => ({
    ...thingItem(it, moment, chosen),
    note: () => sightNote(moment, it),
  })));
  const sounds = soundsShown(moment, chosen).map((it) => ({ ...soundItem(it, chosen), note: () => hearingNote(it, moment.frame) }));
  showList("hearing", sounds.sort((one, other) => (other.style === "sound") - (one.style === "sound")));
  showList("beliefs", moment.beliefs.map((it) => ({
    ...beliefItem(it, chosen),
    note: () => [it.teller >= 0 && "told", it.truth ? `${metres(it.off)} off` : !it.is_sound && "gone", `${it.age.toFixed(0)} s old`].filter(Boolean).join(", "),
  })));
  showSuspicion(moment, chosen);
  showListeners(moment, chosen?.emission);
  showEvents(moment, chosen);
  drawEventMarks(moment, chosen);
  byId("why").textContent = explanation(moment, chosen, sight);
}
