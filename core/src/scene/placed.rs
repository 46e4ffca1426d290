//! What stands between things during one request: placed scenes, moving boxes and volumes.
//!
//! The constants are Limen's own.

use std::sync::Arc;

use super::api::PlacedScene;
use super::built::BuiltScene;
use super::cache::{Derived, SceneCache};
use super::movables::{PlacedBox, PlacedVolume, SAME_FACE_M};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::base::validate::sorted_by_unique;
use crate::geometry::bvh::{Bvh, Occluder, Packet, PacketHit, TargetOffsets, TriangleId};
use crate::geometry::{Axes, Cuboid, Segment, Vec3};
use crate::world::{Environment, Frame, PerWorld, Surface};

/// Two faces of one material that are at most this far apart are the two sides of one wall.
pub const THICKEST_WALL_M: f64 = 1.0;
/// An end this close to a face rests on it, as a footstep does on the floor.
pub const RESTING_M: f64 = 0.01;
/// A face that slopes by more than 45 degrees is too steep to walk on.
const WALKABLE_COSINE: f64 = std::f64::consts::FRAC_1_SQRT_2;

pub struct PlacedScenes {
    pub(super) instances: Vec<Instance>,
    pub boxes: PerWorld<PlacedBox>,
    pub volumes: PerWorld<PlacedVolume>,
    cache: SceneCache,
    cache_bytes: u64,
}

pub(super) struct Instance {
    pub built: Arc<BuiltScene>,
    /// Where the scene's centre is in the world.
    pub centre: Vec3,
    /// The turn and scale, unless there is neither.
    pub pose: Option<(Axes, f64)>,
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
        let mut boxes = Vec::with_capacity(environment.boxes.len());
        for it in
            sorted_by_unique(&environment.boxes, "environment.boxes", "id", |it| (it.world, it.id))?
        {
            let shape = cuboid(it.center, it.size, it.forward, it.up);
            boxes.push((
                it.world,
                PlacedBox { id: it.id, entity: it.entity, shape, surface: it.material.surface()? },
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
        let instances = cache.resolve(placed, frame, limits)?.into_iter().zip(placed);
        Ok(Self {
            instances: instances
                .map(|(built, placed)| Instance::new(built, placed, frame))
                .collect(),
            boxes: PerWorld::new(boxes, |placed_box| placed_box.shape.bounds()),
            volumes: PerWorld::new(volumes, |volume| volume.shape.bounds()),
            cache: cache.clone(),
            cache_bytes: limits.cache_bytes,
        })
    }

    /// What `build` makes of these scenes, as they are placed, and of `inputs`. The cache keeps
    /// the latest under each name.
    pub fn derived<T: Derived>(
        &self,
        name: &str,
        inputs: Vec<f64>,
        build: impl FnOnce() -> T,
    ) -> Arc<T> {
        let digests = self.instances.iter().map(|scene| scene.built.summary.digest.as_str());
        let key = digests.chain([name]).collect::<Vec<_>>().join(" ");
        let poses = self.instances.iter().flat_map(|scene| {
            let (axes, scale) = scene.pose.unwrap_or((Axes::WORLD, 0.0));
            [scene.centre, axes.forward, axes.up]
                .map(<[f64; 3]>::from)
                .into_iter()
                .flatten()
                .chain([scale])
        });
        self.cache.derived(key, poses.chain(inputs).collect(), self.cache_bytes, build)
    }

    /// Whether an opaque triangle is in the way.
    #[inline]
    pub fn scene_blocks(&self, segment: &Segment) -> bool {
        self.instances.iter().any(|scene| scene.built.opaque.blocks(&scene.local(segment)))
    }

    /// Against the opaque triangles. There is a last blocker only where one scene blocks all.
    #[inline]
    pub fn trace_packet(
        &self,
        packet: &Packet,
        offsets: &dyn Fn() -> TargetOffsets,
    ) -> PacketHit<SceneTriangle> {
        let mut blocked = 0;
        for (index, scene) in self.instances.iter().enumerate() {
            let hit = scene.built.opaque.trace_packet(&scene.local_packet(packet), offsets);
            blocked |= hit.blocked;
            if let Some(triangle) = hit.last_blocker {
                return PacketHit {
                    blocked,
                    last_blocker: Some(SceneTriangle { scene: index, triangle }),
                };
            }
        }
        PacketHit { blocked, last_blocker: None }
    }

    pub fn occluder(&self, hit: SceneTriangle, eye: Vec3) -> Occluder {
        let scene = &self.instances[hit.scene];
        let eye = scene.local_point(eye);
        let occluder = scene.built.opaque.occluder(hit.triangle, eye);
        let Some((axes, scale)) = scene.pose else { return occluder };
        let global = |offset: Vec3| axes.global(offset) * scale;
        Occluder {
            corners: occluder.corners.map(global),
            fourth_corner: occluder.fourth_corner.map(global),
        }
    }

    /// Whether a transparent triangle is across any line of `packet`.
    pub fn may_cross_glass(&self, packet: &Packet, offsets: &dyn Fn() -> TargetOffsets) -> bool {
        let mut glazed = self.instances.iter().filter(|scene| !scene.built.transparent.is_empty());
        glazed.any(|it| {
            it.built.transparent.trace_packet(&it.local_packet(packet), offsets).blocked != 0
        })
    }

    /// How far `segment` gets before a face that is too steep to walk on. Glass counts; air does not.
    pub fn walkable_share(&self, segment: &Segment) -> f64 {
        let mut share = 1.0f64;
        for scene in &self.instances {
            let up = scene.pose.map_or(Vec3::z(), |(axes, _)| axes.local(Vec3::z()));
            for triangles in [&scene.built.opaque, &scene.built.transparent] {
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
        for scene in &self.instances {
            scene.cross(&scene.built.transparent, segment, walls);
            if faces == Faces::All {
                scene.cross(&scene.built.opaque, segment, walls);
            }
        }
        if walls.len() < 2 {
            return;
        }
        let passed = |crossing: &WallCrossing| crossing.surface.transmission.iter().sum::<f64>();
        walls.sort_by(|a, b| a.distance_m.total_cmp(&b.distance_m));
        walls.dedup_by(|later, kept| {
            let same = later.distance_m - kept.distance_m < SAME_FACE_M;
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

impl Instance {
    fn new(built: Arc<BuiltScene>, placed: &PlacedScene, frame: Frame) -> Self {
        let axes = frame.axes_in(placed.forward, placed.up);
        let posed = placed.forward.is_some() || placed.up.is_some() || placed.scale != 1.0;
        let centre = frame.vector_in(placed.position) + axes.global(built.centre) * placed.scale;
        Self { built, centre, pose: posed.then_some((axes, placed.scale)) }
    }

    #[inline]
    pub fn local_point(&self, point: Vec3) -> Vec3 {
        let offset = point - self.centre;
        self.pose.as_ref().map_or(offset, |(axes, scale)| axes.local(offset) / *scale)
    }

    #[inline]
    pub fn local(&self, segment: &Segment) -> Segment {
        Segment { from: self.local_point(segment.from), to: self.local_point(segment.to) }
    }

    #[inline]
    fn local_packet(&self, packet: &Packet) -> Packet {
        let (eye, centre) = (self.local_point(packet.eye), self.local_point(packet.centre));
        let half_axes = self.pose.as_ref().map_or(packet.half_axes, |(axes, scale)| {
            packet.half_axes.map(|it| axes.local(it) / *scale)
        });
        Packet { eye, centre, half_axes }
    }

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
