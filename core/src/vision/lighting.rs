//! The light that lamps throw on things, and into eyes.
//!
//! The constants are Limen's own.

use super::occluders::{BlockingBody, Capsule, OccluderSet, Passage};
use super::resolution::haze;
use crate::geometry::{Cuboid, Segment, SpatialIndex, Vec3, angle_between_deg};
use crate::scene::PlacedScenes;
use crate::world::{Entity, Frame, Light};

/// A lamp is seen as a cube of this side. Geometry that near to it, such as its fitting, is ignored.
const LAMP_SIZE_M: f64 = 0.2;
/// A lamp lights its own housing well enough for it to be recognised.
const HOUSING_LX: f64 = 100.0;
/// The share of its intensity that the lens and the haze round a beam show outside the cone.
const SPILL: f64 = 0.01;
/// Light that adds less than this share to the ambient is not traced.
const NEGLIGIBLE: f64 = 0.01;
/// Nor is any that is dimmer than this.
const DIMMEST_LX: f64 = 1e-5;
/// Where on a body's height, from -1 to 1, the light is measured.
const HEIGHTS: [f64; 3] = [-0.6, 0.0, 0.8];

#[derive(Clone, Copy)]
pub struct Lamp {
    pub world: i64,
    pub carrier: Option<i64>,
    position: Vec3,
    axis: Vec3,
    half_cone_deg: f64,
    intensity_cd: f64,
}

impl Lamp {
    pub fn new(light: &Light, frame: Frame) -> Self {
        Self {
            world: light.world,
            carrier: light.carrier,
            position: frame.vector_in(light.position),
            axis: frame.axes_in(light.forward, None).forward,
            half_cone_deg: light.cone / 2.0,
            intensity_cd: light.intensity,
        }
    }

    /// The entity as which a light is seen.
    pub fn housing(light: &Light, frame: Frame) -> Entity {
        Entity {
            id: light.id,
            world: light.world,
            position: frame
                .vector_out(frame.vector_in(light.position) - Vec3::z() * (LAMP_SIZE_M / 2.0)),
            size: Some([frame.length_out(LAMP_SIZE_M); 3]),
            kind: light.kind.clone(),
            illuminance: (light.intensity > 0.0).then_some(HOUSING_LX),
            in_scene: true,
            ..Entity::default()
        }
    }

    /// By the inverse-square law, with `outside` as the share that leaves outside the cone.
    fn illuminance_lx(&self, point: Vec3, outside: f64) -> f64 {
        let offset = point - self.position;
        let in_cone = self.half_cone_deg >= 180.0
            || angle_between_deg(self.axis, offset) <= self.half_cone_deg;
        self.intensity_cd * if in_cone { 1.0 } else { outside }
            / offset.norm_squared().max(LAMP_SIZE_M * LAMP_SIZE_M)
    }

    /// What reaches an eye through clear air.
    pub fn glare_lx(&self, eye: Vec3) -> f64 {
        self.illuminance_lx(eye, SPILL)
    }
}

/// All that shades.
pub struct Shadows<'a> {
    pub scenes: &'a PlacedScenes,
    pub bodies: &'a SpatialIndex<BlockingBody>,
    pub visual_range_m: f64,
}

impl<'a> Shadows<'a> {
    /// The ambient light, plus the mean of what `lamps` throw on the entity's `body`.
    pub fn illuminance_lx(
        &self,
        lamps: &[Lamp],
        entity: &Entity,
        body: &Cuboid,
        ambient_lx: f64,
        occluders: &mut OccluderSet<'a>,
    ) -> f64 {
        let mut total_lx = ambient_lx;
        for (lamp, height) in lamps.iter().flat_map(|lamp| HEIGHTS.map(|height| (lamp, height))) {
            let point = body.centre + body.axes.up * (height * body.half_size.z);
            let unshaded_lx = lamp.illuminance_lx(point, 0.0);
            if unshaded_lx < (NEGLIGIBLE * ambient_lx).max(DIMMEST_LX) {
                continue;
            }
            let mut ray = Segment { from: lamp.position, to: point };
            let distance_m = ray.span().norm();
            if entity.in_scene {
                ray.to = body.approach(&ray);
            }
            ray.from = ray.at((LAMP_SIZE_M / ray.span().norm()).min(1.0));
            occluders.gather(
                self.scenes,
                self.bodies,
                &Capsule { world: entity.world, axis: ray, radius_m: 0.0 },
                [lamp.carrier, Some(entity.id)],
            );
            if let Passage::Open { transmission, .. } = occluders.trace(self.scenes, &ray, None) {
                total_lx += unshaded_lx * transmission * haze(distance_m, self.visual_range_m)
                    / HEIGHTS.len() as f64;
            }
        }
        total_lx
    }
}
