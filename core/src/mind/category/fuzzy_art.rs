//! Fuzzy ART with complement coding (Carpenter, Grossberg & Rosen 1991).
//!
//! Sums run in feature order, in double precision, so that ties fall the same way everywhere. A
//! pass in whole numbers, rounded up, first rules out the categories that cannot win.

use fearless_simd::{Level as SimdLevel, dispatch, i16x16, prelude::*};

use crate::math::extremes::lesser;
use crate::state::saved;

/// The choice parameter, which need only be small and above zero. Limen's own.
pub const DEFAULT_CHOICE: f64 = 0.001;
/// Categories are screened this many at a time, one to a vector lane.
const BLOCK: usize = 16;
/// The whole number that stands for 1, and how many such can be summed in 16 bits.
const STEPS: f64 = 1000.0;
const TERMS: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct ArtSettings {
    pub vigilance: f64,
    pub choice: f64,
    pub learning_rate: f64,
}

/// How a sample fared against the categories.
#[derive(Debug, PartialEq)]
pub struct Resonance {
    /// None where no category reaches the vigilance.
    pub winner: Option<usize>,
    /// That of the winner, or else the best that fell short.
    pub r#match: f64,
}

#[derive(Clone, Debug, Default)]
pub struct FuzzyArt {
    width: usize,
    /// By category, then by complement-coded feature.
    weights: Vec<f64>,
    /// The same in steps, by block of categories and then by feature.
    coarse_weights: Vec<[i16; BLOCK]>,
    /// The sum of each category's weights.
    sizes: Vec<f64>,
    samples: Vec<u64>,
    /// The sample in hand, complement-coded.
    input: Vec<f64>,
    coarse_input: Vec<i16>,
    /// In steps, more than its overlap with each category.
    ceilings: Vec<[u32; BLOCK]>,
}

#[inline(always)]
fn steps_above(value: f64) -> i16 {
    (value * STEPS) as i16 + 1
}

impl FuzzyArt {
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    pub fn restore(network: &saved::Network) -> Self {
        let mut art = Self::new(network.width as usize);
        art.weights.clone_from(&network.weights);
        art.samples.clone_from(&network.samples);
        (0..network.samples.len()).for_each(|category| art.summarise(category));
        art
    }

    /// None while nothing has been learnt.
    pub fn save(self) -> Option<saved::Network> {
        let Self { width, weights, samples, .. } = self;
        (!samples.is_empty()).then_some(saved::Network { width: width as u32, weights, samples })
    }

    pub fn len(&self) -> usize {
        self.samples.len()
    }

    /// Of a category in `weights`, or of a block in `coarse_weights`.
    fn span(&self, number: usize) -> std::ops::Range<usize> {
        number * 2 * self.width..(number + 1) * 2 * self.width
    }

    /// Brings up to date what follows from a category's weights.
    fn summarise(&mut self, category: usize) {
        let (weights, block) = (&self.weights[self.span(category)], self.span(category / BLOCK));
        if category == self.sizes.len() {
            self.sizes.push(0.0);
            self.coarse_weights.resize(block.end, [0; BLOCK]);
        }
        self.sizes[category] = weights.iter().sum();
        for (lanes, &weight) in self.coarse_weights[block].iter_mut().zip(weights) {
            lanes[category % BLOCK] = steps_above(weight);
        }
    }

    fn overlap(&self, category: usize) -> f64 {
        let pairs = self.input.iter().zip(&self.weights[self.span(category)]);
        pairs.fold(0.0, |sum, (&input, &weight)| sum + lesser(weight, input))
    }

    /// Takes a sample in hand. Nothing is learnt yet.
    pub fn present(&mut self, features: &[f64], settings: ArtSettings) -> Resonance {
        let winner = self.search(features, settings);
        let overlap = winner.map_or_else(|| self.best_overlap(), |it| self.overlap(it));
        Resonance { winner, r#match: overlap / self.width as f64 }
    }

    /// Takes a sample in hand, and gives only the winner.
    pub fn search(&mut self, features: &[f64], settings: ArtSettings) -> Option<usize> {
        dispatch!(SimdLevel::new(), simd => self.screen(simd, features));
        let width = self.width as f64;
        let least = (settings.vigilance * width * STEPS) as u32;
        let (mut winner, mut best_choice) = (None, f64::NEG_INFINITY);
        for (block, ceilings) in self.ceilings.iter().enumerate() {
            if !ceilings.iter().fold(false, |any, &ceiling| any | (ceiling >= least)) {
                continue;
            }
            for (category, &ceiling) in (block * BLOCK..self.len()).zip(ceilings) {
                let size = settings.choice + self.sizes[category];
                if ceiling >= least && f64::from(ceiling + 1) > best_choice * size * STEPS {
                    let overlap = self.overlap(category);
                    if overlap / width >= settings.vigilance && overlap / size > best_choice {
                        (winner, best_choice) = (Some(category), overlap / size);
                    }
                }
            }
        }
        winner
    }

    fn best_overlap(&self) -> f64 {
        let mut best = 0.0;
        for (category, &ceiling) in (0..self.len()).zip(self.ceilings.as_flattened()) {
            if f64::from(ceiling + 1) > best * STEPS {
                best = self.overlap(category).max(best);
            }
        }
        best
    }

    #[inline(always)]
    fn screen<S: Simd>(&mut self, simd: S, features: &[f64]) {
        self.input.clear();
        self.input.extend_from_slice(features);
        self.input.extend(features.iter().map(|feature| 1.0 - feature));
        self.coarse_input.clear();
        self.coarse_input.extend(self.input.iter().map(|&input| steps_above(input)));
        self.ceilings.clear();
        self.ceilings.resize(self.len().div_ceil(BLOCK), [0; BLOCK]);
        let blocks = self.coarse_weights.chunks_exact(self.input.len());
        for (block, ceilings) in blocks.zip(&mut self.ceilings) {
            for (weights, inputs) in block.chunks(TERMS).zip(self.coarse_input.chunks(TERMS)) {
                // The features come in pairs, and two sums do not wait for each other.
                let (mut even, mut odd) = (i16x16::splat(simd, 0), i16x16::splat(simd, 0));
                for (weights, inputs) in
                    weights.as_chunks::<2>().0.iter().zip(inputs.as_chunks::<2>().0)
                {
                    even += i16x16::load_array_ref(simd, &weights[0]).min(inputs[0]);
                    odd += i16x16::load_array_ref(simd, &weights[1]).min(inputs[1]);
                }
                for (ceiling, sum) in ceilings.iter_mut().zip((even + odd).to_array()) {
                    *ceiling += u32::from(sum.cast_unsigned());
                }
            }
        }
    }

    /// The match of the sample in hand with each category.
    pub fn matches(&self) -> impl Iterator<Item = f64> {
        (0..self.len()).map(|category| self.match_with(category))
    }

    pub fn match_with(&self, category: usize) -> f64 {
        self.overlap(category) / self.width as f64
    }

    /// Moves a category towards the sample in hand.
    pub fn learn(&mut self, category: usize, rate: f64) {
        let (span, mut changed) = (self.span(category), false);
        for (weight, &input) in self.weights[span].iter_mut().zip(&self.input) {
            let learnt = lesser(1.0, rate * lesser(*weight, input) + (1.0 - rate) * *weight);
            changed |= learnt != std::mem::replace(weight, learnt);
        }
        if changed {
            self.summarise(category);
        }
        self.samples[category] = self.samples[category].saturating_add(1);
    }

    /// Makes a new category of the sample in hand.
    pub fn commit(&mut self) -> usize {
        self.weights.extend_from_slice(&self.input);
        self.samples.push(1);
        self.summarise(self.len() - 1);
        self.len() - 1
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    #[test]
    fn screening_never_rules_out_the_winner() {
        let mut random = StdRng::seed_from_u64(5);
        for (width, vigilance) in [(1, 0.9995), (3, 0.9), (8, 0.0), (40, 0.7), (70, 0.68)] {
            let (mut art, choice) = (FuzzyArt::new(width), 0.001);
            for _ in 0..400 {
                let features: Vec<f64> = (0..width).map(|_| random.random()).collect();
                let found =
                    art.present(&features, ArtSettings { vigilance, choice, learning_rate: 1.0 });
                let matches: Vec<f64> = art.matches().collect();
                let merit = |&it: &usize| art.overlap(it) / (choice + art.sizes[it]);
                let fitting = (0..art.len()).rev().filter(|&it| matches[it] >= vigilance);
                let winner = fitting.max_by(|a, b| merit(a).total_cmp(&merit(b)));
                let best = matches.iter().copied().fold(0.0, f64::max);
                assert_eq!(
                    found,
                    Resonance { winner, r#match: winner.map_or(best, |it| matches[it]) }
                );
                match winner {
                    Some(category) => art.learn(category, 0.5),
                    None => _ = art.commit(),
                }
            }
        }
    }
}
