//! What sound collides with: every triangle, transparent or not, and one world's boxes.
//!
//! The constants are Limen's own.

use std::ops::ControlFlow;

use super::built::Part;
use super::instance::Instance;
use super::movables::{PlacedBox, passes_through};
use super::placed::PlacedScenes;
use crate::geometry::bvh::{Bvh, Hit};
use crate::geometry::{Bounds, Segment, SpatialIndex, Vec3};
use crate::world::Surface;

/// Rays ignore what is very near their ends. One that must not is made this much longer.
pub const OVERSHOOT_M: f64 = 0.002;
/// A ray looks this far first.
const NEARBY_M: f64 = 16.0;
/// A box that comes this near to a query is still visited, since callers count what just grazes.
const BOX_MARGIN_M: f64 = 0.01;
/// The plane of a window that is smaller than this is too sensitive to rounding to cull by.
const LEAST_WINDOW_M2: f64 = 1e-4;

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
    /// By the face's winding, which real levels often get wrong.
    pub is_from_behind: bool,
    pub surface: &'a Surface,
}

impl PlacedScenes {
    /// Without a world, the scenes alone.
    pub fn colliders(&self, world: Option<i64>) -> Colliders<'_> {
        let boxes = world.map(|world| self.boxes.get(world));
        let boxes = boxes.filter(|boxes| !boxes.items().is_empty());
        Colliders { scenes: self, boxes, ignored: Vec::new() }
    }

    pub fn triangle_count(&self) -> u64 {
        self.instances().iter().map(|instance| instance.part.triangle_count).sum()
    }

    pub fn has_triangles(&self) -> bool {
        !self.instances().is_empty()
    }
}

impl Instance {
    #[inline(always)]
    fn contact(&self, hit: Hit, span: Vec3) -> Contact<'_> {
        let normal = self.pose.map_or(hit.normal, |(axes, _)| axes.global(hit.normal));
        let is_from_behind = normal.dot(&span) > 0.0;
        Contact {
            t: hit.t,
            normal: if is_from_behind { -normal } else { normal },
            is_from_behind,
            surface: &self.built.surfaces[usize::from(hit.material)],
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
    fn trees_near(
        &self,
        bounds: Bounds,
    ) -> impl Iterator<Item = (&'a Instance, &'a Bvh)> + use<'a> {
        let near = self.scenes.instances_where(move |it| it.touches(&bounds));
        near.flat_map(|(_, scene)| scene.part.trees().map(move |tree| (scene, tree)))
    }

    /// Visits, by rising id, at least the boxes that touch `bounds`.
    #[inline]
    pub fn each_box_near(
        &self,
        bounds: impl FnOnce() -> Bounds,
        mut visit: impl FnMut(&'a PlacedBox),
    ) {
        let Some(boxes) = self.boxes else { return };
        boxes.each_touching(&bounds().grown(BOX_MARGIN_M), |placed_box| {
            if !placed_box.surface.is_air() && !self.ignored.contains(&placed_box.id) {
                visit(placed_box);
            }
        });
    }

    /// Visits at least the triangles of the boxes that reach into a convex polygon.
    #[inline]
    fn each_box_in_window<const N: usize>(
        &self,
        corners: &[Vec3; N],
        mut visit: impl FnMut(Triangle<'a>),
    ) {
        self.each_box_near(
            || Bounds::of(corners.iter().copied()),
            |placed_box| {
                let normal = (corners[1] - corners[0]).cross(&(corners[2] - corners[0]));
                let height = normal.dot(&(placed_box.shape.centre - corners[0])).abs();
                let is_aside = normal.norm() > LEAST_WINDOW_M2
                    && height > placed_box.shape.reach(normal) + BOX_MARGIN_M * normal.norm();
                if !is_aside {
                    placed_box.triangles().for_each(&mut visit);
                }
            },
        );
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
        let mut clear = !self.scenes.instances_along(&segment).any(|scene| {
            let (local, Part { opaque, transparent, .. }) = (scene.local(&segment), &*scene.part);
            opaque.blocks(&local) || !transparent.is_empty() && transparent.blocks(&local)
        });
        if clear {
            self.each_box_crossed(&segment, |_| clear = false);
        }
        clear
    }

    /// True only where nothing is within `reach_m` of `point`.
    pub(super) fn is_far_from_all(&self, point: Vec3, reach_m: f64) -> bool {
        let bounds = Bounds::around(point, Vec3::repeat(reach_m));
        let mut is_far = !self.trees_near(bounds).any(|(scene, tree)| {
            // A cube in the scene's own axes holds the ball of that reach.
            let local_reach = scene.pose.map_or(reach_m, |(_, scale)| reach_m / scale);
            tree.may_reach_into(&Bounds::around(
                scene.local_point(point),
                Vec3::repeat(local_reach),
            ))
        });
        self.each_box_near(|| bounds, |_| is_far = false);
        is_far
    }

    /// Whether nothing lies between two points, nor at either of them.
    pub fn is_open(&self, from: Vec3, to: Vec3) -> bool {
        let beyond = (to - from).try_normalize(0.0).unwrap_or_default() * OVERSHOOT_M;
        self.is_clear(from - beyond, to + beyond)
    }

    /// In no particular order.
    pub fn each_contact(&self, segment: &Segment, mut visit: impl FnMut(Contact<'a>)) {
        for scene in self.scenes.instances_along(segment) {
            for tree in scene.part.trees() {
                tree.each_hit(&scene.local(segment), |it| visit(scene.contact(it, segment.span())));
            }
        }
        self.each_box_contact(segment, visit);
    }

    fn each_box_contact(&self, segment: &Segment, mut visit: impl FnMut(Contact<'a>)) {
        self.each_box_crossed(segment, |PlacedBox { shape, surface, .. }| {
            let (enter, leave) = shape.clip(segment).unwrap_or_default();
            for t in [enter, leave].into_iter().filter(|&t| t > 0.0 && t < 1.0) {
                let normal = shape.normal_at(segment.at(t));
                let normal = if normal.dot(&segment.span()) > 0.0 { -normal } else { normal };
                visit(Contact { t, normal, is_from_behind: t > enter, surface });
            }
        });
    }

    pub fn first_contact(&self, segment: &Segment) -> Option<Contact<'a>> {
        let mut first: Option<Contact> = None;
        let mut offer = |contact: Contact<'a>| {
            if first.is_none_or(|first| contact.t < first.t) {
                first = Some(contact);
            }
        };
        for scene in self.scenes.instances_along(segment) {
            let hits = scene.part.trees().filter_map(|tree| tree.first_hit(&scene.local(segment)));
            hits.for_each(|hit| offer(scene.contact(hit, segment.span())));
        }
        self.each_box_contact(segment, offer);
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
        for (scene, tree) in self.trees_near(Bounds::of(corners.into_iter())) {
            let local = corners.map(|corner| scene.local_point(corner));
            tree.each_in_window(&local, |corners, material| {
                visit(scene.triangle(corners, material))
            });
        }
        self.each_box_in_window(&corners, visit);
    }

    /// Visits at least those edges through a triangle that a string could catch on.
    #[inline]
    pub fn each_crease_in_window(&self, corners: [Vec3; 3], mut visit: impl FnMut(Segment)) {
        for (scene, tree) in self.trees_near(Bounds::of(corners.into_iter())) {
            let local = corners.map(|corner| scene.local_point(corner));
            tree.each_crease_in_window(
                &local,
                #[inline(always)]
                |from, to| visit(Segment { from: scene.global(from), to: scene.global(to) }),
            );
        }
        self.each_box_in_window(&corners, |triangle| {
            triangle.edges().into_iter().for_each(&mut visit)
        });
    }

    pub fn triangles(&self) -> Vec<Triangle<'a>> {
        let everywhere = Bounds::around(Vec3::zeros(), Vec3::repeat(f64::INFINITY));
        let mut all = Vec::new();
        for (scene, tree) in self.trees_near(everywhere) {
            all.extend(
                tree.triangles().map(|(corners, material)| scene.triangle(corners, material)),
            );
        }
        self.each_box_near(|| everywhere, |placed_box| all.extend(placed_box.triangles()));
        all
    }

    /// Visits the triangles that reach into `bounds`, until `visit` breaks.
    pub fn each_triangle_within(
        &self,
        bounds: &Bounds,
        mut visit: impl FnMut(Triangle<'a>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut visit = |it: Triangle<'a>| {
            if bounds.meets(&it.corners) { visit(it) } else { ControlFlow::Continue(()) }
        };
        for (scene, tree) in self.trees_near(*bounds) {
            tree.each_within(&scene.local_bounds(bounds), |corners, material| {
                visit(scene.triangle(corners, material))
            })?;
        }
        let mut boxes = Vec::new();
        self.each_box_near(|| *bounds, |placed_box| boxes.push(placed_box));
        boxes.into_iter().flat_map(PlacedBox::triangles).try_for_each(visit)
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
}
