//! What a target's strength, and the count of details across it, mean for how well it is seen.
//!
//! Constants without a source are Limen's own.

use std::f64::consts::SQRT_2;

use crate::math::exp_log::{exponential, raised};
use crate::world::Level;

/// Cycles across the target for an even chance of each level: the ACQUIRE criteria
/// (Sjaardema, Smith & Birch 2015). The first only places detection on the scale of visibility.
const DETECT_CYCLES: f64 = 0.75;
const RECOGNISE_CYCLES: f64 = 3.0;
const IDENTIFY_CYCLES: f64 = 6.0;
/// A target moves if it shifts by one detail in this time.
pub const MOTION_WINDOW_S: f64 = 0.5;
/// Motion divides the size that detection needs by this.
const MOTION_GAIN: f64 = 2.0;
/// What serves one level alone counts for at most this share of the cycles of the next.
const CAP_SHARE: f64 = 0.9;

/// The share of contrast that the air leaves (Koschmieder).
pub fn haze(distance_m: f64, visual_range_m: f64) -> f64 {
    exponential(-3.912 * distance_m / visual_range_m)
}

/// How well a target is resolved.
#[derive(Clone, Copy, Default)]
pub struct Resolution {
    /// Its size, as a multiple of the least that would be detected at rest.
    pub size: f64,
    /// Across what shows on it.
    pub cycles: f64,
    /// Across its outline against a brighter backdrop, which tells its kind but not its team.
    pub outline_cycles: f64,
    /// Motion helps detection, and does nothing for recognition.
    pub moving: bool,
    /// The strength of a light, which likewise serves detection alone.
    pub glow: f64,
}

impl Resolution {
    /// Xue's visibility, which is 0.3 at recognition and 0.7 at identification.
    pub fn visibility(&self) -> f64 {
        let mut detected = DETECT_CYCLES * self.size;
        if self.moving && detected < RECOGNISE_CYCLES {
            // Takes half the detection criterion to the whole.
            detected = RECOGNISE_CYCLES * raised(detected / RECOGNISE_CYCLES, 2.0 / 3.0);
        }
        let detected = detected.max(DETECT_CYCLES * self.glow).min(CAP_SHARE * RECOGNISE_CYCLES);
        let outline = self.outline_cycles.min(CAP_SHARE * IDENTIFY_CYCLES);
        let cycles = self.usable(self.cycles.max(outline)).max(detected);
        // ln(7/3) / ln(sqrt 2).
        const STEEPNESS: f64 = 2.444_784_842_672_896;
        1.0 / (1.0 + raised(RECOGNISE_CYCLES * SQRT_2 / cycles, STEEPNESS))
    }

    /// What is barely detected shows no detail, however large it is.
    fn usable(&self, cycles: f64) -> f64 {
        cycles.min(DETECT_CYCLES * self.size * self.size)
    }

    /// As a multiple of what gives an even chance of `level`.
    pub fn strength(&self, level: Level) -> f64 {
        match level {
            Level::Unseen | Level::Detected => {
                self.glow.max(self.size * if self.moving { MOTION_GAIN } else { 1.0 })
            }
            Level::Recognised => {
                self.usable(self.cycles.max(self.outline_cycles)) / RECOGNISE_CYCLES
            }
            Level::Understood => self.usable(self.cycles) / IDENTIFY_CYCLES,
        }
    }

    /// A cheap test, which holds only where [`Self::level`] is unseen for this and any worse one.
    #[inline]
    pub fn is_hopeless(&self, luck: impl FnOnce() -> f64) -> bool {
        // Below a strength of 1, the odds are under its power of 2.5.
        let strength = self.strength(Level::Detected) * (1.0 + 1e-9);
        let odds = strength * strength * strength.sqrt();
        strength < 1.0 && odds < luck() * (1.0 + odds)
    }

    /// The highest level whose chance is at least `luck`. A luck of 0.5 gives sharp thresholds.
    pub fn level(&self, luck: f64) -> Level {
        let reached = |level: &Level| match self.strength(*level) {
            // The chance is one half at a strength of 1, which settles most cases.
            strength if (strength >= 1.0) == (luck <= 0.5) => strength >= 1.0,
            strength => probability(strength) >= luck,
        };
        [Level::Detected, Level::Recognised, Level::Understood]
            .into_iter()
            .take_while(reached)
            .last()
            .unwrap_or(Level::Unseen)
    }
}

/// The target transfer probability function (Sjaardema, Smith & Birch 2015).
fn probability(strength: f64) -> f64 {
    1.0 / (1.0 + raised(strength, -(2.7 + 0.7 * strength)))
}
