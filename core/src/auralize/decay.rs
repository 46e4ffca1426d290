//! How fast sound dies away: by statistics, and as measured on a response.

use std::ops::Range;

use super::echogram::{BIN_S, Echogram};
use crate::acoustics::{Air, decay_time_s};
use crate::math::bands::{OCTAVES, Octaves, add_product, level_db};

/// The early sound of C50 (ISO 3382-1).
const EARLY_BINS: usize = 50;
/// Stands for a room in which nothing absorbs, since JSON has no infinity.
const LONGEST_S: f64 = 1e6;
/// The part of the decay that T30 is fitted to (ISO 3382-1).
const T30_DB: Range<f64> = 5.0..35.0;
/// The same for the early decay time.
const EDT_DB: Range<f64> = 0.0..10.0;

/// A space, as the statistical formulas see it.
pub struct Enclosure {
    /// 4 V / S. Zero where there are no walls.
    pub mean_free_path_m: f64,
    /// The mean over its surface, with openings as 1.
    pub absorption: Octaves,
}

impl Enclosure {
    /// 55.3 V / c (S a + 4 m V) (Sabine 1922).
    pub fn sabine_s(&self, air: &Air) -> Octaves {
        self.time_s(air, self.absorption)
    }

    /// The same with -ln(1 - a) for a (Eyring 1930).
    pub fn eyring_s(&self, air: &Air) -> Octaves {
        self.time_s(air, self.absorption.map(|share| -libm::log1p(-share.min(1.0))))
    }

    fn time_s(&self, air: &Air, wall_loss: Octaves) -> Octaves {
        let (path_m, air_per_m) = (self.mean_free_path_m, air.octave_decay_per_m());
        std::array::from_fn(|n| {
            let volume_per_area_m = path_m / 4.0 / (wall_loss[n] + air_per_m[n] * path_m);
            decay_time_s(volume_per_area_m, air.sound_speed_m_s).min(LONGEST_S)
        })
    }
}

/// The measures of ISO 3382-1.
pub struct Measures {
    pub rt60_s: Octaves,
    pub edt_s: Octaves,
    pub c50_db: Octaves,
}

impl Measures {
    pub fn of(echogram: &Echogram, sound_speed_m_s: f64) -> Self {
        let mut bins = echogram.diffuse.clone();
        for pulse in &echogram.pulses {
            let bin = (pulse.distance_m / (sound_speed_m_s * BIN_S)) as usize;
            bins.resize(bins.len().max(bin + 1), [0.0; OCTAVES]);
            add_product(&mut bins[bin], &pulse.gains, &pulse.gains);
        }
        let bins = &bins[bins.iter().position(|bin| *bin != [0.0; OCTAVES]).unwrap_or(0)..];
        let by_octave: [[f64; 3]; OCTAVES] = std::array::from_fn(|octave| {
            // What is still to come at each time (Schroeder 1965).
            let mut left: Vec<f64> = bins.iter().map(|bin| bin[octave]).collect();
            (1..left.len()).rev().for_each(|n| left[n - 1] += left[n]);
            let early: f64 = bins.iter().take(EARLY_BINS).map(|bin| bin[octave]).sum();
            let c50_db = level_db(early / left.get(EARLY_BINS).unwrap_or(&0.0));
            let fall_db = left.iter().map(|power| -level_db(power / left[0]));
            let fall_db: Vec<f64> = fall_db.take_while(|&fall_db| fall_db <= T30_DB.end).collect();
            [time_to_fall_s(&fall_db, T30_DB), time_to_fall_s(&fall_db, EDT_DB), c50_db]
        });
        let [rt60_s, edt_s, c50_db] = [0, 1, 2].map(|n| by_octave.map(|measures| measures[n]));
        Self { rt60_s, edt_s, c50_db }
    }
}

/// The time to fall by 60 dB, by the least-squares line through part of a decay.
fn time_to_fall_s(fall_db: &[f64], fitted_db: Range<f64>) -> f64 {
    let [first, end] =
        [fitted_db.start, fitted_db.end].map(|edge_db| fall_db.partition_point(|&it| it < edge_db));
    let (part, count) = (&fall_db[first..end.max(first)], end.saturating_sub(first) as f64);
    if part.last() <= part.first() {
        return 0.0;
    }
    let moment: f64 =
        (0..).zip(part).map(|(n, fall_db)| (f64::from(n) - (count - 1.0) / 2.0) * fall_db).sum();
    (60.0 * BIN_S * count * (count * count - 1.0) / 12.0 / moment).clamp(0.0, LONGEST_S)
}
