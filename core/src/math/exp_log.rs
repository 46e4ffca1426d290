//! Exponentials and logarithms to 13 digits, in a form without branches that vectorises.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LN_10, LOG2_E};

use fearless_simd::{Level as SimdLevel, dispatch};

const LANES: usize = 8;
/// Adding this rounds to a whole number, and leaves it in the low bits.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// `scale` times e to the power of `factor` times each value.
pub fn exponentials<const N: usize>(values: &[f64; N], factor: f64, scale: f64) -> [f64; N] {
    each(
        values,
        #[inline(always)]
        |x| exp2(x * (factor * LOG2_E)) * scale,
    )
}

/// The power of each level in dB, after `gain_db` is added.
pub fn powers<const N: usize>(levels_db: &[f64; N], gain_db: f64) -> [f64; N] {
    each(
        levels_db,
        #[inline(always)]
        |x| exp2((x + gain_db) * (LN_10 / 10.0 * LOG2_E)),
    )
}

/// Natural ones. Zero gives about -709.
pub fn logarithms<const N: usize>(values: &[f64; N]) -> [f64; N] {
    each(
        values,
        #[inline(always)]
        |x| log2(x) * LN_2,
    )
}

#[inline]
pub fn exponential(x: f64) -> f64 {
    exp2(x * LOG2_E)
}

/// Several times as fast as `libm::pow`, which works hard for the last bit.
#[inline]
pub fn raised(base: f64, exponent: f64) -> f64 {
    let log = exponent * log2(base);
    if base.is_normal() & (base > 0.0) & (log.abs() < 1000.0) {
        exp2(log)
    } else {
        libm::pow(base, exponent)
    }
}

/// [`raised`] for bases from 0 to 1, which all take about the time of one.
#[inline(always)]
pub fn shares_raised<const N: usize>(bases: [f64; N], exponents: [f64; N]) -> [f64; N] {
    let logs =
        bases.map(|base| log2(if base > f64::MIN_POSITIVE { base } else { f64::MIN_POSITIVE }));
    std::array::from_fn(|n| exp2(exponents[n] * logs[n]))
}

/// Within 1 part in 50,000, and without a branch, for a loop of vectors. The base must be at least 1
/// and the exponent from 0 to 0.9.
#[inline(always)]
pub fn raised_roughly(base: f32, exponent: f32) -> f32 {
    use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    let bits = base.to_bits().wrapping_add(1f32.to_bits() - FRAC_1_SQRT_2.to_bits());
    let near_one = f32::from_bits(bits % (1 << 23) + FRAC_1_SQRT_2.to_bits());
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let square = ratio * ratio;
    let log = ratio * (2.0 + square * (2.0 / 3.0 + square * 0.4));
    let log2 = exponent * (((bits >> 23).cast_signed() - 127) as f32 + log * LOG2_E);
    let rounded = log2 + ROUNDER;
    let x = (log2 - (rounded - ROUNDER)) * LN_2;
    let tail = 1.0 / 6.0 + x * (1.0 / 24.0 + x * (1.0 / 120.0));
    (1.0 + x * (1.0 + x * (0.5 + x * tail)))
        * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

/// A vector at a time, of which the last overlaps the one before.
#[inline(always)]
fn each<const N: usize>(values: &[f64; N], function: impl Fn(f64) -> f64) -> [f64; N] {
    let mut results = [0.0; N];
    dispatch!(SimdLevel::new(), _simd => for n in 0..N.div_ceil(LANES) {
        let (first, mut vector) = ((n * LANES).min(N - LANES), [0.0; LANES]);
        vector.copy_from_slice(&values[first..first + LANES]);
        for value in &mut vector {
            *value = function(*value);
        }
        results[first..first + LANES].copy_from_slice(&vector);
    });
    results
}

/// Four terms at a time, so that few steps wait for each other (Estrin 1960).
#[inline(always)]
pub(super) fn polynomial<const N: usize>(x: f64, terms: &[f64; N]) -> f64 {
    let square = x * x;
    let cubic =
        |n: usize| (terms[n] + terms[n + 1] * x) + (terms[n + 2] + terms[n + 3] * x) * square;
    let mut sum = cubic(N - 4);
    for n in (0..N / 4 - 1).rev() {
        sum = sum * (square * square) + cubic(4 * n);
    }
    sum
}

#[inline(always)]
fn exp2(x: f64) -> f64 {
    /// The Taylor series.
    const TERMS: [f64; 12] = {
        let (mut terms, mut n) = ([1.0; 12], 1);
        while n < terms.len() {
            terms[n] = terms[n - 1] * LN_2 / n as f64;
            n += 1;
        }
        terms
    };
    let x = x.clamp(-1000.0, 1000.0);
    let rounded = x + ROUNDER;
    polynomial(x - (rounded - ROUNDER), &TERMS)
        * f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52)
}

/// About the nearest power of two.
#[inline(always)]
fn log2(x: f64) -> f64 {
    /// The series of the inverse hyperbolic tangent.
    const TERMS: [f64; 8] = {
        let (mut terms, mut n) = ([0.0; 8], 0);
        while n < terms.len() {
            terms[n] = 2.0 * LOG2_E / (2 * n + 1) as f64;
            n += 1;
        }
        terms
    };
    let bits = x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let exponent = f64::from_bits(bits >> 52 | ROUNDER.to_bits()) - (ROUNDER + 1023.0);
    let near_one = f64::from_bits(bits % (1 << 52) + FRAC_1_SQRT_2.to_bits());
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    exponent + ratio * polynomial(ratio * ratio, &TERMS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rough_power_is_within_its_bound() {
        for step in 0..38_000 {
            let (base, exponent) = (libm::exp10f(step as f32 / 1000.0), (step % 91) as f32 / 100.0);
            let exact = libm::pow(base.into(), exponent.into());
            assert!((f64::from(raised_roughly(base, exponent)) / exact - 1.0).abs() < 2e-5);
        }
    }

    #[test]
    fn they_match_libm() {
        let values: [f64; 31] = std::array::from_fn(|n| n as f64 - 3.3);
        for factor in [-20.0, -0.37, 0.0, 1e-9, 2.5] {
            let results = exponentials(&values, factor, 3.0);
            for ((result, log), value) in results.iter().zip(logarithms(&results)).zip(values) {
                assert!((result / 3.0 / libm::exp(value * factor) - 1.0).abs() < 1e-12);
                assert!((log - libm::log(*result)).abs() < 1e-12);
            }
        }
        for (result, level_db) in powers(&values, -7.0).iter().zip(values) {
            assert!((result / libm::exp10((level_db - 7.0) / 10.0) - 1.0).abs() < 1e-12);
        }
        for base in [0.0, 1e-310, 1e-9, 0.7, 1.0, 31.0, 1e200, f64::INFINITY] {
            for exponent in [-40.0, -2.7, 0.0, 0.6, 2.4, f64::NEG_INFINITY] {
                let (found, expected) = (raised(base, exponent), libm::pow(base, exponent));
                assert!(
                    found == expected || (found / expected - 1.0).abs() < 1e-12,
                    "{base} {exponent}"
                );
            }
        }
        assert!((logarithms(&[0.0; 8])[0] + 709.0).abs() < 1.0);
    }
}
