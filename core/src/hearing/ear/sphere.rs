//! The differences between the ears of a spherical head. Each is positive to the left.

use std::f64::consts::{FRAC_PI_2, PI};

use crate::geometry::Angles;
use crate::math::arcsine::arcsine_rad;
use crate::math::bands::level_db;

/// The usual mean adult head, as in Brown & Duda (1998).
const HEAD_RADIUS_M: f64 = 0.0875;

/// The sine of the angle out of the plane between the ears.
fn lateral_sine(angles: Angles) -> f64 {
    libm::sin(angles.azimuth_deg.to_radians()) * libm::cos(angles.elevation_deg.to_radians())
}

/// By how much the left ear leads (Woodworth).
pub fn interaural_time_s(angles: Angles, sound_speed_m_s: f64) -> f64 {
    left_lead_s(lateral_sine(angles), sound_speed_m_s)
}

/// The same for a direction with this component to the left.
#[inline]
pub fn left_lead_s(leftward: f64, sound_speed_m_s: f64) -> f64 {
    HEAD_RADIUS_M / sound_speed_m_s * (arcsine_rad(leftward) + leftward)
}

/// How alike the ears' signals are in a diffuse field. It is that of two points in the open (Cook et
/// al. 1955) that are as far apart as long waves take the ears to be.
pub fn diffuse_coherence(hz: f64, sound_speed_m_s: f64) -> f64 {
    let phase = 2.0 * PI * hz * 3.0 * HEAD_RADIUS_M / sound_speed_m_s;
    libm::sin(phase) / phase
}

/// The same for waves much longer than the head, which take longer to go round it (Kuhn 1977).
pub fn low_interaural_time_s(angles: Angles, sound_speed_m_s: f64) -> f64 {
    3.0 * HEAD_RADIUS_M / sound_speed_m_s * lateral_sine(angles)
}

/// By how much the left ear is louder: the head shadow of Brown & Duda (1998).
pub fn interaural_level_db(angles: Angles, hz: f64, sound_speed_m_s: f64) -> f64 {
    let size = PI * hz * HEAD_RADIUS_M / sound_speed_m_s;
    let gain = |toward_ear: f64| {
        // The shadow is deepest 150 degrees from the ear's own axis.
        let high_gain = 1.05 + 0.95 * libm::cos((FRAC_PI_2 - toward_ear) * 180.0 / 150.0);
        1.0 + high_gain * high_gain * size * size
    };
    let lateral = libm::asin(lateral_sine(angles));
    level_db(gain(lateral) / gain(-lateral))
}
