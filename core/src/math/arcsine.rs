//! The arcsine without a branch, for the direction of every sound at every head.

use std::f64::consts::FRAC_PI_2;

use super::exp_log::polynomial;

/// Abramowitz & Stegun (1964), 4.4.46. The first is made exact, so that straight ahead is zero.
const TERMS: [f64; 8] = [
    FRAC_PI_2,
    -0.214_598_801_6,
    0.088_978_987_4,
    -0.050_174_304_6,
    0.030_891_881_0,
    -0.017_088_125_6,
    0.006_670_090_1,
    -0.001_262_491_1,
];

/// Within 5e-8 radians. A sine that rounding has taken past 1 counts as 1.
#[inline(always)]
pub fn arcsine_rad(sine: f64) -> f64 {
    let size = sine.abs().min(1.0);
    (FRAC_PI_2 - (1.0 - size).sqrt() * polynomial(size, &TERMS)).copysign(sine)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_matches_libm_and_is_exact_ahead_and_to_the_sides() {
        for sine in (-10_000..=10_000).map(|step| f64::from(step) / 10_000.0) {
            assert!((arcsine_rad(sine) - libm::asin(sine)).abs() < 5e-8, "{sine}");
        }
        assert_eq!([-1.0, 0.0, 1.000_001].map(arcsine_rad), [-FRAC_PI_2, 0.0, FRAC_PI_2]);
    }
}
