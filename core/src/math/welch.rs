//! Measures the spectrum of samples by Welch's method.

use std::f64::consts::PI;

use rustfft::algorithm::Radix4;
use rustfft::{Fft, FftDirection, Length, num_complex::Complex};

use super::bands::{BANDS, Bands, CENTRES_HZ, HALF_BAND};
use super::fft::fft_for;
use crate::runtime::cancellation::stop_if_cancelled;

/// Welch's method, with half-overlapping sine windows. Their squares sum to one, so a click counts
/// the same wherever it falls.
pub struct Welch {
    fft: Radix4<f64>,
    window: Vec<f64>,
}

impl Welch {
    /// With frames of at least this many samples.
    pub fn new(least_size: usize) -> Self {
        let fft = fft_for(least_size, FftDirection::Forward);
        let size = fft.len();
        Self {
            fft,
            window: (0..size).map(|n| libm::sin(PI * (n as f64 + 0.5) / size as f64)).collect(),
        }
    }

    pub fn size(&self) -> usize {
        self.window.len()
    }

    /// The transform of each frame.
    pub fn spectra(&self, samples: &[f32]) -> impl Iterator<Item = Vec<Complex<f64>>> {
        // An offset is no sound, and its edges would leak into the lowest bands.
        let offset =
            samples.iter().map(|&sample| f64::from(sample)).sum::<f64>() / samples.len() as f64;
        let half = self.size() / 2;
        (0..samples.len() + half).step_by(half).map(move |middle| {
            let windowed = |(n, weight): (usize, &f64)| {
                let sample = samples.get((middle + n).wrapping_sub(half));
                sample.map_or(0.0, |&sample| (f64::from(sample) - offset) * weight).into()
            };
            let mut frame: Vec<Complex<f64>> =
                self.window.iter().enumerate().map(windowed).collect();
            stop_if_cancelled();
            self.fft.process(&mut frame);
            frame
        })
    }
}

/// The mean square of the samples in each band, averaged over the channels. Channels are not
/// mixed, since opposite phases would cancel.
pub fn band_powers(channels: &[Vec<f32>], sample_rate_hz: u32) -> Bands {
    // About a second resolves the lowest band, which is 4.6 Hz wide.
    let welch = Welch::new(sample_rate_hz as usize);
    let size = welch.size();
    let mut energy = vec![0.0; size / 2];
    for frame in channels.iter().flat_map(|samples| welch.spectra(samples)) {
        for (sum, bin) in energy.iter_mut().zip(frame) {
            *sum += 2.0 * bin.norm_sqr() / size as f64;
        }
    }
    let bin_hz = f64::from(sample_rate_hz) / size as f64;
    let count: usize = channels.iter().map(Vec::len).sum();
    let mut powers = [0.0; BANDS];
    for (power, centre_hz) in powers.iter_mut().zip(*CENTRES_HZ) {
        // Bin n covers n to n + 1 on this scale.
        let (low, high) =
            (centre_hz / HALF_BAND / bin_hz + 0.5, centre_hz * HALF_BAND / bin_hz + 0.5);
        for (bin, energy) in energy.iter().enumerate().take(high as usize + 1).skip(low as usize) {
            *power += energy * (high.min(bin as f64 + 1.0) - low.max(bin as f64)) / count as f64;
        }
    }
    powers
}
