//! Seeded draws. Each is a pure function of its key, so no order of work can change it.

use std::f64::consts::TAU;

/// What a draw decides. The numbers are part of each key: changing one changes results.
#[derive(Clone, Copy)]
pub enum Purpose {
    Sighting = 1,
    Bearing = 2,
    Fixation = 3,
    Scattering = 20,
    Noise = 21,
}

/// A SplitMix64 sequence (Steele, Lea & Flood 2014) whose start is hashed from a key.
pub struct Draws {
    counter: u64,
}

impl Draws {
    pub fn new(seed: u64, purpose: Purpose, key: &[i64]) -> Self {
        let mut draws = Self { counter: seed };
        for part in [purpose as i64].iter().chain(key) {
            draws.counter = draws.next_bits() ^ part.cast_unsigned();
        }
        draws
    }

    fn next_bits(&mut self) -> u64 {
        self.counter = self.counter.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.counter;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }

    /// Uniform, strictly between 0 and 1.
    pub fn uniform(&mut self) -> f64 {
        ((self.next_bits() >> 12) as f64 + 0.5) / (1u64 << 52) as f64
    }

    /// Standard normal (Box & Muller 1958).
    pub fn normal(&mut self) -> f64 {
        (-2.0 * libm::log(self.uniform())).sqrt() * libm::cos(TAU * self.uniform())
    }
}

/// A time as part of a key. Adding zero makes -0.0 and 0.0 the same instant.
pub fn time_key(time_s: f64) -> i64 {
    (time_s + 0.0).to_bits().cast_signed()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_keys_give_independent_standard_normals() {
        let draw = |a, b| Draws::new(0, Purpose::Bearing, &[a, b]).normal();
        let pairs: Vec<_> =
            (0..40_000).map(|n| (draw(n / 200, n % 200), draw(n / 200, n % 200 + 1))).collect();
        let mean = |f: fn(&(f64, f64)) -> f64| pairs.iter().map(f).sum::<f64>() / 40_000.0;
        assert!(mean(|p| p.0).abs() < 0.02);
        assert!((mean(|p| p.0 * p.0) - 1.0).abs() < 0.03);
        assert!(mean(|p| p.0 * p.1).abs() < 0.02);
    }
}
