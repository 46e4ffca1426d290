//! Team-mates tell each other what they have perceived at first hand.

use super::events::{Event, EventKind};
use super::tick::AgentTick;
use crate::geometry::{Bounds, ROUNDING_M, Vec3};
use crate::mind::memory::{Memory, Track};
use crate::state::saved;
use crate::world::PerWorld;

/// About as far as a raised voice carries. Limen's own.
const SHARE_RANGE_M: f64 = 30.0;

/// What a team-mate has said, on its way.
#[derive(Clone, Debug)]
pub struct Hearsay {
    arrival_s: f64,
    track: Track,
}

/// An agent that may tell, or be told.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub tick: &'a AgentTick<'a>,
    pub memory: &'a Memory,
    /// What it is being told, by the key of the track.
    pub hearsay: &'a [Hearsay],
}

/// The agents of one tick that have a team, by where they are.
pub struct Teams<'a> {
    speakers: PerWorld<Member<'a>>,
    longest_range_m: f64,
}

fn range_m(tick: &AgentTick) -> f64 {
    tick.metres_or(tick.task.share_range, SHARE_RANGE_M)
}

impl<'a> Teams<'a> {
    pub fn new(agents: impl Iterator<Item = Member<'a>> + Clone) -> Self {
        let speakers =
            agents.filter(|Member { tick, .. }| !tick.agent.team.is_empty() && range_m(tick) > 0.0);
        Self {
            longest_range_m: speakers
                .clone()
                .map(|Member { tick, .. }| range_m(tick))
                .fold(0.0, f64::max),
            speakers: PerWorld::new(
                speakers.map(|speaker| (speaker.tick.agent.world, speaker)),
                |Member { tick, .. }| Bounds::around(tick.position, Vec3::zeros()),
            ),
        }
    }

    /// What team-mates in range start to tell this agent: whatever is newer than what it knows,
    /// one message at a time for each subject, and no more than its memory could hold.
    pub fn news_for(&self, listener: Member) -> Vec<Hearsay> {
        let Member { tick, memory, hearsay } = listener;
        if tick.agent.team.is_empty() {
            return Vec::new();
        }
        let (speakers, mut near) = (self.speakers.get(tick.agent.world), Vec::new());
        speakers.near_point(tick.position, self.longest_range_m + ROUNDING_M, &mut near);
        let mates = near.iter().map(|&index| speakers.items()[index]).filter(
            |Member { tick: mate, .. }| {
                mate.agent.id != tick.agent.id
                    && mate.agent.team == tick.agent.team
                    && (mate.position - tick.position).norm() <= range_m(mate)
            },
        );
        let on_its_way = |track: &Track| {
            hearsay.binary_search_by_key(&track.key(), |told| told.track.key()).is_ok()
        };
        let mut news: Vec<(&AgentTick, &Track)> = mates
            .flat_map(|mate| mate.memory.tracks.iter().map(move |track| (mate.tick, track)))
            .filter(|(_, track)| {
                track.teller.is_none()
                    && !on_its_way(track)
                    && would_take(memory, track, tick.now_s)
            })
            .collect();
        news.sort_by(|(_, a), (_, b)| a.key().cmp(&b.key()).then(b.time_s.total_cmp(&a.time_s)));
        news.dedup_by_key(|(_, track)| track.key());
        news.sort_by(|(_, a), (_, b)| {
            b.priority.total_cmp(&a.priority).then(b.time_s.total_cmp(&a.time_s))
        });
        news.truncate((memory.capacity as usize).saturating_sub(hearsay.len()));
        let message = |(mate, track): (&AgentTick, &Track)| Hearsay {
            arrival_s: tick.now_s + mate.task.share_delay,
            track: Track { teller: Some(mate.agent.id), ..track.clone() },
        };
        news.into_iter().map(message).collect()
    }
}

/// Moves the hearsay that has arrived into `memory`.
pub fn deliver_hearsay(
    hearsay: &mut Vec<Hearsay>,
    memory: &mut Memory,
    tick: &AgentTick,
    events: &mut Vec<Event>,
) {
    for Hearsay { arrival_s, track } in hearsay.extract_if(.., |told| told.arrival_s <= tick.now_s)
    {
        if track.time_s <= tick.now_s && would_take(memory, &track, tick.now_s) {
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

/// Whether hearsay would add anything. It pushes out only what is less important, or a team
/// that knows more than one memory holds would churn for ever.
fn would_take(memory: &Memory, told: &Track, time_s: f64) -> bool {
    match memory.index_of(told.key()) {
        Ok(index) => told.freshness() > memory.tracks[index].freshness(),
        Err(_) if time_s > told.expiry_s(memory.retention_s) => false,
        Err(_) => {
            memory.tracks.len() < memory.capacity as usize
                || memory.tracks.iter().any(|track| track.priority < told.priority)
        }
    }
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
