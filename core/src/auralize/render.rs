//! Turns arrivals and diffuse energy into samples, for one point or two ears.
//!
//! Constants without a source are Limen's own.

use std::f64::consts::{PI, SQRT_2};
use std::sync::LazyLock;

use fearless_simd::{Level as SimdLevel, dispatch, f64x8, prelude::*};

use super::echogram::{BIN_S, Echogram, Pulse};
use super::setting::Setting;
use crate::geometry::{Axes, Vec3};
use crate::hearing::ear::{diffuse_gain, directional_gains, interaural_time_s};
use crate::math::bands::{Bands, CENTRES_HZ, OCTAVES, Octaves, add_scaled, octaves_of, product};
use crate::math::random::Purpose;
use crate::runtime::cancellation::stop_if_cancelled;

/// The length of the sinc that places an arrival between samples.
pub const TAPS: usize = 16;
/// It is tabulated at this many offsets.
const PHASES: usize = 512;
/// Room for the filters to ring out after the last arrival.
const RING_S: f64 = 0.03;
/// Between two looks at whether the call is cancelled.
const PULSES_AT_ONCE: usize = 1 << 16;
/// Of the two sections of a fourth-order Butterworth filter.
const BUTTERWORTH_Q: [f64; 2] = [0.541_196_1, 1.306_563];
/// An edge above this share of the sample rate is too near to its half to be filtered at.
const HIGHEST_EDGE_SHARE: f64 = 0.48;

/// A Hann-windowed sinc at a place between samples: the first sample that it covers, and its taps.
#[inline(always)]
pub fn sinc_at(position: f64) -> (isize, &'static [f64; TAPS]) {
    static KERNELS: LazyLock<Vec<[f64; TAPS]>> = LazyLock::new(|| {
        let tap = |x: f64| {
            let window = 0.5 + 0.5 * libm::cos(2.0 * PI * x / TAPS as f64);
            if x == 0.0 { 1.0 } else { window * libm::sin(PI * x) / (PI * x) }
        };
        let offset = |n: usize, phase: usize| {
            (n + 1) as f64 - (TAPS / 2) as f64 - phase as f64 / PHASES as f64
        };
        (0..PHASES).map(|phase| std::array::from_fn(|n| tap(offset(n, phase)))).collect()
    });
    let steps = (position * PHASES as f64 + 0.5).floor() as isize;
    (
        steps.div_euclid(PHASES as isize) + 1 - (TAPS / 2) as isize,
        &KERNELS[steps.rem_euclid(PHASES as isize) as usize],
    )
}

pub struct Ears {
    /// None for a single microphone.
    pub head: Option<Axes>,
    pub rate_hz: f64,
    pub sound_speed_m_s: f64,
}

/// A pressure gain relative to that from straight ahead, which the real listener's ears supply.
fn relative(gain: &Bands) -> Octaves {
    static AHEAD: LazyLock<Octaves> =
        LazyLock::new(|| octaves_of(&directional_gains(Vec3::x())[0]).map(f64::recip));
    product(&octaves_of(gain), &AHEAD).map(f64::sqrt)
}

impl Ears {
    pub fn count(&self) -> usize {
        1 + usize::from(self.head.is_some())
    }

    /// What the head does to sound from `direction` at one ear: its gains, and a delay.
    #[inline(always)]
    pub fn shading(&self, ear: usize, direction: Vec3) -> (Octaves, f64) {
        let Some(head) = &self.head else { return ([1.0; OCTAVES], 0.0) };
        let angles = head.angles(direction);
        (
            relative(&directional_gains(head.local(direction))[ear]),
            interaural_time_s(angles, self.sound_speed_m_s) * [-0.5, 0.5][ear],
        )
    }

    /// The samples of each channel.
    pub fn render(&self, echogram: &Echogram, setting: &Setting) -> Vec<Vec<f64>> {
        let last_s =
            echogram.pulses.last().map_or(0.0, |last| last.distance_m / self.sound_speed_m_s);
        let length = ((last_s.max(echogram.diffuse.len() as f64 * BIN_S) + RING_S) * self.rate_hz)
            as usize
            + TAPS;
        let channel = |ear: usize| {
            let mut octaves = vec![[0.0; OCTAVES]; length];
            for pulses in echogram.pulses.chunks(PULSES_AT_ONCE) {
                stop_if_cancelled();
                dispatch!(SimdLevel::new(), simd => self.add_pulses(simd, ear, pulses, &mut octaves));
            }
            let shade = if self.head.is_some() { relative(diffuse_gain()) } else { [1.0; OCTAVES] };
            let (mut draws, per_bin) = (setting.draws(Purpose::Noise, ear), BIN_S * self.rate_hz);
            for (n, energy) in echogram.diffuse.iter().enumerate() {
                let size = product(&energy.map(|energy| (energy / per_bin).sqrt()), &shade);
                let [first, end] = [n, n + 1].map(|edge| (edge as f64 * per_bin) as usize);
                octaves[first..end]
                    .iter_mut()
                    .for_each(|sample| add_scaled(sample, &size, draws.normal()));
            }
            self.blend(octaves)
        };
        (0..self.count()).map(channel).collect()
    }

    #[inline(always)]
    fn add_pulses<S: Simd>(&self, simd: S, ear: usize, pulses: &[Pulse], octaves: &mut [Octaves]) {
        for pulse in pulses {
            let (shade, lag_s) = self.shading(ear, pulse.direction);
            let (first, taps) =
                sinc_at((pulse.distance_m / self.sound_speed_m_s + lag_s) * self.rate_hz);
            let (gains, taps) = (
                f64x8::load_array_ref(simd, &pulse.gains) * f64x8::load_array_ref(simd, &shade),
                taps.get((-first).max(0) as usize..).unwrap_or(&[]),
            );
            let first = octaves.len().min(first.max(0) as usize);
            for (sample, tap) in octaves[first..].iter_mut().zip(taps) {
                (f64x8::load_array_ref(simd, sample) + gains * *tap).store_array(sample);
            }
        }
    }

    /// One signal that follows each of eight in its own octave: the top one, plus each
    /// difference from the next one up below their common edge. Equal signals pass unchanged.
    pub fn blend(&self, mut octaves: Vec<Octaves>) -> Vec<f64> {
        stop_if_cancelled();
        let edges_hz = octaves_of(&CENTRES_HZ).map(|hz| hz * SQRT_2);
        // A fourth-order Butterworth filter, run both ways so that it delays nothing.
        let sections = BUTTERWORTH_Q.map(|q| LowPass::new(&edges_hz, q, self.rate_hz));
        dispatch!(SimdLevel::new(), _simd => {
            let mut states = [[[0.0; OCTAVES]; 2]; 2];
            for sample in &mut octaves {
                let steps = std::array::from_fn(|n| sample[n] - sample.get(n + 1).unwrap_or(&0.0));
                *sample = sections[1].next(&sections[0].next(&steps, &mut states[0]), &mut states[1]);
            }
            let (mut states, mut samples) = ([[[0.0; OCTAVES]; 2]; 2], vec![0.0; octaves.len()]);
            for (sample, steps) in samples.iter_mut().zip(&octaves).rev() {
                let steps = sections[1].next(&sections[0].next(steps, &mut states[0]), &mut states[1]);
                let sum: f64 = steps.iter().sum();
                *sample = if sum.abs() > FLOOR * 1e10 { sum } else { 0.0 };
            }
            samples
        })
    }
}

/// Added to a filter's input, since the subnormal numbers of a dying ring are very slow.
const FLOOR: f64 = 1e-40;

/// A biquad for each octave. The top one, and any past half the sample rate, pass everything.
struct LowPass([Octaves; 5]);

impl LowPass {
    fn new(edges_hz: &Octaves, q: f64, rate_hz: f64) -> Self {
        let by_octave: [[f64; 5]; OCTAVES] = std::array::from_fn(|n| {
            if n + 1 == OCTAVES || edges_hz[n] > HIGHEST_EDGE_SHARE * rate_hz {
                return [1.0, 0.0, 0.0, 0.0, 0.0];
            }
            let k = libm::tan(PI * edges_hz[n] / rate_hz);
            [k * k, 2.0 * k * k, k * k, 2.0 * (k * k - 1.0), 1.0 - k / q + k * k]
                .map(|it| it / (1.0 + k / q + k * k))
        });
        Self(std::array::from_fn(|term| by_octave.map(|terms| terms[term])))
    }

    #[inline(always)]
    fn next(&self, input: &Octaves, [near, far]: &mut [Octaves; 2]) -> Octaves {
        let ([b0, b1, b2, a1, a2], mut output) = (&self.0, [0.0; OCTAVES]);
        for n in 0..OCTAVES {
            let x = input[n] + FLOOR;
            output[n] = b0[n] * x + near[n];
            near[n] = b1[n] * x + far[n] - a1[n] * output[n];
            far[n] = b2[n] * x - a2[n] * output[n];
        }
        output
    }
}
