//! The light that lamps throw on things. It is worked out for each thing when it is first needed.
//!
//! The constants are Limen's own.

use std::sync::OnceLock;

use super::kept_light::{KeptLight, KeptLightLease, LAMPS_PER_ENTRY, ShadowRays};
use super::lamp::{LAMP_SIZE_M, Lamp};
use super::occluders::{BlockingBody, Capsule, OccluderSet, Passage};
use super::resolution::haze;
use crate::geometry::bvh::{BATCH_RAYS, RayBatch};
use crate::geometry::{Bounds, Cuboid, Segment, SpatialIndex, Vec3};
use crate::runtime::cancellation::stop_if_cancelled;
use crate::scene::{FURTHEST_SURFACING_M, PlacedScenes};
use crate::world::{Entity, PerWorld};

/// Light that adds less than this share to the ambient is not traced.
const NEGLIGIBLE: f64 = 0.01;
/// Nor is any that is dimmer than this.
const DIMMEST_LX: f64 = 1e-5;
/// Where on a body's height, from -1 to 1, the light is measured.
const HEIGHTS: [f64; 3] = [-0.6, 0.0, 0.8];
/// Bounds on light are raised by this factor, to cover rounding.
const BOUND_MARGIN: f64 = 1.001;

/// The lamps and the ambient light of one request.
pub struct Lighting<'a> {
    /// In the order in which their light is summed.
    lamps: Vec<Lamp>,
    /// Where each shines from, once it is out of any wall or ceiling that it is sunk in.
    surfaced: Vec<OnceLock<Vec3>>,
    /// Indices in `lamps`, by the space in which their light counts.
    reaches: PerWorld<usize>,
    ambient_lx: f64,
    least_lx: f64,
    kept: Option<KeptLightLease<'a>>,
}

/// All that shades.
pub struct Shadows<'a> {
    pub scenes: &'a PlacedScenes,
    pub bodies: &'a SpatialIndex<BlockingBody>,
    pub visual_range_m: f64,
}

/// A thing that light falls on.
#[derive(Clone, Copy)]
pub struct Receiver<'t> {
    pub entity: &'t Entity,
    pub body: &'t Cuboid,
    /// False for a thing that is only imagined, which must not take the real one's entry.
    pub is_kept: bool,
}

/// Buffers that one receiver leaves for the next.
#[derive(Default)]
pub struct LightScratch<'a> {
    near: Vec<usize>,
    /// The rays to be traced, and the lamp and sample of each.
    segments: Vec<Segment>,
    origins: Vec<(usize, usize)>,
    batch: RayBatch,
    occluders: OccluderSet<'a>,
}

/// From one lamp to one point of a body.
struct LightRay {
    /// The part on which something can cast a shadow.
    segment: Segment,
    distance_m: f64,
    unshaded_lx: f64,
}

impl<'a> Lighting<'a> {
    pub fn new(lamps: Vec<Lamp>, ambient_lx: f64) -> Self {
        let least_lx = (NEGLIGIBLE * ambient_lx).max(DIMMEST_LX);
        let reach = |&index: &usize| {
            let Lamp { position, intensity_cd, .. } = lamps[index];
            let reach_m = BOUND_MARGIN * (intensity_cd / least_lx).sqrt() + FURTHEST_SURFACING_M;
            Bounds::around(position, Vec3::repeat(reach_m))
        };
        Self {
            reaches: PerWorld::new(lamps.iter().map(|lamp| lamp.world).zip(0..), reach),
            surfaced: vec![OnceLock::new(); lamps.len()],
            lamps,
            ambient_lx,
            least_lx,
            kept: None,
        }
    }

    pub fn keep_in(&mut self, kept: &'a KeptLight, scenes: &PlacedScenes) {
        if !self.lamps.is_empty() && scenes.has_triangles() {
            let positions = self.lamps.iter().map(|lamp| lamp.position);
            self.kept = Some(kept.lease(scenes.key(), positions));
        }
    }

    pub fn lamp_count(&self, world: i64) -> usize {
        self.reaches.get(world).items().len()
    }

    /// No less than [`Self::illuminance_lx`] gives, with no ray traced.
    pub fn unshaded_lx(&self, world: i64, body: &Cuboid) -> f64 {
        let (bounds, mut from_lamps_lx) = (body.bounds(), 0.0);
        let slack_m = body.half_size.z + FURTHEST_SURFACING_M;
        self.reaches.get(world).each_where(
            |reach| reach.touches(&bounds),
            |&index| {
                let Lamp { position, intensity_cd, .. } = self.lamps[index];
                let nearest_m = ((body.centre - position).norm() - slack_m).max(LAMP_SIZE_M);
                from_lamps_lx += intensity_cd / (nearest_m * nearest_m);
            },
        );
        self.ambient_lx + BOUND_MARGIN * from_lamps_lx
    }

    /// The ambient light, plus the mean of what the lamps throw on the body.
    pub fn illuminance_lx<'s>(
        &self,
        receiver: Receiver,
        shadows: &Shadows<'s>,
        scratch: &mut LightScratch<'s>,
    ) -> f64 {
        let Receiver { entity, body, is_kept } = receiver;
        let (reaches, mut near) =
            (self.reaches.get(entity.world), std::mem::take(&mut scratch.near));
        reaches.near_bounds(&body.bounds(), &mut near);
        near.iter_mut().for_each(|index| *index = reaches.items()[*index]);
        let (kept, mut total_lx) = (self.kept.as_ref().filter(|_| is_kept), self.ambient_lx);
        for lamps in near.chunk_by(|a, b| a / LAMPS_PER_ENTRY == b / LAMPS_PER_ENTRY) {
            stop_if_cancelled();
            let mut rays = kept.map(|kept| kept.recall(entity, body, lamps)).unwrap_or_default();
            self.trace_unknown(lamps, receiver, shadows.scenes, &mut rays, scratch);
            kept.inspect(|kept| kept.keep(entity, body, lamps, rays));
            for (lamp, sample) in samples(lamps).filter(|&(lamp, it)| rays.is_open(lamp, it)) {
                if let Some(ray) = self.ray(lamp, sample, receiver, shadows.scenes) {
                    let carrier = self.lamps[lamp].carrier;
                    total_lx += shadows.arriving_lx(&ray, entity, carrier, &mut scratch.occluders)
                        / HEIGHTS.len() as f64;
                }
            }
        }
        scratch.near = near;
        total_lx
    }

    /// Adds to `rays` whether the scenes block those that count and are not yet known.
    fn trace_unknown(
        &self,
        lamps: &[usize],
        receiver: Receiver,
        scenes: &PlacedScenes,
        rays: &mut ShadowRays,
        LightScratch { segments, origins, batch, .. }: &mut LightScratch,
    ) {
        segments.clear();
        origins.clear();
        for (lamp, sample) in samples(lamps).filter(|&(lamp, it)| !rays.is_known(lamp, it)) {
            if let Some(ray) = self.ray(lamp, sample, receiver, scenes) {
                segments.push(ray.segment);
                origins.push((lamp, sample));
            }
        }
        // Batches of one size, since a few rays left over would gain nothing from theirs.
        let size = segments.len().div_ceil(segments.len().div_ceil(BATCH_RAYS).max(1)).max(1);
        for (segments, origins) in segments.chunks(size).zip(origins.chunks(size)) {
            let blocked = scenes.scene_blocks_each(segments, batch);
            for (n, &(lamp, sample)) in origins.iter().enumerate() {
                rays.record(lamp, sample, blocked >> n & 1 == 0);
            }
        }
    }

    /// None where it is too dim to count.
    #[inline]
    fn ray(
        &self,
        index: usize,
        sample: usize,
        Receiver { entity, body, .. }: Receiver,
        scenes: &PlacedScenes,
    ) -> Option<LightRay> {
        let surfaced = || scenes.colliders(None).surfaced(self.lamps[index].position);
        let lamp =
            Lamp { position: *self.surfaced[index].get_or_init(surfaced), ..self.lamps[index] };
        let point = body.centre + body.axes.up * (HEIGHTS[sample] * body.half_size.z);
        let unshaded_lx = lamp.illuminance_lx(point, 0.0);
        if unshaded_lx < self.least_lx {
            return None;
        }
        let mut segment = Segment { from: lamp.position, to: point };
        let distance_m = segment.span().norm();
        if entity.in_scene {
            segment.to = body.approach(&segment);
        }
        segment.from = segment.at((LAMP_SIZE_M / segment.span().norm()).min(1.0));
        Some(LightRay { segment, distance_m, unshaded_lx })
    }
}

/// Each lamp with each index in [`HEIGHTS`].
fn samples(lamps: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    lamps.iter().flat_map(|&lamp| (0..HEIGHTS.len()).map(move |sample| (lamp, sample)))
}

impl<'a> Shadows<'a> {
    /// Along a ray that the scenes leave open.
    fn arriving_lx(
        &self,
        ray: &LightRay,
        entity: &Entity,
        carrier: Option<i64>,
        occluders: &mut OccluderSet<'a>,
    ) -> f64 {
        let capsule = Capsule { world: entity.world, axis: ray.segment, radius_m: 0.0 };
        occluders.gather(self.scenes, self.bodies, &capsule, [carrier, Some(entity.id)]);
        match occluders.trace(self.scenes, &ray.segment, false) {
            Passage::Open { transmission, .. } => {
                ray.unshaded_lx * transmission * haze(ray.distance_m, self.visual_range_m)
            }
            Passage::Blocked(_) => 0.0,
        }
    }
}
