//! The most that could be seen of a target, with nothing in the way, not even air.

use super::adaptation::{
    Adaptation, DARKEST_CD_M2, HALF_RESOLUTION_DEG, Keenness, luminance_cd_m2,
};

/// Crumey's curves are not quite monotonic, so a veil can help by a little. This covers it.
const MARGIN: f64 = 0.98;
/// Two lines of sight find the backdrop, and one may find it black.
const UNEVEN_BACKDROP: f64 = 2.0;

#[derive(Clone, Copy)]
pub struct SightBound {
    /// The least side that a casual observer detects, straight ahead and for each degree aside.
    ahead_rad: f64,
    rad_per_deg: f64,
    /// The first of those in any light, and with no least contrast.
    utmost_rad: f64,
    /// The finest detail by day, and in its own light.
    by_day_detail_rad: f64,
    as_lit_detail_rad: f64,
}

/// The growth of the least side with eccentricity, for a contrast of 1.
fn rad_per_deg(daylight: &Adaptation) -> f64 {
    daylight.ricco_rad(Keenness::CASUAL, 1.0) - daylight.ricco_rad(Keenness::CASUAL, 0.0)
}

impl SightBound {
    /// Nothing is ruled out.
    pub const NONE: Self = Self {
        ahead_rad: 0.0,
        rad_per_deg: 0.0,
        utmost_rad: 0.0,
        by_day_detail_rad: 0.0,
        as_lit_detail_rad: 0.0,
    };

    /// For a target that is lit as its background is, by the light of `adaptation` or less.
    pub fn in_even_light(adaptation: &Adaptation, daylight: &Adaptation, contrast: f64) -> Self {
        let per_excess =
            MARGIN / adaptation.for_detection(contrast, 0.0, Keenness::CASUAL, 0.0).excess().sqrt();
        Self {
            ahead_rad: adaptation.ricco_rad(Keenness::CASUAL, 0.0) * per_excess,
            rad_per_deg: (rad_per_deg(daylight) * per_excess).min(f64::MAX),
            utmost_rad: MARGIN * daylight.ricco_rad(Keenness::CASUAL, 0.0) / contrast.sqrt(),
            by_day_detail_rad: daylight.detail_rad(contrast),
            as_lit_detail_rad: MARGIN * adaptation.detail_by_contrast_rad(contrast),
        }
    }

    /// For one that has at most `brightest_lx`, before a backdrop with at least `ambient_lx`. It is
    /// plainest when lit against the dark, or dark against the light.
    pub fn in_uneven_light(
        ambient: &Adaptation,
        daylight: &Adaptation,
        contrast: f64,
        [ambient_lx, brightest_lx]: [f64; 2],
    ) -> Self {
        let silhouette = UNEVEN_BACKDROP * libm::hypot(contrast, 1.0);
        let [dimmest, brightest] = [ambient_lx, brightest_lx].map(luminance_cd_m2);
        let against = |luminance: f64| silhouette * (brightest / luminance).max(1.0);
        let lit = against(dimmest.max(DARKEST_CD_M2));
        let day_rad = daylight.ricco_rad(Keenness::CASUAL, 0.0);
        let lit_rad = ambient.ricco_rad(Keenness::CASUAL, 0.0) / lit.sqrt();
        Self {
            ahead_rad: MARGIN * lit_rad.min(day_rad / silhouette.sqrt()),
            rad_per_deg: MARGIN * rad_per_deg(daylight) / lit.sqrt(),
            utmost_rad: MARGIN * day_rad / against(dimmest).sqrt(),
            by_day_detail_rad: daylight.detail_rad(contrast.max(1.0)),
            as_lit_detail_rad: 0.0,
        }
    }

    /// No more than the side of the least patch that is detected.
    #[inline]
    pub fn side_rad(&self, keenness: Keenness, light_gain: f64, eccentricity_deg: f64) -> f64 {
        let is_ordinary = light_gain == 1.0 && keenness.factor.is_none_or(|factor| factor >= 1.0);
        keenness.least_size_share()
            * match is_ordinary {
                true => self.ahead_rad + self.rad_per_deg * eccentricity_deg,
                false => self.utmost_rad * periphery(eccentricity_deg),
            }
    }

    /// No more than [`Adaptation::detail_off_axis_rad`] gives.
    #[inline]
    pub fn detail_rad(&self, light_gain: f64, eccentricity_deg: f64) -> f64 {
        let foveal = if light_gain == 1.0 { self.as_lit_detail_rad } else { 0.0 };
        foveal.max(self.by_day_detail_rad * periphery(eccentricity_deg))
    }
}

#[inline]
fn periphery(eccentricity_deg: f64) -> f64 {
    1.0 + eccentricity_deg * HALF_RESOLUTION_DEG.recip()
}
