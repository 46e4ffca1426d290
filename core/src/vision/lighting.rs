//! The light that falls on things and places. It is worked out for each thing when it is first needed.
//!
//! The constants are Limen's own.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use super::kept_light::{KeptLight, KeptLightLease, LAMPS_PER_ENTRY, ShadowRays};
use super::lamp::{LAMP_SIZE_M, Lamp, SPILL};
use super::likely_blockers::LikelyBlockers;
use super::occluders::OccluderSet;
use super::resolution::haze;
use super::shadows::{NEAR_LAMP_M, Shadows};
use super::site::{RayScratch, Site};
use super::sky::Sky;
use crate::geometry::bvh::{BATCH_RAYS, RayBatch};
use crate::geometry::{Bounds, Cuboid, Segment, Vec3};
use crate::runtime::cancellation::stop_if_cancelled;
use crate::scene::{FURTHEST_SURFACING_M, PlacedScenes};
use crate::world::{Entity, PerWorld};

/// Light that adds less than this share to the ambient is not traced.
const NEGLIGIBLE: f64 = 0.01;
/// Nor is any that is dimmer than this.
const DIMMEST_LX: f64 = 1e-5;
/// Light is taken to be even in a world where no lamp adds this share to the ambient at a metre.
const UNEVEN_SHARE: f64 = 0.1;
/// Where on a body's height, from -1 to 1, the light is measured.
const HEIGHTS: [f64; 3] = [-0.6, 0.0, 0.8];
const ON_FACE_M: f64 = 0.001;
/// No lamp shines from further from where it is given.
const FURTHEST_MOVE_M: f64 = FURTHEST_SURFACING_M + 0.1;
/// Bounds on light are raised by this factor, to cover rounding.
const BOUND_MARGIN: f64 = 1.001;

/// The lamps, the sky and the ambient light of one request.
pub struct Lighting<'a> {
    /// In the order in which their light is summed.
    lamps: Vec<Lamp>,
    mountings: Vec<OnceLock<Mounting>>,
    /// Those whose lamps make the light uneven, in order.
    uneven_worlds: Vec<i64>,
    pub sky: Sky,
    /// Indices in `lamps`, by the space in which their light counts.
    reaches: PerWorld<usize>,
    ambient_lx: f64,
    least_lx: f64,
    kept: Option<KeptLightLease<'a>>,
}

/// Where a lamp shines from.
#[derive(Clone)]
struct Mounting {
    position: Vec3,
    has_faces_near: bool,
}

/// Where light comes from.
pub enum Source {
    /// With its index.
    Lamp(usize, Lamp),
    Sun(Vec3),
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
    /// The lamp and sample of each ray to be traced.
    origins: Vec<(usize, usize)>,
    /// The rays to one site, each with its lamp.
    rays: Vec<(usize, LightRay)>,
    tracing: RayScratch<'a>,
}

/// From one lamp to one point.
#[derive(Clone, Copy)]
struct LightRay {
    /// The part on which something can cast a shadow.
    segment: Segment,
    distance_m: f64,
    unshaded_lx: f64,
}

impl<'a> Lighting<'a> {
    pub fn new(lamps: Vec<Lamp>, sky: Sky, ambient_lx: f64) -> Self {
        let least_lx = (NEGLIGIBLE * ambient_lx).max(DIMMEST_LX);
        let reach = |&index: &usize| {
            let Lamp { position, intensity_cd, .. } = lamps[index];
            let reach_m = BOUND_MARGIN * (intensity_cd / least_lx).sqrt() + FURTHEST_MOVE_M;
            Bounds::around(position, Vec3::repeat(reach_m))
        };
        let strong = lamps.iter().filter(|lamp| lamp.intensity_cd > UNEVEN_SHARE * ambient_lx);
        let mut uneven_worlds = Vec::from_iter(strong.map(|lamp| lamp.world));
        uneven_worlds.sort_unstable();
        uneven_worlds.dedup();
        Self {
            reaches: PerWorld::new(lamps.iter().map(|lamp| lamp.world).zip(0..), reach),
            mountings: vec![OnceLock::new(); lamps.len()],
            uneven_worlds,
            sky,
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

    /// The most rays that one point takes.
    pub fn ray_count(&self, world: i64) -> usize {
        self.lamp_count(world) + self.sky.ray_count()
    }

    pub fn has_sources(&self, world: i64) -> bool {
        self.sky.shines() || self.lamp_count(world) > 0
    }

    /// Whether a thing may be lit much more, or much less, than what is behind it.
    #[inline]
    pub fn is_uneven(&self, world: i64) -> bool {
        self.sky.shines() || self.uneven_worlds.binary_search(&world).is_ok()
    }

    /// The lamp, once it is out of any wall or ceiling that it is sunk in.
    #[inline]
    pub fn mounted(&self, index: usize, scenes: &PlacedScenes) -> Lamp {
        Lamp { position: self.mounting(index, scenes).position, ..self.lamps[index] }
    }

    #[inline]
    fn mounting(&self, index: usize, scenes: &PlacedScenes) -> &Mounting {
        self.mountings[index].get_or_init(|| {
            let (Lamp { position, world, .. }, level) = (self.lamps[index], scenes.colliders(None));
            let mut position = level.surfaced(position);
            let near = Bounds::around(position, Vec3::repeat(NEAR_LAMP_M));
            let colliders = scenes.colliders(Some(world));
            let has_faces_near =
                colliders.each_triangle_within(&near, |_| ControlFlow::Break(())).is_break();
            // One that is right on a face would shine to both sides of it.
            let is_on = |step: Vec3| !level.is_open(position - step, position + step);
            if has_faces_near && (0..3).any(|axis| is_on(Vec3::ith(axis, ON_FACE_M))) {
                position = level.off_faces(position);
            }
            Mounting { position, has_faces_near }
        })
    }

    /// See [`Shadows::is_walled_off`].
    #[inline]
    pub fn is_walled_off(
        &self,
        index: usize,
        point: Vec3,
        ignored: Option<i64>,
        shadows: &Shadows,
    ) -> bool {
        self.mounting(index, shadows.scenes).has_faces_near
            && shadows.is_walled_off(&self.mounted(index, shadows.scenes), point, ignored)
    }

    /// No less than [`Self::illuminance_lx`] gives, with no ray traced.
    pub fn unshaded_lx(&self, world: i64, body: &Cuboid) -> f64 {
        let (bounds, mut from_lamps_lx) = (body.bounds(), 0.0);
        let slack_m = body.radius() + FURTHEST_MOVE_M;
        self.reaches.get(world).each_where(
            |reach| reach.touches(&bounds),
            |&index| {
                let Lamp { position, intensity_cd, .. } = self.lamps[index];
                let nearest_m = ((body.centre - position).norm() - slack_m).max(LAMP_SIZE_M);
                from_lamps_lx += intensity_cd / (nearest_m * nearest_m);
            },
        );
        self.ambient_lx + BOUND_MARGIN * (from_lamps_lx + self.sky.unshaded_lx())
    }

    /// The ambient light, plus the mean of what the lamps and the sky throw on the body.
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
                if let Some(ray) = self.ray_to(lamp, &receiver.site(sample), shadows.scenes) {
                    let occluders = &mut scratch.tracing.occluders;
                    total_lx += self.arriving_lx(lamp, &ray, Some(entity.id), shadows, occluders)
                        / HEIGHTS.len() as f64;
                }
            }
        }
        scratch.near = near;
        if self.sky.shines() {
            for sample in 0..HEIGHTS.len() {
                let site = receiver.site(sample);
                total_lx +=
                    self.sky.sun_lx(&site, shadows, &mut scratch.tracing) / HEIGHTS.len() as f64;
            }
            total_lx +=
                self.sky.sky_lx(&receiver.site(HEIGHTS.len() / 2), shadows, &mut scratch.tracing);
        }
        total_lx
    }

    /// All the light at one place, from at most `most_lamps` lamps: those that would be brightest if
    /// nothing shaded them. It shows `note` what arrives from each, and from the sun.
    pub fn at<'s>(
        &self,
        site: &Site,
        most_lamps: usize,
        shadows: &Shadows<'s>,
        scratch: &mut LightScratch<'s>,
        mut note: impl FnMut(Source, f64),
    ) -> f64 {
        let LightScratch { rays, tracing, .. } = scratch;
        let RayScratch { segments, batch, occluders } = tracing;
        let (scenes, here) = (shadows.scenes, Bounds::around(site.point, Vec3::zeros()));
        rays.clear();
        // Once enough are found, a lamp that is too far off to beat them is passed over at once.
        let mut least_lx = 0.0;
        let offer = |&index: &usize| {
            let Lamp { position, intensity_cd, .. } = self.lamps[index];
            let nearest_m = ((position - site.point).norm() - FURTHEST_MOVE_M).max(0.0);
            if BOUND_MARGIN * intensity_cd >= least_lx * nearest_m * nearest_m {
                rays.extend(self.ray_to(index, site, scenes).map(|ray| (index, ray)));
                if rays.len() / 2 > most_lamps {
                    least_lx = keep_brightest(rays, most_lamps);
                }
            }
        };
        self.reaches.get(shadows.world).each_where(|reach| reach.touches(&here), offer);
        if rays.len() > most_lamps {
            keep_brightest(rays, most_lamps);
        }
        rays.sort_unstable_by_key(|&(index, _)| index);
        let mut total_lx = self.ambient_lx;
        for rays in rays.chunks(BATCH_RAYS) {
            segments.clear();
            segments.extend(rays.iter().map(|(_, ray)| ray.segment));
            let blocked = self.blocks_each(rays.iter().map(|it| it.0), segments, scenes, batch);
            for (_, (index, ray)) in rays.iter().enumerate().filter(|(n, _)| blocked >> n & 1 == 0)
            {
                let lux = self.arriving_lx(*index, ray, site.entity, shadows, occluders);
                if lux > 0.0 {
                    total_lx += lux;
                    note(Source::Lamp(*index, self.mounted(*index, scenes)), lux);
                }
            }
        }
        let sun_lx = self.sky.sun_lx(site, shadows, tracing);
        if let Some(sun) = self.sky.sun.filter(|_| sun_lx > 0.0) {
            note(Source::Sun(sun), sun_lx);
        }
        total_lx + sun_lx + self.sky.sky_lx(site, shadows, tracing)
    }

    pub fn likely_blockers(&self) -> Option<&LikelyBlockers> {
        self.kept.as_ref().map(KeptLightLease::blockers)
    }

    /// A bit for each ray, from these lamps, that the scenes block.
    fn blocks_each(
        &self,
        lamps: impl Iterator<Item = usize>,
        segments: &[Segment],
        scenes: &PlacedScenes,
        batch: &mut RayBatch,
    ) -> u64 {
        let lamps = lamps.map(|index| self.lamps[index].position);
        match self.likely_blockers() {
            Some(likely) => likely.blocks_each(scenes, lamps, segments, batch),
            None => scenes.scene_blocks_each(segments, &mut [], batch),
        }
    }

    /// Along a ray that the scenes leave open.
    fn arriving_lx<'s>(
        &self,
        index: usize,
        ray: &LightRay,
        entity: Option<i64>,
        shadows: &Shadows<'s>,
        occluders: &mut OccluderSet<'s>,
    ) -> f64 {
        if self.is_walled_off(index, ray.segment.to, entity, shadows) {
            return 0.0;
        }
        ray.unshaded_lx
            * shadows.transmission(&ray.segment, [self.lamps[index].carrier, entity], occluders)
            * haze(ray.distance_m, shadows.visual_range_m)
    }

    /// Adds to `rays` whether the scenes block those that count and are not yet known.
    fn trace_unknown(
        &self,
        lamps: &[usize],
        receiver: Receiver,
        scenes: &PlacedScenes,
        rays: &mut ShadowRays,
        LightScratch { origins, tracing, .. }: &mut LightScratch,
    ) {
        let RayScratch { segments, batch, .. } = tracing;
        segments.clear();
        origins.clear();
        for (lamp, sample) in samples(lamps).filter(|&(lamp, it)| !rays.is_known(lamp, it)) {
            if let Some(ray) = self.ray_to(lamp, &receiver.site(sample), scenes) {
                segments.push(ray.segment);
                origins.push((lamp, sample));
            }
        }
        // Batches of one size, since a few rays left over would gain nothing from theirs.
        let size = segments.len().div_ceil(segments.len().div_ceil(BATCH_RAYS).max(1)).max(1);
        for (segments, origins) in segments.chunks(size).zip(origins.chunks(size)) {
            let blocked = self.blocks_each(origins.iter().map(|it| it.0), segments, scenes, batch);
            for (n, &(lamp, sample)) in origins.iter().enumerate() {
                rays.record(lamp, sample, blocked >> n & 1 == 0);
            }
        }
    }

    /// None where it is too dim to count.
    #[inline]
    fn ray_to(&self, index: usize, site: &Site, scenes: &PlacedScenes) -> Option<LightRay> {
        let lamp = self.mounted(index, scenes);
        let span = lamp.position - site.point;
        let (distance_m, outside) = (span.norm(), if site.is_eye { SPILL } else { 0.0 });
        let unshaded_lx = lamp.illuminance_lx(site.point, outside) * site.facing(span / distance_m);
        if unshaded_lx < self.least_lx {
            return None;
        }
        let mut segment = Segment { from: lamp.position, to: site.ray(span).from };
        segment.from = segment.at((LAMP_SIZE_M / segment.span().norm()).min(1.0));
        Some(LightRay { segment, distance_m, unshaded_lx })
    }
}

impl<'t> Receiver<'t> {
    /// At an index in [`HEIGHTS`].
    #[inline]
    fn site(self, sample: usize) -> Site<'t> {
        let Self { entity, body, .. } = self;
        Site {
            entity: Some(entity.id),
            model: entity.in_scene.then_some(body),
            ..Site::in_air(body.centre + body.axes.up * (HEIGHTS[sample] * body.half_size.z))
        }
    }
}

/// Of more than `count` rays. It gives the light of the brightest that is left out.
fn keep_brightest(rays: &mut Vec<(usize, LightRay)>, count: usize) -> f64 {
    let (_, &mut (_, next), _) = rays.select_nth_unstable_by(count, |a, b| {
        b.1.unshaded_lx.total_cmp(&a.1.unshaded_lx).then(a.0.cmp(&b.0))
    });
    rays.truncate(count);
    next.unshaded_lx
}

/// Each lamp with each index in [`HEIGHTS`].
fn samples(lamps: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    lamps.iter().flat_map(|&lamp| (0..HEIGHTS.len()).map(move |sample| (lamp, sample)))
}
