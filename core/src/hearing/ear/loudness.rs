//! Loudness in sones, from the excitation of the two ears (Moore & Glasberg; ISO 532-2:2017).

use std::ops::Range;
use std::sync::LazyLock;

use fearless_simd::{Level as SimdLevel, dispatch};

use super::filters::{Excitation, FILTER_CENTRES_HZ};
use crate::math::bands::power;
use crate::math::curve::Curve;
use crate::math::exp_log::{raised, raised_roughly};

/// From 2 to 39 Cam.
const COUNTED: Range<usize> = 3..78;
/// Those and a few more, to fill whole vectors.
const WORKED: usize = 80;
const FILTER_SPACING_CAM: f64 = 0.5;
/// The standard's C.
const SONES_PER_CAM: f64 = 0.0617;
/// The excitation at the threshold of hearing, from 500 Hz up.
const THRESHOLD: f32 = 2.065;
/// Keeps products from being subnormal, which is slow.
const NEGLIGIBLE: f32 = 1e-12;
/// With it, two ears give 1.5 times the loudness of one. It stands in for the standard's inhibition
/// between the ears, and is Limen's own.
const BINAURAL_EXPONENT: f64 = 1.71;
/// The cochlea's gain in dB, by frequency (Table 2).
const GAINS_DB: [(f64, f64); 11] = [
    (50.0, -24.31),
    (63.0, -20.3),
    (80.0, -15.32),
    (100.0, -11.98),
    (125.0, -8.82),
    (160.0, -6.19),
    (200.0, -4.28),
    (250.0, -2.6),
    (315.0, -1.58),
    (400.0, -0.77),
    (500.0, 0.0),
];
/// By that gain, the standard's α and A (Tables 3 and 4).
const COMPRESSIONS: [(f64, f64, f64); 6] = [
    (-25.0, 0.26692, 7.784),
    (-20.0, 0.25016, 6.675),
    (-15.0, 0.23679, 5.902),
    (-10.0, 0.22228, 5.145),
    (-5.0, 0.21055, 4.59),
    (0.0, 0.2, 4.131),
];

#[repr(align(64))]
struct Cochlea {
    /// Zero for the filters that do not count.
    gain: [f32; WORKED],
    exponent: [f32; WORKED],
    offset: [f32; WORKED],
    /// The offset raised to the exponent.
    at_rest: [f32; WORKED],
}

static COCHLEA: LazyLock<Cochlea> = LazyLock::new(|| {
    let gains_db = Curve::new(GAINS_DB.into_iter());
    let gain: [f64; WORKED] = std::array::from_fn(|n| power(gains_db.at(FILTER_CENTRES_HZ[n])));
    // A curve is straight over the logarithm of its argument, and so over the gain in dB.
    let exponents = Curve::new(COMPRESSIONS.into_iter().map(|(db, it, _)| (power(db), it)));
    let offsets = Curve::new(COMPRESSIONS.into_iter().map(|(db, _, it)| (power(db), it)));
    let (exponent, offset) =
        (gain.map(|it| exponents.at(it) as f32), gain.map(|it| offsets.at(it) as f32));
    Cochlea {
        gain: std::array::from_fn(|n| if COUNTED.contains(&n) { gain[n] as f32 } else { 0.0 }),
        exponent,
        offset,
        at_rest: std::array::from_fn(|n| raised_roughly(offset[n], exponent[n])),
    }
});

/// `gain` multiplies the excitation.
pub fn loudness_sones([left, right]: &[Excitation; 2], gain: f64) -> f64 {
    let (cochlea, gain) = (&*COCHLEA, gain as f32);
    let [left, right] = dispatch!(SimdLevel::new(), _simd => {
        [cochlea.sones(left, gain), cochlea.sones(right, gain)]
    });
    both_ears(left.max(right), left.min(right))
}

/// The root of the sum of their powers, to five digits. A table saves three logarithms.
fn both_ears(louder: f64, softer: f64) -> f64 {
    const STEPS: usize = 256;
    static BY_RATIO: LazyLock<[f64; STEPS + 1]> = LazyLock::new(|| {
        let sum = |step: usize| 1.0 + raised(step as f64 / STEPS as f64, BINAURAL_EXPONENT);
        std::array::from_fn(|step| raised(sum(step), 1.0 / BINAURAL_EXPONENT))
    });
    let (factors, position) = (&*BY_RATIO, softer / louder.max(f64::MIN_POSITIVE) * STEPS as f64);
    let below = (position as usize).min(STEPS - 1);
    louder * (factors[below] + (factors[below + 1] - factors[below]) * (position - below as f64))
}

impl Cochlea {
    #[inline(always)]
    fn sones(&self, excitation: &Excitation, gain: f32) -> f64 {
        let mut specific = [0.0; WORKED];
        for (n, specific) in specific.iter_mut().enumerate() {
            let driven = excitation[n] * gain * self.gain[n] + NEGLIGIBLE;
            let risen = raised_roughly(driven + self.offset[n], self.exponent[n]) - self.at_rest[n];
            let faint = 2.0 * driven / (driven + THRESHOLD);
            let faint = if faint < 1.0 { faint } else { 1.0 };
            *specific = faint * faint.sqrt() * risen;
        }
        // Running sums, in an order that every vector width keeps.
        let mut sums = [0.0; 8];
        for some in specific.as_chunks::<8>().0 {
            sums.iter_mut().zip(some).for_each(|(sum, it)| *sum += it);
        }
        (SONES_PER_CAM * FILTER_SPACING_CAM * f64::from(sums.iter().sum::<f32>())).max(0.0)
    }
}
