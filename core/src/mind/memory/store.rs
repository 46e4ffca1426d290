//! One agent's tracks, and the rules by which they enter and leave.

use super::api::{ForgettingReason, Sensor};
use super::track::{Track, TrackKey};
use crate::state::saved;

/// The defaults are Limen's own.
const DEFAULT_CAPACITY: u32 = 32;
const DEFAULT_RETENTION_S: f64 = 30.0;

#[derive(Clone, Debug)]
pub struct Memory {
    /// Of the last call.
    pub time_s: f64,
    pub capacity: u32,
    pub retention_s: f64,
    /// By key.
    pub tracks: Vec<Track>,
    /// Earlier beliefs about subjects that have since been met as strangers, most important first.
    pub(super) aside: Vec<Track>,
}

/// How firmly the present holds on to a record.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Grip {
    /// It is hearsay about a team-mate.
    Routine,
    /// The agent is so used to the thing that it needs no record.
    Familiar,
    Ordinary,
    /// The thing is attended now.
    InHand,
}

impl Memory {
    pub fn new(time_s: f64) -> Self {
        Self {
            time_s,
            capacity: DEFAULT_CAPACITY,
            retention_s: DEFAULT_RETENTION_S,
            tracks: Vec::new(),
            aside: Vec::new(),
        }
    }

    /// Takes the settings that a request gives, and keeps the others.
    pub fn configure(&mut self, capacity: Option<u32>, retention_s: Option<f64>) {
        self.capacity = capacity.unwrap_or(self.capacity);
        self.retention_s = retention_s.unwrap_or(self.retention_s);
    }

    /// Moves on to `time_s`, and drops the records whose time is up.
    pub fn expire(&mut self, time_s: f64, mut forget: impl FnMut(&Track, ForgettingReason)) {
        self.time_s = time_s;
        let retention_s = self.retention_s;
        let has_expired = |track: &Track| time_s > track.expiry_s(retention_s);
        self.aside.retain(|track| !has_expired(track));
        self.tracks.retain_mut(|track| {
            if !has_expired(track) {
                return true;
            }
            // When a stranger is forgotten, what was believed before it was met comes back.
            let earlier = self.aside.iter().position(|it| it.key() == track.key());
            match earlier {
                Some(earlier) => *track = self.aside.remove(earlier),
                None => forget(track, ForgettingReason::Expired),
            }
            earlier.is_some()
        });
    }

    /// Drops the record of a subject, and all that is kept aside about it.
    pub fn remove(&mut self, key: TrackKey) -> Option<Track> {
        self.aside.retain(|track| track.key() != key);
        self.index_of(key).ok().map(|index| self.tracks.remove(index))
    }

    /// Whether a quarter of it is still free.
    pub fn has_room_to_spare(&self) -> bool {
        4 * self.tracks.len() < 3 * self.capacity as usize
    }

    pub fn find(&self, sensor: Sensor, subject: i64) -> Option<&Track> {
        self.index_of((subject, sensor)).ok().map(|index| &self.tracks[index])
    }

    pub fn find_mut(&mut self, sensor: Sensor, subject: i64) -> Option<&mut Track> {
        self.index_of((subject, sensor)).ok().map(|index| &mut self.tracks[index])
    }

    pub fn index_of(&self, key: TrackKey) -> Result<usize, usize> {
        self.tracks.binary_search_by_key(&key, Track::key)
    }

    /// Adds a record, or refreshes that of the same thing.
    pub fn store(&mut self, fresh: Track) -> &Track {
        let index = self.index_of(fresh.key());
        match index {
            Ok(index) => self.tracks[index].refresh(fresh),
            Err(index) => self.tracks.insert(index, fresh),
        }
        &self.tracks[index.unwrap_or_else(|index| index)]
    }

    /// Drops the least important records until the rest fit; among equals, the oldest, and then
    /// the vaguest. This is the order in which the ring of Xue et al. overwrites them.
    /// Those that are in hand go last.
    pub fn evict(
        &mut self,
        grip: impl Fn(&Track) -> Grip,
        mut forget: impl FnMut(&Track, ForgettingReason),
    ) {
        if self.tracks.len() <= self.capacity as usize {
            return;
        }
        let worth = |track: &Track| {
            let aside = self.aside.iter().find(|it| it.key() == track.key());
            let priority = aside.map_or(0.0, |it| it.priority).max(track.priority);
            let grip = grip(track);
            (grip == Grip::InHand, priority, grip, track.time_s, track.precision)
        };
        let mut ranked: Vec<_> = self.tracks.drain(..).map(|it| (worth(&it), it)).collect();
        ranked.sort_by(|a, b| b.0.partial_cmp(&a.0).unwrap_or(std::cmp::Ordering::Equal));
        for (_, track) in ranked.drain(self.capacity as usize..) {
            self.aside.retain(|it| it.key() != track.key());
            forget(&track, ForgettingReason::Evicted);
        }
        self.tracks.extend(ranked.into_iter().map(|(_, track)| track));
        self.tracks.sort_by_key(Track::key);
    }
}

impl From<saved::Memory> for Memory {
    fn from(saved::Memory { time_s, capacity, retention_s, tracks, aside }: saved::Memory) -> Self {
        let [tracks, aside] = [tracks, aside].map(|it| it.into_iter().map(Track::from).collect());
        Self { time_s, capacity, retention_s, tracks, aside }
    }
}

impl From<&Memory> for saved::Memory {
    fn from(memory: &Memory) -> Self {
        let Memory { time_s, capacity, retention_s, ref tracks, ref aside } = *memory;
        let [tracks, aside] = [tracks, aside].map(|it| it.iter().map(Into::into).collect());
        Self { time_s, capacity, retention_s, tracks, aside }
    }
}
