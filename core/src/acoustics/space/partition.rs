//! Groups cells into rooms, whose borders fall where space is narrowest.
//!
//! The constants are Limen's own.

use std::collections::BTreeMap;

use super::grid::{Grid, WallScan};
use crate::geometry::{Bounds, Vec3};
use crate::math::graph::{NONE, UnionFind};

/// Larger spaces are several rooms, so that sound can fade along them.
const ROOM_SIDE_M: f64 = 6.0;
/// Rooms grow from blocks of this size.
const BLOCK_M: f64 = 2.0;
/// Two parts are one room where their opening is this share of the smaller one's cross-section.
const WIDE_OPENING: f64 = 0.8;
/// A passage is a bottleneck where its clearance is less than this share of that on both its sides,
/// by more than the second.
const BOTTLENECK_SHARE: f32 = 0.8;
const SLIGHT_M: f32 = 0.05;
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
    let (basins, chambers) = watershed(grid, scan);
    let block = |cell: u32| -> Vec3 {
        let cell = grid.cell(cell);
        (cell.centre() / BLOCK_M.max(2.0 * cell.side_m())).map(f64::floor)
    };
    let (mut sets, mut spaces) = (UnionFind::new(count), UnionFind::new(count));
    for (a, b) in links() {
        spaces.join(b, a);
        if basins[a as usize] == basins[b as usize] && block(a) == block(b) {
            join(&mut sets, &mut parts, b, a);
        }
    }
    let mut openings: Vec<_> = links()
        .filter(|&(a, b)| chambers[a as usize] == chambers[b as usize])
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
    // What reaches the edge of the tile may go on beyond it.
    grid.ports.iter().for_each(|&(cell, _)| space_m3[spaces.find(cell) as usize] = f64::INFINITY);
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
    tighten_borders(grid, &chambers, &mut room_of, &middles);
    (room_of, middles)
}

/// The watershed of clearance. For each cell it gives the summit that the cell climbs to, which
/// names its basin, and its chamber: the basins that no bottleneck, such as a doorway, keeps apart.
fn watershed(grid: &Grid, scan: &WallScan) -> (Vec<u32>, Vec<u32>) {
    let count = grid.tree.cells.len();
    let (mut basins, mut chambers) = (vec![NONE; count], UnionFind::new(count));
    let clearance_m = |cell: u32| scan.clearance_m[cell as usize];
    for &cell in &scan.order {
        let above = grid.open.of(cell).iter().filter(|&&next| basins[next as usize] != NONE);
        let slope = |next: u32| {
            let rise = clearance_m(next) - clearance_m(cell);
            f64::from(rise) / (grid.cell(next).side_m() + grid.cell(cell).side_m())
        };
        let steepest = above.clone().max_by(|&&a, &&b| slope(a).total_cmp(&slope(b)));
        let basin = steepest.map_or(cell, |&next| basins[next as usize]);
        for &next in above {
            // A chamber is named by its highest summit.
            let [a, b] = [basin, basins[next as usize]].map(|it| chambers.find(it));
            let (lower, higher) = if clearance_m(a) < clearance_m(b) { (a, b) } else { (b, a) };
            if clearance_m(cell) >= BOTTLENECK_SHARE * clearance_m(lower) - SLIGHT_M {
                chambers.join(lower, higher);
            }
        }
        basins[cell as usize] = basin;
    }
    let chamber = |&basin: &u32| if basin == NONE { NONE } else { chambers.find(basin) };
    let chambers = basins.iter().map(chamber).collect();
    (basins, chambers)
}

/// Moves the cells with which a room bulges out of its doorway, so that the border has the
/// doorway's own area.
fn tighten_borders(grid: &Grid, chambers: &[u32], room_of: &mut [u32], middles: &[u32]) {
    let mut has_moved = vec![false; room_of.len()];
    middles.iter().for_each(|&cell| has_moved[cell as usize] = true);
    let is_at_border = |&cell: &u32| {
        grid.open.of(cell).iter().any(|&next| chambers[next as usize] != chambers[cell as usize])
    };
    let mut chambers_now = chambers.to_vec();
    let mut waiting = Vec::from_iter((0..room_of.len() as u32).filter(is_at_border));
    while let Some(cell) = waiting.pop() {
        let (own, around) = (chambers_now[cell as usize], grid.open.of(cell));
        let other = around.iter().find(|&&next| chambers_now[next as usize] != own);
        let Some(&other) = other.filter(|_| !has_moved[cell as usize]) else { continue };
        let shared_m2 = |chamber: u32| -> f64 {
            let sides = around.iter().filter(|&&next| chambers_now[next as usize] == chamber);
            sides
                .map(|&it| grid.cell(it).side_m().min(grid.cell(cell).side_m()))
                .map(|it| it * it)
                .sum()
        };
        if shared_m2(chambers_now[other as usize]) >= shared_m2(own) {
            chambers_now[cell as usize] = chambers_now[other as usize];
            (room_of[cell as usize], has_moved[cell as usize]) = (room_of[other as usize], true);
            waiting.extend(around);
        }
    }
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
