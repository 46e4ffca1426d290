//! How many categories some samples must make, whatever their order.

use std::collections::BTreeSet;

use super::api::CategorizeRequest;

/// Far more than rounding can add to a match.
const SLACK: f64 = 1e-9;
/// Of the grids that are tried. Of evenly spread samples, one in so many is too near to a face.
/// Limen's own.
const COARSENESS: [f64; 2] = [2.0, 256.0];

/// A lower bound for the samples of these rows, which stops counting once it is past `enough`.
///
/// With fast learning, a category is a box that holds all its samples, and whose sides add up to at
/// most (1 - vigilance) x width. Samples that are further apart than that cannot share one. Such are
/// those in different cells of a grid, if each is clear of its cell's faces.
pub fn fewest_categories(request: &CategorizeRequest, rows: &[usize], enough: u64) -> usize {
    let learns_fast = !request.freeze_learning && request.learning_rate == 1.0;
    if !learns_fast || rows.len() as u64 <= enough {
        return 0;
    }
    let width = request.width as usize;
    let reach = (1.0 - request.vigilance + SLACK) * width as f64;
    let occupied = |side: f64| {
        let mut cells = BTreeSet::new();
        for row in rows {
            cells.extend(cell_of(&request.features[row * width..][..width], side, reach));
            if cells.len() as u64 > enough {
                break;
            }
        }
        cells.len()
    };
    let sides = COARSENESS.map(|factor| factor * reach * width as f64);
    sides.into_iter().filter(|&side| side <= 1.0).map(occupied).max().unwrap_or(0)
}

/// A hash of the sample's cell, unless it is within half of `reach` of a face. Two cells with one
/// hash only make the bound lower.
fn cell_of(sample: &[f64], side: f64, reach: f64) -> Option<u64> {
    sample.iter().try_fold(0u64, |hash, value| {
        let cell = (value / side).round();
        let mixed = (hash.rotate_left(29) ^ cell as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((value - cell * side).abs() < (side - reach) / 2.0).then_some(mixed)
    })
}
