//! Which cells of a tile are open to each other, and what walls lie between the rest.
//!
//! No cell is called solid or free, since a triangle soup has no inside. Sound passes only along
//! links that a ray has found clear, so a sealed room cannot leak.
//!
//! The constants are Limen's own.

use serde::{Deserialize, Serialize};

use super::octree::{Cell, Octree, STRADDLING_M, TILE, TILE_M};
use super::walls::Facing;
use crate::geometry::{Bounds, Segment, Vec3};
use crate::math::graph::{AdjacencyLists, Dijkstra, NONE};
use crate::scene::Colliders;

/// A point that its own cell cannot serve tries those within this many of that cell's sides.
const LOCATING_CELLS: f64 = 1.5;
/// Clearances are rounded to this, so that the rounding of rays does not break the ties along a wall.
const CLEARANCE_STEP_M: f64 = 1.0 / 128.0;
/// Space that goes on into another tile is taken to be this much roomier than at the port.
const BEYOND_PORT_M: f32 = 0.125;

#[derive(Serialize, Deserialize)]
pub struct Grid {
    pub tree: Octree,
    /// For each cell, the cells that share a face with it and are open to it.
    pub open: AdjacencyLists<u32>,
    /// The faces at which the tile ends, each with its cell.
    pub ports: Vec<(u32, Side)>,
}

/// One of the six faces of a cell.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Side(u8);

/// What building the grid finds out, and only the rest of the build needs.
pub struct WallScan<'a> {
    /// Each with the cell that sees it.
    pub facings: Vec<(u32, Facing<'a>)>,
    /// The ports that no wall closes.
    pub open_ports: Vec<(u32, Side)>,
    /// For each cell, about how far the nearest wall is.
    pub clearance_m: Vec<f32>,
    /// The tile's own cells, roomiest first.
    pub order: Vec<u32>,
}

/// The face that two cells share.
pub struct Link {
    pub area_m2: f64,
    pub face: Bounds,
    /// From the smaller cell's centre to a point that sees the larger one's.
    pub line: Segment,
    pub axis: usize,
}

impl Side {
    pub const TOP: Self = Self(4);

    /// The side of `near` at which `far` lies, in one octree.
    pub fn between(near: &Cell, far: &Cell) -> Self {
        let offset = far.centre() - near.centre();
        let axis = offset.iamax();
        Self(2 * axis as u8 + u8::from(offset[axis] < 0.0))
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }

    pub fn outward(self) -> Vec3 {
        Vec3::ith(usize::from(self.0 / 2), if self.0.is_multiple_of(2) { 1.0 } else { -1.0 })
    }
}

impl Link {
    pub fn new(small: &Cell, large: &Cell, side: Side) -> Self {
        let (centre, side_m) = (small.centre(), small.side_m());
        let step = side.outward() * side_m;
        let to = if large.empty { large.bounds().nearest(centre + step) } else { large.centre() };
        Self {
            area_m2: side_m * side_m,
            face: Bounds::around(centre + step / 2.0, (Vec3::repeat(side_m) - step.abs()) / 2.0),
            line: Segment { from: centre, to },
            axis: usize::from(side.0 / 2),
        }
    }
}

impl Grid {
    /// `others` are the tiles that take part of this one.
    pub fn new<'a>(colliders: &Colliders<'a>, others: &[Bounds]) -> (Self, WallScan<'a>) {
        let tree = Octree::new(colliders, others);
        let (mut links, mut ports, mut facings, mut contacts) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (small, cell) in (0..).zip(&tree.cells).filter(|(_, cell)| !cell.foreign) {
            for side in (0..6).map(Side) {
                let Some(large) = tree.own_cell_at(cell.centre() + side.outward() * cell.side_m())
                else {
                    ports.push((small, side));
                    continue;
                };
                let other = &tree.cells[large as usize];
                if (other.side_m(), large) < (cell.side_m(), small) {
                    continue;
                }
                let link = Link::new(cell, other, side);
                let Segment { from, to } = link.line;
                if cell.empty && other.empty || colliders.is_open(from, to) {
                    links.push([small, large]);
                    continue;
                }
                for (cell, line) in [(small, link.line), (large, Segment { from: to, to: from })] {
                    let facing =
                        Facing::along(colliders, &line, (link.axis, link.area_m2), &mut contacts);
                    facings.extend(facing.map(|facing| (cell, facing)));
                }
            }
        }
        let both_ways = links.iter().flat_map(|&[a, b]| [(a, b), (b, a)]);
        let grid = Self { open: AdjacencyLists::new(tree.cells.len(), both_ways), tree, ports };
        let mut open_ports = Vec::new();
        for &(cell, side) in &grid.ports {
            let (from, reach_m) =
                (grid.cell(cell).centre(), grid.cell(cell).side_m().min(STRADDLING_M));
            if colliders.is_open(from, from + side.outward() * reach_m) {
                open_ports.push((cell, side));
            }
        }
        let mut clearance_m = grid.clearances_m(&facings);
        for ports in open_ports.chunk_by(|a, b| a.0 == b.0) {
            let cell = ports[0].0;
            clearance_m[cell as usize] += grid.cell(cell).side_m() as f32 / 2.0 + BEYOND_PORT_M;
        }
        let mut order = Vec::from_iter(0..clearance_m.len() as u32);
        order.retain(|&cell| !grid.cell(cell).foreign);
        order.sort_by_key(|&cell| std::cmp::Reverse(clearance_m[cell as usize].to_bits()));
        (grid, WallScan { facings, open_ports, clearance_m, order })
    }

    fn clearances_m(&self, facings: &[(u32, Facing)]) -> Vec<f32> {
        let count = self.tree.cells.len();
        let mut gaps_m = vec![f32::INFINITY; count];
        for (cell, facing) in facings {
            let gap_m = (facing.gap_m / CLEARANCE_STEP_M).round() * CLEARANCE_STEP_M;
            gaps_m[*cell as usize] = gaps_m[*cell as usize].min(gap_m as f32);
        }
        let mut search = Dijkstra::new(count);
        (0..).zip(gaps_m).for_each(|(cell, gap_m)| search.offer(cell, gap_m, NONE));
        while let Some((cell, clearance_m)) = search.settle_within(f32::INFINITY) {
            for &next in self.open.of(cell) {
                let step_m = (self.cell(cell).side_m() + self.cell(next).side_m()) / 2.0;
                search.offer(next, clearance_m + step_m as f32, cell);
            }
        }
        (0..count as u32).map(|cell| search.way_to(cell).length.min(TILE_M as f32)).collect()
    }

    #[inline]
    pub fn cell(&self, cell: u32) -> &Cell {
        &self.tree.cells[cell as usize]
    }

    pub fn link(&self, a: u32, b: u32) -> Link {
        let (a, b) = (self.cell(a.min(b)), self.cell(a.max(b)));
        let (small, large) = if a.side_m() <= b.side_m() { (a, b) } else { (b, a) };
        Link::new(small, large, Side::between(small, large))
    }

    /// The cell nearest to `point` that `serves`.
    pub fn locate(&self, point: Vec3, serves: impl Fn(&u32) -> bool) -> Option<u32> {
        let own = self.tree.cell_at(point);
        let gap_m2 = |&cell: &u32| (self.cell(cell).bounds().nearest(point) - point).norm_squared();
        let nearest_within = |reach_m: f64, most_m2: f64| {
            let mut near = Vec::new();
            self.tree
                .each_within(&Bounds::around(TILE.nearest(point), Vec3::repeat(reach_m)), |cell| {
                    near.push(cell)
                });
            near.retain(|cell| *cell != own && gap_m2(cell) < most_m2);
            near.sort_by_cached_key(|cell| gap_m2(cell).to_bits());
            near.into_iter().find(&serves)
        };
        // Mostly one that touches its own will do, and those are few.
        let side_m = self.cell(own).side_m();
        (Some(own).filter(&serves))
            .or_else(|| nearest_within(side_m, side_m * side_m))
            .or_else(|| nearest_within(LOCATING_CELLS * side_m, f64::INFINITY))
    }

    pub fn bytes(&self) -> usize {
        self.tree.bytes() + self.open.bytes() + size_of_val(self.ports.as_slice())
    }
}
