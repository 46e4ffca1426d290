//! Errors of direction and distance.
//!
//! The constants marked "fitted" were fitted to Yost & Zhong (2014) and Saddler & McDermott (2024),
//! or to the study that they name, so agreement with those is no validation. Others without a source
//! are Limen's own.

use std::ops::Range;

use crate::geometry::{Angles, wrap_deg};
use crate::hearing::detection::Incoming;
use crate::hearing::ear::{Sensitivity, erb_hz};
use crate::math::bands::{Bands, CENTRES_HZ, band_width_hz};
use crate::math::random::Draws;
use crate::world::{Agent, DeafEar, Protector};

/// The evidence, in ERBs, at which the variance is twice its least. Fitted.
const HALF_EVIDENCE_ERBS: f64 = 4.0;
/// The signal-to-noise ratio at which a band gives half its evidence. Fitted.
const HALF_SNR: f64 = 40.0;
/// The worth of level differences beside time differences. Fitted.
const LEVEL_CUE_WEIGHT: f64 = 0.8;
/// The ERBs that a pure tone counts for. Fitted.
const TONE_ERBS: f64 = 0.5;
/// The worth of the pinna's bands to a listener with one ear, who has no other cue (Agterberg et
/// al. 2014). Fitted to Yoshida et al. (2025).
const MONAURAL_WEIGHT: f64 = 0.008;
/// Such a listener hears sounds this share of the way towards the good ear. Fitted to Slattery &
/// Middlebrooks (1994).
const MONAURAL_PULL: f64 = 0.5;
/// The precedence effect leaves this much of a sound's own echoes to act as noise. An estimate.
const ECHO_WEIGHT: f64 = 0.03;
/// Time differences serve between these frequencies (Brughera, Dunai & Hartmann 2013).
pub const LOWEST_TIME_CUE_HZ: f64 = 90.0;
pub const HIGHEST_TIME_CUE_HZ: f64 = 1400.0;
/// The pinna tells front from back between these.
const PINNA_CUE_HZ: Range<f64> = 3500.0..11_000.0;
/// Of the logarithm of judged distance. However errors are scaled, it stays within the second.
const DISTANCE_SCATTER: f64 = 0.4;
const MOST_DISTANCE_SCATTER: f64 = 1.5;
/// The power law of distance rests on data from nearer than about this.
const POWER_LAW_REACH_M: f64 = 15.0;
/// What the formula of variance gives for a clear broadband sound.
const CLEAR_VARIANCE: f64 = 1.2;
/// The chance of swapping front and back when all is clear (Makous & Middlebrooks 1990).
const CLEAR_CONFUSION: f64 = 0.06;
/// What the whole of the pinna's cue takes from an even chance, to leave that.
const PINNA_RELIEF: f64 = 0.44;
/// It grows from the age of 20, by 12 points at 80 (Abel et al. 2000).
const CONFUSION_PER_YEAR: f64 = 0.002;
const YOUNG_YEARS: f64 = 20.0;
/// A turn of the head by this much leaves 1/e of the confusion. An estimate.
const SETTLING_TURN_DEG: f64 = 10.0;
/// The error of azimuth for a clear sound ahead, and what the side adds (after Blauert 1997).
const AHEAD_ERROR_DEG: f64 = 3.6;
const AHEAD_TO_SIDE_DEG: f64 = 6.0;
/// The same from behind.
const BEHIND_ERROR_DEG: f64 = 5.5;
const BEHIND_TO_SIDE_DEG: f64 = 4.1;
/// The error of elevation in strong noise, and what quiet takes off (after Saddler & McDermott
/// 2024).
const NOISY_ELEVATION_ERROR_DEG: f64 = 19.0;
const QUIET_ELEVATION_RELIEF_DEG: f64 = 9.0;

/// How much one sound tells about its direction.
pub struct Evidence {
    /// The error relative to that for a clear broadband sound.
    blur: f64,
    /// The chance of swapping front and back.
    pub confusion: f64,
    deaf_ear: DeafEar,
    /// The agent's `localization_error`.
    scale: f64,
}

impl Evidence {
    pub fn new(sound: &Incoming, noise: &Bands, sensitivity: &Sensitivity, agent: &Agent) -> Self {
        let (mut erbs, mut pinna_cue, mut pinna_bands) = (0.0, 0.0, 0.0);
        for (band, (&hz, power)) in CENTRES_HZ.iter().zip(sound.integrated_field()).enumerate() {
            let late = power * sound.scattered.as_ref().map_or(0.0, |share| share[band]);
            let snr = (power - late).max(0.0)
                / (noise[band] + sensitivity.band_floor[band] + ECHO_WEIGHT * late);
            let width_erbs =
                if sound.tone.is_some() { TONE_ERBS } else { band_width_hz(hz) / erb_hz(hz) };
            // Earmuffs cover the pinna (Noble 1981).
            let is_pinna_band = PINNA_CUE_HZ.contains(&hz);
            let pinna_share = f64::from(is_pinna_band && agent.protector != Protector::Earmuffs);
            let weight = match agent.deaf_ear {
                DeafEar::None if hz > HIGHEST_TIME_CUE_HZ => LEVEL_CUE_WEIGHT,
                DeafEar::None => f64::from(hz > LOWEST_TIME_CUE_HZ),
                _ => MONAURAL_WEIGHT * pinna_share,
            };
            erbs += weight * width_erbs * snr / (snr + HALF_SNR);
            if is_pinna_band {
                pinna_cue += pinna_share * snr / (snr + 1.0);
                pinna_bands += 1.0;
            }
        }
        // The rise with age includes what the old lose of the cue, so the two do not add.
        let confusion = (0.5 - PINNA_RELIEF * pinna_cue / pinna_bands)
            .max(CLEAR_CONFUSION + CONFUSION_PER_YEAR * (agent.age - YOUNG_YEARS));
        Self {
            blur: ((1.0 + HALF_EVIDENCE_ERBS / erbs.max(1e-12)) / CLEAR_VARIANCE).sqrt(),
            confusion: (confusion * agent.localization_error).min(0.5),
            scale: agent.localization_error,
            deaf_ear: agent.deaf_ear,
        }
    }

    /// A turn of the head moves a sound in front one way, and one behind the other.
    pub fn after_turning(self, span_deg: f64) -> Self {
        Self { confusion: self.confusion * libm::exp(-span_deg / SETTLING_TURN_DEG), ..self }
    }

    /// The azimuth round which guesses scatter.
    fn apparent_deg(&self, azimuth_deg: f64) -> f64 {
        let good_ear_deg = match self.deaf_ear {
            DeafEar::None => return azimuth_deg,
            DeafEar::Left => -90.0,
            DeafEar::Right => 90.0,
        };
        azimuth_deg + MONAURAL_PULL * self.scale.min(1.0) * wrap_deg(good_ear_deg - azimuth_deg)
    }

    /// Least ahead and greatest to the side.
    pub fn azimuth_error_deg(&self, azimuth_deg: f64) -> f64 {
        let side = libm::sin(azimuth_deg.to_radians());
        let clear_deg = if azimuth_deg.abs() <= 90.0 {
            AHEAD_ERROR_DEG + AHEAD_TO_SIDE_DEG * side * side
        } else {
            BEHIND_ERROR_DEG + BEHIND_TO_SIDE_DEG * side * side
        };
        (clear_deg * self.blur * self.scale).min(180.0)
    }

    fn elevation_error_deg(&self) -> f64 {
        (NOISY_ELEVATION_ERROR_DEG - QUIET_ELEVATION_RELIEF_DEG / self.blur) * self.scale
    }
}

pub struct Guess {
    pub angles: Angles,
    pub distance_m: f64,
}

impl Guess {
    /// Without draws the direction is true, and the distance is the typical misjudgement.
    pub fn new(
        evidence: &Evidence,
        truth: Angles,
        distance_m: f64,
        agent: &Agent,
        draws: Option<Draws>,
    ) -> Self {
        let distance_m = typical_distance_m(distance_m, agent);
        let Some(mut draws) = draws else { return Self { angles: truth, distance_m } };
        let mut azimuth_deg = evidence.apparent_deg(truth.azimuth_deg)
            + evidence.azimuth_error_deg(truth.azimuth_deg) * draws.normal();
        if draws.uniform() < evidence.confusion {
            azimuth_deg = 180.0 - azimuth_deg;
        }
        let mut elevation_deg =
            wrap_deg(truth.elevation_deg + evidence.elevation_error_deg() * draws.normal());
        if elevation_deg.abs() > 90.0 {
            // Over the pole and down the far side.
            (azimuth_deg, elevation_deg) = (azimuth_deg + 180.0, wrap_deg(180.0 - elevation_deg));
        }
        Self {
            angles: Angles { azimuth_deg: wrap_deg(azimuth_deg), elevation_deg },
            distance_m: distance_m * libm::exp(distance_scatter(agent) * draws.normal()),
        }
    }
}

/// The standard deviation of the logarithm of judged distance.
pub fn distance_scatter(agent: &Agent) -> f64 {
    (DISTANCE_SCATTER * agent.localization_error).min(MOST_DISTANCE_SCATTER)
}

/// A compressive power law nearby (after Zahorik, Brungart & Bronkhorst 2005), and a plain
/// underestimate beyond (Fluitt, Mermagen & Letowski 2013).
pub fn typical_distance_m(distance_m: f64, agent: &Agent) -> f64 {
    let near_m = distance_m.min(POWER_LAW_REACH_M);
    let typical_m = 1.32 * libm::pow(near_m, 0.54) + agent.distance_ratio * (distance_m - near_m);
    typical_m + (distance_m - typical_m) * (1.0 - agent.localization_error).max(0.0)
}
