//! Finds the few targets that an eye may see, among all those near it.
//!
//! Range and the field of view cull first. The rest are traced nearest first, and each face that
//! wholly hides one target is then used to cull all the others behind it.

use super::exposure::SightWork;
use super::eye::Eye;
use super::pair::SightPair;
use super::target::NEVER_HIDDEN;
use super::view::View;
use crate::geometry::bvh::{ALL_RAYS, BATCH_SIZE, OccludeeBatch, PacketHit};
use crate::geometry::{Bounds, ROUNDING_M};

/// A target that is worth a full look.
#[derive(Clone, Copy)]
pub struct Candidate {
    /// Among the view's targets.
    pub index: u32,
    /// The rays to it that the scenes block, where that is known already.
    pub blocked: Option<u64>,
}

pub struct Candidates {
    /// By index.
    pub entries: Vec<Candidate>,
    batch: OccludeeBatch,
    /// Of the batch's boxes.
    indices: [u32; BATCH_SIZE],
}

impl Default for Candidates {
    fn default() -> Self {
        Self { entries: Vec::new(), batch: OccludeeBatch::default(), indices: [0; BATCH_SIZE] }
    }
}

impl Candidates {
    pub fn take_all(&mut self, view: &View, eye: &Eye) {
        let proxies = view.proxies.get(eye.agent.world).items();
        self.entries.clear();
        self.entries
            .extend(proxies.iter().map(|proxy| Candidate { index: proxy.index, blocked: None }));
    }

    /// Leaves out only targets that are sure to go unseen.
    pub fn take_likely(
        &mut self,
        view: &View,
        eye: &Eye,
        luck: &dyn Fn(i64) -> f64,
        work: &mut SightWork,
    ) {
        let (proxies, range_m) = (view.proxies.get(eye.agent.world), eye.range_m + ROUNDING_M);
        self.entries.clear();
        let may_count = |bounds: &Bounds| {
            bounds.is_within(eye.position, range_m) && eye.may_cover(bounds)
                || bounds.is_within(eye.position, eye.touch_range_m + ROUNDING_M)
        };
        proxies.each_where(may_count, |proxy| {
            let offset = proxy.centre - eye.position;
            let (squared_m2, touch_m) = (offset.norm_squared(), eye.touch_range_m + proxy.span_m);
            let is_near = squared_m2 <= (touch_m + ROUNDING_M) * (touch_m + ROUNDING_M);
            let is_ahead =
                (squared_m2 <= range_m * range_m) & (eye.outside_m(offset) <= proxy.span_m);
            let id = || view.targets[proxy.index as usize].entity.id;
            let is_given =
                !view.supplied.is_empty() && view.supplied.get(eye.agent.id, id()).is_some();
            let half_size_m = if is_near | is_given { NEVER_HIDDEN } else { proxy.half_size_m };
            self.indices[self.batch.len() % BATCH_SIZE] = proxy.index;
            self.batch.offer(offset, half_size_m, is_near | is_ahead);
            if self.batch.len() == BATCH_SIZE {
                self.cull_batch(view, eye, luck, work);
            }
        });
        self.cull_batch(view, eye, luck, work);
        self.entries.sort_unstable_by_key(|entry| entry.index);
    }

    /// Empties the batch.
    #[inline(never)]
    fn cull_batch(
        &mut self,
        view: &View,
        eye: &Eye,
        luck: &dyn Fn(i64) -> f64,
        work: &mut SightWork,
    ) {
        self.batch.close();
        while let Some(nearest) = self.batch.take_nearest() {
            let index = self.indices[nearest];
            let pair = SightPair::new(view, eye, &view.targets[index as usize]);
            if !pair.depends_on_scenes_alone() {
                self.entries.push(Candidate { index, blocked: None });
            } else if !pair.is_hopeless(luck) {
                match pair.lines().trace_scenes(view.scenes, work) {
                    PacketHit { cover: Some(triangle), .. } => {
                        self.batch.drop_behind(view.scenes.occluder(triangle, eye.position));
                    }
                    PacketHit { blocked: ALL_RAYS, .. } => {}
                    PacketHit { blocked, .. } => {
                        self.entries.push(Candidate { index, blocked: Some(blocked) })
                    }
                }
            }
        }
    }
}
