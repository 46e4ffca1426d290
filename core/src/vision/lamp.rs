//! One lamp, and the light that it sends through clear air.
//!
//! The constants are Limen's own.

use crate::geometry::{Vec3, angle_between_deg};
use crate::world::{Entity, Frame, Light};

/// A lamp is seen as a cube of this side. A fitting that near to it casts no shadow.
pub const LAMP_SIZE_M: f64 = 0.2;
/// A lamp lights its own housing as it would a surface a metre away, up to this.
const MOST_HOUSING_LX: f64 = 100.0;
/// The share of its intensity that the lens and the haze round a beam show outside the cone.
pub const SPILL: f64 = 0.01;

#[derive(Clone, Copy)]
pub struct Lamp {
    pub id: i64,
    pub world: i64,
    pub is_hidden: bool,
    pub carrier: Option<i64>,
    pub position: Vec3,
    pub(super) axis: Vec3,
    pub(super) half_cone_deg: f64,
    pub(super) intensity_cd: f64,
}

impl Lamp {
    pub fn new(light: &Light, frame: Frame) -> Self {
        Self {
            id: light.id,
            world: light.world,
            is_hidden: light.hidden,
            carrier: light.carrier,
            position: frame.vector_in(light.position),
            axis: frame.axes_in(light.forward, None).forward,
            half_cone_deg: light.cone / 2.0,
            intensity_cd: light.intensity,
        }
    }

    /// The entity as which a light is seen.
    pub fn housing(light: &Light, frame: Frame, ambient_lx: f64) -> Entity {
        Entity {
            id: light.id,
            world: light.world,
            position: frame
                .vector_out(frame.vector_in(light.position) - Vec3::z() * (LAMP_SIZE_M / 2.0)),
            size: Some([frame.length_out(LAMP_SIZE_M); 3]),
            kind: light.kind.clone(),
            illuminance: (light.intensity > 0.0)
                .then(|| light.intensity.min(MOST_HOUSING_LX).max(ambient_lx)),
            in_scene: true,
            ..Entity::default()
        }
    }

    /// The same lamp with a share of its intensity.
    pub fn dimmed(self, share: f64) -> Self {
        Self { intensity_cd: self.intensity_cd * share, ..self }
    }

    pub fn intensity_towards_cd(&self, eye: Vec3) -> f64 {
        self.glare_lx(eye) * (eye - self.position).norm_squared().max(LAMP_SIZE_M * LAMP_SIZE_M)
    }

    /// By the inverse-square law, with `outside` as the share that leaves outside the cone.
    pub fn illuminance_lx(&self, point: Vec3, outside: f64) -> f64 {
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
