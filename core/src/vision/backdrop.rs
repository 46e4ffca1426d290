//! How brightly lit whatever is behind a target is.
//!
//! The constants are Limen's own.

use super::lighting::LightScratch;
use super::resolution::haze;
use super::site::{CLEARANCE_M, Site};
use super::stimulus::Backdrop;
use super::target::Target;
use super::view::View;
use crate::geometry::{Cuboid, Vec3};

/// Where on a body's height, from -1 to 1, the two lines pass.
const HEIGHTS: [f64; 2] = [-0.3, 0.6];
/// Beyond this there is only the sky or open ground.
const REACH_M: f64 = 20_000.0;
/// A line passes at most this many faces of glass, or of the target's own model.
const MOST_FACES: usize = 8;
/// Only this many lamps light a backdrop: those that would be brightest if nothing shaded them.
const MOST_LAMPS: usize = 8;

impl View<'_> {
    /// None where the target is lit as all round it is. `part` is a point in what shows, unless all
    /// of it does. `ends_lx` is the greater of the light on the eye and on the target.
    #[inline]
    pub(super) fn backdrop<'v>(
        &'v self,
        target: &Target,
        eye: Vec3,
        part: Option<Vec3>,
        ends_lx: f64,
        scratch: &mut LightScratch<'v>,
    ) -> Option<Backdrop> {
        let Target { entity, body, .. } = target;
        // Haze is as bright as open ground, unless the whole way is out of the daylight.
        let air_lx = self.on_open_ground_lx().min(ends_lx.max(self.ambient.illuminance_lx));
        let mut behind = |point| self.light_behind_lx(target, eye, point, air_lx, scratch);
        let halves_lx = if target.is_lamp() {
            [if self.lighting.sky.shines() { behind(body.centre) } else { air_lx }; 2]
        } else if target.spot().is_some() || !self.is_unevenly_lit(entity) {
            return None;
        } else if let Some(point) = part {
            [behind(point); 2]
        } else {
            HEIGHTS.map(|it| behind(body.centre + body.axes.up * (it * body.half_size.z)))
        };
        Some(Backdrop { halves_lx, air_lx })
    }

    fn on_open_ground_lx(&self) -> f64 {
        self.ambient.illuminance_lx + self.lighting.sky.on_open_ground_lx()
    }

    #[inline(never)]
    fn light_behind_lx<'v>(
        &'v self,
        target: &Target,
        eye: Vec3,
        point: Vec3,
        air_lx: f64,
        scratch: &mut LightScratch<'v>,
    ) -> f64 {
        let way = (point - eye).try_normalize(0.0).unwrap_or(Vec3::x());
        let Some(site) = self.surface_behind(target, point, way) else {
            return match way.z > 0.0 {
                true => self.ambient.illuminance_lx + self.lighting.sky.overhead_lx(),
                false => self.on_open_ground_lx(),
            };
        };
        let shadows = self.shadows(target.entity.world);
        let lux = self.lighting.at(&site, MOST_LAMPS, &shadows, scratch, |_, _| ());
        let air_lx = air_lx.max(lux.min(self.on_open_ground_lx()));
        air_lx + (lux - air_lx) * haze((site.point - point).norm(), self.visual_range_m)
    }

    /// The first opaque face along `way` from `point`. Where the level has none, it is the level
    /// ground on which the target stands.
    fn surface_behind(&self, target: &Target, point: Vec3, way: Vec3) -> Option<Site<'static>> {
        let Target { entity, body, .. } = target;
        let skin = Cuboid { half_size: body.half_size.add_scalar(CLEARANCE_M), ..*body };
        let (colliders, mut from) = (self.scenes.colliders(Some(entity.world)), point);
        let on = |point, normal| Site::on_surface(point + normal * CLEARANCE_M, normal);
        for _ in 0..MOST_FACES {
            let Some((face, distance_m)) = colliders.cast(from, way, REACH_M) else { break };
            from += way * distance_m;
            let is_own = (entity.in_scene || face.is_from_behind) && skin.holds(from);
            if face.surface.transparency == 0.0 && !is_own {
                return Some(on(from, face.normal));
            }
            from += way * (CLEARANCE_M / 4.0);
        }
        let distance_m = (target.position().z - point.z) / way.z;
        (way.z < 0.0 && !target.is_lamp() && (0.0..REACH_M).contains(&distance_m))
            .then(|| on(point + way * distance_m, Vec3::z()))
    }
}
