//! The shape of a spectrum and the length of a sound, by which sounds are told to be alike.
//!
//! The constants are Limen's own.

use std::sync::LazyLock;

use crate::math::bands::{BANDS, Bands, CENTRES_HZ, band_position, product};
use crate::world::spectrum::Emission;

/// Of the Bhattacharyya coefficient. Cars, vans and trucks are alike by it, and so are tones within
/// about a sixth of an octave. A footstep is unlike a shot, and speech is unlike rain.
const LEAST_LIKENESS: f32 = 0.9;
/// Each band gives this share of its power to each of its neighbours.
const SMEAR: f64 = 0.25;
/// Like sounds differ in duration by at most this factor, so a footstep does not join a voice.
const MOST_DURATION_RATIO: f32 = 4.0;
/// Shorter sounds all count as clicks, and longer ones as steady.
const CLICK_S: f64 = 0.125;
const STEADY_S: f64 = 2.0;

/// The A-weighting of IEC 61672-1, as a factor on power and up to a constant.
static A_WEIGHTS: LazyLock<Bands> = LazyLock::new(|| {
    CENTRES_HZ.map(|hz| {
        let [a, b, c, d] = [20.6, 107.7, 737.9, 12_194.0].map(|pole| 1.0 + pole * pole / (hz * hz));
        1.0 / (a * a * b * c * d * d * hz * hz * hz * hz)
    })
});

#[derive(Clone, Debug)]
pub struct Timbre {
    /// The square root of each band's share of the weighted power, in whole vectors.
    roots: [[f32; 8]; 4],
    duration_s: f32,
}

impl Timbre {
    pub fn of(emission: &Emission) -> Self {
        let power = match emission.tone {
            // Shared between two bands, so that two close tones are alike across a band's edge.
            Some(tone) => {
                let position = band_position(tone.hz);
                std::array::from_fn(|band| (1.0 - (band as f64 - position).abs()).max(0.0))
            }
            None => product(&emission.power, &A_WEIGHTS),
        };
        let at = |band: usize| power.get(band).copied().unwrap_or(0.0);
        let per_total = power.iter().sum::<f64>().max(f64::MIN_POSITIVE).recip();
        let mut roots = [[0.0; 8]; 4];
        for (band, root) in roots.as_flattened_mut()[..BANDS].iter_mut().enumerate() {
            let beside = at(band.wrapping_sub(1)) + at(band + 1);
            *root = (((1.0 - 2.0 * SMEAR) * at(band) + SMEAR * beside) * per_total).sqrt() as f32;
        }
        let duration_s = emission.duration_s.unwrap_or(STEADY_S).clamp(CLICK_S, STEADY_S) as f32;
        Self { roots, duration_s }
    }

    #[inline]
    pub fn is_like(&self, other: &Self) -> bool {
        // Eight running sums, in an order that every vector width keeps.
        let mut sums = [0.0; 8];
        for (a, b) in self.roots.iter().zip(&other.roots) {
            (0..8).for_each(|n| sums[n] += a[n] * b[n]);
        }
        sums.iter().sum::<f32>() >= LEAST_LIKENESS
            && self.duration_s <= MOST_DURATION_RATIO * other.duration_s
            && other.duration_s <= MOST_DURATION_RATIO * self.duration_s
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::bands::level_db;

    #[test]
    fn the_weights_are_those_of_the_standard() {
        let relative_db = |band: usize| level_db(A_WEIGHTS[band] / A_WEIGHTS[17]);
        // The standard's table, at 31.5 Hz, 250 Hz, 2.5 kHz and 16 kHz.
        for (band, published_db) in [(2, -39.4), (11, -8.6), (21, 1.3), (29, -6.6)] {
            assert!((relative_db(band) - published_db).abs() < 0.1, "{band}");
        }
    }
}
