//! Points in open space, each of which stands for the cells around it in the search for routes.
//!
//! The constants are Limen's own.

use serde::{Deserialize, Serialize};

use super::grid::{Grid, WallScan};
use super::octree::TILE;
use crate::geometry::{Vec3, widened};
use crate::math::graph::NONE;
use crate::scene::Colliders;

/// A waypoint stands for the cells that it can see within this distance, or more in the open.
const REACH_M: f64 = 4.0;
/// But no cell is more than this many of its own sides away, or the sky would stand for the streets.
const REACH_CELLS: f64 = 10.0;
/// In the open, a waypoint reaches this many sides of its own cell.
const OPEN_REACH_CELLS: f64 = 2.5;

#[derive(Serialize, Deserialize)]
pub struct Waypoints {
    points: Vec<[f32; 3]>,
    /// For each cell; `NONE` in a crack.
    pub of_cell: Vec<u32>,
}

impl Waypoints {
    pub fn new(colliders: &Colliders, grid: &Grid, scan: &WallScan, room_of: &[u32]) -> Self {
        let (mut points, mut of_cell) = (Vec::new(), vec![NONE; room_of.len()]);
        let mut tried_by = of_cell.clone();
        for &seed in &scan.order {
            if of_cell[seed as usize] != NONE || room_of[seed as usize] == NONE {
                continue;
            }
            let (waypoint, point) = (points.len() as u32, grid.cell(seed).centre());
            let reach_m = REACH_M.max(OPEN_REACH_CELLS * grid.cell(seed).side_m());
            points.push(point.cast().into());
            of_cell[seed as usize] = waypoint;
            let mut waiting = vec![seed];
            while let Some(cell) = waiting.pop() {
                for &next in grid.open.of(cell) {
                    let centre = grid.cell(next).centre();
                    if of_cell[next as usize] == NONE
                        && std::mem::replace(&mut tried_by[next as usize], waypoint) != waypoint
                        && (centre - point).norm()
                            <= reach_m.min(REACH_M.max(REACH_CELLS * grid.cell(next).side_m()))
                        && colliders.is_open(point, centre)
                    {
                        of_cell[next as usize] = waypoint;
                        waiting.push(next);
                    }
                }
            }
        }
        Self { points: in_spatial_order(grid, &points, &mut of_cell), of_cell }
    }

    pub fn count(&self) -> u32 {
        self.points.len() as u32
    }

    #[inline]
    pub fn point(&self, waypoint: u32) -> Vec3 {
        widened(self.points[waypoint as usize])
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.points.as_slice()) + size_of_val(self.of_cell.as_slice())
    }
}

/// Numbers the waypoints anew so that neighbours have near numbers, which keeps a search compact.
fn in_spatial_order(grid: &Grid, points: &[[f32; 3]], of_cell: &mut [u32]) -> Vec<[f32; 3]> {
    let (mut ordered, mut numbers) = (Vec::with_capacity(points.len()), vec![NONE; points.len()]);
    grid.tree.each_within(&TILE, |cell| {
        let Some(number) = numbers.get_mut(of_cell[cell as usize] as usize) else { return };
        if *number == NONE {
            *number = ordered.len() as u32;
            ordered.push(points[of_cell[cell as usize] as usize]);
        }
        of_cell[cell as usize] = *number;
    });
    ordered
}
