//! The bright spot that a beam throws on a wall, which is seen where the lamp is not.
//!
//! The constants are Limen's own.

use super::lamp::{LAMP_SIZE_M, Lamp};
use super::site::CLEARANCE_M;
use crate::geometry::{Axes, Cuboid, Segment, Vec3};
use crate::scene::PlacedScenes;

/// A wider cone floods a place, and throws no spot.
const WIDEST_HALF_CONE_DEG: f64 = 30.0;
/// A beam is followed until it is this faint, or this long.
const FAINTEST_LX: f64 = 1e-4;
const LONGEST_M: f64 = 5000.0;

#[derive(Clone, Copy)]
pub struct Spot {
    /// Just off the surface.
    pub centre: Vec3,
    pub normal: Vec3,
    side_m: f64,
}

impl Spot {
    pub fn is_thrown_by(lamp: &Lamp) -> bool {
        lamp.half_cone_deg <= WIDEST_HALF_CONE_DEG
    }

    /// On the first opaque face along the lamp's axis, beyond its fitting.
    pub fn of(lamp: &Lamp, scenes: &PlacedScenes) -> Option<Self> {
        let reach_m = (lamp.intensity_cd / FAINTEST_LX).sqrt().min(LONGEST_M);
        if reach_m <= LAMP_SIZE_M {
            return None;
        }
        let mut colliders = scenes.colliders(Some(lamp.world));
        colliders.ignore_entities([lamp.carrier, None]);
        let [from, to] = [LAMP_SIZE_M, reach_m].map(|it| lamp.position + lamp.axis * it);
        let (beam, mut first) = (Segment { from, to }, None::<(f64, Vec3)>);
        colliders.each_contact(&beam, |face| {
            if face.surface.transparency == 0.0 && first.is_none_or(|(t, _)| face.t < t) {
                first = Some((face.t, face.normal));
            }
        });
        let (point, normal) = first.map(|(t, normal)| (beam.at(t), normal))?;
        let radius_m = (point - lamp.position).norm() * libm::tan(lamp.half_cone_deg.to_radians());
        // A square of the beam's area.
        let side_m = radius_m * std::f64::consts::PI.sqrt();
        Some(Self { centre: point + normal * CLEARANCE_M, normal, side_m })
    }

    pub fn shape(&self) -> Cuboid {
        let size = Vec3::new(0.0, self.side_m, self.side_m);
        Cuboid::new(self.centre, Axes::facing(self.normal, Vec3::z()), size)
    }
}
