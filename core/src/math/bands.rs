//! The 31 third-octave bands, and arithmetic on them.

use std::sync::LazyLock;

use crate::base::error::{Result, invalid};
use crate::base::validate::{between, each};

pub const BANDS: usize = 31;
/// Power, or a factor on power, in each band. Power is relative to (20 µPa)².
pub type Bands = [f64; BANDS];

/// Stands for no sound, and bounds every ratio in dB, since JSON has no infinity.
pub const SILENCE_DB: f64 = -300.0;
/// From a band's centre to its upper edge: 10^0.05.
pub const HALF_BAND: f64 = 1.122_018_454_301_963_3;
const BAND_OF_1_KHZ: f64 = 17.0;
const BAND_OF_63_HZ: usize = 5;
pub const BAND_OF_500_HZ: usize = 14;

pub const OCTAVES: usize = 8;
pub const OCTAVE_OF_1_KHZ: usize = 4;
/// A value for each octave from 63 Hz to 8 kHz.
pub type Octaves = [f64; OCTAVES];

pub static CENTRES_HZ: LazyLock<Bands> = LazyLock::new(|| {
    std::array::from_fn(|band| 1000.0 * libm::exp10((band as f64 - BAND_OF_1_KHZ) / 10.0))
});

pub fn band_width_hz(centre_hz: f64) -> f64 {
    centre_hz * (HALF_BAND - 1.0 / HALF_BAND)
}

/// A band's index at its centre, and in between elsewhere.
pub fn band_position(hz: f64) -> f64 {
    BAND_OF_1_KHZ + 10.0 * libm::log10(hz / 1000.0)
}

pub fn power(level_db: f64) -> f64 {
    if level_db <= SILENCE_DB { 0.0 } else { libm::exp10(level_db / 10.0) }
}

pub fn level_db(power: f64) -> f64 {
    // Written so that 0 / 0 counts as silence.
    if power > 0.0 {
        (10.0 * libm::log10(power)).clamp(SILENCE_DB, -SILENCE_DB)
    } else {
        SILENCE_DB
    }
}

#[inline(always)]
pub fn product<const N: usize>(a: &[f64; N], b: &[f64; N]) -> [f64; N] {
    std::array::from_fn(|band| a[band] * b[band])
}

#[inline(always)]
pub fn add_scaled<const N: usize>(sum: &mut [f64; N], more: &[f64; N], factor: f64) {
    (0..N).for_each(|n| sum[n] += more[n] * factor);
}

/// By eight running sums, in an order that every vector width keeps.
#[inline(always)]
pub fn total(bands: &Bands) -> f64 {
    let (mut sums, (whole, rest)) = ([0.0; 8], bands.as_chunks::<8>());
    sums[..rest.len()].copy_from_slice(rest);
    for some in whole {
        (0..8).for_each(|n| sums[n] += some[n]);
    }
    let [a, b, c, d, e, f, g, h] = sums;
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

#[inline(always)]
pub fn add_product(sum: &mut Octaves, a: &Octaves, b: &Octaves) {
    (0..OCTAVES).for_each(|octave| sum[octave] += a[octave] * b[octave]);
}

/// The values at the octaves' centres.
pub fn octaves_of(bands: &Bands) -> Octaves {
    std::array::from_fn(|octave| bands[BAND_OF_63_HZ + 3 * octave])
}

/// Linear between the octaves' centres, and constant beyond the ends.
pub fn bands_of(octaves: &Octaves) -> Bands {
    std::array::from_fn(|band| {
        let steps = band.saturating_sub(BAND_OF_63_HZ).min(3 * (OCTAVES - 1));
        let (below, above) = (octaves[steps / 3], octaves[steps.div_ceil(3)]);
        below + (above - below) * (steps % 3) as f64 / 3.0
    })
}

/// As [`bands_of`], but a power that is falling at the top goes on falling, as air makes it.
pub fn spread_power(octaves: &Octaves) -> Bands {
    let (mut bands, [.., below, top]) = (bands_of(octaves), *octaves);
    let step = if top < below { (top / below).sqrt() } else { 1.0 };
    (BAND_OF_63_HZ + 3 * OCTAVES - 2..BANDS).for_each(|band| bands[band] = bands[band - 1] * step);
    bands
}

/// A factor at any frequency: linear in dB between bands, constant beyond the ends.
pub fn gain_at(gains: &Bands, hz: f64) -> f64 {
    let position = band_position(hz).clamp(0.0, (BANDS - 1) as f64);
    let below = (position as usize).min(BANDS - 2);
    let share = position - below as f64;
    libm::pow(gains[below], 1.0 - share) * libm::pow(gains[below + 1], share)
}

/// Moves power up in frequency by `ratio`, sharing it between the bands that it lands across.
pub fn shifted(powers: &Bands, ratio: f64) -> Bands {
    if ratio == 1.0 {
        return *powers;
    }
    let steps = 10.0 * libm::log10(ratio);
    let (whole, share) = (steps.floor(), steps - steps.floor());
    let from = |band: isize| powers.get(band as usize).copied().unwrap_or(0.0);
    std::array::from_fn(|band| {
        let source = band as isize - whole as isize;
        from(source) * (1.0 - share) + from(source - 1) * share
    })
}

/// The rule for a loss in dB that is given flat, per octave or per band.
pub fn loss_db(losses: &Vec<f64>) -> Result<()> {
    match losses.len() {
        0 | 1 | OCTAVES | BANDS => each(between(0.0, -SILENCE_DB))(losses),
        count => Err(invalid(format_args!(
            "must have 1 value, {OCTAVES} octaves or {BANDS} bands, not {count}"
        ))),
    }
}

/// Such a list, for each band. None where it is empty.
pub fn band_values(values: &[f64]) -> Option<Bands> {
    let given = values.try_into().ok().or_else(|| values.try_into().ok().map(bands_of));
    given.or_else(|| values.first().map(|&value| [value; BANDS]))
}

/// The factors on power that such a loss stands for. None where it is empty.
pub fn loss_gain(losses_db: &[f64]) -> Option<Bands> {
    band_values(losses_db).map(|losses_db| losses_db.map(|loss_db| power(-loss_db)))
}
