//! Has a random few of a call's agents go first, to show whether its rows will pass their limit.
//!
//! Their rows are kept, so this costs next to nothing. The constants are Limen's own.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::SplitMix64;

use crate::base::error::Result;
use crate::base::forecast::{Forecast, LateLimit};

/// Agents go in parties of this many.
const PARTY: usize = 16;
/// No further party goes once so many pairs have been tried.
const SCOUTED_PAIRS: u64 = 80_000;

/// Whether a call sends scouts.
#[derive(Clone, Copy)]
pub enum Scouting {
    None,
    /// Each of so many pairs may give a row.
    Pairs(u64),
}

/// Does the work of these agents, and gives the number of rows of each.
type Run<'a> = &'a mut dyn FnMut(&[usize]) -> Result<Vec<usize>>;

/// Runs some of `count` agents, who have `pairs` between them.
pub fn scout(count: usize, pairs: u64, limit: u64, run: Run) -> Result<()> {
    let mut numbers: Vec<usize> = (0..count).collect();
    numbers.shuffle(&mut SplitMix64::seed_from_u64(0));
    let (mut forecast, mut done, mut known) = (Forecast::new(LateLimit::rows(limit)), 0, 0);
    for party in numbers.chunks(PARTY) {
        let is_plain = done > PARTY && forecast.is_past();
        if is_plain || done as u64 * (pairs / count as u64) >= SCOUTED_PAIRS {
            return forecast.conclude();
        }
        for rows in run(party)? {
            forecast.observe(known as f64, rows as f64 * (count - done) as f64)?;
            (done, known) = (done + 1, known + rows);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    /// Whether these agents' rows are refused, and how many rows were made first.
    fn outcome(rows: &[usize], limit: usize) -> (bool, usize) {
        let (mut made, pairs) = (0, rows.len() * rows.iter().max().unwrap());
        let scouted = scout(rows.len(), pairs as u64, limit as u64, &mut |numbers| {
            made += numbers.iter().map(|&it| rows[it]).sum::<usize>();
            Ok(numbers.iter().map(|&it| rows[it]).collect())
        });
        (scouted.is_err(), made)
    }

    #[test]
    fn rows_that_just_fit_a_small_limit_are_not_refused_however_they_are_spread() {
        let mut random = SplitMix64::seed_from_u64(3);
        for trial in 0..2000 {
            let busy_share = [0.01, 0.3, 0.9, 0.99, 1.0][trial % 5];
            let count = random.random_range(1..400);
            let rows: Vec<usize> =
                (0..count).map(|_| 1000 * usize::from(random.random_bool(busy_share))).collect();
            assert!(!outcome(&rows, rows.iter().sum()).0, "{rows:?}");
        }
    }

    #[test]
    fn too_many_rows_are_refused_after_a_small_share_of_the_limit() {
        for (each, share) in [(1001, 0.02), (1100, 0.02), (2000, 0.02), (50_000, 0.2)] {
            let (is_refused, made) = outcome(&[each; 5000], 5_000_000);
            assert!(is_refused && (made as f64) < share * 5e6, "{each}: {made}");
        }
    }

    #[test]
    fn uneven_rows_are_refused_just_past_a_large_limit_and_not_well_below_it() {
        let mut random = SplitMix64::seed_from_u64(4);
        let mut late_count = 0;
        for _ in 0..500 {
            let rows: Vec<usize> = (0..10_000).map(|_| random.random_range(0..1000)).collect();
            let total: usize = rows.iter().sum();
            late_count += usize::from(!outcome(&rows, total - 1).0);
            assert!(!outcome(&rows, total * 8 / 5).0);
        }
        // Three standard errors leave 1 in 500 to the exact count.
        assert!(late_count <= 4, "{late_count}");
    }
}
