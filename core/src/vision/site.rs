//! A place at which light is measured.

use super::occluders::OccluderSet;
use crate::geometry::bvh::RayBatch;
use crate::geometry::{Cuboid, Segment, Vec3};

/// Light on a face is measured this far off it. Limen's own.
pub const CLEARANCE_M: f64 = 0.02;

pub struct Site<'s> {
    pub point: Vec3,
    /// Of the surface that it is on. Without one, it faces each light.
    pub normal: Option<Vec3>,
    /// The entity that it is part of, which does not shade it.
    pub entity: Option<i64>,
    /// Where the scenes hold a model of that entity.
    pub model: Option<&'s Cuboid>,
    /// An eye also takes the light that shows round a beam.
    pub is_eye: bool,
}

/// Buffers for the rays from one site.
#[derive(Default)]
pub struct RayScratch<'a> {
    pub segments: Vec<Segment>,
    pub batch: RayBatch,
    pub occluders: OccluderSet<'a>,
}

impl Site<'_> {
    pub fn in_air(point: Vec3) -> Self {
        Self { point, normal: None, entity: None, model: None, is_eye: false }
    }

    pub fn on_surface(point: Vec3, normal: Vec3) -> Self {
        Self { normal: Some(normal), ..Self::in_air(point) }
    }

    pub fn of_eye(point: Vec3, body: Option<i64>) -> Self {
        Self { entity: body, is_eye: true, ..Self::in_air(point) }
    }

    /// The share that it takes of light from the unit vector `toward`, by the cosine law.
    #[inline]
    pub fn facing(&self, toward: Vec3) -> f64 {
        self.normal.map_or(1.0, |normal| normal.dot(&toward).max(0.0))
    }

    /// To a source that is `span` away, from outside any model of its own.
    #[inline]
    pub fn ray(&self, span: Vec3) -> Segment {
        let inward = Segment { from: self.point + span, to: self.point };
        Segment { from: self.model.map_or(self.point, |it| it.approach(&inward)), to: inward.from }
    }
}
