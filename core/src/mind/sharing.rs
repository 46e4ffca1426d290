//! Team-mates tell each other what they have perceived at first hand.

use super::events::{AgentTick, Event, EventKind};
use crate::geometry::{Bounds, Vec3};
use crate::state::{Hearsay, Memory, Mind, Track};
use crate::world::{PerWorld, metres_or};

const SHARE_RANGE_M: f64 = 30.0;

/// The agents of one tick that have a team, by where they are.
pub struct Teams<'a> {
    speakers: PerWorld<(&'a AgentTick<'a>, &'a Mind)>,
    longest_range_m: f64,
}

fn range_m(tick: &AgentTick) -> f64 {
    metres_or(tick.frame, tick.task.share_range, SHARE_RANGE_M)
}

impl<'a> Teams<'a> {
    pub fn new(agents: impl Iterator<Item = (&'a AgentTick<'a>, &'a Mind)> + Clone) -> Self {
        let speakers =
            agents.filter(|(tick, _)| !tick.agent.team.is_empty() && range_m(tick) > 0.0);
        Self {
            longest_range_m: speakers.clone().map(|(tick, _)| range_m(tick)).fold(0.0, f64::max),
            speakers: PerWorld::new(
                speakers.map(|speaker| (speaker.0.agent.world, speaker)),
                |(tick, _)| Bounds::around(tick.position, Vec3::zeros()),
            ),
        }
    }

    /// What team-mates in range start to tell this agent: whatever is newer than what it knows,
    /// one message at a time for each subject, and no more than its memory could hold.
    pub fn news_for(&self, tick: &AgentTick, mind: &Mind) -> Vec<Hearsay> {
        let Some(memory) = mind.memory.as_ref().filter(|_| !tick.agent.team.is_empty()) else {
            return Vec::new();
        };
        let (speakers, mut near) = (self.speakers.get(tick.agent.world), Vec::new());
        speakers.near_point(tick.position, self.longest_range_m + 1e-6, &mut near);
        let mates = near.iter().map(|&index| speakers.items()[index]).filter(|(mate, _)| {
            mate.agent.id != tick.agent.id
                && mate.agent.team == tick.agent.team
                && (mate.position - tick.position).norm() <= range_m(mate)
        });
        let on_its_way = |track: &Track| {
            mind.hearsay.binary_search_by_key(&track.key(), |told| told.track.key()).is_ok()
        };
        let mut news: Vec<(&AgentTick, &Track)> = mates
            .flat_map(|(mate, mind)| {
                mind.memory.iter().flat_map(|memory| &memory.tracks).map(move |track| (mate, track))
            })
            .filter(|(_, track)| {
                track.teller.is_none() && !on_its_way(track) && memory.would_take(track, tick.now_s)
            })
            .collect();
        news.sort_by(|(_, a), (_, b)| a.key().cmp(&b.key()).then(b.time_s.total_cmp(&a.time_s)));
        news.dedup_by_key(|(_, track)| track.key());
        news.sort_by(|(_, a), (_, b)| {
            b.priority.total_cmp(&a.priority).then(b.time_s.total_cmp(&a.time_s))
        });
        news.truncate((memory.capacity as usize).saturating_sub(mind.hearsay.len()));
        let message = |(mate, track): (&AgentTick, &Track)| Hearsay {
            arrival_s: tick.now_s + mate.task.share_delay,
            track: Track { teller: Some(mate.agent.id), ..track.clone() },
        };
        news.into_iter().map(message).collect()
    }
}

impl Memory {
    /// Whether hearsay would add anything. It pushes out only what is less important, or a team
    /// that knows more than one memory holds would churn for ever.
    fn would_take(&self, told: &Track, time_s: f64) -> bool {
        match self.index_of(told.key()) {
            Ok(index) => told.freshness() > self.tracks[index].freshness(),
            Err(_) if time_s > told.expiry_s(self.retention_s) => false,
            Err(_) => {
                self.tracks.len() < self.capacity as usize
                    || self.tracks.iter().any(|track| track.priority < told.priority)
            }
        }
    }
}

/// Moves the hearsay that has arrived into `memory`.
pub fn deliver(
    hearsay: &mut Vec<Hearsay>,
    memory: &mut Memory,
    tick: &AgentTick,
    events: &mut Vec<Event>,
) {
    for Hearsay { arrival_s, track } in hearsay.extract_if(.., |told| told.arrival_s <= tick.now_s)
    {
        if track.time_s <= tick.now_s && memory.would_take(&track, tick.now_s) {
            events.extend(
                memory
                    .index_of(track.key())
                    .is_err()
                    .then(|| tick.event(EventKind::Told, arrival_s, &track)),
            );
            memory.store(track);
        }
    }
}
