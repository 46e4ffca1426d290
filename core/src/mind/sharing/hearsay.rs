//! Word on its way from a team-mate, and what the listener makes of it.
//!
//! The constants are Limen's own.

use crate::geometry::Vec3;
use crate::mind::awareness::Awareness;
use crate::mind::events::{Event, EventKind};
use crate::mind::memory::{Facts, Memory, Sensor, Track};
use crate::mind::tick::AgentTick;
use crate::state::saved;
use crate::world::{Agent, Level};

/// Word that is due waits this long for a teller that a tick leaves out.
const PATIENCE_S: f64 = 1.0;
/// Word of a thing is news again when none has come for this long.
const SILENCE_S: f64 = 5.0;

/// What a team-mate has said, on its way.
#[derive(Clone, Debug)]
pub struct Hearsay {
    pub(super) arrival_s: f64,
    pub(super) track: Track,
}

/// Moves the hearsay that is due into `memory`. `present` are the agents of this tick, by id: a
/// teller that is no longer among them never finishes.
pub fn deliver_hearsay(
    hearsay: &mut Vec<Hearsay>,
    present: &[&Agent],
    memory: &mut Memory,
    awareness: &Awareness,
    tick: &AgentTick,
    events: &mut Vec<Event>,
) {
    let is_there = |told: &Hearsay| {
        let teller = present.binary_search_by_key(&told.track.teller, |agent| Some(agent.id));
        teller.is_ok_and(|index| present[index].world == tick.agent.world)
    };
    let is_due = |told: &mut Hearsay| told.arrival_s <= tick.now_s && is_there(told);
    for told in hearsay.extract_if(.., is_due) {
        let (key, time_s) = (told.track.key(), told.arrival_s.max(tick.before_s));
        if told.track.time_s <= tick.now_s
            && would_take(&told.track, memory, awareness, tick)
            && take(told, memory, tick.position)
            && let Some(track) = memory.find(key.1, key.0)
        {
            events.push(Event { level: track.level, ..tick.event(EventKind::Told, time_s, track) });
        }
    }
    hearsay.retain(|told| tick.now_s < told.arrival_s + PATIENCE_S);
}

/// Whether hearsay would add anything.
pub(super) fn would_take(
    told: &Track,
    memory: &Memory,
    awareness: &Awareness,
    tick: &AgentTick,
) -> bool {
    let own = memory.find(told.sensor, told.subject);
    is_of_use(told, own, memory, tick)
        && (own.is_some() || !awareness.takes_for_granted(told, tick))
}

/// The part of that which does not depend on where the thing is. `own` is the listener's record.
/// Hearsay pushes out only what is less important, or a team that knows more than one memory holds
/// would churn for ever.
pub(super) fn is_of_use(
    told: &Track,
    own: Option<&Track>,
    memory: &Memory,
    tick: &AgentTick,
) -> bool {
    let adds = match own {
        Some(own) => told.freshness() > own.freshness() || told.level > own.level,
        None if tick.now_s > told.expiry_s(memory.retention_s) => false,
        None => {
            memory.tracks.len() < memory.capacity as usize
                || memory.tracks.iter().any(|track| track.priority < told.priority)
        }
    };
    let is_about_itself = || {
        tick.agent.owns(told.owner)
            || told.sensor == Sensor::Sight && tick.agent.owns(Some(told.subject))
    };
    let [kind, team] =
        [&told.kind, &told.team].map(|label| Some(label).filter(|it| !it.is_empty()));
    adds && !is_about_itself() && !tick.task.ignores(kind, team)
}

/// Gives whether it is news, as against the latest position of what is already known.
fn take(Hearsay { arrival_s, track: told }: Hearsay, memory: &mut Memory, ears: Vec3) -> bool {
    let Some(own) = memory.find_mut(told.sensor, told.subject) else {
        memory.store(told);
        return true;
    };
    let follows_silence = told.time_s - own.time_s > SILENCE_S + (arrival_s - told.time_s);
    if told.sensor == Sensor::Hearing {
        let is_news = follows_silence || !told.kind.is_empty() && told.kind != own.kind;
        memory.store(told);
        return is_news;
    }
    let (known, is_fresher) = (own.level, told.freshness() > own.freshness());
    let [earlier, later] = if is_fresher { [&*own, &told] } else { [&told, &*own] };
    let is_expected = earlier.expects(later.position, later.time_s, ears);
    let is_recognised = known.min(told.level) >= Level::Recognised && told.kind == own.kind;
    let goes_on = told.teller == own.teller && told.level >= known && !follows_silence;
    let is_same = is_expected || is_recognised || goes_on;
    // Where two differ about what a thing is, the later good look counts.
    let knows_better = match known < Level::Recognised {
        true => told.level >= known,
        false if told.level < Level::Recognised => false,
        false => told.recognised_s > own.recognised_s || is_recognised && told.level > known,
    };
    let facts = (knows_better || !is_same).then(|| Facts::of_track(&told));
    if !is_fresher {
        let changes = facts.filter(|_| is_same).map(|facts| own.revise(facts));
        return own.level > known || changes.is_some_and(|changes| !changes.is_empty());
    }
    let revision = memory.observe(told.clone(), facts, is_same);
    revision.is_new
        || revision.track.level > known
        || !revision.changes.is_empty()
        || follows_silence && !is_expected
}

/// Adds `news` to what an agent is being told.
pub fn queue_hearsay(hearsay: &mut Vec<Hearsay>, news: Vec<Hearsay>) {
    hearsay.extend(news);
    hearsay.sort_by_key(|told| told.track.key());
}

impl From<saved::Hearsay> for Hearsay {
    fn from(saved::Hearsay { arrival_s, track }: saved::Hearsay) -> Self {
        Self { arrival_s, track: track.into() }
    }
}

impl From<&Hearsay> for saved::Hearsay {
    fn from(Hearsay { arrival_s, track }: &Hearsay) -> Self {
        Self { arrival_s: *arrival_s, track: track.into() }
    }
}
