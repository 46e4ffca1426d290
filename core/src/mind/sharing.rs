//! Team-mates tell each other what they have perceived at first hand.

use super::events::{Event, EventKind, Turn};
use crate::geometry::{Bounds, Vec3};
use crate::state::{Hearsay, Memory, Mind, Trace};
use crate::world::{Worlds, metres_or};

const SHARE_RANGE_M: f64 = 30.0;

/// The agents of one tick that have a team, by where they are.
pub struct Teams<'a> {
    speakers: Worlds<(&'a Turn<'a>, &'a Mind)>,
    longest_range_m: f64,
}

fn range_m(turn: &Turn) -> f64 {
    metres_or(turn.frame, turn.task.share_range, SHARE_RANGE_M)
}

impl<'a> Teams<'a> {
    pub fn new(agents: impl Iterator<Item = (&'a Turn<'a>, &'a Mind)> + Clone) -> Self {
        let speakers =
            agents.filter(|(turn, _)| !turn.agent.team.is_empty() && range_m(turn) > 0.0);
        Self {
            longest_range_m: speakers.clone().map(|(turn, _)| range_m(turn)).fold(0.0, f64::max),
            speakers: Worlds::new(
                speakers.map(|speaker| (speaker.0.agent.world, speaker)),
                |(turn, _)| Bounds::around(turn.position, Vec3::zeros()),
            ),
        }
    }

    /// What team-mates in range start to tell this agent: whatever is newer than what it knows,
    /// one message at a time for each subject, and no more than its memory could hold.
    pub fn news_for(&self, turn: &Turn, mind: &Mind) -> Vec<Hearsay> {
        let Some(memory) = mind.memory.as_ref().filter(|_| !turn.agent.team.is_empty()) else {
            return Vec::new();
        };
        let (speakers, mut near) = (self.speakers.get(turn.agent.world), Vec::new());
        speakers.near_point(turn.position, self.longest_range_m + 1e-6, &mut near);
        let mates = near.iter().map(|&place| speakers.items()[place]).filter(|(mate, _)| {
            mate.agent.id != turn.agent.id
                && mate.agent.team == turn.agent.team
                && (mate.position - turn.position).norm() <= range_m(mate)
        });
        let on_its_way = |trace: &Trace| {
            mind.hearsay.binary_search_by_key(&trace.key(), |told| told.trace.key()).is_ok()
        };
        let mut news: Vec<(&Turn, &Trace)> = mates
            .flat_map(|(mate, mind)| {
                mind.memory.iter().flat_map(|memory| &memory.traces).map(move |trace| (mate, trace))
            })
            .filter(|(_, trace)| {
                trace.teller.is_none() && !on_its_way(trace) && memory.would_take(trace, turn.now_s)
            })
            .collect();
        news.sort_by(|(_, a), (_, b)| a.key().cmp(&b.key()).then(b.time_s.total_cmp(&a.time_s)));
        news.dedup_by_key(|(_, trace)| trace.key());
        news.sort_by(|(_, a), (_, b)| {
            b.priority.total_cmp(&a.priority).then(b.time_s.total_cmp(&a.time_s))
        });
        news.truncate((memory.capacity as usize).saturating_sub(mind.hearsay.len()));
        let message = |(mate, trace): (&Turn, &Trace)| Hearsay {
            arrival_s: turn.now_s + mate.task.share_delay,
            trace: Trace { teller: Some(mate.agent.id), ..trace.clone() },
        };
        news.into_iter().map(message).collect()
    }
}

impl Memory {
    /// Whether hearsay would add anything. It pushes out only what is less important, or a team
    /// that knows more than one memory holds would churn for ever.
    fn would_take(&self, told: &Trace, time_s: f64) -> bool {
        match self.place_of(told.key()) {
            Ok(place) => told.freshness() > self.traces[place].freshness(),
            Err(_) if time_s > told.expiry_s(self.retention_s) => false,
            Err(_) => {
                self.traces.len() < self.capacity as usize
                    || self.traces.iter().any(|trace| trace.priority < told.priority)
            }
        }
    }
}

/// Moves the hearsay that has arrived into `memory`.
pub fn deliver(
    hearsay: &mut Vec<Hearsay>,
    memory: &mut Memory,
    turn: &Turn,
    events: &mut Vec<Event>,
) {
    for Hearsay { arrival_s, trace } in hearsay.extract_if(.., |told| told.arrival_s <= turn.now_s)
    {
        if trace.time_s <= turn.now_s && memory.would_take(&trace, turn.now_s) {
            events.extend(
                memory
                    .place_of(trace.key())
                    .is_err()
                    .then(|| turn.event(EventKind::Told, arrival_s, &trace)),
            );
            memory.store(trace);
        }
    }
}
