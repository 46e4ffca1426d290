//! How a sound reaches one listener, as it is kept in the state.
//!
//! The constants are Limen's own.

use crate::geometry::Vec3;
use crate::hearing::{Incoming, Listener, Source, Span};
use crate::math::bands::BANDS;
use crate::math::prefetch::prefetch;
use crate::state::saved;
use crate::world::spectrum::Tone;

/// A route holds until the listener has moved this share of its length, and at least this far.
const DRIFT_SHARE: f64 = 0.02;
const LEAST_DRIFT_M: f64 = 0.25;
/// The share for a lasting sound that is too faint to be noticed.
const FAINT_DRIFT_SHARE: f64 = 0.05;

/// It has the precision of its saved form, so that a restored run goes on identically.
#[derive(Clone, Debug)]
pub struct Route {
    listener: Vec3,
    field: [f32; BANDS],
    scattered: Option<[f32; BANDS]>,
    calm: Option<Box<[f32; BANDS]>>,
    /// In the world's axes.
    direction: saved::Triple,
    distance_m: f64,
    delay_s: f64,
    doppler: f64,
    ring_s: f32,
    /// Of a steady or long sound.
    pub anchor: Option<Anchor>,
}

/// What the route of a lasting sound was worked out from.
#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    /// Where the sound was heard from.
    pub origin: Vec3,
    /// Of all the rest.
    pub checksum: u32,
}

/// Whether an end that has moved by `drift` still has the same route of this length.
pub fn is_within_drift(drift: Vec3, distance_m: f64) -> bool {
    drift.norm() <= (DRIFT_SHARE * distance_m).max(LEAST_DRIFT_M)
}

impl Route {
    pub fn new(incoming: &Incoming, listener: &Listener) -> Self {
        Self {
            listener: listener.transducer.position,
            field: incoming.field.map(|power| (power as f32).min(f32::MAX)),
            scattered: incoming.scattered.map(|shares| shares.map(|share| share as f32)),
            calm: incoming.calm.as_ref().map(|gains| Box::new(gains.map(|gain| gain as f32))),
            direction: listener.head.global(incoming.direction).into(),
            distance_m: incoming.distance_m,
            delay_s: incoming.delay_s,
            doppler: incoming.doppler,
            ring_s: incoming.span.map_or(0.0, |span| span.ring_s as f32),
            anchor: None,
        }
    }

    pub fn holds_at(&self, ears: Vec3) -> bool {
        is_within_drift(ears - self.listener, self.distance_m)
    }

    /// The same for a lasting sound that is now heard from `origin`. `checksum` is given the two
    /// ends and the length.
    pub fn holds_between(
        &self,
        [ears, origin]: [Vec3; 2],
        is_faint: bool,
        checksum: impl FnOnce([Vec3; 2], f64) -> u32,
    ) -> bool {
        let share = if is_faint { FAINT_DRIFT_SHARE } else { DRIFT_SHARE };
        self.anchor.is_some_and(|it| {
            let drift_m = (ears - self.listener).norm() + (origin - it.origin).norm();
            drift_m <= (share * (it.origin - self.listener).norm()).max(LEAST_DRIFT_M)
                && it.checksum == checksum([self.listener, it.origin], self.distance_m)
        })
    }

    pub fn distance_m(&self) -> f64 {
        self.distance_m
    }

    pub fn delay_s(&self) -> f64 {
        self.delay_s
    }

    /// A listener's routes lie all over memory, and it goes through them in a row.
    #[inline]
    pub fn prefetch_timing(&self) {
        prefetch(&self.delay_s);
    }

    pub fn span(&self, source: &Source) -> Span {
        Span {
            onset_s: source.sound.start + self.delay_s,
            duration_s: source.emission.duration_s.unwrap_or_default(),
            ring_s: self.ring_s.into(),
        }
    }

    /// For the way in which the head is turned now.
    #[inline(always)]
    pub fn incoming(&self, source: &Source, listener: &Listener) -> Incoming {
        let field = self.field.map(f64::from);
        let shifted = |tone: Tone| Tone { hz: tone.hz * self.doppler, power: field.iter().sum() };
        Incoming {
            field,
            integrated_share: source.integrated_share,
            scattered: self.scattered.map(|shares| shares.map(f64::from)),
            calm: self.calm.as_ref().map(|gains| Box::new(gains.map(f64::from))),
            tone: source.emission.tone.map(shifted),
            direction: listener.head.local(self.direction.into()),
            span: source.start_s().map(|_| self.span(source)),
            distance_m: self.distance_m,
            delay_s: self.delay_s,
            doppler: self.doppler,
        }
    }
}

impl From<saved::Route> for Route {
    fn from(route: saved::Route) -> Self {
        Self {
            listener: route.listener_m.into(),
            field: route.field.try_into().unwrap_or_default(),
            scattered: route.scattered.try_into().ok(),
            calm: route.calm.try_into().ok(),
            direction: route.direction,
            distance_m: route.distance_m,
            delay_s: route.delay_s,
            doppler: route.doppler,
            ring_s: route.ring_s,
            anchor: route.origin_m.map(|it| Anchor { origin: it.into(), checksum: route.checksum }),
        }
    }
}

impl From<&Route> for saved::Route {
    fn from(route: &Route) -> Self {
        Self {
            listener_m: route.listener.into(),
            origin_m: route.anchor.map(|it| it.origin.into()),
            checksum: route.anchor.map_or(0, |it| it.checksum),
            field: route.field.into(),
            scattered: route.scattered.map(Vec::from).unwrap_or_default(),
            calm: route.calm.as_ref().map(|gains| gains.to_vec()).unwrap_or_default(),
            direction: route.direction,
            distance_m: route.distance_m,
            delay_s: route.delay_s,
            doppler: route.doppler,
            ring_s: route.ring_s,
        }
    }
}
