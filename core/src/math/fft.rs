//! Fourier transforms whose length is a power of two.

use std::sync::Arc;

use rustfft::algorithm::Radix4;
use rustfft::algorithm::butterflies::{Butterfly8, Butterfly16};
use rustfft::{Fft, FftDirection};

const SHORTEST: usize = 64;

/// The shortest transform that takes at least `least_length` samples.
///
/// It is scalar, so that every processor gives the same bits. RustFFT's planner would choose the
/// same algorithm, but would have all its others compiled too.
pub fn fft_for(least_length: usize, direction: FftDirection) -> Radix4<f64> {
    let exponent = least_length.max(SHORTEST).next_power_of_two().ilog2();
    let base: Arc<dyn Fft<f64>> = match exponent % 2 {
        0 => Arc::new(Butterfly16::new(direction)),
        _ => Arc::new(Butterfly8::new(direction)),
    };
    Radix4::new_with_base((exponent - base.len().ilog2()) / 2, base)
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use rustfft::Length;
    use rustfft::num_complex::Complex;

    use super::*;

    #[test]
    fn a_wave_falls_into_its_own_bin_at_even_and_odd_powers_of_two() {
        for (least_length, length) in [(1, 64), (65, 128), (256, 256), (300, 512)] {
            let fft = fft_for(least_length, FftDirection::Forward);
            assert_eq!(fft.len(), length);
            let phases = (0..length).map(|n| libm::sincos(TAU * 5.0 * n as f64 / length as f64));
            let mut bins: Vec<_> =
                phases.map(|(sine, cosine)| Complex::new(cosine, sine)).collect();
            fft.process(&mut bins);
            for (bin, value) in bins.iter().enumerate() {
                let expected = if bin == 5 { length as f64 } else { 0.0 };
                assert!((value - expected).norm_sqr() < 1e-18, "{length} {bin}");
            }
        }
    }
}
