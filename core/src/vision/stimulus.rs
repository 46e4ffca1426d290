//! A target as it reaches one eye, and how well that is resolved.
//!
//! Constants without a source are Limen's own.

use super::adaptation::{
    Adaptation, Blend, DARKEST_CD_M2, DAYLIGHT_LX, REFLECTANCE, luminance_cd_m2,
};
use super::eye::Eye;
use super::resolution::{MOTION_WINDOW_S, Resolution};
use super::target::Target;
use crate::geometry::Vec3;

/// A body's sides take from this share to all of the light that it faces. A backdrop that is lit
/// within that range does not set it off.
const SHADED_SIDE: f64 = 0.5;
/// Hue shows no finer detail than a grey of this contrast does.
const MOST_HUE_DETAIL: f64 = 0.3;

/// Below this, four terms of the series give an arctangent to 12 digits.
const SMALL_ANGLE_RAD: f64 = 0.04;

/// All that stands between a target's size and its visibility.
#[derive(Clone, Copy)]
pub struct Conditions {
    pub exposed: f64,
    /// The shares of contrast that pass glass and volumes, and that pass the air.
    pub transmission: f64,
    pub haze: f64,
    pub eccentricity_deg: f64,
    pub clutter: f64,
    pub target_lx: f64,
    /// None where all is lit as the target is.
    pub backdrop: Option<Backdrop>,
    /// Light that is scattered in the eye, and what earlier light has left there.
    pub glare_cd_m2: f64,
    pub afterglow_cd_m2: f64,
}

/// The light in which an ordinary surface would be as bright as what is behind a target.
#[derive(Clone, Copy)]
pub struct Backdrop {
    /// Behind its lower and its upper half.
    pub halves_lx: [f64; 2],
    /// The same for the haze in front of it.
    pub air_lx: f64,
}

impl Conditions {
    /// As by full daylight. A lamp is still seen against the dark.
    pub fn brighten(&mut self, target: &Target, light_gain: f64) {
        self.target_lx = DAYLIGHT_LX / light_gain;
        self.backdrop = self.backdrop.filter(|_| target.is_lamp());
    }
}

/// One target before one eye.
pub struct Stimulus<'s> {
    pub eye: &'s Eye<'s>,
    pub target: &'s Target<'s>,
    pub daylight: &'s Adaptation,
    /// From the eye to the target's middle.
    pub offset: Vec3,
    pub distance_m: f64,
    pub velocity: Vec3,
}

/// A [`Resolution`], and the contrasts that gave it.
#[derive(Clone, Copy, Default)]
pub struct Resolved {
    pub resolution: Resolution,
    /// Against the backdrop, whatever lights that.
    pub contrast: f64,
}

impl<'s> Stimulus<'s> {
    #[inline]
    pub fn new(eye: &'s Eye<'s>, target: &'s Target<'s>, daylight: &'s Adaptation) -> Self {
        let offset = target.body.centre - eye.position;
        Self { eye, target, daylight, offset, distance_m: offset.norm(), velocity: target.velocity }
    }

    /// The side of a square with the solid angle that shows, to the naked eye.
    pub fn side_rad(&self, exposed: f64, magnification: f64) -> f64 {
        let area_m2 = self.target.projected_area(self.toward()) * exposed;
        let (half_m, distance_m) = (area_m2.sqrt() / 2.0, self.distance_m / magnification);
        if half_m >= SMALL_ANGLE_RAD * distance_m {
            return 2.0 * libm::atan2(half_m, distance_m);
        }
        let tangent = half_m / distance_m;
        let square = tangent * tangent;
        2.0 * tangent * (1.0 - square * (1.0 / 3.0 - square * (1.0 / 5.0 - square * (1.0 / 7.0))))
    }

    fn toward(&self) -> Vec3 {
        if self.distance_m > 0.0 { self.offset / self.distance_m } else { Vec3::x() }
    }

    pub fn resolve(&self, conditions: &Conditions) -> Resolved {
        let Self { eye: &Eye { agent, keenness, .. }, target, daylight, .. } = *self;
        let eccentricity_deg = conditions.eccentricity_deg * agent.magnification;
        let side_rad = self.side_rad(conditions.exposed, agent.magnification) * agent.acuity;
        let colours = target.colours();
        let gain = agent.light_gain * colours.map_or(1.0, |it| it.reflectance / REFLECTANCE);
        let veil_cd_m2 = conditions.glare_cd_m2 * agent.light_gain + conditions.afterglow_cd_m2;
        let (own_cd_m2, passed) = (
            luminance_cd_m2(conditions.target_lx * gain),
            conditions.transmission * conditions.haze,
        );

        // What shows on the target is seen in its own light.
        let veiled_cd_m2 = own_cd_m2 + veil_cd_m2;
        let own = target.adaptation_to(veiled_cd_m2);
        let own_share = if veil_cd_m2 > 0.0 { passed * own_cd_m2 / veiled_cd_m2 } else { passed };
        let (mut contrast, mut detail_contrast) = (target.contrast(), target.contrast());
        if let Some(colours) = colours.filter(|_| veiled_cd_m2 > 0.0 && side_rad > 0.0) {
            let hue = colours.hue_excess(veiled_cd_m2, side_rad, eccentricity_deg)
                * own.threshold(side_rad, eccentricity_deg);
            contrast = libm::hypot(contrast, if hue.is_finite() { hue } else { 0.0 });
            detail_contrast = contrast.min(detail_contrast.max(MOST_HUE_DETAIL));
        }
        let detail_contrast = detail_contrast * own_share;

        // The target as a whole is seen against what is behind it.
        let mut against = Against {
            adaptation: own,
            contrast: contrast * own_share,
            clutter_share: own_share,
            outline_rad: f64::INFINITY,
        };
        if let Some(backdrop) = conditions.backdrop.filter(|_| !target.is_lamp()) {
            let [lower, upper, air] =
                [backdrop.halves_lx[0], backdrop.halves_lx[1], backdrop.air_lx]
                    .map(|lux| luminance_cd_m2(lux * gain));
            let behind_cd_m2 = (lower + upper) / 2.0;
            let background_cd_m2 =
                (air + (behind_cd_m2 - air) * conditions.haze + veil_cd_m2).max(DARKEST_CD_M2);
            let [lower, upper] =
                [lower, upper].map(|it| it.clamp(SHADED_SIDE * own_cd_m2, own_cd_m2) - it);
            let mean = |a: f64, b: f64| (a.abs() + b.abs()) / 2.0;
            let (share, adaptation) = (passed / background_cd_m2, Adaptation::to(background_cd_m2));
            let outline = (share * mean(lower.min(0.0), upper.min(0.0))).min(1.0);
            against = Against {
                contrast: share * libm::hypot(contrast * own_cd_m2, mean(lower, upper)),
                clutter_share: share * behind_cd_m2,
                outline_rad: adaptation.detail_off_axis_rad(daylight, outline, eccentricity_deg),
                adaptation,
            };
        }

        let in_clutter = |clutter| {
            against.adaptation.for_detection(against.contrast, clutter, keenness, eccentricity_deg)
        };
        let [by_day, mut excess] = Blend::excesses([
            daylight.for_detail(detail_contrast, eccentricity_deg),
            in_clutter(conditions.clutter * against.clutter_share),
        ]);
        let detail_rad =
            own.detail_given_day_rad(daylight, by_day, detail_contrast, eccentricity_deg);
        let moving = self.velocity != Vec3::zeros() && {
            let speed_m_s = self.velocity.cross(&self.toward()).norm();
            let shift_rad = speed_m_s * MOTION_WINDOW_S * agent.magnification / self.distance_m;
            shift_rad * agent.acuity > detail_rad.min(against.outline_rad)
        };
        // Motion breaks camouflage.
        if moving && conditions.clutter > 0.0 {
            excess = in_clutter(0.0).excess();
        }
        let resolution = Resolution {
            size: side_rad * excess.sqrt()
                / against.adaptation.ricco_rad(keenness, eccentricity_deg),
            cycles: side_rad / (2.0 * detail_rad),
            outline_cycles: side_rad / (2.0 * against.outline_rad),
            moving,
            glow: self.glow(conditions, veil_cd_m2),
        };
        Resolved { resolution, contrast: against.contrast }
    }

    /// The strength of the light that a lamp sends to the eye.
    fn glow(&self, conditions: &Conditions, veil_cd_m2: f64) -> f64 {
        let Self { eye: &Eye { agent, keenness, position, .. }, target, .. } = *self;
        let (true, Some(lamp), Some(backdrop)) =
            (target.is_lamp(), target.lamp(), conditions.backdrop)
        else {
            return 0.0;
        };
        let arriving = conditions.exposed * conditions.transmission * conditions.haze;
        let optics = agent.light_gain * agent.magnification * agent.magnification;
        let background_cd_m2 =
            luminance_cd_m2(backdrop.halves_lx[0] * agent.light_gain) + veil_cd_m2;
        Adaptation::to(background_cd_m2).point_strength(
            lamp.glare_lx(position) * arriving * optics,
            background_cd_m2,
            keenness,
            conditions.eccentricity_deg * agent.magnification,
        )
    }
}

/// A target against its background.
struct Against {
    adaptation: Adaptation,
    contrast: f64,
    /// The share of the background's own contrast that reaches the eye.
    clutter_share: f64,
    /// The finest detail of a dark outline.
    outline_rad: f64,
}
