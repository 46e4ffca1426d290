//! Between its looks, an agent with a refresh still watches for what is urgent.

use crate::base::work::Work;
use crate::mind::faculties::Mind;
use crate::mind::gaze::{Gaze, Stance};
use crate::mind::tick::AgentTick;
use crate::vision::{Urgent, UrgentTargets, View, Viewpoint, luck};

/// With more urgent things in range than this, a whole look costs about as much. Limen's own.
const MOST_PEEKED: usize = 16;

/// Whether the agent can make out something urgent, or a subject of its task. `found` is a buffer.
pub fn sees_something_urgent(
    view: &View,
    urgent: Option<&UrgentTargets>,
    tick: &AgentTick,
    mind: &Mind,
    found: &mut Vec<Urgent>,
    work: &mut Work,
) -> bool {
    let AgentTick { agent, task, .. } = *tick;
    let Some(urgent) = urgent.filter(|_| agent.refresh > 0.0) else { return false };
    found.clear();
    urgent.near(
        agent.world,
        tick.position,
        tick.metres_or(agent.sight_range, f64::INFINITY),
        found,
    );
    found.retain(|it| !(it.is_only_lit && mind.awareness.has_noticed(it.id)));
    found.extend(task.subjects.iter().filter_map(|&id| view.subject(agent.world, id)));
    if found.is_empty() || found.len() > MOST_PEEKED {
        return !found.is_empty();
    }
    let stance = Stance::of(tick);
    let gaze = match mind.gaze.as_ref().zip(mind.memory.as_ref()) {
        Some((gaze, memory)) => gaze.ahead(&stance, memory, tick),
        None => Gaze::new(&stance, tick.now_s),
    };
    let eye = &gaze.orientation(&stance, tick, view.scenes).eye;
    let luck = |entity| mind.awareness.eased_luck(entity, luck(tick.seed, agent.id, entity));
    Viewpoint { view, eye }.glimpses_any(found, &luck, work)
}
