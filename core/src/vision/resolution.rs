//! The finest detail that the eye resolves, and what a count of such details across a target means.
//!
//! Constants without a source are Limen's own.

use std::f64::consts::{PI, SQRT_2};
use std::sync::LazyLock;

use crate::math::exp_log::{exponential, raised};
use crate::world::Level;

/// Of the background whose luminance the eye adapts to.
const REFLECTANCE: f64 = 0.2;
/// Crumey's (2014) threshold stops improving below this.
const DARKEST_CD_M2: f64 = 1e-5;
/// More light than this helps no further.
const BRIGHTEST_CD_M2: f64 = 1000.0;
/// From laboratory guessing to plain seeing (Blackwell & Blackwell 1971).
const FIELD_FACTOR: f64 = 2.4;
/// The contrast that defines visual range (Koschmieder).
const CONTRAST_FLOOR: f64 = 0.02;
/// The eccentricity at which resolution halves (Geisler & Perry 1998).
const HALF_RESOLUTION_DEG: f64 = 2.3;

/// Cycles across the target for an even chance of each level: the ACQUIRE criteria
/// (Sjaardema, Smith & Birch 2015).
pub const DETECT_CYCLES: f64 = 0.75;
const RECOGNISE_CYCLES: f64 = 3.0;
const IDENTIFY_CYCLES: f64 = 6.0;
/// A target moves if it shifts by one detail in this time.
const MOTION_WINDOW_S: f64 = 0.5;
/// Motion divides the cycles that detection needs by this.
const MOTION_GAIN: f64 = 2.0;
/// However bright, a light counts for at most this share of the cycles of recognition.
const LIGHT_CAP_SHARE: f64 = 0.9;

/// The eye at one light level: Crumey (2014), equations 25, 28 and 39-44.
#[derive(Clone, Copy, PartialEq)]
pub struct Adaptation {
    /// Below the darkest level, contrast fades away.
    fade: f64,
    ricco_sr: f64,
    exponent: f64,
    least_contrast: f64,
    least_contrast_raised: f64,
    finest_rad: f64,
}

impl Adaptation {
    pub fn to_illuminance(illuminance_lx: f64) -> Self {
        Self::to_luminance(REFLECTANCE * illuminance_lx / PI)
    }

    pub fn daylight() -> Self {
        static DAYLIGHT: LazyLock<Adaptation> =
            LazyLock::new(|| Adaptation::to_luminance(BRIGHTEST_CD_M2));
        *DAYLIGHT
    }

    fn to_luminance(luminance_cd_m2: f64) -> Self {
        let luminance = luminance_cd_m2.clamp(DARKEST_CD_M2, BRIGHTEST_CD_M2);
        let (s, log) = (1.0 / luminance.sqrt().sqrt(), libm::log10(luminance));
        let ricco_root =
            (5.949e-8 * s * s - 2.389e-7 * s + 2.459e-7).sqrt() + 4.120e-4 * s - 4.225e-4;
        let large_target =
            (9.606e-6 * s * s - 4.112e-5 * s + 5.019e-5).sqrt() + 4.837e-3 * s - 4.884e-3;
        let exponent =
            if luminance >= 3.4 { 1.146 - 0.0885 * log } else { (0.8861 + 0.4 * log).max(0.6) };
        let least_contrast = (FIELD_FACTOR * large_target).max(CONTRAST_FLOOR);
        // Ward Larson, Rushmeier & Piatko (1997).
        let acuity_cycles_per_deg = 17.25 * libm::atan(1.4 * log + 0.35) + 25.72;
        Self {
            fade: (luminance_cd_m2 / DARKEST_CD_M2).min(1.0),
            ricco_sr: FIELD_FACTOR * ricco_root * ricco_root,
            exponent,
            least_contrast,
            least_contrast_raised: raised(least_contrast, exponent),
            finest_rad: (0.5 / acuity_cycles_per_deg).to_radians(),
        }
    }

    /// The side of the smallest patch that the fovea sees at this contrast; infinite if none.
    pub fn detail_rad(&self, contrast: f64) -> f64 {
        let contrast = contrast * self.fade;
        if contrast <= self.least_contrast {
            return f64::INFINITY;
        }
        let excess = raised(contrast, self.exponent) - self.least_contrast_raised;
        (self.ricco_sr / raised(excess.max(0.0), 1.0 / self.exponent)).sqrt().max(self.finest_rad)
    }

    /// Night vision is about even across the field, yet never sharper than the same spot by day.
    pub fn detail_off_axis_rad(
        &self,
        daylight: &Self,
        contrast: f64,
        eccentricity_deg: f64,
    ) -> f64 {
        let by_day = daylight.detail_rad(contrast);
        let off_axis = by_day * (1.0 + eccentricity_deg / HALF_RESOLUTION_DEG);
        if self.surely_resolves(contrast, off_axis) {
            return off_axis;
        }
        off_axis.max(if self == daylight { by_day } else { self.detail_rad(contrast) })
    }

    /// A cheap test, which holds only where [`Self::detail_rad`] is less than `detail_rad`. It takes
    /// the exponent to be one half, which is less than it ever is.
    fn surely_resolves(&self, contrast: f64, detail_rad: f64) -> bool {
        let excess_root = (contrast * self.fade).sqrt() - self.least_contrast.sqrt();
        excess_root > 0.01
            && detail_rad > self.finest_rad
            && (detail_rad * excess_root) * (detail_rad * excess_root) > self.ricco_sr
    }
}

/// The finest detail that can be seen of a target with nothing in the way, not even air, in some
/// light or any that is dimmer.
#[derive(Clone, Copy)]
pub struct DetailBound {
    by_day_rad: f64,
    as_lit_rad: f64,
}

impl DetailBound {
    pub fn new(adaptation: &Adaptation, daylight: &Adaptation, contrast: f64) -> Self {
        let by_day_rad = daylight.detail_rad(contrast);
        let is_day = adaptation == daylight;
        Self {
            by_day_rad,
            as_lit_rad: if is_day { by_day_rad } else { adaptation.detail_rad(contrast) },
        }
    }

    /// No more than [`Adaptation::detail_off_axis_rad`] gives.
    pub fn detail_rad(&self, light_gain: f64, eccentricity_deg: f64) -> f64 {
        let foveal = if light_gain == 1.0 { self.as_lit_rad } else { 0.0 };
        foveal.max(self.by_day_rad * (1.0 + eccentricity_deg * HALF_RESOLUTION_DEG.recip()))
    }
}

/// How far a point of light is above its threshold, on the scale of [`Resolution::strength`].
/// By Ricco's law only its illuminance at the eye matters (Crumey 2014).
pub fn point_strength(at_eye_lx: f64, background_lx: f64, eccentricity_deg: f64) -> f64 {
    let luminance = (REFLECTANCE * background_lx / PI).max(DARKEST_CD_M2);
    let periphery = 1.0 + eccentricity_deg / HALF_RESOLUTION_DEG;
    let area_sr = Adaptation::to_luminance(luminance)
        .ricco_sr
        .max(Adaptation::daylight().ricco_sr * periphery * periphery);
    (at_eye_lx / (area_sr * luminance)).sqrt()
}

/// The share of contrast that the air leaves (Koschmieder).
pub fn haze(distance_m: f64, visual_range_m: f64) -> f64 {
    exponential(-3.912 * distance_m / visual_range_m)
}

/// How well a target is resolved.
#[derive(Clone, Copy, Default)]
pub struct Resolution {
    pub cycles: f64,
    /// Motion halves the cycles that detection needs, and does nothing for recognition.
    pub moving: bool,
    /// The strength of a light, which likewise serves detection alone.
    pub glare: f64,
}

impl Resolution {
    /// `speed_rad_s` is across the line of sight.
    pub fn new(area_m2: f64, distance_m: f64, detail_rad: f64, speed_rad_s: f64) -> Self {
        Self {
            cycles: libm::atan2(area_m2.sqrt() / 2.0, distance_m) / detail_rad,
            moving: speed_rad_s * MOTION_WINDOW_S > detail_rad,
            glare: 0.0,
        }
    }

    /// No worse than [`Self::new`] gives, and cheaper. The speed is in m/s, and the details are
    /// those in a metre at the target.
    #[inline]
    pub fn at_most(area_m2: f64, speed_squared: f64, details_per_m: f64) -> Self {
        let moving = speed_squared * details_per_m * details_per_m
            > 1.0 / (MOTION_WINDOW_S * MOTION_WINDOW_S) - 1e-9;
        Self { cycles: 0.5 * area_m2.sqrt() * details_per_m, moving, glare: 0.0 }
    }

    /// Xue's visibility, which is 0.3 at recognition and 0.7 at identification.
    pub fn visibility(&self) -> f64 {
        let mut cycles = self.cycles;
        if self.moving && cycles < RECOGNISE_CYCLES {
            // Takes half the detection criterion to the whole, and leaves recognition where it is.
            cycles = RECOGNISE_CYCLES * raised(cycles / RECOGNISE_CYCLES, 2.0 / 3.0);
        }
        cycles = cycles.max((self.glare * DETECT_CYCLES).min(LIGHT_CAP_SHARE * RECOGNISE_CYCLES));
        // ln(7/3) / ln(sqrt 2).
        const STEEPNESS: f64 = 2.444_784_842_672_896;
        1.0 / (1.0 + raised(RECOGNISE_CYCLES * SQRT_2 / cycles, STEEPNESS))
    }

    /// The cycles as a multiple of those that give an even chance of `level`.
    pub fn strength(&self, level: Level) -> f64 {
        match level {
            Level::Unseen | Level::Detected => self
                .glare
                .max(self.cycles * (if self.moving { MOTION_GAIN } else { 1.0 } / DETECT_CYCLES)),
            Level::Recognised => self.cycles / RECOGNISE_CYCLES,
            Level::Understood => self.cycles / IDENTIFY_CYCLES,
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
pub fn probability(strength: f64) -> f64 {
    1.0 / (1.0 + raised(strength, -(2.7 + 0.7 * strength)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bound_for_one_light_holds_for_every_dimmer_one() {
        let daylight = Adaptation::daylight();
        for contrast in (0..300).map(|step| 0.02 + 1e-6 * libm::pow(1.1, f64::from(step))) {
            let mut finest_so_far_rad = f64::INFINITY;
            for step in 0..3000 {
                let adaptation =
                    Adaptation::to_illuminance(1e-6 * libm::pow(1.01, f64::from(step)));
                let detail_rad = adaptation.detail_off_axis_rad(&daylight, contrast, 0.0);
                finest_so_far_rad = finest_so_far_rad.min(detail_rad);
                let bound_rad =
                    DetailBound::new(&adaptation, &daylight, contrast).detail_rad(1.0, 0.0);
                assert!(bound_rad <= finest_so_far_rad * (1.0 + 1e-10), "{contrast} {step}");
            }
        }
    }
}
