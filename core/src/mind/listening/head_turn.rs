//! How far a listener's head has swung while it has heard one sound.

use crate::geometry::wrap_deg;

/// The azimuths, in the world's axes, that the head has faced.
#[derive(Clone, Copy, Debug)]
pub struct HeadTurn {
    pub middle_deg: f32,
    pub span_deg: f32,
}

impl HeadTurn {
    /// The narrowest turn that takes in the one `so_far` and this azimuth.
    pub fn through(so_far: Option<Self>, azimuth_deg: f64) -> Self {
        let Some(Self { middle_deg, span_deg }) = so_far else {
            return Self { middle_deg: azimuth_deg as f32, span_deg: 0.0 };
        };
        let aside_deg = wrap_deg(f64::from(azimuth_deg as f32 - middle_deg));
        let beyond_deg = (aside_deg.abs() - f64::from(span_deg) / 2.0).max(0.0);
        Self {
            middle_deg: wrap_deg(f64::from(middle_deg) + beyond_deg.copysign(aside_deg) / 2.0)
                as f32,
            span_deg: (span_deg + beyond_deg as f32).min(360.0),
        }
    }
}
