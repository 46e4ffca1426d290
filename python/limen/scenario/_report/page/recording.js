// The run's data, and what it says of any one moment.

const byId = (id) => document.getElementById(id);
const recording = JSON.parse(byId("data").textContent);
const things = new Map(recording.things.map((thing) => [thing.name, thing]));
const isSteady = new Map(recording.sounds.map((sound) => [sound.name, sound.steady]));

// A short sound stays on the map for this long. A steady one is logged every second.
const ECHO_S = 3;
const STEADY_S = 1.5;
const EVENTS_SHOWN = 4;

function rowsOf(table) {
  const columns = Object.entries(recording.log[table]);
  return recording.log[table].time.values.map((_, row) =>
    Object.fromEntries(columns.map(([name, { words, values }]) => [name, words ? words[values[row]] : values[row]])),
  );
}

function grouped(rows, key) {
  const groups = new Map();
  for (const row of rows) {
    if (!groups.has(row[key])) groups.set(row[key], []);
    groups.get(row[key]).push(row);
  }
  return groups;
}

const tracks = grouped(rowsOf("poses"), "name");
const minds = (() => {
  const [sight, hearing, memory, events] = ["sight", "hearing", "memory", "events"].map((table) =>
    grouped(rowsOf(table), "agent"),
  );
  return new Map(
    recording.agents.map((agent) => [
      agent,
      {
        sight: grouped(sight.get(agent) ?? [], "subject"),
        hearing: grouped(hearing.get(agent) ?? [], "sound"),
        memory: grouped(memory.get(agent) ?? [], "time"),
        events: events.get(agent) ?? [],
      },
    ]),
  );
})();

/** How many of the rows, which are in order of time, are no later than `time`. */
function countUntil(rows, time) {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rows[middle].time <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

const latest = (rows, time) => rows[countUntil(rows, time) - 1];

/** The truth at `time`, and what `agent` made of it. */
function momentAt(time, agent) {
  const mind = minds.get(agent);
  const present = new Map();
  for (const [name, track] of tracks) {
    const [thing, pose] = [things.get(name), latest(track, time)];
    if (pose && time < (thing.until ?? Infinity)) {
      const sighting = latest(mind.sight.get(name) ?? [], time);
      present.set(name, { ...thing, x: pose.position_x, y: pose.position_y, pose, sighting });
    }
  }
  const sounds = new Map();
  for (const [name, rows] of mind.hearing) {
    const row = latest(rows, time);
    if (row) sounds.set(name, { ...row, isNow: time - row.time < (isSteady.get(name) ? STEADY_S : ECHO_S) });
  }
  const beliefs = (mind.memory.get(time) ?? []).map((record) => {
    const sound = mind.hearing.get(record.subject)?.findLast((it) => it.noticed && it.time <= time);
    const truth =
      record.sensor === "sight" ? present.get(record.subject) : sound && { x: sound.source_x, y: sound.source_y };
    return { ...record, truth, off: truth && Math.hypot(truth.x - record.guess_x, truth.y - record.guess_y) };
  });
  const happened = countUntil(mind.events, time);
  const events = mind.events.slice(Math.max(happened - EVENTS_SHOWN, 0), happened).reverse();
  return { time, self: present.get(agent), things: present, sounds, beliefs, events };
}
