//! Seeded draws. Each is a pure function of its key, so no order of work can change it.

use std::f64::consts::TAU;

use rand::distr::Open01;
use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

/// What a draw decides. The numbers are part of each key: changing one changes results.
#[derive(Clone, Copy)]
pub enum Purpose {
    Sighting = 1,
    Bearing = 2,
    Fixation = 3,
    Range = 4,
    Scattering = 20,
    Noise = 21,
    Forecast = 40,
}

/// A SplitMix64 sequence (Steele, Lea & Flood 2014) whose start is hashed from a key.
pub struct Draws(SplitMix64);

impl Draws {
    pub fn new(seed: u64, purpose: Purpose, key: &[i64]) -> Self {
        let absorb =
            |state, part: &i64| SplitMix64::seed_from_u64(state).next_u64() ^ part.cast_unsigned();
        Self(SplitMix64::seed_from_u64([purpose as i64].iter().chain(key).fold(seed, absorb)))
    }

    /// Uniform, strictly between 0 and 1.
    pub fn uniform(&mut self) -> f64 {
        self.0.sample(Open01)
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

    /// A seed must give the same run whichever version of rand is built in.
    #[test]
    fn a_key_gives_the_draws_of_the_first_release() {
        let mut draws = Draws::new(7, Purpose::Bearing, &[-3, 11]);
        assert_eq!(
            [(); 3].map(|()| draws.uniform()),
            [0.5409690803910671, 0.8332165379267299, 0.4996899771353377]
        );
    }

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
