//! The layout of the tree in memory.

use std::hint::select_unpredictable;

use fearless_simd::{f32x8, prelude::*};

use crate::geometry::vector::Vec3;
use crate::math::prefetch::prefetch_bytes;

pub(super) const WIDTH: usize = 8;

/// Marks a child as an index in `leaves`, not in `nodes`.
pub(super) const LEAF: u32 = 1 << 31;

/// A triangle, relative to the middle of its scene.
#[derive(Clone, Copy)]
pub struct Face {
    pub corners: [[f32; 3]; 3],
    pub material: u16,
}

#[derive(Clone)]
#[repr(align(32))]
pub(super) struct Node {
    /// The children's low x, y, z, then high x, y, z. Unused lanes are inside out.
    pub planes: [[f32; WIDTH]; 6],
    pub children: [u32; WIDTH],
}

/// A row of [`Node::planes`]. Its value is where the row
/// starts, and being an enum it needs no check of bounds.
#[derive(Clone, Copy, Default)]
pub(super) enum Row {
    #[default]
    LowX = 0,
    LowY = 8,
    LowZ = 16,
    HighX = 24,
    HighY = 32,
    HighZ = 40,
}

impl Row {
    /// The rows at which a ray enters and leaves along `axis`.
    #[inline(always)]
    pub fn crossed(axis: usize, is_backward: bool) -> (Self, Self) {
        let low = [Self::LowX, Self::LowY, Self::LowZ][axis];
        let high = [Self::HighX, Self::HighY, Self::HighZ][axis];
        (select_unpredictable(is_backward, high, low), select_unpredictable(is_backward, low, high))
    }
}

impl Node {
    #[inline(always)]
    pub fn row<S: Simd>(&self, simd: S, row: Row) -> f32x8<S> {
        f32x8::from_slice(simd, &self.planes.as_flattened()[row as usize..][..WIDTH])
    }
}

#[repr(align(64))]
pub(super) struct Leaf {
    /// By corner, axis and triangle. Unused lanes are NaN, which no ray hits.
    pub corners: [[[f32; WIDTH]; 3]; 3],
    pub materials: [u16; WIDTH],
    /// A bit for each edge that a string could catch on, by its first corner and then its lane.
    pub creases: u32,
}

#[derive(Default)]
pub struct Bvh {
    pub(super) nodes: Vec<Node>,
    pub(super) leaves: Vec<Leaf>,
    /// The largest coordinate of any corner.
    pub(super) extent: f32,
    /// The most children that can wait to be visited at once.
    pub(super) stack_size: usize,
}

/// A triangle of a tree.
#[derive(Clone, Copy)]
pub struct TriangleId {
    pub(super) leaf: u32,
    pub(super) lane: usize,
}

impl Bvh {
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Starts to bring a child into the processor's cache.
    #[inline(always)]
    pub(super) fn prefetch(&self, child: u32) {
        let node: *const i8 = self.nodes.as_ptr().wrapping_add(child as usize).cast();
        let leaf: *const i8 = self.leaves.as_ptr().wrapping_add((child & !LEAF) as usize).cast();
        let start = select_unpredictable(child & LEAF == 0, node, leaf);
        prefetch_bytes(start, size_of::<Leaf>());
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.nodes.as_slice()) + size_of_val(self.leaves.as_slice())
    }
}

impl Leaf {
    #[inline(always)]
    pub(super) fn corner(&self, corner: usize, lane: usize) -> Vec3 {
        let [x, y, z] = &self.corners[corner % 3];
        Vec3::new(x[lane].into(), y[lane].into(), z[lane].into())
    }

    #[inline(always)]
    pub(super) fn triangle(&self, lane: usize) -> [Vec3; 3] {
        [self.corner(0, lane), self.corner(1, lane), self.corner(2, lane)]
    }
}
