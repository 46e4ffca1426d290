//! What every method of Auralize works from.
//!
//! Constants without a source are Limen's own.

use fearless_simd::{Level as SimdLevel, dispatch};

use super::echogram::Pulse;
use crate::acoustics::{Air, Transducer};
use crate::base::limits::Limits;
use crate::geometry::Vec3;
use crate::math::bands::{OCTAVES, Octaves, octaves_of};
use crate::math::random::{Draws, Purpose};
use crate::scene::Colliders;

/// Up to this many nepers, three terms of a series stand for the exponential.
const LARGEST_SERIES_STEP: f64 = 0.01;

/// What every method works from.
pub struct Setting<'a> {
    pub colliders: Colliders<'a>,
    pub air: &'a Air,
    pub source: Transducer,
    pub listener: Transducer,
    /// No path is longer.
    pub longest_m: f64,
    pub seed: u64,
    pub limits: &'a Limits,
}

impl Setting<'_> {
    pub fn draws(&self, purpose: Purpose, number: usize) -> Draws {
        Draws::new(self.seed, purpose, &[number as i64])
    }

    /// The share of pressure that the source sends along the unit vector `leaving`.
    pub fn emitted(&self, leaving: Vec3) -> Octaves {
        let directivity = self.source.directivity.as_ref();
        directivity.map_or([1.0; OCTAVES], |directivity| {
            octaves_of(&directivity.gain(leaving)).map(f64::sqrt)
        })
    }

    /// From an image of the source, of whose pressure the walls have left `gains`.
    #[inline]
    pub fn pulse(&self, image: Vec3, gains: Octaves, order: u32) -> Pulse {
        let offset = image - self.listener.position;
        let distance_m = offset.norm();
        let direction = if distance_m > 0.0 { offset / distance_m } else { offset };
        Pulse { distance_m, gains, direction, order }
    }

    /// Takes spreading and the air's absorption from pulses that are sorted by distance. Each
    /// starts from the loss of the one before, which saves nearly all the exponentials.
    pub fn weaken(&self, pulses: &mut [Pulse]) {
        let decay_per_m = self.air.octave_decay_per_m().map(|decay| decay / 2.0);
        let steepest = decay_per_m.into_iter().fold(0.0, f64::max);
        let (mut at_m, mut left) = (1.0, [1.0; OCTAVES]);
        dispatch!(SimdLevel::new(), _simd => for pulse in pulses.iter_mut() {
            let step_m = pulse.distance_m - at_m;
            if (step_m * steepest).abs() > LARGEST_SERIES_STEP {
                at_m = pulse.distance_m;
                left = decay_per_m.map(|decay| libm::exp(-decay * (at_m - 1.0)));
            }
            let (step_m, spread) =
                (pulse.distance_m - at_m, self.air.spreading(pulse.distance_m).sqrt());
            for ((gain, left), decay) in pulse.gains.iter_mut().zip(left).zip(decay_per_m) {
                *gain *= left * (spread * (1.0 - decay * step_m * (1.0 - decay * step_m / 2.0)));
            }
        });
    }
}
