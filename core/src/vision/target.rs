//! One thing that can be seen, and its proxy for culling.

use std::borrow::Cow;

use super::lighting::Lamp;
use super::resolution::{Adaptation, DetailBound};
use crate::geometry::{Bounds, Cuboid, Vec3};
use crate::world::Entity;

pub struct Target<'a> {
    pub entity: Cow<'a, Entity>,
    pub body: Cuboid,
    pub(super) radius_m: f64,
    pub velocity: Vec3,
    /// Where the target is a light.
    pub lamp: Option<Lamp>,
    pub(super) illuminance_lx: f64,
    /// Of a naked eye that looks at it.
    pub(super) adaptation: Adaptation,
    pub(super) detail_bound: DetailBound,
}

impl Target<'_> {
    /// The entity that holds it, where it is a light.
    pub fn carrier(&self) -> Option<i64> {
        self.lamp.and_then(|lamp| lamp.carrier)
    }

    /// The middle of its base.
    pub fn position(&self) -> Vec3 {
        self.body.centre - self.body.axes.up * self.body.half_size.z
    }
}

/// The little of a target that culling needs, so that many fit in the processor's cache.
pub struct CullProxy {
    pub centre: Vec3,
    /// No point of the body is further from its centre.
    pub span_m: f64,
    /// Half the width and height of an upright box round it.
    pub half_size_m: [f32; 2],
    /// Among the view's targets.
    pub index: u32,
}

/// The half size of what counts whether or not the level is in the way.
pub const NEVER_HIDDEN: [f32; 2] = [f32::INFINITY; 2];

impl CullProxy {
    pub fn new(index: usize, Target { body, entity, .. }: &Target) -> Self {
        let half = body.bounds().high - body.centre;
        let half_size_m = [half.x.max(half.y) as f32, half.z as f32];
        Self {
            centre: body.centre,
            span_m: body.half_size.sum(),
            half_size_m: if entity.in_scene { NEVER_HIDDEN } else { half_size_m },
            index: index as u32,
        }
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.centre, Vec3::repeat(self.span_m))
    }
}
