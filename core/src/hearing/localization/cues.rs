//! Measures the differences between two channels, band by band.
//!
//! The constants are Limen's own.

use std::f64::consts::TAU;

use rustfft::num_complex::Complex;

use crate::math::bands::{BANDS, band_position, level_db};
use crate::math::welch::Welch;

/// The correlation is worked out at lags this far apart, which is half of what people can tell.
const LAG_STEP_S: f64 = 5e-6;
/// To a millisecond either way, which no head exceeds.
const STEPS_EACH_WAY: usize = 200;
/// Past this difference the quieter channel counts as empty.
pub const LARGEST_ILD_DB: f64 = 40.0;
/// What each period from the expected lag costs a peak. Those of a band of noise differ by more.
const TIE_BREAK: f64 = 0.02;

/// One band of a two-channel recording.
#[derive(Clone)]
pub struct BandCues {
    /// Of the left and the right channel, on no particular scale.
    powers: [f64; 2],
    /// At each lag, scaled so that a delayed copy gives 1.
    correlation: Vec<f64>,
}

fn lag_s(step: usize) -> f64 {
    (step as f64 - STEPS_EACH_WAY as f64) * LAG_STEP_S
}

impl BandCues {
    /// For each of the 31 bands.
    pub fn measure([left, right]: &[Vec<f32>; 2], sample_rate_hz: u32) -> Vec<Self> {
        // A frame is far longer than any lag, and resolves the bands from 50 Hz up.
        let welch = Welch::new(sample_rate_hz as usize / 16);
        let mut bins = vec![([0.0; 2], Complex::<f64>::default()); welch.size() / 2];
        for (left, right) in welch.spectra(left).zip(welch.spectra(right)) {
            for ((powers, cross), (left, right)) in bins.iter_mut().zip(left.iter().zip(right)) {
                *powers = [powers[0] + left.norm_sqr(), powers[1] + right.norm_sqr()];
                *cross += left * right.conj();
            }
        }
        let empty = Self { powers: [0.0; 2], correlation: vec![0.0; 2 * STEPS_EACH_WAY + 1] };
        let mut bands = vec![empty; BANDS];
        for (bin, (powers, cross)) in bins.into_iter().enumerate().skip(1) {
            let hz = bin as f64 * f64::from(sample_rate_hz) / welch.size() as f64;
            let position = band_position(hz).round();
            if let Some(band) = bands.get_mut(position as usize).filter(|_| position >= 0.0) {
                band.add(hz, powers, cross);
            }
        }
        bands.iter_mut().for_each(Self::normalise);
        bands
    }

    fn add(&mut self, hz: f64, powers: [f64; 2], cross: Complex<f64>) {
        let undo = |lag_s: f64| {
            let (sine, cosine) = libm::sincos(-TAU * hz * lag_s);
            Complex::new(cosine, sine)
        };
        self.powers = [self.powers[0] + powers[0], self.powers[1] + powers[1]];
        let (mut turned, step) = (cross * undo(lag_s(0)), undo(LAG_STEP_S));
        for sum in &mut self.correlation {
            *sum += turned.re;
            turned *= step;
        }
    }

    fn normalise(&mut self) {
        let scale = self.powers[0].sqrt() * self.powers[1].sqrt();
        if self.ild_db().abs() == LARGEST_ILD_DB {
            // Sound in one channel alone agrees with every lag.
            self.correlation.fill(1.0);
        } else if scale > 0.0 {
            self.correlation.iter_mut().for_each(|sum| *sum /= scale);
        }
    }

    pub fn power(&self) -> f64 {
        self.powers[0] + self.powers[1]
    }

    /// By how much the left channel is louder.
    pub fn ild_db(&self) -> f64 {
        if self.power() == 0.0 {
            return 0.0;
        }
        level_db(self.powers[0] / self.powers[1]).clamp(-LARGEST_ILD_DB, LARGEST_ILD_DB)
    }

    /// The highest correlation at any lag.
    pub fn coherence(&self) -> f64 {
        self.correlation.iter().fold(0.0, |most: f64, &it| most.max(it)).min(1.0)
    }

    /// The correlation when the left channel leads by `lead_s`.
    pub fn correlation_at(&self, lead_s: f64) -> f64 {
        let position = lead_s / LAG_STEP_S + STEPS_EACH_WAY as f64;
        let below = (position as usize).min(2 * STEPS_EACH_WAY - 1);
        let (from, to) = (self.correlation[below], self.correlation[below + 1]);
        from + (to - from) * (position - below as f64)
    }

    /// By how much the left channel leads. A tone peaks once a period, and then the peak nearest
    /// to `expected_s` counts.
    pub fn itd_s(&self, hz: f64, expected_s: f64) -> f64 {
        let height = |step: usize| self.correlation[step];
        let merit = |step: usize| height(step) - TIE_BREAK * hz * (lag_s(step) - expected_s).abs();
        let is_peak =
            |&step: &usize| height(step) > height(step - 1) && height(step) >= height(step + 1);
        let peaks = (1..2 * STEPS_EACH_WAY).filter(is_peak);
        peaks.max_by(|&a, &b| merit(a).total_cmp(&merit(b))).map_or(0.0, lag_s)
    }
}
