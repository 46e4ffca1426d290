// How uneasy the chosen agent is: in words, as a meter, on the map and above the slider.

const ALERT_COLOURS = new Map([["calm", "unseen"], ["suspicious", "uneasy"], ["alerted", "blocked"]]);

/** Undefined unless the agent's task is suspicious. */
function suspicionOf({ agent, frame }) {
  const row = tables.suspicion.latest({ agent: agent.number }, frame);
  if (!row || !isKnown(row.suspicion)) return undefined;
  const [alert, cause] = [data.words[row.alert], data.words[row.cause]];
  return { ...row, alert, cause, hasCause: cause !== "none", stroke: colour(ALERT_COLOURS.get(alert)) };
}

/** What has fed a suspicion, as a noun. */
function groundsOf(cause, name) {
  const grounds = new Map([["sight", `the sight of ${name}`], ["sound", `the sound ${name}`], ["hearsay", `word of ${name}`], ["missing", `the absence of ${name}`]]);
  return grounds.get(cause) ?? name;
}

function whySuspicious(moment) {
  const [it, { name }] = [suspicionOf(moment), moment.agent];
  if (!it) return `${name} keeps no level of suspicion now.`;
  if (!it.hasCause) return `${name} suspects nothing.`;
  const place = moment.self ? ` It places that ${metres(distance(pointOf(it).slice(0, 2), moment.self.base.slice(0, 2)))} away, at the diamond.` : "";
  return `${name} is ${it.alert}, with its suspicion at ${percent(it.suspicion)}. That was last fed by ${groundsOf(it.cause, subjectName(it))}.${place}`;
}

function showSuspicion(moment, chosen) {
  const [it, button] = [suspicionOf(moment), byId("suspicion")];
  const [low, high] = tables.suspicion.span({ agent: moment.agent.number });
  button.hidden = low === high;
  dress(button, { style: "", isChosen: chosen?.isSuspicion, action: { choice: { isSuspicion: true } } });
  Object.assign(byId("suspicion-fill").style, { width: percent(it?.suspicion ?? 0), background: it?.stroke ?? "" });
  byId("suspicion-note").textContent = it ? `${percent(it.suspicion)}, ${it.alert}` : "none";
}

/** The place that the agent would search. */
function drawSuspicion(moment) {
  const it = suspicionOf(moment);
  if (!it?.hasCause) return;
  const corners = [0, 1, 2, 3, 0].map((corner) => toward(onScreen(it.x, it.y), (corner * Math.PI) / 2, 17));
  paint(line(...corners), { stroke: it.stroke, width: 2 });
}

/** Its course over the whole run, behind the marks of the events. */
function drawSuspicionCurve(agent, height) {
  const [low, high] = tables.suspicion.span({ agent: agent.number });
  const { frame, suspicion } = tables.suspicion.columns;
  const curve = (on) => {
    for (let row = low; row < high; row++) {
      const [left, right] = [frame.at(row), row + 1 < high ? frame.at(row + 1) : lastFrame].map(placeOnSlider);
      on.rect(left, height, right - left, -height * (suspicion.at(row) || 0));
    }
  };
  paint(curve, { fill: colour("uneasy"), alpha: 0.35, on: eventPen });
}
