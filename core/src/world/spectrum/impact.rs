//! The sound of one thing hitting another: Astheimer's sound events.
//!
//! The time of contact is Hertz's. The shape of the spectrum and the constants without a source
//! are Limen's own estimates.

use std::f64::consts::PI;

use crate::base::error::{Result, Within, invalid};
use crate::base::reflect::record;
use crate::base::validate::{between, each, positive, valid};
use crate::math::bands::{Bands, CENTRES_HZ};
use crate::world::material::Material;

/// Of the moving body, which is taken to be a ball.
const DENSITY_KG_M3: f64 = 2500.0;
const POISSON_RATIO: f64 = 0.3;
/// The share of the energy that becomes sound.
const RADIATED_SHARE: f64 = 1e-4;
/// Bodies of everyday size radiate poorly below this.
const RADIATING_HZ: f64 = 300.0;
/// The highest frequency whose ringing sets the duration.
const RINGING_HZ: f64 = 2000.0;
/// The impedance of air, over the square of the reference pressure.
const EXPOSURE_PER_J_M2: f64 = 413.0 / 4e-10;
/// The range of durations.
const SHORTEST_S: f64 = 0.005;
const LONGEST_S: f64 = 2.0;

record! {
    /// Two things that collide.
    pub struct Impact {
        /// What they are made of: two materials, or none for no impact.
        materials: Vec<Material> => pair;
        /// At which they meet, in metres a second in any frame.
        speed: f64 => between(0.0, 1e4);
        /// Of the lighter one, in kilograms. Default 1.
        mass: f64 = 1.0 => positive(1e6);
    }
}

fn pair(materials: &Vec<Material>) -> Result<()> {
    match materials.len() {
        0 | 2 => each(valid)(materials),
        count => Err(invalid(format_args!("must have 2 materials, not {count}"))),
    }
}

impl Impact {
    /// Mean power at 1 m, and the time for which it lasts.
    pub(super) fn sound(&self) -> Result<(Bands, Option<f64>)> {
        let [a, b] = self.materials.as_slice() else {
            return Err(invalid("must have 2 materials, not 0")).within("materials");
        };
        let (a, b, speed, mass) = (a.surface()?, b.surface()?, self.speed, self.mass);
        let modulus_pa = 1e9
            / (1.0 - POISSON_RATIO * POISSON_RATIO)
            / (1.0 / a.stiffness_gpa + 1.0 / b.stiffness_gpa);
        let radius_m = libm::cbrt(3.0 * mass.max(1e-9) / (4.0 * PI * DENSITY_KG_M3));
        // Johnson, Contact Mechanics, section 11.4.
        let softness = mass * mass / (radius_m * modulus_pa * modulus_pa * speed.max(1e-6));
        let contact_s = (2.87 * libm::pow(softness, 0.2)).max(1e-6);
        // A loss factor gives 60 dB in 2.2 / (f x factor). The first 10 dB hold most of the energy.
        let ring_s =
            2.2 / 6.0 / ((1.0 / contact_s).min(RINGING_HZ) * (a.damping * b.damping).sqrt());
        let duration_s = ring_s.clamp(SHORTEST_S, LONGEST_S);
        // The force has a flat spectrum up to 1 / contact, and falls by 12 dB an octave beyond.
        let force = CENTRES_HZ.map(|hz| hz / (1.0 + libm::pow(hz * contact_s, 4.0)));
        let energy_j = RADIATED_SHARE * mass * speed * speed / 2.0;
        let scale =
            energy_j * EXPOSURE_PER_J_M2 / (4.0 * PI * duration_s * force.iter().sum::<f64>());
        let radiated = |hz: f64| hz * hz / (hz * hz + RADIATING_HZ * RADIATING_HZ);
        Ok((std::array::from_fn(|n| scale * force[n] * radiated(CENTRES_HZ[n])), Some(duration_s)))
    }
}
