//! What stands between things during one request: placed scenes, moving boxes and volumes.
//!
//! The constants are Limen's own.

use super::api::PlacedScene;
use super::cache::SceneCache;
use super::instance::Instance;
use super::key::Key;
use super::movables::{PlacedBox, PlacedVolume, SAME_FACE_M, check_cabins};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::base::validate::sorted_by_unique;
use crate::geometry::bvh::{
    ALL_RAYS, BATCH_RAYS, Bvh, Occluder, Packet, PacketHit, RayBatch, RayPattern, TriangleId,
};
use crate::geometry::{Bounds, Cuboid, Segment, SpatialIndex, Vec3};
use crate::world::{Environment, Frame, PerWorld, Surface};

/// Two faces of one material that are at most this far apart are the two sides of one wall.
pub const THICKEST_WALL_M: f64 = 1.0;
/// An end this close to a face rests on it, as a footstep does on the floor.
pub const RESTING_M: f64 = 0.01;
/// A face that slopes by more than 45 degrees is too steep to walk on.
pub(super) const WALKABLE_COSINE: f64 = std::f64::consts::FRAC_1_SQRT_2;

/// Faces this close are copies of one, as when every level of detail of a wall is exported.
pub const COPY_M: f64 = 0.02;

/// Among more scenes than this, each segment finds its own through the index.
const MOST_BATCHED_SCENES: usize = 4;

pub struct PlacedScenes {
    /// Largest first, in an order that depends neither on the request's nor on its origin.
    instances: SpatialIndex<Instance>,
    has_glass: bool,
    pub boxes: PerWorld<PlacedBox>,
    pub volumes: PerWorld<PlacedVolume>,
    pub cache: SceneCache,
}

/// An opaque triangle of one of the scenes.
#[derive(Clone, Copy)]
pub struct SceneTriangle {
    scene: usize,
    triangle: TriangleId,
}

/// A face that a segment passes through.
pub struct WallCrossing<'a> {
    pub distance_m: f64,
    /// Of the angle between the segment and the face's normal.
    cosine: f64,
    pub surface: &'a Surface,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Faces {
    Transparent,
    All,
}

impl PlacedScenes {
    pub fn new(
        frame: Frame,
        placed: &[PlacedScene],
        environment: &Environment,
        cache: &SceneCache,
        limits: &Limits,
    ) -> Result<Self> {
        let cuboid = |center, size: Option<[f64; 3]>, forward, up| {
            let size = size.map_or(Vec3::repeat(1.0), |size| frame.size_in(size));
            Cuboid::new(frame.vector_in(center), frame.axes_in(forward, up), size)
        };
        check_cabins(&environment.boxes)?;
        let mut boxes = Vec::with_capacity(environment.boxes.len());
        for it in
            sorted_by_unique(&environment.boxes, "environment.boxes", "id", |it| (it.world, it.id))?
        {
            let shape = cuboid(it.center, it.size, it.forward, it.up);
            boxes.push((
                it.world,
                PlacedBox {
                    id: it.id,
                    entity: it.entity,
                    is_cabin: it.cabin,
                    shape,
                    surface: it.material.surface()?,
                },
            ));
        }
        let volumes = sorted_by_unique(&environment.volumes, "environment.volumes", "id", |it| {
            (it.world, it.id)
        })?;
        let volumes = volumes.into_iter().map(|it| {
            let shape = cuboid(it.center, it.size, it.forward, it.up);
            (
                it.world,
                PlacedVolume {
                    id: it.id,
                    shape,
                    outline: it.shape,
                    extinction_per_m: it.extinction,
                    foliage: it.foliage,
                },
            )
        });
        let mut instances = Vec::with_capacity(placed.len());
        for (built, placed) in cache.resolve(placed, frame, limits)?.iter().zip(placed) {
            instances.extend(Instance::each_part(built, placed, frame));
        }
        instances.sort_by(Instance::precedence);
        Ok(Self {
            boxes: PerWorld::new(boxes, |placed_box| placed_box.shape.bounds()),
            volumes: PerWorld::new(volumes, |volume| volume.shape.bounds()),
            ..Self::of(instances, cache)
        })
    }

    fn of(instances: Vec<Instance>, cache: &SceneCache) -> Self {
        Self {
            has_glass: instances.iter().any(|it| !it.part.transparent.is_empty()),
            instances: SpatialIndex::new(instances, |it| it.bounds),
            boxes: PerWorld::new([], |_| Bounds::EMPTY),
            volumes: PerWorld::new([], |_| Bounds::EMPTY),
            cache: cache.clone(),
        }
    }

    /// Just the scenes that have triangles within `bounds`, in a frame whose origin is `offset`
    /// from where the instance `anchor` is placed. They are the same wherever that is.
    pub fn excerpt(&self, anchor: usize, offset: Vec3, bounds: &Bounds) -> Self {
        let anchor = &self.instances()[anchor];
        let mut near = self.indices_near(&bounds.shifted(anchor.position + offset).grown(1.0));
        near.sort_unstable();
        let moved = near.into_iter().map(|it| self.instances()[it].seen_from(anchor, offset));
        Self::of(moved.filter(|it| it.reaches_into(bounds)).collect(), &self.cache)
    }

    /// Stands for the scenes as they are placed.
    pub fn key(&self) -> Key {
        self.instances().iter().fold(Key::named("scenes"), |key, it| it.add_to(key)).finish()
    }

    pub fn instances(&self) -> &[Instance] {
        self.instances.items()
    }

    /// Of the instances whose bounds touch `bounds`.
    pub fn indices_near(&self, bounds: &Bounds) -> Vec<usize> {
        let near = self.instances_where(|it| it.touches(bounds));
        near.filter(|(_, it)| it.bounds.touches(bounds)).map(|(index, _)| index).collect()
    }

    /// At least the instances whose bounds are `wanted`, with their indices.
    #[inline]
    pub(super) fn instances_where(
        &self,
        wanted: impl Fn(&Bounds) -> bool + Copy,
    ) -> impl Iterator<Item = (usize, &Instance)> {
        let all = self.instances();
        let (mut only, mut near) =
            ((all.len() == 1).then_some(0), self.instances.indices_where(wanted));
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let index = match all {
                    [_] => only.take(),
                    _ => near.find(|&index| wanted(&all[index].bounds)),
                }?;
                Some((index, &all[index]))
            },
        )
    }

    #[inline]
    pub(super) fn instances_along(&self, segment: &Segment) -> impl Iterator<Item = &Instance> {
        let segment = *segment;
        self.instances_where(move |it| is_along(it, &segment)).map(|(_, instance)| instance)
    }

    #[inline]
    fn instances_across(&self, packet: &Packet) -> impl Iterator<Item = (usize, &Instance)> {
        self.instances_where(move |it: &Bounds| {
            let Packet { eye, centre, half_axes: [a, b, c] } = *packet;
            let (line, reach) = (Segment { from: eye, to: centre }, a.abs() + b.abs() + c.abs());
            it.touches(&Bounds::around(centre, reach).union(&Bounds { low: eye, high: eye }))
                && Bounds { low: it.low - reach, high: it.high + reach }.clip(&line).is_some()
        })
    }

    /// Whether an opaque triangle is in the way.
    #[inline]
    pub fn scene_blocks(&self, segment: &Segment) -> bool {
        self.instances_along(segment).any(|scene| scene.part.opaque.blocks(&scene.local(segment)))
    }

    /// A bit for each of some numbered segments that [`Self::scene_blocks`]. It is quickest where
    /// they run close together. The leaf `likely` is tried first, and any that blocks is left there.
    #[inline]
    pub fn scene_blocks_bundle(
        &self,
        segments: impl Iterator<Item = (usize, Segment)>,
        likely: &mut u32,
    ) -> u64 {
        segments.fold(0, |blocked, (number, segment)| {
            let blocks = |it: &Instance| it.part.opaque.blocks_again(&it.local(&segment), likely);
            blocked | u64::from(self.instances_along(&segment).any(blocks)) << number
        })
    }

    /// A bit for each of at most [`BATCH_RAYS`] segments that [`Self::scene_blocks`]. `likely`
    /// is empty, or has such a leaf for each.
    pub fn scene_blocks_each(
        &self,
        segments: &[Segment],
        likely: &mut [u32],
        batch: &mut RayBatch,
    ) -> u64 {
        debug_assert!(segments.len() <= BATCH_RAYS);
        let (scenes, numbered) = (self.instances(), || segments.iter().enumerate());
        if scenes.len() > MOST_BATCHED_SCENES {
            return numbered()
                .fold(0, |bits, (n, it)| bits | u64::from(self.scene_blocks(it)) << n);
        }
        scenes.iter().fold(0, |blocked, scene| {
            let open = numbered().filter(|&(n, it)| {
                scenes.len() == 1 || blocked >> n & 1 == 0 && is_along(&scene.bounds, it)
            });
            blocked
                | scene.part.opaque.blocks_each(
                    open.map(|(n, it)| (n, scene.local(it))),
                    likely,
                    batch,
                )
        })
    }

    /// Against the opaque triangles.
    #[inline]
    pub fn trace_packet(
        &self,
        packet: &Packet,
        pattern: &dyn Fn() -> RayPattern,
    ) -> PacketHit<SceneTriangle> {
        let mut blocked = 0;
        for (index, scene) in self.instances_across(packet) {
            let hit = scene.part.opaque.trace_packet(&scene.local_packet(packet), pattern);
            blocked |= hit.blocked;
            if let Some(triangle) = hit.cover {
                return PacketHit {
                    blocked,
                    cover: Some(SceneTriangle { scene: index, triangle }),
                };
            }
            if blocked == ALL_RAYS {
                break;
            }
        }
        PacketHit { blocked, cover: None }
    }

    pub fn occluder(&self, hit: SceneTriangle, eye: Vec3) -> Occluder {
        let scene = &self.instances()[hit.scene];
        let eye = scene.local_point(eye);
        let occluder = scene.part.opaque.occluder(hit.triangle, eye);
        let Some((axes, scale)) = scene.pose else { return occluder };
        let global = |offset: Vec3| axes.global(offset) * scale;
        Occluder {
            corners: occluder.corners.map(global),
            fourth_corner: occluder.fourth_corner.map(global),
        }
    }

    pub fn has_glass(&self) -> bool {
        self.has_glass
    }

    /// Whether a transparent triangle is across any line of `packet`.
    pub fn may_cross_glass(&self, packet: &Packet, pattern: &dyn Fn() -> RayPattern) -> bool {
        self.has_glass
            && self.instances_across(packet).any(|(_, it)| {
                it.part.transparent.trace_packet(&it.local_packet(packet), pattern).blocked != 0
            })
    }

    /// How far `segment` gets before a face that is too steep to walk on. Glass counts; air does not.
    pub fn walkable_share(&self, segment: &Segment) -> f64 {
        let mut share = 1.0f64;
        for scene in self.instances_along(segment) {
            let up = scene.pose.map_or(Vec3::z(), |(axes, _)| axes.local(Vec3::z()));
            for triangles in [&scene.part.opaque, &scene.part.transparent] {
                triangles.each_hit(&scene.local(segment), |hit| {
                    let solid = scene.built.surfaces[usize::from(hit.material)].transparency < 1.0;
                    if solid && hit.normal.dot(&up).abs() < WALKABLE_COSINE {
                        share = share.min(hit.t);
                    }
                });
            }
        }
        share
    }

    /// Fills `walls` with one crossing for each wall of the scenes that `segment` passes through.
    ///
    /// Faces are paired by material and distance, never by winding, which real levels get wrong.
    pub fn walls<'a>(&'a self, segment: &Segment, faces: Faces, walls: &mut Vec<WallCrossing<'a>>) {
        walls.clear();
        if faces == Faces::Transparent && !self.has_glass {
            return;
        }
        for scene in self.instances_along(segment) {
            scene.cross(&scene.part.transparent, segment, walls);
            if faces == Faces::All {
                scene.cross(&scene.part.opaque, segment, walls);
            }
        }
        if walls.len() < 2 {
            return;
        }
        let passed = |crossing: &WallCrossing| crossing.surface.transmission.iter().sum::<f64>();
        walls.sort_by(|a, b| a.distance_m.total_cmp(&b.distance_m));
        walls.dedup_by(|later, kept| {
            let gap_m = later.distance_m - kept.distance_m;
            let is_copy = later.surface == kept.surface && gap_m * later.cosine < COPY_M;
            let same = gap_m < SAME_FACE_M || is_copy;
            if same && passed(later) < passed(kept) {
                kept.surface = later.surface;
            }
            same
        });
        let mut front = 0;
        while let Some([near, beyond @ ..]) = walls.get(front..) {
            let thickness_m = |far: &WallCrossing| {
                (far.distance_m - near.distance_m) * far.cosine.min(near.cosine)
            };
            let back = beyond.iter().position(|far| far.surface == near.surface);
            if let Some(back) =
                back.filter(|&back| thickness_m(&beyond[back]) <= THICKEST_WALL_M + SAME_FACE_M)
            {
                walls.remove(front + 1 + back);
            }
            front += 1;
        }
    }
}

#[inline]
fn is_along(bounds: &Bounds, segment: &Segment) -> bool {
    bounds.touches(&Bounds::of_segment(segment)) && bounds.clip(segment).is_some()
}

impl Instance {
    fn cross<'a>(
        &'a self,
        triangles: &Bvh,
        segment: &Segment,
        crossings: &mut Vec<WallCrossing<'a>>,
    ) {
        if triangles.is_empty() {
            return;
        }
        let (local, length_m) = (self.local(segment), segment.span().norm());
        triangles.each_hit(&local, |hit| {
            let cosine = hit.normal.dot(&local.span().normalize()).abs();
            if hit.t.min(1.0 - hit.t) * length_m * cosine > RESTING_M {
                let surface = &self.built.surfaces[usize::from(hit.material)];
                crossings.push(WallCrossing { distance_m: hit.t * length_m, cosine, surface });
            }
        });
    }
}
