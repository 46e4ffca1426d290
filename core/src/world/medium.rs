//! What sound travels through.

use crate::base::error::{Result, Within, unknown_name};
use crate::base::reflect::record;
use crate::base::validate::{between, optional, text, valid};
use crate::math::bands::{Bands, CENTRES_HZ, band_values, loss_db};
use crate::math::table::{number, table};

const AIR: &str = "air";

record! {
    /// A built-in medium, with any of its properties replaced.
    pub struct Medium {
        /// One of [`Medium::names`]. Default: `air`, which follows the environment's weather.
        name: String => text;
        /// In metres a second, in any frame.
        sound_speed: Option<f64> => optional(between(10.0, 20_000.0));
        /// In dB a kilometre: 1 value, 8 octaves from 63 Hz, or 31 bands.
        absorption: Vec<f64> => loss_db;
    }
}

/// What differs from air. None follows the weather.
pub struct MediumProperties {
    pub sound_speed_m_s: Option<f64>,
    pub absorption_db_per_m: Option<Bands>,
}

impl Medium {
    /// The names of the built-in media.
    pub fn names() -> Vec<&'static str> {
        [AIR].into_iter().chain(table!("media").rows.iter().map(|row| row[0])).collect()
    }

    pub(crate) fn properties(&self) -> Result<MediumProperties> {
        let given = band_values(&self.absorption).map(|losses| losses.map(|loss| loss / 1000.0));
        if self.name.is_empty() || self.name.eq_ignore_ascii_case(AIR) {
            return Ok(MediumProperties {
                sound_speed_m_s: self.sound_speed,
                absorption_db_per_m: given,
            });
        }
        let rows = table!("media").rows;
        let row = rows.iter().find(|row| row[0].eq_ignore_ascii_case(&self.name));
        let row =
            row.ok_or_else(|| unknown_name("medium", &self.name, &Self::names())).within("name")?;
        let classical = CENTRES_HZ.map(|hz| number(row[2]) * hz * hz / 1e9);
        Ok(MediumProperties {
            sound_speed_m_s: self.sound_speed.or(Some(number(row[1]))),
            absorption_db_per_m: given.or(Some(classical)),
        })
    }
}

pub fn known_medium(medium: &Medium) -> Result<()> {
    valid(medium)?;
    medium.properties().map(drop)
}
