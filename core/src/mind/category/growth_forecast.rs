//! Finds out early that a network will outgrow its limit, by teaching a copy some of the samples.
//!
//! The copy takes them in a random order, so its growth does not depend on how they are sorted or
//! repeated. The constants are Limen's own.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::SplitMix64;

use super::api::CategorizeRequest;
use super::fuzzy_art::{ArtSettings, FuzzyArt};
use super::growth::Growth;
use crate::base::error::Result;
use crate::base::forecast::likely_past;
use crate::runtime::cancellation::stop_if_cancelled;
use crate::state::saved;

/// Of one feature of a sample with a category's. So many take under a second.
const MOST_COMPARISONS: f64 = 2e9;
/// Each category also costs as much as so many features.
const FEATURES_OF_OVERHEAD: usize = 8;
const FEWEST_SAMPLES: usize = 1024;
const MOST_SAMPLES: usize = 1 << 17;
/// An estimate may fall short by this factor.
const MARGIN: f64 = 1.3;
/// The copy stops learning when its estimate is under this share of the room that is left.
const PLAINLY_FITTING_SHARE: f64 = 0.25;

pub fn check_growth(
    request: &CategorizeRequest,
    rows: &[usize],
    known: Option<&saved::Network>,
    limit: u64,
) -> Result<()> {
    let CategorizeRequest { vigilance, choice, learning_rate, .. } = *request;
    let (width, known_count) = (request.width as usize, known.map_or(0, |it| it.samples.len()));
    let room = limit as f64 - known_count as f64;
    let per_category = (width + FEATURES_OF_OVERHEAD) as f64;
    let is_soon_reached =
        rows.len().min(limit as usize / 2) as f64 * limit as f64 * per_category <= MOST_COMPARISONS;
    if request.freeze_learning || rows.len() as f64 <= room || is_soon_reached {
        return Ok(());
    }
    let mut art = known.map_or_else(|| FuzzyArt::new(width), FuzzyArt::restore);
    let (mut rows, mut growth, mut comparisons) = (rows.to_vec(), Growth::default(), 0.0);
    let count = rows.len();
    let (chosen, _) = rows.partial_shuffle(&mut SplitMix64::seed_from_u64(0), MOST_SAMPLES);
    for &row in &*chosen {
        stop_if_cancelled();
        let sample = &request.features[row * width..][..width];
        match art.search(sample, ArtSettings { vigilance, choice, learning_rate }) {
            Some(category) => {
                growth.add_familiar(art.match_with(category), vigilance);
                art.learn(category, learning_rate);
            }
            None => {
                growth.add_novel();
                art.commit();
            }
        }
        let done = growth.sample_count();
        comparisons += art.len() as f64 * per_category;
        let is_checked = done >= FEWEST_SAMPLES && done.is_power_of_two();
        let is_plain = || {
            growth.extrapolated(count) < PLAINLY_FITTING_SHARE * room
                || growth.plainly_outgrows(room, count)
        };
        if comparisons > MOST_COMPARISONS || (is_checked && is_plain()) {
            break;
        }
    }
    let estimate = growth.extrapolated(count);
    if estimate * MARGIN > room.max(0.0) {
        return Err(likely_past("categories", limit, known_count as f64 + estimate));
    }
    Ok(())
}
