//! The layout of the tree in memory.

use crate::geometry::vector::Vec3;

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
        let start: *const i8 = match child & LEAF {
            0 => self.nodes.as_ptr().wrapping_add(child as usize).cast(),
            _ => self.leaves.as_ptr().wrapping_add((child & !LEAF) as usize).cast(),
        };
        (0..size_of::<Leaf>()).step_by(64).for_each(|offset| prefetch(start.wrapping_add(offset)));
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.nodes.as_slice()) + size_of_val(self.leaves.as_slice())
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn prefetch(address: *const i8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    fearless_simd::kernel!(
        #[inline(always)]
        fn fetch(sse2: Sse2, address: *const i8) {
            _mm_prefetch::<_MM_HINT_T0>(address);
        }
    );
    if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
        fetch(sse2, address);
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn prefetch(_: *const i8) {}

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
