//! The light of the sun or moon, and of the sky.
//!
//! The constants are Limen's own.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use super::adaptation::REFLECTANCE;
use super::shadows::Shadows;
use super::site::{RayScratch, Site};
use crate::base::error::{Result, Within, invalid};
use crate::geometry::{Segment, Vec3};
use crate::world::{Environment, Frame};

const SUN_LX: f64 = 50_000.0;
/// Nothing further away casts a shadow.
const REACH_M: f64 = 20_000.0;
const SKY_RAYS: usize = 48;
/// A backdrop, which is found for every pair, takes one in this many of them.
const ROUGH_STEP: usize = 4;

/// Spread evenly over the upper half of a sphere, on a golden spiral.
static DIRECTIONS: LazyLock<[Vec3; SKY_RAYS]> = LazyLock::new(|| {
    std::array::from_fn(|n| {
        let height = (n as f64 + 0.5) / SKY_RAYS as f64;
        let (sine, cosine) = libm::sincos(TAU * 0.618_033_988_749_895 * n as f64);
        let level = (1.0 - height * height).sqrt();
        Vec3::new(level * cosine, level * sine, height)
    })
});

#[derive(Clone, Copy)]
pub struct Sky {
    /// None where there is none, or it has set.
    pub sun: Option<Vec3>,
    sun_lx: f64,
    sky_lx: f64,
}

impl Sky {
    pub fn new(environment: &Environment, frame: Frame) -> Result<Self> {
        if environment.sun.is_none() && environment.sun_illuminance.is_some_and(|lux| lux > 0.0) {
            let problem = invalid("needs sun, the direction towards it");
            return Err(problem).within("sun_illuminance").within("environment");
        }
        let sun = environment.sun.map(|sun| frame.direction_in(sun)).filter(|sun| sun.z >= 0.0);
        let sun_lx = sun.map_or(0.0, |_| environment.sun_illuminance.unwrap_or(SUN_LX));
        Ok(Self { sun: sun.filter(|_| sun_lx > 0.0), sun_lx, sky_lx: environment.sky_illuminance })
    }

    pub fn shines(&self) -> bool {
        self.unshaded_lx() > 0.0
    }

    pub fn ray_count(&self) -> usize {
        usize::from(self.sun.is_some()) + if self.sky_lx > 0.0 { SKY_RAYS } else { 0 }
    }

    pub fn unshaded_lx(&self) -> f64 {
        self.sun_lx + self.sky_lx
    }

    pub fn on_open_ground_lx(&self) -> f64 {
        self.sun.map_or(0.0, |sun| self.sun_lx * sun.z) + self.sky_lx
    }

    /// The light in which an ordinary surface would be as bright as the sky.
    pub fn overhead_lx(&self) -> f64 {
        self.sky_lx / REFLECTANCE
    }

    pub fn sun_lx<'a>(
        &self,
        site: &Site,
        shadows: &Shadows<'a>,
        scratch: &mut RayScratch<'a>,
    ) -> f64 {
        let Some(sun) = self.sun.filter(|&sun| site.facing(sun) > 0.0) else { return 0.0 };
        let ray = site.ray(sun * REACH_M);
        if shadows.scenes.scene_blocks(&ray) {
            return 0.0;
        }
        let ignored = [site.entity, None];
        self.sun_lx * site.facing(sun) * shadows.transmission(&ray, ignored, &mut scratch.occluders)
    }

    pub fn sky_lx<'a>(
        &self,
        site: &Site,
        shadows: &Shadows<'a>,
        RayScratch { segments, batch, occluders }: &mut RayScratch<'a>,
    ) -> f64 {
        if self.sky_lx == 0.0 {
            return 0.0;
        }
        let step = if site.normal.is_some() { ROUGH_STEP } else { 1 };
        let all = || DIRECTIONS.iter().skip(step / 2).step_by(step);
        let faced = || all().filter(|&&way| site.facing(way) > 0.0);
        segments.clear();
        segments.extend(faced().map(|way| site.ray(way * REACH_M)));
        let blocked = shadows.scenes.scene_blocks_each(segments, &mut [], batch);
        let open = faced().zip(&*segments).enumerate().filter(|(n, _)| blocked >> n & 1 == 0);
        let seen = open.fold(0.0, |sum, (_, (&way, ray)): (_, (_, &Segment))| {
            sum + site.facing(way) * shadows.transmission(ray, [site.entity, None], occluders)
        });
        let on_open_ground: f64 = all().map(|way| site.normal.map_or(1.0, |_| way.z)).sum();
        self.sky_lx * seen / on_open_ground
    }
}
