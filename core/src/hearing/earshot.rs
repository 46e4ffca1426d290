//! How far listeners could hear, at most.

use std::collections::BTreeMap;

use super::prominence::keenness;
use crate::geometry::{Bounds, ROUNDING_M, Vec3};
use crate::math::bands::power;
use crate::world::{Agent, Frame};

/// As much of a listener as it takes to tell whether a sound could reach it.
#[derive(Clone, Copy)]
pub struct Earshot {
    pub position: Vec3,
    pub range_m: f64,
    /// The least power that it could hear: 0 dB SPL, less its gain.
    pub(super) faintest: f64,
    /// See [`keenness`].
    pub keenness: f64,
}

impl Earshot {
    pub fn of(agent: &Agent, frame: Frame) -> Self {
        Self {
            position: frame.vector_in(agent.position),
            range_m: agent.hearing_range_m(frame),
            faintest: if agent.hearing_gain == 0.0 { 1.0 } else { power(-agent.hearing_gain) },
            keenness: keenness(agent),
        }
    }
}

/// Where some listeners are, by their range and the least power that they could hear. Both are
/// rounded to powers of two, so that there are few kinds.
pub struct Audience(BTreeMap<[i32; 2], Bounds>);

impl Audience {
    pub fn of(listeners: impl Iterator<Item = Earshot>) -> Self {
        let mut kinds = BTreeMap::new();
        for Earshot { position, range_m, faintest, .. } in listeners {
            let kind = [range_m.min(f64::MAX), faintest].map(|it| libm::frexp(it).1);
            let all = kinds.entry(kind).or_insert(Bounds::EMPTY);
            *all = all.union(&Bounds { low: position, high: position });
        }
        Self(kinds)
    }

    /// The furthest of them is no further away, unless this `power` has faded for it by then. It is the
    /// greatest of a figure for each listener, so it does not matter how they are split.
    pub(super) fn reach_m(&self, from: Vec3, power: f64) -> f64 {
        let reach_m = |(&[range, faintest], Bounds { low, high }): (&[i32; 2], &Bounds)| {
            let furthest_m = 3f64.sqrt() * (low - from).amax().max((high - from).amax());
            furthest_m.min(libm::ldexp(1.0, range)).min(libm::ldexp(power, 1 - faintest).sqrt())
        };
        self.0.iter().map(reach_m).fold(0.0, f64::max) + ROUNDING_M
    }
}
