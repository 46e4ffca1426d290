//! What sound collides with: every triangle, transparent or not, and one world's boxes.
//!
//! The constants are Limen's own.

use super::built::BuiltScene;
use super::movables::{PlacedBox, passes_through};
use super::placed::{Instance, PlacedScenes, RESTING_M, THICKEST_WALL_M};
use crate::geometry::bvh::Bvh;
use crate::geometry::{Bounds, Segment, SpatialIndex, Vec3};
use crate::world::Surface;

/// Rays ignore what is very near their ends. One that must not is made this much longer.
pub const OVERSHOOT_M: f64 = 0.002;
/// A ray looks this far first.
const NEARBY_M: f64 = 16.0;
/// Probes reach this many times as far as what they look for.
const PROBE_MARGIN: f64 = 1.1;

#[derive(Clone)]
pub struct Colliders<'a> {
    scenes: &'a PlacedScenes,
    boxes: Option<&'a SpatialIndex<PlacedBox>>,
    /// The ids of boxes that do not count.
    pub ignored: Vec<i64>,
}

#[derive(Clone, Copy)]
pub struct Triangle<'a> {
    pub corners: [Vec3; 3],
    pub surface: &'a Surface,
}

/// Where a segment meets a face.
#[derive(Clone, Copy)]
pub struct Contact<'a> {
    /// The share of the way along the segment.
    pub t: f64,
    /// A unit vector, to the side that the segment comes from.
    pub normal: Vec3,
    pub surface: &'a Surface,
}

impl PlacedScenes {
    /// Without a world, the scenes alone.
    pub fn colliders(&self, world: Option<i64>) -> Colliders<'_> {
        let boxes = world.map(|world| self.boxes.get(world));
        let boxes = boxes.filter(|boxes| !boxes.items().is_empty());
        Colliders { scenes: self, boxes, ignored: Vec::new() }
    }

    pub fn has_triangles(&self) -> bool {
        self.colliders(None).trees().next().is_some()
    }
}

impl Instance {
    #[inline(always)]
    fn global(&self, point: Vec3) -> Vec3 {
        match &self.pose {
            None => self.centre + point,
            Some((axes, scale)) => self.centre + axes.global(point) * *scale,
        }
    }

    #[inline(always)]
    fn triangle(&self, [a, b, c]: [Vec3; 3], material: u16) -> Triangle<'_> {
        let surface = &self.built.surfaces[usize::from(material)];
        Triangle { corners: [self.global(a), self.global(b), self.global(c)], surface }
    }
}

impl PlacedBox {
    fn triangles(&self) -> impl Iterator<Item = Triangle<'_>> {
        self.shape.triangles().map(|corners| Triangle { corners, surface: &self.surface })
    }
}

impl Triangle<'_> {
    #[inline(always)]
    pub fn edges(&self) -> [Segment; 3] {
        let [a, b, c] = self.corners;
        [Segment { from: a, to: b }, Segment { from: b, to: c }, Segment { from: c, to: a }]
    }

    /// Along the normal, and as long as the triangle's area.
    pub fn area_vector(&self) -> Vec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(&(c - a)) / 2.0
    }
}

impl<'a> Colliders<'a> {
    #[inline]
    fn trees(&self) -> impl Iterator<Item = (&'a Instance, &'a Bvh)> + use<'a> {
        let both =
            |scene: &'a Instance| [(scene, &scene.built.opaque), (scene, &scene.built.transparent)];
        self.scenes.instances.iter().flat_map(both).filter(|(_, tree)| !tree.is_empty())
    }

    /// Visits, by rising id, at least the boxes that touch `bounds`.
    #[inline]
    pub fn each_box_near(
        &self,
        bounds: impl FnOnce() -> Bounds,
        mut visit: impl FnMut(&'a PlacedBox),
    ) {
        let Some(boxes) = self.boxes else { return };
        let (bounds, mut indices) = (bounds(), Vec::new());
        boxes.near_bounds(&bounds, &mut indices);
        let near = indices.into_iter().map(|index| &boxes.items()[index]);
        near.filter(|placed_box| {
            !placed_box.surface.is_air() && !self.ignored.contains(&placed_box.id)
        })
        .for_each(&mut visit);
    }

    pub fn each_box(&self, visit: impl FnMut(&'a PlacedBox)) {
        self.each_box_near(|| Bounds::around(Vec3::zeros(), Vec3::repeat(f64::INFINITY)), visit);
    }

    pub fn each_box_holding(&self, point: Vec3, mut visit: impl FnMut(&'a PlacedBox)) {
        let holder = |placed_box: &'a PlacedBox| {
            if placed_box.shape.holds(point) {
                visit(placed_box);
            }
        };
        self.each_box_near(|| Bounds::around(point, Vec3::zeros()), holder);
    }

    pub fn each_box_crossed(&self, segment: &Segment, mut visit: impl FnMut(&'a PlacedBox)) {
        self.each_box_near(
            || Bounds::of_segment(segment),
            |placed_box| {
                if passes_through(&placed_box.shape, segment) {
                    visit(placed_box);
                }
            },
        );
    }

    #[inline]
    pub fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        let segment = Segment { from, to };
        let mut clear = !self.scenes.instances.iter().any(|scene| {
            let (local, BuiltScene { opaque, transparent, .. }) =
                (scene.local(&segment), &*scene.built);
            opaque.blocks(&local) || !transparent.is_empty() && transparent.blocks(&local)
        });
        if clear {
            self.each_box_crossed(&segment, |_| clear = false);
        }
        clear
    }

    /// Whether nothing lies between two points, nor at either of them.
    pub fn is_open(&self, from: Vec3, to: Vec3) -> bool {
        let beyond = (to - from).try_normalize(0.0).unwrap_or_default() * OVERSHOOT_M;
        self.is_clear(from - beyond, to + beyond)
    }

    /// In no particular order.
    pub fn each_contact(&self, segment: &Segment, mut visit: impl FnMut(Contact<'a>)) {
        let span = segment.span();
        let mut report = |t, normal: Vec3, surface| {
            visit(Contact {
                t,
                normal: if normal.dot(&span) > 0.0 { -normal } else { normal },
                surface,
            });
        };
        for (scene, tree) in self.trees() {
            tree.each_hit(&scene.local(segment), |hit| {
                let normal = scene.pose.map_or(hit.normal, |(axes, _)| axes.global(hit.normal));
                report(hit.t, normal, &scene.built.surfaces[usize::from(hit.material)]);
            });
        }
        self.each_box_crossed(segment, |placed_box| {
            let (enter, leave) = placed_box.shape.clip(segment).unwrap_or_default();
            for t in [enter, leave].into_iter().filter(|&t| t > 0.0 && t < 1.0) {
                report(t, placed_box.shape.normal_at(segment.at(t)), &placed_box.surface);
            }
        });
    }

    pub fn first_contact(&self, segment: &Segment) -> Option<Contact<'a>> {
        let mut first: Option<Contact> = None;
        self.each_contact(segment, |contact| {
            if first.is_none_or(|first| contact.t < first.t) {
                first = Some(contact);
            }
        });
        first
    }

    /// What a ray meets within `reach_m`, and how far away. It looks nearby first, which is
    /// quicker and, in single precision, more exact.
    pub fn cast(&self, from: Vec3, way: Vec3, reach_m: f64) -> Option<(Contact<'a>, f64)> {
        let within = |length_m: f64| {
            let contact = self.first_contact(&Segment { from, to: from + way * length_m })?;
            Some((contact, contact.t * length_m))
        };
        within(reach_m.min(NEARBY_M)).or_else(|| within(reach_m))
    }

    /// Visits at least the triangles that have an edge through a convex polygon.
    pub fn each_in_window<const N: usize>(
        &self,
        corners: [Vec3; N],
        mut visit: impl FnMut(Triangle<'a>),
    ) {
        for (scene, tree) in self.trees() {
            let local = corners.map(|corner| scene.local_point(corner));
            tree.each_in_window(&local, |corners, material| {
                visit(scene.triangle(corners, material))
            });
        }
        self.each_box_near(
            || Bounds::of(corners.into_iter()),
            |placed_box| placed_box.triangles().for_each(&mut visit),
        );
    }

    /// Visits at least those edges through a triangle that a string could catch on.
    #[inline]
    pub fn each_crease_in_window(&self, corners: [Vec3; 3], mut visit: impl FnMut(Segment)) {
        for (scene, tree) in self.trees() {
            let local = corners.map(|corner| scene.local_point(corner));
            tree.each_crease_in_window(
                &local,
                #[inline(always)]
                |from, to| visit(Segment { from: scene.global(from), to: scene.global(to) }),
            );
        }
        self.each_box_near(
            || Bounds::of(corners.into_iter()),
            |placed_box| {
                placed_box.triangles().flat_map(|triangle| triangle.edges()).for_each(&mut visit)
            },
        );
    }

    pub fn triangles(&self) -> Vec<Triangle<'a>> {
        let mut all = Vec::new();
        for (scene, tree) in self.trees() {
            all.extend(
                tree.triangles().map(|(corners, material)| scene.triangle(corners, material)),
            );
        }
        self.each_box(|placed_box| all.extend(placed_box.triangles()));
        all
    }

    /// Leaves out the boxes that stand for any of `entities`.
    pub fn ignore_entities(&mut self, entities: [Option<i64>; 2]) {
        if let Some(boxes) = self.boxes.filter(|_| entities != [None; 2]) {
            let own = |placed_box: &&PlacedBox| {
                placed_box.entity.is_some() && entities.contains(&placed_box.entity)
            };
            self.ignored.extend(boxes.items().iter().filter(own).map(|placed_box| placed_box.id));
        }
    }

    /// A point that rests on a face, as a footstep does, moved to the side with more room.
    pub fn off_faces(&self, point: Vec3) -> Vec3 {
        let reach = PROBE_MARGIN * RESTING_M;
        [Vec3::z(), Vec3::x(), Vec3::y()].into_iter().fold(point, |point, axis| {
            if self.is_clear(point - axis * reach, point + axis * reach) {
                return point;
            }
            let [up, down] = [axis, -axis].map(|way| {
                let from = point + way * 2.0 * reach;
                let ahead = Segment { from, to: from + way * PROBE_MARGIN * THICKEST_WALL_M };
                (from, self.first_contact(&ahead).map_or(1.0, |contact| contact.t))
            });
            if down.1 > up.1 { down.0 } else { up.0 }
        })
    }
}
