//! Judges how enclosed a room is, by the share of rays from it that are trapped.
//!
//! The constants are Limen's own.

use super::octree::Cell;
use crate::acoustics::directions::{OFF_SURFACE_M, scattered, spread_direction};
use crate::geometry::{Bounds, Segment, Vec3};
use crate::math::bands::{OCTAVES, Octaves, add_scaled};
use crate::math::random::{Draws, Purpose};
use crate::scene::Colliders;

/// A ray has escaped when it is this far from where it began, along any axis.
pub const ESCAPE_M: f64 = 40.0;

/// Rays are cast in rounds of this many, each of which covers the sphere.
const ROUND_RAYS: usize = 24;
/// A room gets a round for each such volume, within these bounds, unless the verdict is clear sooner.
const ROUND_M3: f64 = 16.0;
const FEWEST_ROUNDS: usize = 2;
const MOST_ROUNDS: usize = 16;
/// A verdict is clear at this many standard errors.
const CLEAR_ERRORS: f64 = 2.0;
/// A ray that meets this many surfaces in a row is trapped.
const TRAPPING_BOUNCES: usize = 3;
/// A place is wholly outdoors where less than the first share of rays is trapped, as beside a
/// lone wall, and wholly enclosed from the second, as in a courtyard.
const OUTDOOR_TRAPPED: f64 = 0.08;
const ENCLOSED_TRAPPED: f64 = 0.4;

/// From 0 outdoors to 1 indoors, and the share of a sound that its first reflection returns.
pub fn enclosure_and_reflectance<'a>(
    colliders: &Colliders,
    cells: impl Iterator<Item = &'a Cell>,
) -> (f64, Octaves) {
    let running = |volume_m3: &mut f64, cell: &'a Cell| {
        *volume_m3 += cell.volume_m3();
        Some((*volume_m3, cell))
    };
    let cells: Vec<(f64, &Cell)> = cells.scan(0.0, running).collect();
    let volume_m3 = cells.last().map_or(0.0, |it| it.0);
    let rounds = ((volume_m3 / ROUND_M3) as usize).clamp(FEWEST_ROUNDS, MOST_ROUNDS);
    let (mut rays, mut hits, mut trapped, mut reflected) = (0.0, 0.0f64, 0.0, [0.0; OCTAVES]);
    let mut draws = Draws::new(0, Purpose::Scattering, &[]);
    for round in 0..rounds {
        for n in (round..rounds * ROUND_RAYS).step_by(rounds) {
            let drawn_m3 = draws.uniform() * volume_m3;
            let cell = cells[cells.partition_point(|it| it.0 < drawn_m3)].1;
            let within = Vec3::from_fn(|_, _| draws.uniform() - 0.5) * cell.side_m();
            let mut from = if cell.empty { cell.centre() + within } else { cell.centre() };
            let around = Bounds::around(from, Vec3::repeat(ESCAPE_M));
            let mut way = spread_direction(n, rounds * ROUND_RAYS);
            rays += 1.0;
            for bounce in 1..=TRAPPING_BOUNCES {
                let far = Segment { from, to: from + way * 4.0 * ESCAPE_M };
                let reach_m = around.clip(&far).map_or(0.0, |(_, leave)| leave * 4.0 * ESCAPE_M);
                let Some((contact, length_m)) = colliders.cast(from, way, reach_m) else { break };
                if bounce == 1 {
                    hits += 1.0;
                    add_scaled(&mut reflected, &contact.surface.absorption.map(|it| 1.0 - it), 1.0);
                }
                trapped += f64::from(bounce == TRAPPING_BOUNCES);
                from += way * length_m + contact.normal * OFF_SURFACE_M;
                way = scattered(contact.normal, &mut draws);
            }
        }
        let margin = |share: f64| CLEAR_ERRORS * (share * (1.0 - share) / rays).sqrt();
        let is_outdoors = trapped / rays < OUTDOOR_TRAPPED - margin(OUTDOOR_TRAPPED);
        if is_outdoors || trapped / rays > ENCLOSED_TRAPPED + margin(ENCLOSED_TRAPPED) {
            break;
        }
    }
    let ramp = (trapped / rays - OUTDOOR_TRAPPED) / (ENCLOSED_TRAPPED - OUTDOOR_TRAPPED);
    let ramp = ramp.clamp(0.0, 1.0);
    let reflectance = reflected.map(|sum| if hits > 0.0 { sum / hits } else { 1.0 });
    (ramp * ramp * (3.0 - 2.0 * ramp), reflectance)
}
