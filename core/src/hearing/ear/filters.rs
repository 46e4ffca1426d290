//! Rounded-exponential auditory filters (Glasberg & Moore 1990; ISO 532-2).
//!
//! Constants without a source are Limen's own.

use std::f64::consts::LN_10;
use std::sync::LazyLock;

use fearless_simd::{f32x16, prelude::*};

use crate::math::bands::{BANDS, Bands, CENTRES_HZ, band_position, band_width_hz, product};
use crate::math::exp_log::{exponentials, logarithms};
use crate::math::extremes::{greater, lesser};
use crate::world::spectrum::Tone;

/// Half a Cam apart, from 13 Hz to 21 kHz.
pub const REAL_FILTERS: usize = 84;
/// Filled up to whole vectors with filters that pass nothing.
pub const FILTERS: usize = REAL_FILTERS.next_multiple_of(LANES);
const LANES: usize = 16;
const VECTORS: usize = FILTERS / LANES;
/// Power, or a factor, in each filter. Single precision spans 760 dB, and sums are never undone.
pub type Excitation = [f32; FILTERS];

pub static FILTER_CENTRES_HZ: LazyLock<[f64; FILTERS]> = LazyLock::new(|| {
    std::array::from_fn(|n| (libm::exp10(0.5 * (n + 1) as f64 / 21.4) - 1.0) / 0.00437)
});

/// Powers and weights below this count as none, since subnormal products are slow.
const NEGLIGIBLE: f64 = 1e-18;

#[inline(always)]
fn single(value: f64) -> f32 {
    if value < NEGLIGIBLE { 0.0 } else { value as f32 }
}

/// The levels per ERB over which the lower skirt is known to flatten.
const QUIETEST_SKIRT_DB: f64 = 20.0;
const LOUDEST_SKIRT_DB: f64 = 100.0;
/// Tabulated slopes start a little above the steepest, and fall by this step in natural log.
const SLOPE_STEP: f64 = 0.04;
const NORMAL_SLOPE_ROW: f64 = 8.0;
const SLOPE_ROWS: usize = 66;
/// A filter's weight in a band is the mean at this many frequencies.
const POINTS_PER_BAND: usize = 9;

/// The equivalent rectangular bandwidth (Glasberg & Moore 1990).
pub fn erb_hz(hz: f64) -> f64 {
    24.7 * (0.00437 * hz + 1.0)
}

/// How far `hz` is down the skirt of a filter whose slope is `slope` times the normal one.
fn offset(hz: f64, centre_hz: f64, slope: f64) -> f64 {
    4.0 * (hz - centre_hz).abs() / erb_hz(centre_hz) * slope
}

/// The share of power that passes there.
fn weight(hz: f64, centre_hz: f64, slope: f64) -> f64 {
    let x = offset(hz, centre_hz, slope);
    (1.0 + x) * libm::exp(-x)
}

/// The lower skirt flattens with level, so loud sounds mask upward in frequency (ISO 532-2).
fn lower_slope(level_per_erb_db: f64) -> f64 {
    1.0 - 0.35 * (level_per_erb_db.clamp(QUIETEST_SKIRT_DB, LOUDEST_SKIRT_DB) - 51.0) / 30.16
}

/// A value for each of some filters that are side by side.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Vector([f32; LANES]);

/// How wide one listener's filters are.
pub struct Widths {
    /// Relative to normal.
    widening: [f64; FILTERS],
    /// The same as rows of the tables of slopes; for each vector, with the least and the most.
    rows: [(Vector, f32, f32); VECTORS],
}

impl Widths {
    pub fn new(widening: &[f64; FILTERS]) -> Self {
        let rows = logarithms(widening).map(|log| (NORMAL_SLOPE_ROW + log / SLOPE_STEP) as f32);
        let rows = std::array::from_fn(|n| {
            let rows = rows.as_chunks::<LANES>().0[n];
            let (least, most) = rows.iter().fold((rows[0], rows[0]), |(least, most), &row| {
                (lesser(least, row), greater(most, row))
            });
            (Vector(rows), least, most)
        });
        Self { widening: *widening, rows }
    }
}

/// One band's mean weights in the filters on one side of it, for each slope.
struct Skirt {
    first_vector: usize,
    weights: Vec<[Vector; SLOPE_ROWS]>,
}

impl Skirt {
    /// Of the part of the band that is `below` each filter's centre, or else above it.
    fn new(band_hz: f64, below: bool) -> Self {
        let points: [f64; POINTS_PER_BAND] =
            std::array::from_fn(|n| band_hz * libm::exp10((n as f64 - 4.0) / 90.0));
        let mean = |filter: usize, slope: f64| {
            let centre_hz = FILTER_CENTRES_HZ[filter];
            let is_on_side = |hz: &&f64| filter < REAL_FILTERS && (**hz < centre_hz) == below;
            let weights = points.iter().filter(is_on_side).map(|&hz| weight(hz, centre_hz, slope));
            single(weights.sum::<f64>() / POINTS_PER_BAND as f64)
        };
        let by_slope = |vector: usize| -> [Vector; SLOPE_ROWS] {
            std::array::from_fn(|row| {
                let slope = libm::exp((NORMAL_SLOPE_ROW - row as f64) * SLOPE_STEP);
                Vector(std::array::from_fn(|lane| mean(vector * LANES + lane, slope)))
            })
        };
        let mut weights: Vec<_> = (0..VECTORS).map(by_slope).collect();
        let passes = |rows: &[Vector; SLOPE_ROWS]| rows[SLOPE_ROWS - 1].0 != [0.0; LANES];
        let first_vector = weights.iter().position(passes).unwrap_or(0);
        weights.retain(passes);
        Self { first_vector, weights }
    }

    /// Adds each filter's weight at its own row, moved on by `shift`. Filters that are side by side
    /// have nearly the same rows, so blending those few is quicker than looking each one up.
    #[inline(always)]
    fn add_to<S: Simd>(&self, simd: S, sums: &mut [Vector], widths: &Widths, shift: f32) {
        let vectors = sums[self.first_vector..].iter_mut().zip(&widths.rows[self.first_vector..]);
        for ((sum, (rows, least, most)), by_slope) in vectors.zip(&self.weights) {
            let (first, last) = ((least + shift) as u8, (most + shift) as u8 + 1);
            let mut away = f32x16::load_array_ref(simd, &rows.0) + shift - f32::from(first);
            let mut total = f32x16::load_array_ref(simd, &sum.0);
            for weights in &by_slope[first.into()..SLOPE_ROWS.min(usize::from(last) + 1)] {
                total += (-away.abs() + 1.0).max(0.0) * f32x16::load_array_ref(simd, &weights.0);
                away -= 1.0;
            }
            total.store_array(&mut sum.0);
        }
    }
}

/// For each band, the lower skirts and the upper ones.
static SKIRTS: LazyLock<Vec<[Skirt; 2]>> = LazyLock::new(|| {
    CENTRES_HZ.iter().map(|&hz| [true, false].map(|below| Skirt::new(hz, below))).collect()
});

type Weights = Box<[[Vector; VECTORS]; BANDS]>;

/// They do not change with level, so both ears share them, as do like listeners in a row.
#[derive(Default)]
pub struct UpperSkirts {
    weights: Weights,
    widening: Option<[f64; FILTERS]>,
}

impl UpperSkirts {
    #[inline(always)]
    pub fn fit<S: Simd>(&mut self, simd: S, widths: &Widths) {
        if self.widening.replace(widths.widening) != Some(widths.widening) {
            for (weights, [_, upper]) in self.weights.iter_mut().zip(&*SKIRTS) {
                *weights = Default::default();
                upper.add_to(simd, weights, widths, 0.0);
            }
        }
    }
}

/// One ear's filters, set by all the sound that it receives.
pub struct FilterBank {
    weights: Weights,
    lower_slopes: Bands,
}

impl Default for FilterBank {
    fn default() -> Self {
        Self { weights: Box::default(), lower_slopes: [1.0; BANDS] }
    }
}

impl FilterBank {
    /// `total` is the power at this cochlea, and `upper` has been fitted to `widths`.
    #[inline(always)]
    pub fn tune<S: Simd>(&mut self, simd: S, widths: &Widths, upper: &UpperSkirts, total: &Bands) {
        static ERBS_PER_BAND: LazyLock<Bands> =
            LazyLock::new(|| CENTRES_HZ.map(|hz| erb_hz(hz) / band_width_hz(hz)));
        let per_erb = logarithms(&product(total, &ERBS_PER_BAND));
        self.lower_slopes = per_erb.map(|log| lower_slope(log * (10.0 / LN_10)));
        let bands = self.weights.iter_mut().zip(&*SKIRTS).zip(logarithms(&self.lower_slopes));
        for (((weights, [lower, _]), log_slope), upper) in bands.zip(&*upper.weights) {
            *weights = *upper;
            lower.add_to(simd, weights, widths, (log_slope * (-1.0 / SLOPE_STEP)) as f32);
        }
    }

    /// The excitation pattern of a tone, which is not smeared over its band.
    pub fn excite_tone(&self, widths: &Widths, tone: Tone) -> Excitation {
        let lower_slope =
            self.lower_slopes[(band_position(tone.hz).round() as usize).min(BANDS - 1)];
        let offsets: [f64; FILTERS] = std::array::from_fn(|filter| {
            let centre_hz = FILTER_CENTRES_HZ[filter];
            let slope = if tone.hz < centre_hz { lower_slope } else { 1.0 };
            offset(tone.hz, centre_hz, slope / widths.widening[filter])
        });
        let falls = exponentials(&offsets, -1.0, tone.power);
        std::array::from_fn(|n| {
            if n < REAL_FILTERS { single((1.0 + offsets[n]) * falls[n]) } else { 0.0 }
        })
    }
}

/// The excitation patterns of these powers at the two cochleas.
#[inline(always)]
pub fn excite<S: Simd>(simd: S, banks: &[FilterBank; 2], powers: &[Bands; 2]) -> [Excitation; 2] {
    let mut singles = [[0.0; 2 * LANES]; 2];
    for (singles, powers) in singles.iter_mut().zip(powers) {
        singles.iter_mut().zip(powers).for_each(|(it, &power)| *it = single(power));
    }
    let mut sums = [[f32x16::splat(simd, 0.0); VECTORS]; 2];
    for band in 0..BANDS {
        for ((sums, bank), singles) in sums.iter_mut().zip(banks).zip(&singles) {
            for (sum, weights) in sums.iter_mut().zip(&bank.weights[band]) {
                *sum += f32x16::load_array_ref(simd, &weights.0) * singles[band];
            }
        }
    }
    let mut excitations = [[0.0; FILTERS]; 2];
    for (sum, part) in
        sums.as_flattened().iter().zip(excitations.as_flattened_mut().as_chunks_mut().0)
    {
        sum.store_array(part);
    }
    excitations
}
