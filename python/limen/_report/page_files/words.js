// Puts what an agent made of a thing, a sound, a belief or an event into words.

const LEVELS = ["unseen", "detected", "recognised", "understood"];
// A smaller difference in height is not worth a mention.
const LEVEL_WITH_M = 1;
// Below this, the light on a thing is worth one.
const DIM_LX = 10;
// Of the reasons for which a thing is never seen, this many are given.
const MOST_REASONS = 3;

const seconds = (time) => `${time.toFixed(1)} s`;
const metres = (length) => `${length.toFixed(length < 10 ? 1 : 0)} m`;
const percent = (share) => `${(100 * share).toFixed(0)}%`;
const listed = (parts) => new Intl.ListFormat("en-GB").format(parts.filter(Boolean));
const subjectName = (row) => (row.is_sound ? data.sounds[row.subject] : things[row.subject].name);

/** A sound that is made more than once is known by its start. */
function emissionName(emission) {
  return emissionsOfSound.get(emission.sound).length > 1 ? `${emission.name} of ${seconds(emission.start)}` : emission.name;
}

const beliefName = (belief) => (belief.emission ? emissionName(belief.emission) : subjectName(belief));
const reasonWords = (row, cause) => data.reasons[row.reason][1].replace("{}", () => `"${cause}"`);
const sightReason = (sighting) => reasonWords(sighting, things[sighting.cause]?.name);
const hearingReason = (hearing) => reasonWords(hearing, data.sounds[hearing.cause]);

/** The angle between the guessed and the true bearing, as seen from above. */
function bearingError(hearing, frame) {
  const source = sourceOf(emissions[hearing.emission], frame);
  if (!source) return undefined;
  const [guessed, real] = [pointOf(hearing), source].map(([x, y]) => Math.atan2(y - hearing.ear_y, x - hearing.ear_x));
  return `${((Math.acos(Math.cos(guessed - real)) * 180) / Math.PI).toFixed(0)}\u00b0`;
}

function sightNote(moment, thing) {
  const { sighting, awareness } = thing;
  if (sighting.level) return LEVELS[sighting.level];
  if (reasonOf(sighting) === "unattended" && isIgnored(moment, thing)) return "ignored";
  return sightReason(sighting) + (isHalfAware(thing) ? `, ${percent(awareness)} aware` : "");
}

function hearingNote({ agent, emission, hearing, coming, isOwn }, frame) {
  if (isOwn) return "its own sound";
  if (!hearing) return coming ? `arrives at ${seconds(coming.time)}` : data.logged.includes("hearing") ? "not heard" : "not logged";
  if (reasonOf(hearing) !== "heard") return hearingReason(hearing);
  if (isIgnored({ agent, frame }, emission)) return "ignored";
  if (!hearing.noticed) return "too faint to notice";
  const [blamed, error] = [blamedFor(hearing), bearingError(hearing, frame)];
  if (blamed) return `${blamed.number === emission.emitter ? "" : "wrongly "}blamed on ${blamed.name}`;
  return error ? `noticed, ${error} off` : "noticed";
}

function eventNote(event) {
  const kind = data.words[event.kind];
  return kind === "level_changed" ? LEVELS[event.level] : kind.replaceAll("_", " ");
}

function whereFrom(self, thing) {
  const rise = thing.base[2] - self.base[2];
  const height = Math.abs(rise) >= LEVEL_WITH_M && `${metres(Math.abs(rise))} ${rise > 0 ? "higher" : "lower"}`;
  return [`${metres(distance(self.eyes, thing.middle))} away`, height];
}

function whyNeverSeen(agent, thing) {
  // A brief sight may lie between the ticks of a thinned run.
  const reasons = data.hasReasons && !data.isThinned ? reasonsOverRun(agent, thing) : [];
  if (!reasons.length) return undefined;
  const shares = reasons.slice(0, MOST_REASONS).map(({ row, share }, index) => `${sightReason(row)} (${share < 0.01 ? "under 1%" : share > 0.99 ? "over 99%" : percent(share)}${index ? "" : " of the time"})`);
  const peak = tables.meters.rows({ agent: agent.number, thing: thing.number }).reduce((best, it) => (it.awareness > (best?.awareness ?? 0) ? it : best), undefined);
  const nearest = peak ? ` Awareness peaks at ${percent(peak.awareness)}, at ${seconds(times[peak.frame])}.` : "";
  return `It is never seen in this replay${reasons.length > 1 ? `: ${listed(shares)}` : ", always for that reason"}.${nearest}`;
}

function whySeen(moment, number, sight) {
  const [{ self, agent }, { name }, thing] = [moment, things[number], moment.things.get(number)];
  if (number === agent.number) return `${name} is the chosen agent.`;
  if (!thing) return `${name} is not there now.`;
  if (["box", "volume"].includes(thing.noun)) return `${name} is a ${thing.noun}, which can hide things but is not itself perceived.`;
  if (!data.logged.includes("sight")) return `Sight was not logged.`;
  const { sighting } = thing;
  if (sighting && reasonOf(sighting) === "own_body") return `${name} ${thing.noun === "light" ? "is carried by" : "carries"} ${agent.name}.`;
  if (!sighting && !data.hasReasons) return `${name} is not seen by ${agent.name}. The reasons were not logged.`;
  if (!sighting && thing.noun === "light") return `${name} only lights other things, or is not on.`;
  if (!sighting) return `${agent.name} has not looked since ${name} came.`;
  const { level, exposure, visibility, log_lux } = sighting;
  const lux = 10 ** log_lux;
  const figures = [
    ...whereFrom(self, thing),
    isKnown(exposure) && `${percent(exposure)} exposed`,
    lux < DIM_LX && thing.noun !== "light" && `in ${lux < 1e-6 ? 0 : Number(lux.toPrecision(2))} lx`,
  ];
  return [
    `${name} is ${level ? LEVELS[level] : "not seen"} by ${agent.name}: ${sightReason(sighting)}.`,
    `It is ${listed(figures)}${level ? `, with a visibility of ${visibility.toFixed(2)}` : ""}.`,
    reasonOf(sighting) === "unattended" && isIgnored(moment, thing) && `${agent.name}'s task ignores such things, once it has made them out.`,
    isHalfAware(thing) && `Awareness of it is at ${percent(thing.awareness)}.`,
    sight?.block && `The sight line is blocked ${metres(distance(sight.from, sight.block))} from the eyes.`,
    agent.refresh_s > 0 && `${agent.name} looks every ${agent.refresh_s} s, and this is its last look.`,
    whyNeverSeen(agent, thing),
  ].filter(Boolean).join(" ");
}

function whyHeard(moment, emission) {
  const [{ agent, frame, time }, name] = [moment, emissionName(emission)];
  const { hearing, coming, isOwn } = hearingOf(agent, emission, frame);
  if (emission.isSteady && !sourceOf(emission, frame)) return `${name} is not sounding now.`;
  if (!emission.isSteady && emission.start > time + ROUNDING_S) return `${name} has not been made yet.`;
  if (isOwn) return `${name} is ${agent.name}'s own sound, which only masks others.`;
  if (!data.logged.includes("hearing")) return "Hearing was not logged.";
  if (!hearing && coming) return `${name} has not reached ${agent.name} yet. It arrives at ${seconds(coming.time)}.`;
  const [verb, when] = emission.isSteady ? ["is", ""] : ["was", hearing ? ` at ${seconds(hearing.time)}` : ""];
  if (!hearing) return `${name} ${verb} not heard by ${agent.name}.${data.hasReasons ? "" : " The reasons were not logged."}`;
  const margin = `${Math.abs(hearing.margin).toFixed(0)} dB`;
  if (reasonOf(hearing) !== "heard") {
    const short = hearing.margin > -100 && hearing.margin < 0 ? `, ${margin} below threshold` : "";
    return `${name} ${verb} not heard by ${agent.name}${when}: ${hearingReason(hearing)}${short}.`;
  }
  const [blamed, error] = [blamedFor(hearing), bearingError(hearing, frame)];
  const maker = emission.emitter < 0 ? "wrongly" : `but ${things[emission.emitter].name} made it`;
  return [
    `${name} ${verb} ${hearing.noticed ? "noticed" : "audible, but not noticed"} by ${agent.name}${when}: ${margin} above threshold.`,
    isIgnored(moment, emission) && `${agent.name}'s task ignores such sounds, so they raise no events.`,
    error && `The guessed bearing ${verb} ${error} off.`,
    hearing.intelligibility > 0 && `Its speech intelligibility ${verb} ${hearing.intelligibility.toFixed(2)}.`,
    blamed && `${agent.name} blames it on ${blamed.name}, ${blamed.number === emission.emitter ? "rightly" : maker}.`,
  ].filter(Boolean).join(" ");
}

function whatIsBelieved({ agent }, belief) {
  const kind = data.words[belief.kind];
  const what = kind && !subjectName(belief).startsWith(kind) ? ` as "${kind}"` : "";
  const where = belief.truth ? `, ${metres(belief.off)} from the truth` : belief.is_sound ? "" : ", which has gone";
  const how = belief.teller >= 0 ? `${things[belief.teller].name} told of it, and perceived it` : `It last ${belief.is_sound ? "heard" : "saw"} it`;
  return [
    `${agent.name} remembers ${beliefName(belief)}${what}${where}.`,
    `${how} ${seconds(belief.age)} ago, and is sure of its place to within ${metres(belief.uncertainty)}.`,
    belief.sound >= 0 && `It takes the sound ${data.sounds[belief.sound]} to come from there.`,
  ].filter(Boolean).join(" ");
}

/** Whether the agent's last event of suspicion before this one alerted it. */
function wasAlerted({ agent, index }) {
  const kinds = mindOf(agent).events.filter((it) => it.index < index).map((it) => data.words[it.kind]);
  return kinds.findLast((it) => ["suspicious", "alerted", "calmed"].includes(it)) === "alerted";
}

function whatHappened(event) {
  const emission = event.is_sound ? emissionOfEvent(event) : undefined;
  const [name, text] = [emission ? emissionName(emission) : subjectName(event), (column) => data.words[event[column]]];
  const as = text("label") && !name.startsWith(text("label")) ? ` as "${text("label")}"` : "";
  const deeds = new Map([
    ["noticed", `noticed ${name}${as}`],
    ["level_changed", event.level ? `${LEVELS[event.level]} ${name}${as}` : `no longer made out ${name}`],
    ["attribute_changed", `saw that the ${text("attribute")} of ${name} was ${text("value") ? `"${text("value")}"` : "gone"}`],
    ["lost", `lost sight of ${name}`],
    ["heard", `heard ${name}`],
    ["told", `was told of ${name}${as}`],
    ["forgotten", `forgot ${name}`],
    ["missing", `found that ${name} was not where it had been`],
    ["suspicious", `${wasAlerted(event) ? "stood down to being" : "became"} suspicious, over ${groundsOf(text("value"), name)}`],
    ["alerted", `was alerted by ${groundsOf(text("value"), name)}`],
    ["calmed", `calmed down, after ${groundsOf(text("value"), name)}`],
  ]);
  return `At ${seconds(event.time)}, ${things[event.agent].name} ${deeds.get(text("kind")) ?? `raised "${text("kind")}" about ${name}`}.`;
}

function whoNoticed({ frame }, emission) {
  const others = agents.filter((it) => it.world === emission.world).map((it) => hearingOf(it, emission, frame));
  const listeners = others.filter((it) => !it.isOwn);
  const count = listeners.filter((it) => it.hearing?.noticed === 1).length;
  return listeners.length > 1 && listeners.some((it) => it.hearing) && `Of ${listeners.length} agents, ${count} noticed it.`;
}

/** Where a name does not show it. */
const idOf = (it) => data.showsIds && it && !it.name.includes(` ${it.id}`) && `Its id is ${it.id}.`;

const isBeliefIn = (belief, { thing, emission, sound }) =>
  belief.is_sound ? (emission ? belief.emission === emission : belief.subject === sound) : belief.subject === thing;

/** What is chosen is a `thing`, an `emission` or a `sound`, perhaps reached by an `event` or as a belief; or the agent's suspicion. */
function explanation(moment, chosen, sight) {
  const away = moment.self ? undefined : `${moment.agent.name} is not in this tick.`;
  if (!chosen) return away ?? "Click a thing, a sound, a belief or an event to learn what the agent made of it, and why.";
  if (chosen.isSuspicion) return away ?? whySuspicious(moment);
  const { thing, emission, event } = chosen;
  const belief = moment.beliefs.find((it) => isBeliefIn(it, chosen));
  const isEventNow = event?.frame === moment.frame && event.agent === moment.agent.number;
  const why = away ?? (emission ? whyHeard(moment, emission) : thing === undefined ? "" : whySeen(moment, thing, sight));
  const isWorthTelling = belief && (chosen.isBelief || belief.is_sound || belief.age > 0 || belief.sound >= 0);
  const parts = [why, isWorthTelling && whatIsBelieved(moment, belief)];
  const tally = emission && !chosen.isBelief && whoNoticed(moment, emission);
  const told = [isEventNow && whatHappened(event), ...(chosen.isBelief ? parts.reverse() : parts), tally, idOf(emission ?? things[thing])].filter(Boolean);
  return told.join(" ") || `${moment.agent.name} has no memory of ${data.sounds[chosen.sound]}.`;
}
