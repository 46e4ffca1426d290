//! Cubes that fill the space round a level: small near its triangles, large away from them.
//!
//! The constants are Limen's own.

use std::collections::VecDeque;

use crate::geometry::{Bounds, Vec3};
use crate::scene::Triangle;

/// The smallest cell, which resolves a doorway.
const FINEST_M: f64 = 0.25;
/// Cells along the side of a large triangle, which has no detail that needs smaller ones.
const CELLS_ACROSS: f64 = 48.0;
/// Cells are made coarser until about this many would touch a surface.
const SURFACE_CELLS: f64 = 150_000.0;
/// Splitting stops here, should that estimate be far out.
const MOST_NODES: usize = 1_200_000;
const LEAF: u32 = 1 << 31;
/// Keeps the cells' centres and faces off the round coordinates at which walls stand.
const OFFSET_M: Vec3 = Vec3::new(0.0371, 0.0529, 0.0613);
/// A long, thin triangle counts as at least its length over this in size.
const SLIVER_RATIO: f64 = 8.0;
/// The root is larger than the level by at least this factor, plus this length.
const ROOT_MARGIN: f64 = 1.1;
const ROOT_MARGIN_M: f64 = 4.0;
/// Rays are single precision, so cells finer than this many halvings would mean nothing.
const MOST_DEPTH: u32 = 18;

#[derive(Clone, Copy)]
pub struct Cell {
    pub centre: Vec3,
    side_m: f32,
    /// No triangle touches it.
    pub empty: bool,
}

pub struct Octree {
    pub cells: Vec<Cell>,
    /// The first of eight children, or an index in `cells` marked with `LEAF`.
    nodes: Vec<u32>,
    root: Cell,
}

impl Cell {
    pub fn side_m(&self) -> f64 {
        self.side_m.into()
    }

    pub fn volume_m3(&self) -> f64 {
        self.side_m() * self.side_m() * self.side_m()
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.centre, Vec3::repeat(self.side_m() / 2.0))
    }

    fn child(&self, octant: usize) -> Self {
        let way = Vec3::from_fn(|axis, _| if octant >> axis & 1 == 1 { 0.25 } else { -0.25 });
        Self { centre: self.centre + way * self.side_m(), side_m: self.side_m / 2.0, empty: true }
    }

    /// By separating axes (Akenine-Möller 2001).
    fn touches(&self, triangle: &Triangle) -> bool {
        let (half, [a, b, c]) = (self.side_m() / 2.0, triangle.corners.map(|it| it - self.centre));
        let (low, high) = (a.inf(&b).inf(&c), a.sup(&b).sup(&c));
        if low.max() > half || high.min() < -half {
            return false;
        }
        let overlaps = |axis: Vec3| {
            let (reach, [a, b, c]) = (half * axis.abs().sum(), [a, b, c].map(|it| it.dot(&axis)));
            a.min(b).min(c) <= reach && a.max(b).max(c) >= -reach
        };
        let across = |edge: &Vec3| (0..3).all(|n| overlaps(edge.cross(&Vec3::ith(n, 1.0))));
        (high - low).max() < half
            || overlaps(triangle.area_vector()) && [b - a, c - b, a - c].iter().all(across)
    }
}

/// The side of the cells that each triangle asks for: always a power of two.
fn wanted_sides_m(triangles: &[Triangle], least_m: f64) -> Vec<f64> {
    let measure = |triangle: &Triangle| {
        let [a, b, c] = triangle.corners;
        (triangle.area_vector().norm(), (b - a).norm().max((c - b).norm()).max((a - c).norm()))
    };
    let measures: Vec<(f64, f64)> = triangles.iter().map(measure).collect();
    let (mut finest_m, mut across) = (power_of_two_below(least_m.max(FINEST_M)), CELLS_ACROSS);
    loop {
        let side_m = |&(area, longest): &(f64, f64)| {
            power_of_two_below((area.sqrt().max(longest / SLIVER_RATIO) / across).max(finest_m))
        };
        let cells = |measure: &(f64, f64)| {
            let side_m = side_m(measure);
            measure.0 / (side_m * side_m) + (measure.1 / side_m - SLIVER_RATIO).max(0.0)
        };
        if measures.iter().map(cells).sum::<f64>() <= SURFACE_CELLS {
            return measures.iter().map(side_m).collect();
        }
        // Doors must stay resolved for as long as coarser ground and walls can pay for it.
        if finest_m > FINEST_M && across > 1.0 {
            across /= 2.0;
        } else {
            finest_m *= 2.0;
        }
    }
}

fn power_of_two_below(value: f64) -> f64 {
    f64::from_bits(value.to_bits() & (0x7ff << 52))
}

impl Octree {
    pub fn new(triangles: &[Triangle]) -> Self {
        let bounds = Bounds::of(triangles.iter().flat_map(|triangle| triangle.corners));
        let side_m = 2.0
            * power_of_two_below(ROOT_MARGIN * (bounds.high - bounds.low).max() + ROOT_MARGIN_M);
        let root = Cell { centre: bounds.centre() + OFFSET_M, side_m: side_m as f32, empty: false };

        let wanted_m = wanted_sides_m(triangles, side_m / f64::from(1 << MOST_DEPTH));
        let mut tree = Self { cells: Vec::new(), nodes: vec![0], root };
        // Breadth first, so that running out of nodes leaves all parts equally coarse.
        let mut waiting = VecDeque::from([(0, root, (0..triangles.len()).collect::<Vec<_>>())]);
        while let Some((node, cell, members)) = waiting.pop_front() {
            let too_large = members.iter().any(|&member| wanted_m[member] < cell.side_m());
            if !too_large || tree.nodes.len() >= MOST_NODES {
                tree.nodes[node] = tree.cells.len() as u32 | LEAF;
                tree.cells.push(Cell { empty: members.is_empty(), ..cell });
                continue;
            }
            tree.nodes[node] = tree.nodes.len() as u32;
            for child in (0..8).map(|octant| cell.child(octant)) {
                let inside = members.iter().filter(|&&member| child.touches(&triangles[member]));
                waiting.push_back((tree.nodes.len(), child, inside.copied().collect()));
                tree.nodes.push(0);
            }
        }
        tree.cells.shrink_to_fit();
        tree.nodes.shrink_to_fit();
        tree
    }

    pub fn bounds(&self) -> Bounds {
        self.root.bounds()
    }

    /// The cell that holds `point`, or the nearest one.
    pub fn cell_at(&self, point: Vec3) -> usize {
        let (mut node, mut centre, mut step) =
            (self.nodes[0], self.root.centre, self.root.side_m() / 4.0);
        while node & LEAF == 0 {
            for axis in 0..3 {
                let above = point[axis] >= centre[axis];
                node += u32::from(above) << axis;
                centre[axis] += if above { step } else { -step };
            }
            (node, step) = (self.nodes[node as usize], step / 2.0);
        }
        (node & !LEAF) as usize
    }

    /// Visits the cells that touch `bounds`.
    pub fn each_within(&self, bounds: &Bounds, mut visit: impl FnMut(usize)) {
        let mut waiting = vec![(self.nodes[0], self.root)];
        while let Some((node, cell)) = waiting.pop() {
            if !cell.bounds().touches(bounds) {
                continue;
            }
            if node & LEAF != 0 {
                visit((node & !LEAF) as usize);
            } else {
                waiting.extend((0..8).map(|n| (self.nodes[node as usize + n], cell.child(n))));
            }
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.cells.as_slice()) + size_of_val(self.nodes.as_slice())
    }
}
