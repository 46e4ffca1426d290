//! A quick bound on how far a sound could rise above its threshold, with no auditory filters.
//!
//! Each band stands for the filters in it, and is taken to come from the best direction.

use std::sync::LazyLock;

use super::ear::{
    Release, best_gain, diffuse_gain, frontal_gain, normal_band_floor, worth_of_bands,
};
use crate::math::bands::{BANDS, Bands, power, product};
use crate::math::extremes::greater;
use crate::world::Agent;

/// Filters also pass the bands beside their own, and may take more of the sound than of the noise.
/// Limen's own.
const LEAKAGE: f64 = 1.5;
/// A tone has all of its band's power in one filter. Limen's own.
const TONE_GAIN: f64 = 2.5;
/// No audiogram is better than normal by more.
const BEST_LOSS_DB: f64 = -30.0;

/// For each band, what a unit of power in the field is worth against one background.
pub struct Prominence {
    direct: Bands,
    /// Two ears cannot tell diffuse sound from the background, so it is worth less.
    diffuse: Bands,
}

/// The prominence of a sound if it all came from one direction, and if it were all diffuse.
#[derive(Clone, Copy)]
pub struct Ceiling {
    pub direct: f64,
    pub diffuse: f64,
}

impl Ceiling {
    pub const UNBOUNDED: Self = Self { direct: f64::INFINITY, diffuse: f64::INFINITY };
}

/// The share of its worth that band `n` and the one below it each have from the other, where that is
/// heard much better. Below 100 Hz a filter spans many bands, and above 10 kHz the threshold rises
/// steeply within one. Limen's own.
fn spill(n: usize) -> f64 {
    if (8..=27).contains(&n) { 0.2 } else { 0.5 }
}

/// `band_floor` is the noise inside the ear, as a sound field.
fn weights(ambient: &Bands, band_floor: &Bands) -> Bands {
    static BEST: LazyLock<Bands> = LazyLock::new(|| product(&best_gain(), &worth_of_bands()));
    let (best, diffuse, frontal) = (&*BEST, diffuse_gain(), frontal_gain());
    let noise = |n: usize| diffuse[n] * ambient[n] + frontal[n] * band_floor[n];
    let mut weights: Bands = std::array::from_fn(|n| LEAKAGE * best[n] / noise(n));
    for n in 1..BANDS {
        weights[n] = greater(weights[n], spill(n) * weights[n - 1]);
    }
    for n in (1..BANDS).rev() {
        weights[n - 1] = greater(weights[n - 1], spill(n) * weights[n]);
    }
    weights
}

/// Bands add as independent channels.
#[inline]
fn combined(field: &Bands, weights: &Bands, is_tone: bool) -> f64 {
    let ratios = product(field, weights);
    let squares: f64 = (0..BANDS).map(|n| ratios[n] * ratios[n]).sum();
    squares.sqrt() * if is_tone { TONE_GAIN } else { 1.0 }
}

impl Prominence {
    /// `band_floor` is the noise inside the ear, as a sound field.
    pub fn new(ambient: &Bands, band_floor: &Bands) -> Self {
        static RELEASE: LazyLock<Bands> = LazyLock::new(Release::best_in_diffuse_noise);
        Self {
            direct: weights(&product(ambient, &RELEASE), band_floor),
            diffuse: weights(ambient, band_floor),
        }
    }

    /// For a listener with normal hearing.
    pub fn normal(ambient: &Bands) -> Self {
        Self::new(ambient, normal_band_floor())
    }

    /// At least the power of a sound relative to its threshold, with nothing else to mask it.
    /// `scattered` is the share of each band that is diffuse.
    #[inline]
    pub fn of(&self, field: &Bands, scattered: Option<&Bands>, is_tone: bool) -> f64 {
        let Self { direct, diffuse } = self;
        let Some(shares) = scattered else { return combined(field, direct, is_tone) };
        let weights = std::array::from_fn(|n| direct[n] + (diffuse[n] - direct[n]) * shares[n]);
        combined(field, &weights, is_tone)
    }

    /// For `share` of the power in `field`.
    pub fn ceiling(&self, field: &Bands, share: f64, is_tone: bool) -> Ceiling {
        let [direct, diffuse] =
            [&self.direct, &self.diffuse].map(|weights| share * combined(field, weights, is_tone));
        Ceiling { direct, diffuse }
    }
}

/// To this agent, no sound is more than so many times as prominent as to a normal listener.
pub fn keenness(agent: &Agent) -> f64 {
    let least_db = match agent.audiogram.iter().map(|it| it.loss).reduce(f64::min) {
        Some(least_db) => least_db,
        None if agent.loss_percentile < 50.0 => BEST_LOSS_DB,
        None => 0.0,
    };
    if agent.hearing_gain > least_db { power(agent.hearing_gain - least_db) } else { 1.0 }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;
    use crate::geometry::Vec3;
    use crate::hearing::detection::{Detector, Incoming};
    use crate::hearing::ear::Sensitivity;
    use crate::math::bands::level_db;
    use crate::world::spectrum::Tone;
    use crate::world::{DeafEar, Protector};

    /// A random walk in decibels, of which some bands may be silent.
    fn spectrum(random: &mut StdRng, mut level_db: f64, is_whole: bool) -> Bands {
        let [a, b] = [(); 2].map(|()| random.random_range(0..BANDS));
        let slope_db = random.random_range(-2.0..1.0);
        std::array::from_fn(|n| {
            level_db += slope_db + random.random_range(-3.0..3.0);
            if is_whole || (a.min(b)..=a.max(b)).contains(&n) { power(level_db) } else { 0.0 }
        })
    }

    #[test]
    fn it_bounds_the_ears_own_verdict_and_is_mostly_near_it() {
        let (mut random, mut detector) = (StdRng::seed_from_u64(1), Detector::default());
        let mut excesses_db = Vec::new();
        for n in 0..6000 {
            let agent = Agent {
                age: random.random_range(10.0..90.0),
                loss_percentile: [50.0, 50.0, 1.0, 90.0][n % 4],
                hearing_gain: [0.0, 0.0, 30.0][n % 3],
                protector: if n % 17 == 0 { Protector::Earmuffs } else { Protector::None },
                deaf_ear: if n % 19 == 0 { DeafEar::Left } else { DeafEar::None },
                ..Agent::default()
            };
            let (sensitivity, ambient_db) =
                (Sensitivity::of(&agent), random.random_range(-30.0..70.0));
            let ambient = spectrum(&mut random, ambient_db, n % 11 > 0);
            let own = Prominence::new(&ambient, &sensitivity.band_floor);
            let tone = (n % 5 == 0)
                .then(|| Tone { hz: 30.0 * libm::exp2(random.random_range(0.0..9.0)), power: 1.0 });
            let field =
                tone.map_or_else(|| spectrum(&mut random, 0.0, n % 2 == 0), |it| it.bands());
            let scattered =
                (n % 7 < 2).then(|| [random.random_range(0.0..2.0_f64).min(1.0); BANDS]);
            // Near where sounds are noticed.
            let gain = 10.0 / own.of(&field, scattered.as_ref(), tone.is_some());
            let incoming = Incoming {
                field: field.map(|it| it * gain),
                integrated_share: 1.0,
                scattered,
                calm: None,
                tone: tone.map(|it| Tone { power: gain, ..it }),
                direction: Vec3::from_fn(|_, _| random.random_range(-1.0..1.0)).normalize(),
                span: None,
                distance_m: 1.0,
                delay_s: 0.0,
                doppler: 1.0,
            };
            let normal = Prominence::normal(&ambient).of(
                &incoming.field,
                scattered.as_ref(),
                tone.is_some(),
            );
            assert!(level_db(normal * keenness(&agent)) >= 9.99, "{n}");
            // A masker makes the noise more coherent, which must not help by more than it hinders.
            let masker = Incoming {
                field: ambient.map(|it| it * power(f64::from(n as u8 % 16) - 10.0)),
                scattered: None,
                calm: None,
                tone: None,
                direction: Vec3::from_fn(|_, _| random.random_range(-1.0..1.0)).normalize(),
                ..incoming
            };
            let sounds = [incoming, masker];
            detector.judge(&sensitivity, &ambient, &sounds, None);
            assert!(detector.verdicts[0].margin_db() <= 10.0, "{n}");
            detector.judge(&sensitivity, &ambient, &sounds[..1], None);
            excesses_db.push((10.0 - detector.verdicts[0].margin_db(), n));
        }
        excesses_db.sort_by(|a, b| a.0.total_cmp(&b.0));
        assert!(excesses_db[0].0 >= 0.0, "{:?}", excesses_db[0]);
        assert!(excesses_db[3000].0 < 7.0, "{:?}", excesses_db[3000]);
    }
}
