//! The contrast between two colours, in the eye's three channels.

use std::f64::consts::PI;

use crate::geometry::Vec3;

/// From linear red, green and blue to the long, medium and short cones: Viénot, Brettel & Mollon
/// (1999), with each row scaled so that white is 1.
const CONES: [[f64; 3]; 3] =
    [[0.2729, 0.6642, 0.0629], [0.1002, 0.7876, 0.1122], [0.0178, 0.1096, 0.8726]];
/// The long cones' share of luminance, from the same.
const LONG_SHARE: f64 = 0.655;
/// No real surface gives a cone less. Limen's own.
const BLACKEST: f64 = 0.01;
/// Colour thresholds rise below the first luminance. Below the second, which is Limen's own, colour
/// is lost.
const DIM_CD_M2: f64 = 30.0;
const COLOURLESS_CD_M2: f64 = 0.005;

/// The constants are fitted to Ashraf, Mantiuk & Chapiro, and to Hansen et al. (2009).
struct Channel {
    least_contrast: f64,
    /// The diameter, and the eccentricity, at which the threshold is doubled.
    small_arcmin: f64,
    aside_deg: f64,
}

const RED_GREEN: Channel = Channel { least_contrast: 0.0019, small_arcmin: 21.0, aside_deg: 2.0 };
const VIOLET: Channel = Channel { least_contrast: 0.0086, small_arcmin: 39.0, aside_deg: 3.6 };

/// One colour on another, in the same light.
#[derive(Clone, Copy)]
pub struct ColourContrast {
    /// Of the background.
    pub reflectance: f64,
    pub grey: f64,
    red_green: f64,
    violet: f64,
}

impl ColourContrast {
    pub fn new(colour: [f64; 3], background: [f64; 3]) -> Self {
        let cones = |rgb| CONES.map(|row| Vec3::from(row).dot(&Vec3::from(rgb)).max(BLACKEST));
        let (colour, background) = (cones(colour), cones(background));
        let [long, medium, short] = [0, 1, 2].map(|cone| colour[cone] / background[cone] - 1.0);
        let luminous = |long, medium| LONG_SHARE * long + (1.0 - LONG_SHARE) * medium;
        let grey = luminous(long, medium);
        Self {
            reflectance: luminous(background[0], background[1]),
            grey: grey.abs(),
            red_green: long - medium,
            violet: short - grey,
        }
    }

    /// How many times its threshold the difference of hue is.
    pub fn hue_excess(&self, luminance_cd_m2: f64, side_rad: f64, eccentricity_deg: f64) -> f64 {
        let diameter_arcmin = 60.0 * (2.0 * side_rad / PI.sqrt()).to_degrees();
        let dimness =
            (1.0 + DIM_CD_M2 / luminance_cd_m2).sqrt() * (1.0 + COLOURLESS_CD_M2 / luminance_cd_m2);
        let threshold = |channel: Channel| {
            channel.least_contrast
                * dimness
                * (1.0 + channel.small_arcmin / diameter_arcmin)
                * (1.0 + eccentricity_deg / channel.aside_deg)
        };
        libm::hypot(self.red_green / threshold(RED_GREEN), self.violet / threshold(VIOLET))
    }
}
