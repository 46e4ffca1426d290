//! The plane in which a route bends, and where it cuts edges and triangles.
//!
//! The constants are Limen's own.

use nalgebra::Vector2;

use crate::geometry::{Segment, Vec3};
use crate::scene::Triangle;

/// A route keeps this far from an edge, so that rays along it are clear.
pub const CLEARANCE_M: f64 = 0.003;

/// What is this near to the end of a leg is the edge or floor that the end rests on.
pub const AT_END_M: f64 = 0.02;

/// Where an edge passes through a plane.
#[derive(Clone, Copy)]
pub struct Cut {
    pub at: Vector2<f64>,
    pub edge: Segment,
}

/// The plane through a line: x runs along the line, and y to one side.
pub struct CutPlane {
    pub origin: Vec3,
    pub along: Vec3,
    pub aside: Vec3,
    pub normal: Vec3,
}

impl CutPlane {
    pub fn new(from: Vec3, to: Vec3, towards: Vec3) -> Option<Self> {
        let along = (to - from).try_normalize(1e-9)?;
        let normal = along.cross(&towards).try_normalize(1e-9)?;
        Some(Self { origin: from, along, aside: normal.cross(&along), normal })
    }

    pub fn flat(&self, point: Vec3) -> Vector2<f64> {
        let offset = point - self.origin;
        Vector2::new(offset.dot(&self.along), offset.dot(&self.aside))
    }

    pub fn offset(&self, flat: Vector2<f64>) -> Vec3 {
        self.along * flat.x + self.aside * flat.y
    }

    /// Where the plane cuts an edge.
    #[inline(always)]
    pub fn crossing(&self, edge: &Segment) -> Option<Vector2<f64>> {
        let height = |end: Vec3| (end - self.origin).dot(&self.normal);
        let (from, to) = (height(edge.from), height(edge.to));
        ((from > 0.0) != (to > 0.0)).then(|| self.flat(edge.at(from / (from - to))))
    }

    /// The ends of the line in which the plane cuts a triangle.
    #[inline(always)]
    pub fn cut(&self, triangle: &Triangle) -> Option<[Cut; 2]> {
        let edges = triangle.edges().into_iter();
        let mut cuts = edges.filter_map(|edge| Some(Cut { at: self.crossing(&edge)?, edge }));
        Some([cuts.next()?, cuts.next()?])
    }
}

/// The point of `edge` that makes the way from `from` to `to` shortest.
pub fn shortest_on(edge: &Segment, from: Vec3, to: Vec3) -> Vec3 {
    let span = edge.span();
    let [(t0, r0), (t1, r1)] = [from, to].map(|end| {
        let t = (end - edge.from).dot(&span) / span.norm_squared();
        (t, (end - edge.at(t)).norm())
    });
    edge.at((t0 + (t1 - t0) * r0 / (r0 + r1).max(1e-12)).clamp(0.0, 1.0))
}
