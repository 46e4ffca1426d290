//! The light that falls on an eye, and the veil that it casts over what the eye looks at.
//!
//! Constants without a source are Limen's own.

use super::lighting::{LightScratch, Lighting, Source};
use super::shadows::Shadows;
use super::site::Site;
use crate::geometry::{Vec3, angle_between_deg};
use crate::world::Agent;

/// Only this many lamps reach an eye: those that would be brightest if nothing shaded them.
const MOST_LAMPS: usize = 12;
/// The angles between which the equation of CIE 146 (2002) holds.
const NEAREST_DEG: f64 = 0.1;
const WIDEST_DEG: f64 = 100.0;
/// Its constant for brown eyes.
const PIGMENT: f64 = 0.5;

/// What falls on one eye, wherever it looks.
pub struct EyeLight {
    pub illuminance_lx: f64,
    sources: Vec<GlareSource>,
}

struct GlareSource {
    /// None for the sun.
    light: Option<i64>,
    /// A unit vector towards it.
    direction: Vec3,
    illuminance_lx: f64,
}

/// The veil over one target.
#[derive(Default)]
pub struct Glare {
    pub veil_cd_m2: f64,
    /// The light that casts most of it. None for the sun.
    pub worst: Option<i64>,
}

impl EyeLight {
    pub fn new<'a>(
        agent: &Agent,
        eye: Vec3,
        lighting: &Lighting,
        shadows: &Shadows<'a>,
        scratch: &mut LightScratch<'a>,
    ) -> Self {
        let mut sources = Vec::new();
        let note = |source: Source, illuminance_lx| {
            let (light, direction) = match source {
                Source::Lamp(_, lamp) if lamp.is_hidden || agent.owns(lamp.carrier) => return,
                Source::Lamp(_, lamp) => (Some(lamp.id), lamp.position - eye),
                Source::Sun(direction) => (None, direction),
            };
            let source = |direction| GlareSource { light, direction, illuminance_lx };
            sources.extend(direction.try_normalize(0.0).map(source));
        };
        let lux = lighting.at(&Site::of_eye(eye, agent.body), MOST_LAMPS, shadows, scratch, note);
        Self { illuminance_lx: lux, sources }
    }

    pub fn glares(&self) -> bool {
        !self.sources.is_empty()
    }

    /// Over a target at `offset`, whose outline is `radius_deg` from its middle. Lights add to their
    /// like, so a lamp, whose id and lux at the eye are `own`, is veiled only by what is brighter.
    pub fn glare(
        &self,
        agent: &Agent,
        gaze: Vec3,
        offset: Vec3,
        radius_deg: f64,
        own: Option<(i64, f64)>,
    ) -> Glare {
        let (power, age) = (agent.magnification, agent.age / 62.5);
        let ageing = 1.0 + (age * age) * (age * age);
        let least_cosine = libm::cos((WIDEST_DEG / power.max(1.0)).to_radians());
        let (mut glare, mut most_cd_m2) = (Glare::default(), 0.0);
        for &GlareSource { light, direction, illuminance_lx } in &self.sources {
            let illuminance_lx = match own {
                Some((id, _)) if light == Some(id) => 0.0,
                Some((_, own_lx)) => illuminance_lx - own_lx,
                None => illuminance_lx,
            };
            if illuminance_lx <= 0.0 || direction.dot(&gaze) < least_cosine {
                continue;
            }
            let angle_deg = angle_between_deg(direction, offset).max(radius_deg) * power;
            if angle_deg > WIDEST_DEG {
                continue;
            }
            // The general equation of disability glare, CIE 146 (2002).
            let per_deg = angle_deg.max(NEAREST_DEG).recip();
            let scatter = (5.0 * per_deg + 0.1 * PIGMENT) * per_deg * ageing;
            let veil_cd_m2 = (illuminance_lx * power * power)
                * (10.0 * per_deg * per_deg * per_deg + scatter + 0.0025 * PIGMENT);
            glare.veil_cd_m2 += veil_cd_m2;
            if veil_cd_m2 > most_cd_m2 {
                (most_cd_m2, glare.worst) = (veil_cd_m2, light);
            }
        }
        glare
    }
}
