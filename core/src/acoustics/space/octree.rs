//! Cubes that fill a tile: small near its triangles, large away from them.
//!
//! The constants are Limen's own.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use crate::geometry::{Bounds, Vec3, widened};
use crate::scene::Colliders;

pub const TILE_M: f64 = 32.0;
/// A tile, in its own frame.
pub const TILE: Bounds =
    Bounds { low: Vec3::new(0.0, 0.0, 0.0), high: Vec3::new(TILE_M, TILE_M, TILE_M) };
/// The largest cell that lies partly in another tile.
pub const STRADDLING_M: f64 = 2.0;

/// The smallest cell, which resolves a doorway.
const FINEST_M: f64 = 0.25;
const COARSEST_M: f64 = 8.0;
/// Cells along the side of a large triangle, which has no detail that needs smaller ones.
const CELLS_ACROSS: f64 = 48.0;
/// Where more cells than this would touch a surface, the smallest are larger, and still find a doorway.
const SURFACE_CELLS: f64 = 16_000.0;
const CROWDED_M: f64 = 0.5;
/// Splitting stops here, should that estimate be far out.
const MOST_NODES: usize = 300_000;
/// These bound the memory and time that fitting cells to triangles takes.
const MOST_TRIANGLES: usize = 1_000_000;
const MOST_TOUCHES: usize = 10_000_000;
const LEAF: u32 = 1 << 31;
/// A long, thin triangle counts as at least its length over this in size.
const SLIVER_RATIO: f64 = 8.0;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Cell {
    centre: [f32; 3],
    side_m: f32,
    /// No triangle touches it.
    pub empty: bool,
    /// Its centre belongs to another tile, which overlaps this one and takes precedence.
    pub foreign: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Octree {
    pub cells: Vec<Cell>,
    /// The first of eight children, or an index in `cells` marked with `LEAF`.
    nodes: Vec<u32>,
}

impl Cell {
    const ROOT: Self = Self {
        centre: [TILE_M as f32 / 2.0; 3],
        side_m: TILE_M as f32,
        empty: false,
        foreign: false,
    };

    #[inline]
    pub fn centre(&self) -> Vec3 {
        widened(self.centre)
    }

    #[inline]
    pub fn side_m(&self) -> f64 {
        self.side_m.into()
    }

    pub fn volume_m3(&self) -> f64 {
        self.side_m() * self.side_m() * self.side_m()
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.centre(), Vec3::repeat(self.side_m() / 2.0))
    }

    pub fn shifted(&self, offset: Vec3) -> Self {
        Self { centre: (self.centre() + offset).cast().into(), ..*self }
    }

    fn child(&self, octant: usize) -> Self {
        let way = |axis: usize| if octant >> axis & 1 == 1 { 0.25 } else { -0.25 };
        let centre = std::array::from_fn(|axis| self.centre[axis] + way(axis) * self.side_m);
        Self { centre, side_m: self.side_m / 2.0, ..*self }
    }
}

/// How large a triangle is, as a whole and within the tile.
struct Extent {
    size_m: f64,
    area_m2: f64,
    length_m: f64,
}

impl Extent {
    fn of(&[a, b, c]: &[Vec3; 3]) -> Self {
        let normal = (b - a).cross(&(c - a)) / 2.0;
        let (area_m2, longest_m) =
            (normal.norm(), (b - a).norm().max((c - b).norm()).max((a - c).norm()));
        let within = Bounds::of([a, b, c].into_iter()).intersection(&TILE).size();
        let widest_m2 =
            Vec3::new(within.x * within.y, within.y * within.z, within.z * within.x).norm();
        Self {
            size_m: area_m2.sqrt().max(longest_m / SLIVER_RATIO),
            area_m2: area_m2.min(widest_m2),
            length_m: longest_m.min(within.norm()),
        }
    }
}

/// The side of the cells that each triangle asks for: always a power of two.
fn wanted_sides_m(triangles: &[[Vec3; 3]]) -> Vec<f32> {
    let extents: Vec<Extent> = triangles.iter().map(Extent::of).collect();
    let side_m = |extent: &Extent, finest_m: f64| {
        power_of_two_below((extent.size_m / CELLS_ACROSS).max(finest_m))
    };
    let cells = |extent: &Extent| {
        let side_m = side_m(extent, FINEST_M);
        extent.area_m2 / (side_m * side_m) + (extent.length_m / side_m - SLIVER_RATIO).max(0.0)
    };
    let is_crowded = extents.iter().map(cells).sum::<f64>() > SURFACE_CELLS;
    let finest_m = if is_crowded { CROWDED_M } else { FINEST_M };
    extents.iter().map(|extent| side_m(extent, finest_m) as f32).collect()
}

fn power_of_two_below(value: f64) -> f64 {
    f64::from_bits(value.to_bits() & (0x7ff << 52))
}

impl Octree {
    /// `others` are the tiles that take part of this one.
    pub fn new(colliders: &Colliders, others: &[Bounds]) -> Self {
        let mut triangles = Vec::new();
        let gathering = colliders.each_triangle_within(&TILE, |triangle| {
            triangles.push(triangle.corners);
            if triangles.len() < MOST_TRIANGLES {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        let meets = |bounds: &Bounds, member: u32| bounds.meets(&triangles[member as usize]);
        let fitted =
            gathering.is_continue().then(|| Self::fit(&wanted_sides_m(&triangles), meets, others));
        // Too dense a tangle is taken for one thing that fills the tile.
        let filled = || Self::fit(&[CROWDED_M as f32], |_, _| true, others);
        fitted.flatten().or_else(filled).expect("one thing is no tangle")
    }

    /// Round things that each want cells of some side. None if they touch too many cells.
    fn fit(
        wanted_m: &[f32],
        meets: impl Fn(&Bounds, u32) -> bool,
        others: &[Bounds],
    ) -> Option<Self> {
        let mut touches = 0;
        let mut tree = Self { cells: Vec::new(), nodes: vec![0] };
        // Breadth first, so that running out of nodes leaves all parts equally coarse.
        let mut waiting =
            VecDeque::from([(0, Cell::ROOT, Vec::from_iter(0..wanted_m.len() as u32))]);
        while let Some((node, cell, members)) = waiting.pop_front() {
            let inside = cell.bounds().grown(-FINEST_M / 4.0);
            let straddles =
                || cell.side_m() > STRADDLING_M && others.iter().any(|it| it.touches(&inside));
            let too_large = cell.side_m() > COARSEST_M
                || members.iter().any(|&member| wanted_m[member as usize] < cell.side_m)
                || straddles();
            if !too_large
                || tree.nodes.len() >= MOST_NODES
                || others.iter().any(|it| it.holds(&inside))
            {
                let foreign = others.iter().any(|it| it.is_within(cell.centre(), 0.0));
                tree.nodes[node] = tree.cells.len() as u32 | LEAF;
                tree.cells.push(Cell { empty: members.is_empty(), foreign, ..cell });
                continue;
            }
            touches += members.len();
            if touches > MOST_TOUCHES {
                return None;
            }
            tree.nodes[node] = tree.nodes.len() as u32;
            for child in (0..8).map(|octant| cell.child(octant)) {
                let bounds = child.bounds();
                let inside = members.iter().filter(|&&it| meets(&bounds, it));
                waiting.push_back((tree.nodes.len(), child, inside.copied().collect()));
                tree.nodes.push(0);
            }
        }
        tree.cells.shrink_to_fit();
        tree.nodes.shrink_to_fit();
        Some(tree)
    }

    /// The cell that holds `point`, or the nearest one.
    pub fn cell_at(&self, point: Vec3) -> u32 {
        let (mut node, mut centre, mut step) = (self.nodes[0], TILE.centre(), TILE_M / 4.0);
        while node & LEAF == 0 {
            for axis in 0..3 {
                let above = point[axis] >= centre[axis];
                node += u32::from(above) << axis;
                centre[axis] += if above { step } else { -step };
            }
            (node, step) = (self.nodes[node as usize], step / 2.0);
        }
        node & !LEAF
    }

    /// The cell that holds `point`, unless that is another tile's business.
    pub fn own_cell_at(&self, point: Vec3) -> Option<u32> {
        let cell = TILE.is_within(point, 0.0).then(|| self.cell_at(point));
        cell.filter(|&cell| !self.cells[cell as usize].foreign)
    }

    /// Visits the cells that touch `bounds`.
    pub fn each_within(&self, bounds: &Bounds, mut visit: impl FnMut(u32)) {
        let mut waiting = vec![(self.nodes[0], Cell::ROOT)];
        while let Some((node, cell)) = waiting.pop() {
            if !cell.bounds().touches(bounds) {
                continue;
            }
            if node & LEAF != 0 {
                visit(node & !LEAF);
            } else {
                waiting.extend((0..8).map(|n| (self.nodes[node as usize + n], cell.child(n))));
            }
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.cells.as_slice()) + size_of_val(self.nodes.as_slice())
    }
}
