//! The eye in one steady light: the least contrast that it detects, and the finest detail that it
//! resolves.
//!
//! Constants without a source are Limen's own.

use std::f64::consts::PI;
use std::sync::LazyLock;

use crate::math::exp_log::{exponential, raised, shares_raised};
use crate::world::Agent;

/// Of an ordinary surface.
pub const REFLECTANCE: f64 = 0.2;
/// Crumey's (2014) threshold stops improving below this.
pub const DARKEST_CD_M2: f64 = 1e-5;
/// More light than this helps no further.
const BRIGHTEST_CD_M2: f64 = 1000.0;
/// The light in which an ordinary surface is that bright.
pub const DAYLIGHT_LX: f64 = BRIGHTEST_CD_M2 * PI / REFLECTANCE;
/// The eccentricity at which resolution halves (Geisler & Perry 1998).
pub const HALF_RESOLUTION_DEG: f64 = 2.3;

/// Factors on Crumey's thresholds for small and for large things, fitted to Blackwell (1946) and to
/// Ashraf, Mantiuk & Chapiro.
const SMALL_FACTOR: f64 = 1.5;
const LARGE_FACTOR: f64 = 3.2;
/// Crumey's two thresholds in the brightest light: the root of Ricco's constant, and the contrast.
const DAY_RICCO_ROOT: f64 = 1.0386e-4;
const DAY_LARGE_TARGET: f64 = 2.5474e-3;
/// The eccentricity at which a large thing needs twice the contrast, and the rise of thresholds in
/// log units a year from an age. They are fitted to Marín-Franch et al. (2018).
const HALF_SENSITIVITY_DEG: f64 = 17.0;
const AGEING_PER_YEAR: f64 = 0.0074;
const KEENEST_AGE: f64 = 25.0;
/// The threshold that each unit of clutter brings, fitted to Schmittwilken, Wichmann & Maertens
/// (2024).
const CLUTTER_MASKING: f64 = 0.6;
/// Someone who is not searching needs this many times the area. In the dark the factor sinks, by
/// this much for each log unit below a luminance.
const CASUAL_FACTOR: f64 = 3.6;
const CASUAL_FALL: f64 = 0.85;
const CASUAL_LOG_CD_M2: f64 = -2.0;

/// From laboratory guessing to plain seeing of a detail (Blackwell & Blackwell 1971).
const FIELD_FACTOR: f64 = 2.4;
/// The contrast that defines visual range (Koschmieder).
const CONTRAST_FLOOR: f64 = 0.02;
/// Off the gaze a detail loses a contrast of (eccentricity / this) squared, out to the second
/// angle. It is fitted to Virsu & Rovamo (1979).
const DETAIL_LOSS_DEG: f64 = 160.0;
const FULL_DETAIL_LOSS_DEG: f64 = 30.0;

/// Of an ordinary surface in this light.
pub fn luminance_cd_m2(illuminance_lx: f64) -> f64 {
    REFLECTANCE * illuminance_lx / PI
}

/// How one observer's thresholds differ from those of a young searcher.
#[derive(Clone, Copy)]
pub struct Keenness {
    /// None for a casual observer.
    pub factor: Option<f64>,
    ageing: f64,
}

impl Keenness {
    pub const SEARCHER: Self = Self { factor: Some(1.0), ageing: 1.0 };
    pub const CASUAL: Self = Self { factor: None, ageing: 1.0 };

    pub fn of(agent: &Agent) -> Self {
        let log = AGEING_PER_YEAR * (agent.age - KEENEST_AGE);
        let ageing = if log > 0.0 { exponential(std::f64::consts::LN_10 * log) } else { 1.0 };
        Self { factor: agent.threshold_factor, ageing }
    }

    /// No more than the share of a casual observer's least size that this one needs, for any
    /// contrast that both can detect.
    pub fn least_size_share(&self) -> f64 {
        self.factor.map_or(1.0, |factor| (factor / CASUAL_FACTOR).sqrt())
    }
}

/// A contrast, of which the threshold of large things takes a share.
#[derive(Clone, Copy)]
pub struct Blend {
    contrast: f64,
    floor: f64,
    exponent: f64,
}

impl Blend {
    /// What is left of each for Ricco's law. Several take little longer than one.
    #[inline(always)]
    pub fn excesses<const N: usize>(blends: [Self; N]) -> [f64; N] {
        let shares =
            blends.map(|it| if it.contrast > it.floor { it.floor / it.contrast } else { 1.0 });
        let taken = shares_raised(shares, blends.map(|it| it.exponent));
        let left = shares_raised(taken.map(|it| 1.0 - it), blends.map(|it| it.exponent.recip()));
        std::array::from_fn(|n| if shares[n] < 1.0 { blends[n].contrast * left[n] } else { 0.0 })
    }

    pub fn excess(self) -> f64 {
        if self.contrast > self.floor { Self::excesses([self])[0] } else { 0.0 }
    }
}

/// Crumey (2014), equations 25, 28 and 39-44.
#[derive(Clone, Copy, PartialEq)]
pub struct Adaptation {
    /// Below the darkest level, contrast fades away.
    fade: f64,
    ricco_root: f64,
    casual_ricco_root: f64,
    large_target: f64,
    exponent: f64,
    finest_rad: f64,
}

impl Adaptation {
    pub fn daylight() -> Self {
        static DAYLIGHT: LazyLock<Adaptation> = LazyLock::new(|| Adaptation::to(BRIGHTEST_CD_M2));
        *DAYLIGHT
    }

    pub fn to(luminance_cd_m2: f64) -> Self {
        let luminance = luminance_cd_m2.clamp(DARKEST_CD_M2, BRIGHTEST_CD_M2);
        let (s, log) = (1.0 / luminance.sqrt().sqrt(), libm::log10(luminance));
        let ricco_root =
            (5.949e-8 * s * s - 2.389e-7 * s + 2.459e-7).sqrt() + 4.120e-4 * s - 4.225e-4;
        let large_target =
            (9.606e-6 * s * s - 4.112e-5 * s + 5.019e-5).sqrt() + 4.837e-3 * s - 4.884e-3;
        let exponent =
            if luminance >= 3.4 { 1.146 - 0.0885 * log } else { (0.8861 + 0.4 * log).max(0.6) };
        let casual = CASUAL_FACTOR - CASUAL_FALL * (CASUAL_LOG_CD_M2 - log).max(0.0);
        // Ward Larson, Rushmeier & Piatko (1997).
        let acuity_cycles_per_deg = 17.25 * libm::atan(1.4 * log + 0.35) + 25.72;
        Self {
            fade: (luminance_cd_m2 / DARKEST_CD_M2).min(1.0),
            ricco_root,
            casual_ricco_root: ricco_root * casual.sqrt(),
            large_target,
            exponent,
            finest_rad: (0.5 / acuity_cycles_per_deg).to_radians(),
        }
    }

    /// By Ricco's law, a small patch is detected when its contrast times its solid angle reaches
    /// the square of this.
    #[inline]
    pub fn ricco_rad(&self, keenness: Keenness, eccentricity_deg: f64) -> f64 {
        let aside = DAY_RICCO_ROOT / HALF_RESOLUTION_DEG * eccentricity_deg;
        SMALL_FACTOR.sqrt()
            * match keenness.factor {
                Some(_) => self.ricco_root + aside,
                None => self.casual_ricco_root + CASUAL_FACTOR.sqrt() * aside,
            }
    }

    #[inline]
    fn floor(&self, eccentricity_deg: f64) -> f64 {
        LARGE_FACTOR
            * (self.large_target + DAY_LARGE_TARGET / HALF_SENSITIVITY_DEG * eccentricity_deg)
    }

    /// The contrast at which a young searcher detects a patch half of the time.
    pub fn threshold(&self, side_rad: f64, eccentricity_deg: f64) -> f64 {
        let small = self.ricco_rad(Keenness::SEARCHER, eccentricity_deg) / side_rad;
        let [small, large] =
            [small * small, self.floor(eccentricity_deg)].map(|it| raised(it, self.exponent));
        raised(small + large, 1.0 / self.exponent) / self.fade
    }

    /// A contrast as it counts towards detection.
    #[inline]
    pub fn for_detection(
        &self,
        contrast: f64,
        clutter: f64,
        keenness: Keenness,
        eccentricity_deg: f64,
    ) -> Blend {
        let mut contrast = keenness.factor.map_or(contrast, |factor| contrast / factor);
        if clutter > 0.0 {
            let masked = CLUTTER_MASKING * clutter;
            contrast = (contrast * contrast - masked * masked).max(0.0).sqrt();
        }
        let contrast = contrast * self.fade / keenness.ageing;
        Blend { contrast, floor: self.floor(eccentricity_deg), exponent: self.exponent }
    }

    /// How far a point of light is above its threshold, as a multiple of the least size. Only its
    /// illuminance at the eye matters. `luminance_cd_m2` is that of this adaptation.
    pub fn point_strength(
        &self,
        at_eye_lx: f64,
        luminance_cd_m2: f64,
        keenness: Keenness,
        eccentricity_deg: f64,
    ) -> f64 {
        let dulling = keenness.factor.unwrap_or(1.0) * keenness.ageing;
        (at_eye_lx / (luminance_cd_m2.max(DARKEST_CD_M2) * dulling)).sqrt()
            / self.ricco_rad(keenness, eccentricity_deg)
    }

    /// The side of the smallest detail that the fovea makes out at this contrast; infinite if none.
    pub fn detail_rad(&self, contrast: f64) -> f64 {
        self.detail_for_excess_rad(self.for_detail(contrast, 0.0).excess())
    }

    /// The same with no limit of acuity, which even a veil makes finer.
    pub fn detail_by_contrast_rad(&self, contrast: f64) -> f64 {
        (self.detail_sr() / self.for_detail(contrast, 0.0).excess()).sqrt()
    }

    /// A contrast as it counts towards recognition.
    #[inline]
    pub fn for_detail(&self, contrast: f64, eccentricity_deg: f64) -> Blend {
        let loss_root = eccentricity_deg.min(FULL_DETAIL_LOSS_DEG) * DETAIL_LOSS_DEG.recip();
        Blend {
            contrast: contrast * self.fade - loss_root * loss_root,
            floor: least_detail_contrast(self.large_target),
            exponent: self.exponent,
        }
    }

    #[inline]
    fn detail_for_excess_rad(&self, excess: f64) -> f64 {
        (self.detail_sr() / excess).sqrt().max(self.finest_rad)
    }

    fn detail_sr(&self) -> f64 {
        FIELD_FACTOR * self.ricco_root * self.ricco_root
    }

    /// Night vision is about even across the field, yet never sharper than the same spot by day.
    pub fn detail_off_axis_rad(
        &self,
        daylight: &Self,
        contrast: f64,
        eccentricity_deg: f64,
    ) -> f64 {
        let by_day = daylight.for_detail(contrast, eccentricity_deg).excess();
        self.detail_given_day_rad(daylight, by_day, contrast, eccentricity_deg)
    }

    /// The same, given the excess of that contrast by day.
    #[inline]
    pub fn detail_given_day_rad(
        &self,
        daylight: &Self,
        by_day: f64,
        contrast: f64,
        eccentricity_deg: f64,
    ) -> f64 {
        let off_axis = daylight.detail_for_excess_rad(by_day)
            * (1.0 + eccentricity_deg * HALF_RESOLUTION_DEG.recip());
        if self == daylight || self.surely_resolves(contrast, off_axis) {
            return off_axis;
        }
        off_axis.max(self.detail_rad(contrast))
    }

    /// A cheap test, which holds only where [`Self::detail_rad`] is less than `detail_rad`. It takes
    /// the exponent to be one half, which is less than it ever is.
    fn surely_resolves(&self, contrast: f64, detail_rad: f64) -> bool {
        let excess_root =
            (contrast * self.fade).sqrt() - least_detail_contrast(self.large_target).sqrt();
        excess_root > 0.01
            && detail_rad > self.finest_rad
            && (detail_rad * excess_root) * (detail_rad * excess_root) > self.detail_sr()
    }
}

fn least_detail_contrast(large_target: f64) -> f64 {
    (FIELD_FACTOR * large_target).max(CONTRAST_FLOOR)
}
