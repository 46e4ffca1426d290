// What the run's data say of any one moment. Lengths are in metres, with +Z up.

// A short sound stays on the map for this long after its end, and after its last arrival.
const ECHO_S = 3;
const AFTER_ARRIVAL_S = 1;
// Times are kept to the millisecond.
const ROUNDING_S = 0.002;

const times = data.times;
const lastFrame = times.length - 1;
const things = data.things.map((thing, number) => ({ ...thing, number }));
const agents = data.agents.map((number) => things[number]);
const reasonOf = (row) => data.reasons[row.reason][0];
const isKnown = (value) => !Number.isNaN(value);
const pointOf = (row, prefix = "") => ["x", "y", "z"].map((axis) => row[prefix + axis]);
const distance = (one, other) => Math.hypot(...one.map((it, axis) => it - other[axis]));

/** Each start of a finite sound, and each steady sound. */
const emissions = tables.emissions.rows().map((it) => ({
  ...it,
  name: data.sounds[it.sound],
  ...data.soundFacts[it.sound],
  isSteady: !isKnown(it.duration),
  until: it.start + it.duration + ECHO_S,
}));
const emissionsOfSound = Map.groupBy(emissions, (it) => it.sound);
for (let row = 0, { emission, time } = tables.hearing.columns; row < tables.hearing.length; row++) {
  const it = emissions[emission.at(row)];
  if (!it.isSteady) it.until = Math.max(it.until, time.at(row) + AFTER_ARRIVAL_S);
}

const minds = new Map();

/** An agent's events, its memory by frame, and the finite sounds that it noticed, by sound. */
function mindOf(agent) {
  if (!minds.has(agent)) {
    const [low, high] = tables.memory.span({ agent });
    const records = Array.from({ length: high - low }, (_, offset) => low + offset);
    const noticed = tables.hearing.rows({ agent }).filter((it) => it.noticed === 1 && !emissions[it.emission].isSteady);
    minds.set(agent, {
      events: tables.events.rows({ agent }),
      memory: Map.groupBy(records, tables.memory.columns.frame.at),
      noticed: Map.groupBy(noticed, (it) => emissions[it.emission].sound),
    });
  }
  return minds.get(agent);
}

const recordsAt = (agent, frame) => (mindOf(agent).memory.get(frame) ?? []).map((row) => tables.memory.row(row));

/** Which start of a sound an agent was noticing at about `time`, judging by what it knew at `frame`. */
function emissionNoticed(agent, sound, time, frame) {
  const made = emissionsOfSound.get(sound) ?? [];
  if (made.length === 1) return made[0];
  const gap = (row) => Math.max(row.time - time, time - row.time - emissions[row.emission].duration, 0);
  const rows = (mindOf(agent).noticed.get(sound) ?? []).filter((it) => it.frame <= frame);
  return rows.length ? emissions[rows.reduce((best, it) => (gap(it) <= gap(best) ? it : best)).emission] : undefined;
}

/** The start of a sound that a record is of. */
const emissionRemembered = (record) =>
  emissionNoticed(record.teller < 0 ? record.agent : record.teller, record.subject, times[record.frame] - record.age, record.frame);

/** The start of a sound that an event is about. */
function emissionOfEvent(event) {
  const isAbout = (it) => it.is_sound && it.subject === event.subject;
  const kind = data.words[event.kind];
  if (kind === "heard") return emissionNoticed(event.agent, event.subject, event.time, event.frame);
  const record = recordsAt(event.agent, event.frame - (kind === "forgotten")).find(isAbout);
  return record && emissionRemembered(record);
}

/** The thing that the agent took a noticed sound to come from, if it did. */
const blamedFor = (hearing) => things[hearing.blamed];

/** What an agent has made of an emission by `frame`, or else what it will make of it. */
function hearingOf(agent, emission, frame) {
  const key = { agent: agent.number, emission: emission.index };
  const row = tables.hearing.latest(key, frame);
  const hearing = row && isKnown(row.reason) ? row : undefined;
  // With reasons, a steady sound has a row from when it first arrives.
  const [first, end] = tables.hearing.span(key);
  const arrival = data.hasReasons && first < end ? tables.hearing.row(first) : undefined;
  const eventual = emission.isSteady ? arrival : tables.hearing.latest(key, lastFrame);
  const isOwn = emission.emitter >= 0 && [agent.number, agent.body].includes(emission.emitter);
  return { agent, emission, hearing, coming: eventual?.frame > frame ? eventual : undefined, isOwn };
}

/** For a thing that the agent never sees, each reason with its share of the time, the commonest first. */
function reasonsOverRun(agent, thing) {
  const rows = tables.sight.rows({ agent: agent.number, thing: thing.number });
  if (rows.some((it) => it.level > 0)) return [];
  const lasted = (row, index) => times[rows[index + 1]?.frame ?? lastFrame] - times[row.frame];
  const spells = rows.map((row, index) => ({ row, lasted: lasted(row, index) })).filter((it) => isKnown(it.row.level));
  const sum = (some) => some.reduce((total, it) => total + it.lasted, 0);
  const reasons = [...Map.groupBy(spells, (it) => `${it.row.reason} ${it.row.cause}`).values()];
  return reasons.map((it) => ({ row: it[0].row, share: sum(it) / sum(spells) })).filter((it) => it.share > 0).sort((one, other) => other.share - one.share);
}

/** Where an emission comes from, if that is known. */
function sourceOf(emission, frame) {
  const row = emission.isSteady ? tables.sources.latest({ emission: emission.index }, frame) : emission;
  return row && isKnown(row.x) ? pointOf(row) : undefined;
}

/** A thing with its pose, if it is there. */
function placed(thing, frame) {
  const pose = tables.poses.latest({ thing: thing.number }, frame);
  if (!pose || !isKnown(pose.x)) return undefined;
  const eyes = isKnown(pose.eye_x) ? pointOf(pose, "eye_") : undefined;
  return { ...thing, pose, base: pointOf(pose), middle: [pose.x, pose.y, pose.z + pose.height / 2], eyes };
}

/** Whether the agent's task, at this moment, lists the kind or the team of a thing or a sound as one to ignore. */
function isIgnored({ agent, frame }, { kind, team }) {
  const word = data.words[tables.ignoring.latest({ agent: agent.number }, frame)?.word];
  const [kinds, teams] = word ? JSON.parse(word) : [[], []];
  return kinds.includes(kind) || teams.includes(team);
}

/** Whether the agent is on its way to noticing a thing, or to getting over it. */
const isHalfAware = ({ awareness }) => awareness > 0 && awareness < 1;

/** The truth at `frame` in the agent's world, and what the agent made of it. */
function momentAt(frame, agent) {
  const [time, present] = [times[frame], new Map()];
  for (const thing of things) {
    const it = thing.world === agent.world && placed(thing, frame);
    if (!it) continue;
    const sighting = tables.sight.latest({ agent: agent.number, thing: thing.number }, frame);
    const awareness = tables.meters.latest({ agent: agent.number, thing: thing.number }, frame)?.awareness || 0;
    present.set(thing.number, Object.assign(it, { sighting: sighting && isKnown(sighting.level) ? sighting : undefined, awareness }));
  }
  const isNow = (it) => (it.isSteady ? sourceOf(it, frame) : it.start <= time + ROUNDING_S && time < it.until);
  const sounds = emissions.filter((it) => it.world === agent.world && isNow(it)).map((it) => hearingOf(agent, it, frame));
  const beliefs = recordsAt(agent.number, frame).map((record) => {
    const emission = record.is_sound ? emissionRemembered(record) : undefined;
    const thing = record.is_sound ? undefined : present.get(record.subject);
    const truth = emission ? sourceOf(emission, frame) : thing?.base;
    const guess = pointOf(record);
    return { ...record, emission, guess, truth, off: truth && distance(guess.slice(0, 2), truth.slice(0, 2)) };
  });
  const self = present.get(agent.number);
  return { frame, time, agent, self: self?.eyes && self, things: present, sounds, beliefs };
}
