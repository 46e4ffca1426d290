//! Which cells are open to each other, and what walls lie between the rest.
//!
//! No cell is called solid or free, since a triangle soup has no inside. Sound passes only along
//! links that a ray has found clear, so a sealed room cannot leak.
//!
//! The constants are Limen's own.

use super::octree::{Cell, Octree};
use crate::geometry::{Bounds, Segment, Vec3};
use crate::math::graph::{AdjacencyLists, Dijkstra, Edge};
use crate::scene::{Colliders, Contact, OVERSHOOT_M, THICKEST_WALL_M};
use crate::world::Surface;

/// A point that its own cell cannot serve tries those within this many of that cell's sides.
const LOCATING_CELLS: f64 = 1.5;
/// The cell behind a wall is looked for this many sides of a cell past its back.
const BEYOND_STEPS: [f64; 4] = [0.01, 0.5, 1.0, 2.0];

pub struct Grid {
    pub tree: Octree,
    /// For each cell, the cells that share a face with it and are open to it.
    pub open: AdjacencyLists<u32>,
}

/// A piece of wall, as one cell sees it.
pub struct Facing<'a> {
    pub cell: u32,
    /// The cell on the wall's other side.
    pub beyond: u32,
    pub area_m2: f64,
    /// None where the grid ends, and sound leaves for good.
    pub surface: Option<&'a Surface>,
}

/// What building the grid finds out, and only the rest of the build needs.
pub struct WallScan<'a> {
    pub facings: Vec<Facing<'a>>,
    /// For each cell, about how far the nearest wall is.
    pub clearance_m: Vec<f32>,
    /// The cells, roomiest first.
    pub order: Vec<u32>,
}

/// The face that two cells share.
pub struct Link {
    pub area_m2: f64,
    pub face: Bounds,
    /// From the smaller cell's centre to a point that sees the larger one's.
    pub line: Segment,
    axis: usize,
}

impl Link {
    pub fn new(a: &Cell, b: &Cell) -> Self {
        let (small, large) = if a.side_m() <= b.side_m() { (a, b) } else { (b, a) };
        let (offset, side_m) = (large.centre - small.centre, small.side_m());
        let axis = offset.iamax();
        let step = Vec3::ith(axis, side_m.copysign(offset[axis]));
        let to = if large.empty { small.centre + step } else { large.centre };
        Self {
            area_m2: side_m * side_m,
            face: Bounds::around(
                small.centre + step / 2.0,
                (Vec3::repeat(side_m) - step.abs()) / 2.0,
            ),
            line: Segment { from: small.centre, to },
            axis,
        }
    }
}

impl Grid {
    pub fn new<'a>(colliders: &Colliders<'a>) -> (Self, WallScan<'a>) {
        let tree = Octree::new(&colliders.triangles());
        let (count, outline) = (tree.cells.len(), tree.bounds());
        let clearance_m = vec![f32::INFINITY; count];
        let mut scan = WallScan { facings: Vec::new(), clearance_m, order: Vec::new() };
        let (mut links, mut contacts) = (Vec::new(), Vec::new());
        for (small, cell) in (0..).zip(&tree.cells) {
            for way in 0..6 {
                let next = cell.centre + Vec3::ith(way / 2, [1.0, -1.0][way % 2] * cell.side_m());
                if outline.nearest(next) != next {
                    let area_m2 = cell.side_m() * cell.side_m();
                    scan.facings.push(Facing {
                        cell: small,
                        beyond: small,
                        area_m2,
                        surface: None,
                    });
                    continue;
                }
                let large = tree.cell_at(next) as u32;
                let other = &tree.cells[large as usize];
                if (other.side_m(), large) < (cell.side_m(), small) {
                    continue;
                }
                let link = Link::new(cell, other);
                let Segment { from, to } = link.line;
                if cell.empty && other.empty || colliders.is_open(from, to) {
                    links.push([small, large]);
                    continue;
                }
                for (cell, line) in [(small, link.line), (large, Segment { from: to, to: from })] {
                    scan.face(colliders, &tree, cell, &link, &line, &mut contacts);
                }
            }
        }
        let open = AdjacencyLists::new(count, links.iter().flat_map(|&[a, b]| [(a, b), (b, a)]));
        let grid = Self { tree, open };
        let steps = |cell| {
            let (grid, side_m) = (&grid, grid.cell(cell).side_m());
            let length_m = move |next| ((side_m + grid.cell(next).side_m()) / 2.0) as f32;
            grid.open.of(cell).iter().map(move |&next| Edge {
                to: next,
                length: length_m(next),
                tag: 0,
            })
        };
        let mut search = Dijkstra::new(count, (0..).zip(scan.clearance_m.iter().copied()));
        search.advance(steps, |_| f32::INFINITY);
        scan.clearance_m = (0..count as u32).map(|cell| search.way_to(cell).length).collect();
        scan.order = (0..count as u32).collect();
        let clearance_m = &scan.clearance_m;
        scan.order.sort_by_key(|&cell| std::cmp::Reverse(clearance_m[cell as usize].to_bits()));
        (grid, scan)
    }

    #[inline]
    pub fn cell(&self, cell: u32) -> &Cell {
        &self.tree.cells[cell as usize]
    }

    pub fn link(&self, a: u32, b: u32) -> Link {
        Link::new(self.cell(a.min(b)), self.cell(a.max(b)))
    }

    /// The nearest cell that is `usable` and whose centre `point` can see.
    pub fn locate(
        &self,
        colliders: &Colliders,
        point: Vec3,
        usable: impl Fn(u32) -> bool,
    ) -> Option<u32> {
        let serves = |&cell: &u32| usable(cell) && colliders.is_open(point, self.cell(cell).centre);
        let own = self.tree.cell_at(point) as u32;
        Some(own).filter(serves).or_else(|| {
            let (mut near, reach_m) = (Vec::new(), LOCATING_CELLS * self.cell(own).side_m());
            let around = Bounds::around(self.tree.bounds().nearest(point), Vec3::repeat(reach_m));
            self.tree.each_within(&around, |cell| near.push(cell as u32));
            let gap =
                |&cell: &u32| (self.cell(cell).bounds().nearest(point) - point).norm_squared();
            near.sort_by_cached_key(|cell| gap(cell).to_bits());
            near.into_iter().find(serves)
        })
    }
}

impl<'a> WallScan<'a> {
    /// Notes the wall that `line` meets on its way out of `cell`.
    fn face(
        &mut self,
        colliders: &Colliders<'a>,
        tree: &Octree,
        cell: u32,
        link: &Link,
        line: &Segment,
        contacts: &mut Vec<Contact<'a>>,
    ) {
        let way = line.span().normalize();
        let ray =
            Segment { from: line.from - way * OVERSHOOT_M, to: line.to + way * THICKEST_WALL_M };
        contacts.clear();
        colliders.each_contact(&ray, |contact| contacts.push(contact));
        contacts.sort_by(|a, b| a.t.total_cmp(&b.t));
        let Some(front) = contacts.first() else { return };
        let depth_m = |far: &Contact| (ray.at(front.t) - ray.at(far.t)).dot(&front.normal);
        let is_back = |far: &&Contact| {
            (OVERSHOOT_M..=THICKEST_WALL_M).contains(&depth_m(far)) && far.surface == front.surface
        };
        let back = contacts.iter().find(is_back).unwrap_or(front);
        let (exit, side_m) = (ray.at(back.t), link.area_m2.sqrt());
        let beyond = BEYOND_STEPS
            .map(|steps| tree.cell_at(exit + way * steps * side_m))
            .into_iter()
            .find(|&next| (tree.cells[next].centre - exit).dot(&back.normal) < 0.0);
        self.facings.push(Facing {
            cell,
            beyond: beyond.map_or(cell, |beyond| beyond as u32),
            // Summed over the three axes, this gives a slanted wall its true area.
            area_m2: link.area_m2 * front.normal[link.axis].abs(),
            surface: Some(front.surface),
        });
        let gap_m = (tree.cells[cell as usize].centre - ray.at(front.t)).dot(&front.normal).abs();
        self.clearance_m[cell as usize] = self.clearance_m[cell as usize].min(gap_m as f32);
    }
}
