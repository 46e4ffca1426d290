//! The ways in which rays set out.
//!
//! The constants are Limen's own.

use std::f64::consts::{PI, TAU};

use crate::geometry::{Axes, Vec3};
use crate::math::random::Draws;

/// A reflected ray starts this far off its surface.
pub const OFF_SURFACE_M: f64 = 5e-4;

/// Number `n` of `count` directions that cover the sphere evenly: a Fibonacci lattice.
pub fn spread_direction(n: usize, count: usize) -> Vec3 {
    let up = 1.0 - (2 * n + 1) as f64 / count as f64;
    let (sine, cosine) = libm::sincos(n as f64 * PI * (3.0 - 5f64.sqrt()));
    let horizontal = (1.0 - up * up).sqrt();
    Vec3::new(cosine * horizontal, sine * horizontal, up)
}

/// By Lambert's law.
pub fn scattered(normal: Vec3, draws: &mut Draws) -> Vec3 {
    let (aside, (sine, cosine)) = (draws.uniform(), libm::sincos(TAU * draws.uniform()));
    let local = Vec3::new((1.0 - aside).sqrt(), aside.sqrt() * cosine, aside.sqrt() * sine);
    Axes::facing(normal, Vec3::z()).global(local)
}
