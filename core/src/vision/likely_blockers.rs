//! Remembers what last blocked a ray from each lamp in each direction, to try that first (after the
//! light buffer of Haines & Greenberg 1986). It changes no result, so threads may race for a slot.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::geometry::bvh::{BATCH_RAYS, NO_LEAF, RayBatch};
use crate::geometry::{Segment, Vec3};
use crate::scene::PlacedScenes;

const SLOT_BITS: u32 = 14;
/// From the middle of a cube's face to its edge. A slot is then about 12° wide.
const STEPS: f64 = 4.0;

/// Leaves of the scenes' trees.
pub struct LikelyBlockers(Box<[AtomicU32]>);

impl Default for LikelyBlockers {
    fn default() -> Self {
        Self((0..1 << SLOT_BITS).map(|_| NO_LEAF.into()).collect())
    }
}

impl LikelyBlockers {
    #[inline]
    fn slot(&self, lamp: Vec3, toward: Vec3) -> &AtomicU32 {
        let way = toward - lamp;
        let steps = way * (STEPS / way.amax());
        let mix = |hash: u64, axis: usize| {
            let step = (steps[axis] + (STEPS + 0.5)) as u64;
            (hash.rotate_left(32) ^ lamp[axis].to_bits() ^ step).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        &self.0[((0..3).fold(0, mix) >> (u64::BITS - SLOT_BITS)) as usize]
    }

    /// Gives `trace` the leaf for rays between a lamp and `toward`, and keeps what that leaves.
    #[inline]
    pub fn with<R>(&self, lamp: Vec3, toward: Vec3, trace: impl FnOnce(&mut u32) -> R) -> R {
        let slot = self.slot(lamp, toward);
        let mut leaf = slot.load(Relaxed);
        let result = trace(&mut leaf);
        slot.store(leaf, Relaxed);
        result
    }

    /// [`PlacedScenes::scene_blocks_each`] for rays from `lamps`.
    pub fn blocks_each(
        &self,
        scenes: &PlacedScenes,
        lamps: impl Iterator<Item = Vec3>,
        segments: &[Segment],
        batch: &mut RayBatch,
    ) -> u64 {
        let (mut slots, mut leaves) = ([&self.0[0]; BATCH_RAYS], [NO_LEAF; BATCH_RAYS]);
        for (n, (lamp, segment)) in lamps.zip(segments).enumerate() {
            slots[n] = self.slot(lamp, segment.to);
            leaves[n] = slots[n].load(Relaxed);
        }
        let leaves = &mut leaves[..segments.len()];
        let blocked = scenes.scene_blocks_each(segments, leaves, batch);
        slots.iter().zip(leaves).for_each(|(slot, leaf)| slot.store(*leaf, Relaxed));
        blocked
    }
}
