//! Groups cells into rooms, whose borders fall where space is narrowest.
//!
//! The constants are Limen's own.

use std::collections::BTreeMap;

use super::grid::{Grid, WallScan};
use crate::geometry::{Bounds, Vec3};
use crate::math::graph::{NONE, UnionFind};

/// Larger spaces are several rooms, so that sound can fade along them.
const ROOM_SIDE_M: f64 = 8.0;
/// Two parts are one room where their opening is this share of the smaller one's cross-section.
const WIDE_OPENING: f64 = 0.45;
/// A sealed space smaller than this is a crack in the geometry.
const LEAST_VOLUME_M3: f64 = 0.5;
/// Of merging parts.
const MOST_ROUNDS: usize = 16;
/// Where cells are large, a room may be this many of them across.
const ROOM_SIDE_CELLS: f64 = 4.0;
/// A merger may make a room this many times as wide as usual.
const SIDE_SLACK: f64 = 1.1;
/// Or this many, rather than leave a sliver as a room of its own.
const SLIVER_SLACK: f64 = 1.6;
/// A part is a sliver when the merged room is this many times its volume.
const SLIVER_RATIO: f64 = 8.0;

#[derive(Clone, Copy)]
struct Part {
    volume_m3: f64,
    bounds: Bounds,
    widest_m: f64,
}

impl Part {
    fn with(&self, other: &Self) -> Self {
        Self {
            volume_m3: self.volume_m3 + other.volume_m3,
            bounds: self.bounds.union(&other.bounds),
            widest_m: self.widest_m.min(other.widest_m),
        }
    }
}

/// Each cell's room or `NONE`, and each room's roomiest cell.
pub fn partition_into_rooms(grid: &Grid, scan: &WallScan) -> (Vec<u32>, Vec<u32>) {
    let count = grid.tree.cells.len();
    let links = || (0..count as u32).flat_map(|a| grid.open.of(a).iter().map(move |&b| (a, b)));
    let links = || links().filter(|(a, b)| a < b);
    let mut parts: Vec<Part> = grid
        .tree
        .cells
        .iter()
        .map(|cell| Part {
            volume_m3: cell.volume_m3(),
            bounds: cell.bounds(),
            widest_m: ROOM_SIDE_M.max(ROOM_SIDE_CELLS * cell.side_m()),
        })
        .collect();
    let (basins, origin) = (basins(grid, scan), grid.tree.bounds().low);
    let block = |cell: u32| -> Vec3 {
        ((grid.cell(cell).centre - origin)
            / (ROOM_SIDE_M / 2.0).max(2.0 * grid.cell(cell).side_m()))
        .map(f64::floor)
    };
    let (mut sets, mut spaces) = (UnionFind::new(count), UnionFind::new(count));
    for (a, b) in links() {
        spaces.join(b, a);
        if basins[a as usize] == basins[b as usize] && block(a) == block(b) {
            join(&mut sets, &mut parts, b, a);
        }
    }
    let mut openings: Vec<_> = links()
        .filter(|&(a, b)| sets.find(a) != sets.find(b))
        .map(|(a, b)| ([a, b], grid.link(a, b).area_m2))
        .collect();
    for _ in 0..MOST_ROUNDS {
        if !merge(&mut sets, &mut parts, &mut openings) {
            break;
        }
    }

    let mut space_m3 = vec![0.0; count];
    (0..count as u32)
        .for_each(|it| space_m3[spaces.find(it) as usize] += grid.cell(it).volume_m3());
    let (mut room_of, mut middles) = (vec![NONE; count], Vec::new());
    for &cell in &scan.order {
        if space_m3[spaces.find(cell) as usize] >= LEAST_VOLUME_M3 {
            let part = sets.find(cell) as usize;
            if room_of[part] == NONE {
                room_of[part] = middles.len() as u32;
                middles.push(cell);
            }
            room_of[cell as usize] = room_of[part];
        }
    }
    (room_of, middles)
}

/// The watershed of clearance: the summit that each cell climbs to. Basins meet in doorways.
fn basins(grid: &Grid, scan: &WallScan) -> Vec<u32> {
    let mut basins = vec![NONE; scan.order.len()];
    for &cell in &scan.order {
        let above = grid.open.of(cell).iter().filter(|&&next| basins[next as usize] != NONE);
        let slope = |next: u32| {
            let rise = scan.clearance_m[next as usize] - scan.clearance_m[cell as usize];
            f64::from(rise) / (grid.cell(next).side_m() + grid.cell(cell).side_m())
        };
        let steepest = above.max_by(|&&a, &&b| slope(a).total_cmp(&slope(b)));
        basins[cell as usize] = steepest.map_or(cell, |&next| basins[next as usize]);
    }
    basins
}

fn join(sets: &mut UnionFind, parts: &mut [Part], member: u32, into: u32) {
    let (member, into) = (sets.find(member), sets.find(into));
    if member != into {
        parts[into as usize] = parts[into as usize].with(&parts[member as usize]);
        sets.join(member, into);
    }
}

/// Joins each part, smallest first, to the one that it is most open to. Says whether any joined.
fn merge(sets: &mut UnionFind, parts: &mut [Part], openings: &mut Vec<([u32; 2], f64)>) -> bool {
    let mut areas = BTreeMap::new();
    for (pair, area_m2) in openings.drain(..) {
        let [a, b] = pair.map(|part| sets.find(part));
        if a != b {
            *areas.entry([a.min(b), a.max(b)]).or_insert(0.0) += area_m2;
        }
    }
    openings.extend(areas);
    let mut widest = BTreeMap::new();
    for &([a, b], area_m2) in &*openings {
        for (part, other) in [(a, b), (b, a)] {
            let best = widest.entry(part).or_insert((other, area_m2));
            if area_m2 > best.1 {
                *best = (other, area_m2);
            }
        }
    }
    let mut choices: Vec<_> = widest.into_iter().collect();
    choices.sort_by_key(|&(part, _)| parts[part as usize].volume_m3.to_bits());
    let mut joined = false;
    for (part, (other, area_m2)) in choices {
        let (part, other) = (sets.find(part), sets.find(other));
        let (a, b) = (parts[part as usize], parts[other as usize]);
        let (both, least_m3) = (a.with(&b), a.volume_m3.min(b.volume_m3));

        let slack =
            if SLIVER_RATIO * least_m3 < both.volume_m3 { SLIVER_SLACK } else { SIDE_SLACK };
        if part != other
            && area_m2 >= WIDE_OPENING * libm::cbrt(least_m3 * least_m3)
            && (both.bounds.high - both.bounds.low).max() <= slack * both.widest_m
        {
            join(sets, parts, part, other);
            joined = true;
        }
    }
    joined
}
