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
}

impl Memory {
    pub fn new(time_s: f64) -> Self {
        Self {
            time_s,
            capacity: DEFAULT_CAPACITY,
            retention_s: DEFAULT_RETENTION_S,
            tracks: Vec::new(),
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
        for track in self.tracks.extract_if(.., |track| time_s > track.expiry_s(retention_s)) {
            forget(&track, ForgettingReason::Expired);
        }
    }

    pub fn find(&self, sensor: Sensor, subject: i64) -> Option<&Track> {
        self.index_of((subject, sensor)).ok().map(|index| &self.tracks[index])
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
    /// Those that are `in_hand` go last.
    pub fn evict(
        &mut self,
        in_hand: impl Fn(&Track) -> bool,
        mut forget: impl FnMut(&Track, ForgettingReason),
    ) {
        if self.tracks.len() > self.capacity as usize {
            let worth =
                |track: &Track| (in_hand(track), track.priority, track.time_s, track.precision);
            self.tracks.sort_by(|a, b| {
                worth(b).partial_cmp(&worth(a)).unwrap_or(std::cmp::Ordering::Equal)
            });
            self.tracks
                .drain(self.capacity as usize..)
                .for_each(|track| forget(&track, ForgettingReason::Evicted));
            self.tracks.sort_by_key(Track::key);
        }
    }
}

impl From<saved::Memory> for Memory {
    fn from(saved::Memory { time_s, capacity, retention_s, tracks }: saved::Memory) -> Self {
        Self {
            time_s,
            capacity,
            retention_s,
            tracks: tracks.into_iter().map(Track::from).collect(),
        }
    }
}

impl From<&Memory> for saved::Memory {
    fn from(memory: &Memory) -> Self {
        let Memory { time_s, capacity, retention_s, ref tracks } = *memory;
        Self { time_s, capacity, retention_s, tracks: tracks.iter().map(Into::into).collect() }
    }
}
