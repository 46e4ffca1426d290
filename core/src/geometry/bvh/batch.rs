//! Many unrelated segments at once.
//!
//! One ray alone waits for memory at each step, and its branches cannot be predicted. Here the rays
//! take steps in turn, so each one's next node is fetched meanwhile, and no step has a branch.

use fearless_simd::{Level as SimdLevel, dispatch, prelude::*, u32x8};

use super::traversal::Ray;
use super::tree::{Bvh, LEAF, WIDTH};
use crate::geometry::vector::Segment;

/// A bit for each.
pub const BATCH_RAYS: usize = u64::BITS as usize;
/// Stands for no likely blocker.
pub const NO_LEAF: u32 = u32::MAX;
/// At the bottom of each stack.
const DONE: u32 = u32::MAX;

/// Buffers that one batch leaves for the next.
#[derive(Default)]
pub struct RayBatch {
    walks: Vec<Walk>,
    stacks: Vec<u32>,
}

/// One ray on its way through the tree.
struct Walk {
    ray: Ray,
    bit: u64,
    /// Where in the stacks its next node or leaf is.
    top: usize,
    /// The last that it was tested against.
    leaf: u32,
}

/// The indices of some walks, each with the node or leaf that it comes to next.
struct Queue {
    steps: [(u32, u32); BATCH_RAYS],
    count: usize,
}

impl Queue {
    const EMPTY: Self = Self { steps: [(0, 0); BATCH_RAYS], count: 0 };

    #[inline(always)]
    fn offer(&mut self, step: (u32, u32), wanted: bool) {
        self.steps[self.count % BATCH_RAYS] = step;
        self.count += usize::from(wanted);
    }
}

impl Bvh {
    /// Of segments that are numbered below [`BATCH_RAYS`], a bit for each that [`Self::blocks`].
    /// Where `likely` has a leaf for one, that is tried first. Any that blocks is left there.
    #[inline]
    pub fn blocks_each(
        &self,
        segments: impl Iterator<Item = (usize, Segment)>,
        likely: &mut [u32],
        batch: &mut RayBatch,
    ) -> u64 {
        let (RayBatch { walks, stacks }, stride) = (&mut *batch, 1 + self.stack_size + WIDTH);
        walks.clear();
        stacks.resize(stacks.len().max(BATCH_RAYS * stride), 0);
        for (number, segment) in segments {
            if let Some((ray, _)) = self.ray(&segment) {
                let bottom = walks.len() * stride;
                let leaf = likely.get(number).copied().unwrap_or(NO_LEAF);
                stacks[bottom..bottom + 3].copy_from_slice(&[DONE, 0, leaf | LEAF]);
                let top = bottom + 1 + usize::from((leaf as usize) < self.leaves.len());
                walks.push(Walk { ray, bit: 1 << number, top, leaf });
            }
        }
        let blocked = self.walk_in_turn(batch);
        if !likely.is_empty() {
            for Walk { bit, leaf, .. } in batch.walks.iter().filter(|it| blocked & it.bit != 0) {
                likely[bit.trailing_zeros() as usize] = *leaf;
            }
        }
        blocked
    }

    fn walk_in_turn(&self, RayBatch { walks, stacks }: &mut RayBatch) -> u64 {
        dispatch!(SimdLevel::new(), simd => self.take_turns(simd, walks, stacks))
    }

    /// Each loop is short, so that the processor has many of its rounds under way at once.
    #[inline(always)]
    fn take_turns<S: Simd>(&self, simd: S, walks: &mut [Walk], stacks: &mut [u32]) -> u64 {
        let (mut at_nodes, mut at_leaves, mut blocked) = (Queue::EMPTY, Queue::EMPTY, 0);
        let mut going: [u32; BATCH_RAYS] = std::array::from_fn(|index| index as u32);
        let mut count = walks.len();
        while count > 0 {
            (at_nodes.count, at_leaves.count) = (0, 0);
            for &index in &going[..count] {
                let next = stacks[walks[index as usize].top];
                at_nodes.offer((index, next), next < LEAF);
                at_leaves.offer((index, next & !LEAF), (next >= LEAF) & (next != DONE));
            }
            let (at_nodes, at_leaves) =
                (&at_nodes.steps[..at_nodes.count], &at_leaves.steps[..at_leaves.count]);
            at_leaves.iter().for_each(|&(_, leaf)| self.prefetch(leaf | LEAF));
            count = 0;
            for &(index, node) in at_nodes {
                let (Walk { ray, top, .. }, node) =
                    (&mut walks[index as usize], &self.nodes[node as usize]);
                let crossed = ray.boxes_crossed(simd, node, 1.0);
                let children = u32x8::load_array_ref(simd, &node.children).compress(crossed);
                children.store_slice(&mut stacks[*top..][..WIDTH]);
                *top = *top + crossed.to_bitmask().count_ones() as usize - 1;
                going[count % BATCH_RAYS] = index;
                count += 1;
            }
            for &(index, leaf) in at_leaves {
                let Walk { ray, top, bit, leaf: last } = &mut walks[index as usize];
                *last = leaf;
                let is_hit = ray.crosses_any(simd, &self.leaves[leaf as usize]);
                blocked |= *bit * u64::from(is_hit);
                *top -= 1;
                going[count % BATCH_RAYS] = index;
                count += usize::from(!is_hit);
            }
        }
        blocked
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;
    use crate::geometry::bvh::tree::Face;
    use crate::geometry::{Bounds, Vec3};

    #[test]
    fn batches_bundles_and_regions_agree_with_single_rays() {
        let mut random = StdRng::seed_from_u64(2);
        let mut point = |reach: f64| Vec3::from_fn(|_, _| random.random_range(-reach..reach));
        let mut face = |_| {
            let centre = point(12.0);
            Face { corners: [(); 3].map(|()| (centre + point(2.0)).cast().into()), material: 0 }
        };
        let tree = Bvh::new(&(0..1500).map(&mut face).collect::<Vec<_>>());
        let (mut batch, mut likely, mut blocked, mut apart) = (RayBatch::default(), NO_LEAF, 0, 0);
        let mut leaves = [NO_LEAF; BATCH_RAYS];
        for count in 0..=BATCH_RAYS {
            let mut segment = |n: usize| {
                let from = point(16.0);
                Segment { from, to: from + point(12.0) * (n % 4) as f64 / 3.0 }
            };
            let segments: Vec<Segment> = (0..count).map(&mut segment).collect();
            let bits = tree.blocks_each(segments.iter().copied().enumerate(), &mut [], &mut batch);
            for _ in 0..2 {
                let numbered = segments.iter().copied().enumerate();
                assert_eq!(tree.blocks_each(numbered, &mut leaves, &mut batch), bits);
            }
            for (n, segment) in segments.iter().enumerate() {
                let expected = tree.blocks(segment);
                assert_eq!(bits >> n & 1 == 1, expected);
                assert_eq!(tree.blocks_again(segment, &mut likely), expected);
                let is_apart = !tree.may_reach_into(&Bounds::of_segment(segment));
                assert!(!(is_apart && expected));
                (blocked, apart) = (blocked + usize::from(expected), apart + usize::from(is_apart));
            }
        }
        assert!((300..1500).contains(&blocked) && apart > 300, "{blocked} {apart}");
    }
}
