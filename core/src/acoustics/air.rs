//! Sound in the open air, or in another medium.
//!
//! Constants without a source are Limen's own.

use std::f64::consts::LN_10;

use crate::base::error::{Result, Within};
use crate::math::bands::{Bands, CENTRES_HZ, Octaves, octaves_of};
use crate::math::exp_log::exponentials;
use crate::world::{Environment, MediumProperties};

const ROOM_TEMPERATURE_K: f64 = 293.15;
/// No source is a point when heard from nearer than this.
const NEAREST_M: f64 = 0.1;
/// The Doppler formula has no meaning at or past the speed of sound.
pub const FASTEST_MACH: f64 = 0.9;
/// In air at 20 degrees Celsius.
pub const ROOM_SOUND_SPEED_M_S: f64 = 343.2;
const ZERO_CELSIUS_K: f64 = 273.15;
const ATMOSPHERE_KPA: f64 = 101.325;

pub struct Air {
    pub sound_speed_m_s: f64,
    absorption_db_per_m: Bands,
}

impl Air {
    pub fn new(environment: &Environment) -> Result<Self> {
        let (kelvin, atmospheres) =
            (environment.temperature + ZERO_CELSIUS_K, environment.pressure / ATMOSPHERE_KPA);
        let MediumProperties { sound_speed_m_s, absorption_db_per_m: absorption } =
            environment.medium.properties().within("environment.medium")?;
        Ok(Self {
            sound_speed_m_s: sound_speed_m_s
                .unwrap_or(ROOM_SOUND_SPEED_M_S * (kelvin / ROOM_TEMPERATURE_K).sqrt()),
            absorption_db_per_m: absorption
                .unwrap_or_else(|| absorption_db_per_m(kelvin, environment.humidity, atmospheres)),
        })
    }

    #[inline]
    pub fn spreading(&self, distance_m: f64) -> f64 {
        let distance_m = distance_m.max(NEAREST_M);
        1.0 / (distance_m * distance_m)
    }

    /// Power at `distance_m` relative to that at 1 m: spherical spreading and absorption.
    pub fn gain(&self, distance_m: f64) -> Bands {
        let (spreading, beyond_m) = (self.spreading(distance_m), distance_m.max(NEAREST_M) - 1.0);
        exponentials(&self.absorption_db_per_m, -beyond_m * (LN_10 / 10.0), spreading)
    }

    /// Power falls by e to the minus this in each metre.
    pub fn octave_decay_per_m(&self) -> Octaves {
        octaves_of(&self.absorption_db_per_m).map(|loss| loss * (LN_10 / 10.0))
    }

    /// Heard over emitted frequency, from each end's speed in the direction that the sound goes.
    pub fn doppler(&self, source_m_s: f64, listener_m_s: f64) -> f64 {
        let mach = |speed: f64| (speed / self.sound_speed_m_s).clamp(-FASTEST_MACH, FASTEST_MACH);
        (1.0 - mach(listener_m_s)) / (1.0 - mach(source_m_s))
    }
}

/// ISO 9613-1, with pressure in standard atmospheres.
fn absorption_db_per_m(kelvin: f64, humidity_percent: f64, pressure: f64) -> Bands {
    let t = kelvin / ROOM_TEMPERATURE_K;
    let vapour = humidity_percent
        * libm::exp10(4.6151 - 6.8346 * libm::pow(273.16 / kelvin, 1.261))
        / pressure;
    let oxygen_hz = pressure * (24.0 + 40_400.0 * vapour * (0.02 + vapour) / (0.391 + vapour));
    let nitrogen_hz = pressure / t.sqrt()
        * (9.0 + 280.0 * vapour * libm::exp(-4.170 * (1.0 / libm::cbrt(t) - 1.0)));
    let (oxygen, nitrogen) =
        (0.01275 * libm::exp(-2239.1 / kelvin), 0.1068 * libm::exp(-3352.0 / kelvin));
    CENTRES_HZ.map(|hz| {
        let relaxation = oxygen / (oxygen_hz + hz * hz / oxygen_hz)
            + nitrogen / (nitrogen_hz + hz * hz / nitrogen_hz);
        8.686 * hz * hz * (1.84e-11 * t.sqrt() / pressure + relaxation / (t * t * t.sqrt()))
    })
}
