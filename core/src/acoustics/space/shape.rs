//! How much each room hinders the sound that spreads through it.
//!
//! Between rooms that a doorway joins, the area of the doorway alone sets the flow. But the borders
//! within a hall or a corridor are arbitrary, and there the flow must depend on distance, as in the
//! diffusion model (Picaut, Simon & Polack 1997), and not on how many borders there happen to be.
//!
//! The constants are Limen's own.

use serde::{Deserialize, Serialize};

use super::grid::{Grid, Side, WallScan};
use crate::geometry::Vec3;
use crate::math::graph::{AdjacencyLists, NONE};

/// Spreading this far through open space hinders sound as much as an opening of the same area does.
const DIFFUSION_M: f64 = 6.0;

/// What sound meets as it leaves a room by one side, in units of a plain opening.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Resistance {
    /// Of squeezing through the openings.
    constriction: f32,
    /// Of getting to them.
    diffusion: f32,
}

impl Resistance {
    /// Of the border between two rooms.
    pub fn with(self, other: Self) -> Self {
        Self {
            constriction: self.constriction.midpoint(other.constriction),
            diffusion: self.diffusion.midpoint(other.diffusion),
        }
    }

    pub fn total(self) -> f64 {
        (self.constriction + self.diffusion).into()
    }

    /// The distance over which the level changes from one room's to the other's.
    pub fn gradient_m(self) -> f64 {
        DIFFUSION_M * f64::from(self.diffusion)
    }
}

/// For each room and each side.
pub fn resistances(
    grid: &Grid,
    scan: &WallScan,
    room_of: &[u32],
    cells_of: &AdjacencyLists<u32>,
    count: usize,
) -> Vec<[Resistance; 6]> {
    let mut open_m2 = vec![[0.0; 6]; count];
    for (cell, &room) in (0..).zip(room_of).filter(|(_, room)| **room != NONE) {
        for &next in grid.open.of(cell).iter().filter(|&&it| room_of[it as usize] != room) {
            let (own, other) = (grid.cell(cell), grid.cell(next));
            let side_m = own.side_m().min(other.side_m());
            open_m2[room as usize][Side::between(own, other).index()] += side_m * side_m;
        }
    }
    for &(cell, side) in &scan.open_ports {
        let side_m = grid.cell(cell).side_m();
        open_m2[room_of[cell as usize] as usize][side.index()] += side_m * side_m;
    }
    let of_room = |(room, open_m2): (u32, [f64; 6])| {
        let (mut volume_m3, mut sum, mut squares) = (0.0, Vec3::zeros(), Vec3::zeros());
        for cell in cells_of.of(room).iter().map(|&cell| grid.cell(cell)) {
            let (centre, own) = (cell.centre(), cell.side_m() * cell.side_m() / 12.0);
            volume_m3 += cell.volume_m3();
            sum += centre * cell.volume_m3();
            squares += centre.component_mul(&centre).add_scalar(own) * cell.volume_m3();
        }
        let mean = sum / volume_m3;
        // Of the box that is as spread out.
        let depths_m =
            (squares / volume_m3 - mean.component_mul(&mean)).map(|it| (12.0 * it).sqrt());
        std::array::from_fn(|side| {
            let depth_m = depths_m[side / 2];
            let open_share = (open_m2[side] * depth_m / volume_m3).min(1.0);
            Resistance {
                constriction: (1.0 - open_share) as f32,
                diffusion: (open_share * depth_m / DIFFUSION_M) as f32,
            }
        })
    };
    (0..).zip(open_m2).map(of_room).collect()
}
