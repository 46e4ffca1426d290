//! The rules by which records enter, fade and leave.

use super::api::{ForgettingReason, Sensor};
use crate::geometry::Vec3;
use crate::state::{Memory, Track, stored};
use crate::world::MOST_ATTRIBUTES;

const DEFAULT_CAPACITY: u32 = 32;
const DEFAULT_RETENTION_S: f64 = 30.0;
/// A thing that is out of sight is taken to keep its velocity for this long, and then to stop.
const PREDICTION_S: f64 = 5.0;
/// It may stray from that at a walking pace, plus half its own speed.
const STRAYING_M_S: f64 = 1.0;

impl Memory {
    pub fn new(time_s: f64) -> Self {
        Self {
            time_s,
            capacity: DEFAULT_CAPACITY,
            retention_s: DEFAULT_RETENTION_S,
            tracks: Vec::new(),
        }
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
        self.index_of((subject, stored(sensor))).ok().map(|index| &self.tracks[index])
    }

    pub fn index_of(&self, key: (i64, u32)) -> Result<usize, usize> {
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

impl Track {
    pub fn key(&self) -> (i64, u32) {
        (self.subject, self.sensor)
    }

    pub fn expiry_s(&self, retention_s: f64) -> f64 {
        self.time_s + retention_s * (1.0 + self.priority)
    }

    pub fn velocity(&self) -> Vec3 {
        self.velocity_m_s.map_or(Vec3::zeros(), Vec3::from)
    }

    /// Where it would be by its own motion, with no help from a lead, and the doubt of that.
    pub fn reckoned_at(&self, time_s: f64) -> (Vec3, f64) {
        (self.carried_to(time_s), self.strayed_m(self.uncertainty_m, time_s - self.time_s))
    }

    fn carried_to(&self, time_s: f64) -> Vec3 {
        Vec3::from(self.position_m) + self.velocity() * (time_s - self.time_s).min(PREDICTION_S)
    }

    fn strayed_m(&self, from_m: f32, elapsed_s: f64) -> f64 {
        libm::hypot(from_m.into(), (STRAYING_M_S + self.velocity().norm() / 2.0) * elapsed_s)
    }

    pub fn predicted_at(&self, time_s: f64) -> Vec3 {
        let carried = self.carried_to(time_s);
        self.lead.map_or(carried, |lead| {
            Vec3::from(lead.position_m) + (carried - self.carried_to(lead.time_s))
        })
    }

    /// When it was last perceived, and then when it was last taken to be heard.
    pub fn freshness(&self) -> (f64, Option<f64>) {
        (self.time_s, self.lead.map(|lead| lead.time_s))
    }

    /// Where to look for it.
    pub fn aim_at(&self, time_s: f64) -> Vec3 {
        self.predicted_at(time_s) + Vec3::z() * f64::from(self.height_m)
    }

    pub fn uncertainty_at(&self, time_s: f64) -> f64 {
        match self.lead {
            Some(lead) => self.strayed_m(lead.uncertainty_m, time_s - lead.time_s),
            None => self.strayed_m(self.uncertainty_m, time_s - self.time_s),
        }
    }

    /// Falls as a power of time, with the exponent of ACT-R's base-level decay.
    pub fn precision_at(&self, time_s: f64) -> f64 {
        self.precision / (1.0 + (time_s - self.time_s)).sqrt()
    }

    /// A poorer look updates where a thing is, but does not unlearn what it is.
    fn refresh(&mut self, mut fresh: Self) {
        for (known, new) in [(&mut self.kind, &mut fresh.kind), (&mut self.team, &mut fresh.team)] {
            if new.is_empty() {
                std::mem::swap(known, new);
            }
        }
        self.facts.retain(|known| fresh.facts.iter().all(|new| new.name != known.name));
        self.facts.append(&mut fresh.facts);
        fresh.facts = self.facts.split_off(self.facts.len().saturating_sub(MOST_ATTRIBUTES));
        *self = Self {
            priority: self.priority.max(fresh.priority),
            level: self.level.max(fresh.level),
            ..fresh
        };
    }
}
