//! How a network has grown over some random samples, and how far it would grow over more.
//!
//! The constants are Limen's own.

/// An exponent that falls by less in a doubling often levels off later.
const PASSING_FALL: f64 = 0.04;
/// Evenly spread samples leave at most half of the room in a category that they join.
const TIGHT_SLACK: f64 = 0.6;

#[derive(Default)]
pub struct Growth {
    /// The new categories after each sample.
    counts: Vec<usize>,
    /// Summed over the samples that joined a category.
    slack: f64,
}

impl Growth {
    pub fn sample_count(&self) -> usize {
        self.counts.len()
    }

    fn novel_count(&self) -> usize {
        self.counts.last().copied().unwrap_or(0)
    }

    pub fn add_novel(&mut self) {
        self.counts.push(self.novel_count() + 1);
    }

    pub fn add_familiar(&mut self, r#match: f64, vigilance: f64) {
        self.counts.push(self.novel_count());
        self.slack += if vigilance < 1.0 { (r#match - vigilance) / (1.0 - vigilance) } else { 1.0 };
    }

    /// Whether repeats have been too rare for `sample_count` samples to fit in `room` categories.
    pub fn plainly_outgrows(&self, room: f64, sample_count: usize) -> bool {
        let (done, all) = (self.sample_count() as f64, self.novel_count() as f64);
        // n samples of k even clusters have about n² / 2k repeats, and chance may have given fewer.
        let repeats = done - all;
        let fewest_clusters = done * done / (2.0 * (repeats + 3.0 * repeats.sqrt() + 7.0));
        let found = -fewest_clusters * libm::expm1(-(sample_count as f64) / fewest_clusters);
        found > room
    }

    /// The new categories after `sample_count` samples in all.
    pub fn extrapolated(&self, sample_count: usize) -> f64 {
        let done = self.sample_count();
        let [quarter, half, all] = [4, 2, 1].map(|part| self.counts[(done - 1) / part] as f64);
        let factor = sample_count as f64 / done as f64;
        let filling = as_categories_fill([quarter, half, all], factor);
        if self.slack > TIGHT_SLACK * (done - self.novel_count()) as f64 && all < 2.0 * half {
            filling.min(as_clusters_are_found(half, all, factor))
        } else {
            filling
        }
    }
}

/// Categories that fill up grow as a power of the samples. The exponent is taken to change with
/// each further doubling as it did with the last.
fn as_categories_fill([quarter, half, all]: [f64; 3], factor: f64) -> f64 {
    let exponent_of = |from: f64, to: f64| libm::log2(to.max(1.0) / from.max(0.5)).min(1.0);
    let mut exponent = exponent_of(half, all);
    let change = exponent - exponent_of(quarter, half);
    let change = change - change.clamp(-PASSING_FALL, 0.0);
    let (mut doublings, mut gain) = (libm::log2(factor), 0.0);
    while doublings > 0.0 {
        exponent = (exponent + change).clamp(0.0, 1.0);
        gain += exponent * doublings.min(1.0);
        doublings -= 1.0;
    }
    all * libm::exp2(gain)
}

/// Each stretch of samples finds the same share of the tight clusters that are left.
fn as_clusters_are_found(half: f64, all: f64, factor: f64) -> f64 {
    let ratio = (all - half) / half;
    half * (1.0 - libm::pow(ratio, 2.0 * factor)) / (1.0 - ratio)
}
