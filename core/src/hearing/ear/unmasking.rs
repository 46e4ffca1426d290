//! Release from masking by two ears: equalization and cancellation (Durlach 1963).
//!
//! The brain delays one ear's input and subtracts it from the other's. That cancels more of the noise
//! than of a sound whose phase between the ears is different. The formula for the best delay, and
//! constants without a source, are Limen's own.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use fearless_simd::{Level as SimdLevel, dispatch, f32x16, prelude::*};

use super::filters::{Excitation, FILTER_CENTRES_HZ, FILTERS};
use super::sphere::{diffuse_coherence, left_lead_s};
use crate::acoustics::ROOM_SOUND_SPEED_M_S;
use crate::math::bands::{BANDS, Bands, CENTRES_HZ, band_position};

/// The release changes slowly with frequency, so it is worked out in the middle one of every three
/// filters. The last is at 2.6 kHz, where the release is under 0.5 dB.
const CHANNELS: usize = 16;
const STRIDE: usize = 3;
/// The errors of the brain's equalization, in gain and in time (Durlach, as used by Culling et al.).
const GAIN_JITTER: f64 = 0.25;
const TIME_JITTER_S: f64 = 105e-6;
/// Less excitation counts as none, since subnormal products are slow.
const NEGLIGIBLE: f32 = 1e-18;

type Channels = [f32; CHANNELS];

#[repr(align(64))]
struct Tuning {
    hz: Channels,
    /// The square of Durlach's k.
    jitter: Channels,
    diffuse: Channels,
    /// The band that each channel lies in.
    bands: [usize; CHANNELS],
    /// The filter that is nearest to each band.
    filters: [usize; BANDS],
}

static TUNING: LazyLock<Tuning> = LazyLock::new(|| {
    let hz: [f64; CHANNELS] = std::array::from_fn(|n| FILTER_CENTRES_HZ[STRIDE * n + 1]);
    let jitter = |hz: f64| {
        let spread = TAU * hz * TIME_JITTER_S;
        let k = (1.0 + GAIN_JITTER * GAIN_JITTER) * libm::exp(spread * spread);
        (k * k) as f32
    };
    let nearest_filter = |hz: f64| {
        FILTER_CENTRES_HZ.windows(2).take_while(|pair| pair[0].midpoint(pair[1]) < hz).count()
    };
    Tuning {
        hz: hz.map(|hz| hz as f32),
        jitter: hz.map(jitter),
        diffuse: hz.map(|hz| diffuse_coherence(hz, ROOM_SOUND_SPEED_M_S) as f32),
        bands: hz.map(|hz| band_position(hz).round() as usize),
        filters: CENTRES_HZ.map(nearest_filter),
    }
});

/// How alike a sound is at the two ears. In each channel it is a complex number, whose angle is the
/// phase between the ears, and whose size is 1 for sound from one direction.
#[derive(Clone, Copy)]
pub struct Coherence<S: Simd>([f32x16<S>; 2]);

impl<S: Simd> Coherence<S> {
    /// Of sound from all directions.
    #[inline(always)]
    pub fn diffuse(simd: S) -> Self {
        Self([load(simd, &TUNING.diffuse), f32x16::splat(simd, 0.0)])
    }

    /// Of sound from a direction with this component to the left, but for the shares of each band
    /// that are `scattered`.
    #[inline(always)]
    pub fn of(simd: S, leftward: f64, scattered: Option<&Bands>) -> Self {
        let (tuning, lead_s) = (&*TUNING, left_lead_s(leftward, ROOM_SOUND_SPEED_M_S) as f32);
        let [real, imaginary] = phasors(load(simd, &tuning.hz) * lead_s);
        let Some(scattered) = scattered else { return Self([real, imaginary]) };
        let mut shares = [0.0; CHANNELS];
        shares.iter_mut().zip(&tuning.bands).for_each(|(it, &band)| *it = scattered[band] as f32);
        let (shares, diffuse) = (load(simd, &shares), load(simd, &tuning.diffuse));
        Self([real + (diffuse - real) * shares, imaginary - imaginary * shares])
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, channels: &Channels) -> f32x16<S> {
    f32x16::load_array_ref(simd, channels)
}

/// The cosines and sines of so many turns, to five digits, from the series for half the angle.
#[inline(always)]
fn phasors<S: Simd>(turns: f32x16<S>) -> [f32x16<S>; 2] {
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    let half = (turns - ((turns + ROUNDER) - ROUNDER)) * std::f32::consts::PI;
    let x = half * half;
    let tail = (x * (1.0 / 362_880.0) - 1.0 / 5040.0) * x + 1.0 / 120.0;
    let sine = ((tail * x - 1.0 / 6.0) * x + 1.0) * half;
    let tail = (x * (-1.0 / 3_628_800.0) + 1.0 / 40_320.0) * x - 1.0 / 720.0;
    let cosine = ((tail * x + 1.0 / 24.0) * x - 0.5) * x + 1.0;
    [sine * sine * -2.0 + 1.0, sine * cosine * 2.0]
}

/// What a sound excites in the left and the right ear. That of several sounds is the sum of theirs.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Binaural {
    pub ears: [Excitation; 2],
    /// The excitation of the left and the right ear, and then the real and imaginary parts of the
    /// coherence times the geometric mean of those two.
    pub channels: [Channels; 4],
}

impl Binaural {
    pub const SILENCE: Self = Self { ears: [[0.0; FILTERS]; 2], channels: [[0.0; CHANNELS]; 4] };

    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        ears: [Excitation; 2],
        Coherence([real, imaginary]): Coherence<S>,
    ) -> Self {
        let [mut left, mut right] = [[0.0; CHANNELS]; 2];
        for n in 0..CHANNELS {
            (left[n], right[n]) = (ears[0][STRIDE * n + 1], ears[1][STRIDE * n + 1]);
        }
        let means = mean_of_ears(simd, &left, &right);
        let means = means.simd_gt(NEGLIGIBLE).select(means, f32x16::splat(simd, 0.0));
        Self {
            ears,
            channels: [left, right, (real * means).to_array(), (imaginary * means).to_array()],
        }
    }

    #[inline(always)]
    pub fn add_scaled(&mut self, other: &Self, share: f32) {
        let add = |sums: &mut [f32], more: &[f32]| {
            sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += share * more);
        };
        add(self.ears.as_flattened_mut(), other.ears.as_flattened());
        add(self.channels.as_flattened_mut(), other.channels.as_flattened());
    }

    /// It is zero with a deaf ear, which therefore gets no release.
    #[inline(always)]
    fn coherence<S: Simd>(&self, simd: S) -> Coherence<S> {
        let [left, right, real, imaginary] = &self.channels;
        let scale = f32x16::splat(simd, 1.0) / (mean_of_ears(simd, left, right) + NEGLIGIBLE);
        Coherence([load(simd, real) * scale, load(simd, imaginary) * scale])
    }
}

/// Two roots, since the product could overflow.
#[inline(always)]
fn mean_of_ears<S: Simd>(simd: S, left: &Channels, right: &Channels) -> f32x16<S> {
    load(simd, left).sqrt() * load(simd, right).sqrt()
}

/// In each channel, the share of the noise from outside the ear that still masks one sound.
#[derive(Clone, Copy)]
pub struct Release(Channels);

impl Release {
    pub const NONE: Self = Self([1.0; CHANNELS]);

    #[inline(always)]
    pub fn of<S: Simd>(simd: S, signal: &Binaural, noise: &Binaural) -> Self {
        Self::between(simd, signal.coherence(simd), noise.coherence(simd))
    }

    /// At an inner delay of phase θ, the ratio of signal to noise grows by the factor
    /// (k - Re(s exp(-iθ))) / (k - Re(n exp(-iθ))). Its greatest value is the root of a quadratic,
    /// which is 1 where the coherences s = a + ib and n = c + id are the same.
    #[inline(always)]
    fn between<S: Simd>(
        simd: S,
        Coherence([a, b]): Coherence<S>,
        Coherence([c, d]): Coherence<S>,
    ) -> Self {
        let jitter = load(simd, &TUNING.jitter);
        let (apart, across) = ((a - c) * (a - c) + (b - d) * (b - d), b * c - a * d);
        let root = (jitter * apart - across * across).abs().sqrt();
        Self(((jitter - (c * c + d * d)) / (jitter - (a * c + b * d) + root)).to_array())
    }

    /// In each band, the least share of diffuse noise that is left for a sound from any direction.
    pub fn best_in_diffuse_noise() -> Bands {
        const STEPS: u8 = 32;
        let from_side = |step: u8| {
            let leftward = f64::from(step) / f64::from(STEPS);
            dispatch!(SimdLevel::new(), simd => Self::between(simd, Coherence::of(simd, leftward, None), Coherence::diffuse(simd)))
        };
        let each = (0..=STEPS).map(|step| from_side(step).in_bands());
        each.fold([1.0; BANDS], |least, more| std::array::from_fn(|n| least[n].min(more[n])))
    }

    /// Linear between the channels.
    #[inline(always)]
    pub fn in_filters(&self) -> Excitation {
        let mut padded = [self.0[0]; CHANNELS + 2];
        padded[1..=CHANNELS].copy_from_slice(&self.0);
        padded[CHANNELS + 1] = 1.0;
        let mut shares = [1.0; FILTERS];
        for n in 0..CHANNELS {
            let (below, own, above) = (padded[n], padded[n + 1], padded[n + 2]);
            shares[STRIDE * n] = own + (below - own) * (1.0 / STRIDE as f32);
            shares[STRIDE * n + 1] = own;
            shares[STRIDE * n + 2] = own + (above - own) * (1.0 / STRIDE as f32);
        }
        shares
    }

    pub fn in_bands(&self) -> Bands {
        let shares = self.in_filters();
        TUNING.filters.map(|filter| shares[filter].into())
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    #[test]
    fn the_phasors_match_libm() {
        for step in -2000..2000 {
            let turns = step as f32 / 997.0;
            let [cosine, sine] = dispatch!(SimdLevel::new(), simd => phasors(f32x16::splat(simd, turns)).map(|it| f64::from(it[0])));
            let exact = libm::sincos(TAU * f64::from(turns));
            assert!(libm::hypot(sine - exact.0, cosine - exact.1) < 2e-5);
        }
    }

    fn compare_with_a_search<S: Simd>(simd: S, random: &mut StdRng) {
        let [signal, noise] = [(); 2].map(|()| {
            let scattered = [random.random_range(-1.0..1.0_f64).max(0.0); BANDS];
            Coherence::of(simd, random.random_range(-1.0..1.0), Some(&scattered))
        });
        let Release(shares) = Release::between(simd, signal, noise);
        for (n, share) in shares.into_iter().enumerate() {
            let left = |Coherence([real, imaginary]): Coherence<S>, phase: f32| {
                let (sine, cosine) = libm::sincosf(phase);
                TUNING.jitter[n].sqrt() - real[n] * cosine - imaginary[n] * sine
            };
            let phases = (0..2000).map(|step| (TAU * f64::from(step) / 2000.0) as f32);
            let least = phases.map(|it| left(noise, it) / left(signal, it)).fold(9.0, f32::min);
            assert!((share / least - 1.0).abs() < 1e-3, "{share} {least}");
        }
    }

    #[test]
    fn the_formula_finds_what_a_search_of_all_delays_does() {
        let mut random = StdRng::seed_from_u64(3);
        for _ in 0..40 {
            dispatch!(SimdLevel::new(), simd => compare_with_a_search(simd, &mut random));
        }
    }
}
