//! What surfaces do to sight and to sound.

use std::sync::LazyLock;

use crate::base::error::{Result, Within, invalid, unknown_name};
use crate::base::reflect::record;
use crate::base::validate::{between, each, optional, share, text};
use crate::math::bands::{
    Bands, CENTRES_HZ, OCTAVES, Octaves, band_values, loss_db, loss_gain, octaves_of, power,
};
use crate::math::table::{number, table};

const DEFAULT_NAME: &str = "concrete";

record! {
    /// A built-in material, with any of its properties replaced.
    pub struct Material {
        /// One of [`Material::names`]. Default: `concrete`, 200 mm thick.
        name: String => known;
        /// The share of contrast that passes one wall, from 0 (opaque) to 1.
        transparency: Option<f64> => optional(share);
        /// Through one wall, in dB: 1 value, 8 octaves from 63 Hz, or 31 bands.
        transmission_loss: Vec<f64> => loss_db;
        /// The share of sound power that a reflection loses: 1 value, or 8 octaves from 63 Hz.
        absorption: Vec<f64> => shares;
        /// The share of reflected sound that is scattered, not mirrored.
        scattering: Option<f64> => optional(share);
        /// Young's modulus in GPa, for impacts. The stiffer, the brighter.
        stiffness: Option<f64> => optional(between(1e-6, 1e4));
        /// The loss factor, for impacts. The lower, the longer it rings.
        damping: Option<f64> => optional(between(1e-5, 1.0));
    }
}

/// A material's properties, ready for use.
#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    pub transparency: f64,
    /// The share of sound power that passes one wall.
    pub transmission: Bands,
    pub absorption: Octaves,
    pub scattering: f64,
    pub stiffness_gpa: f64,
    pub damping: f64,
}

impl Surface {
    /// Whether light and sound pass as if it were not there, as they do a sky box or a trigger.
    pub fn is_air(&self) -> bool {
        self.transparency == 1.0
            && self.transmission.iter().chain(&self.absorption).all(|&it| it == 1.0)
    }
}

static BUILT_IN: LazyLock<Vec<(&str, Surface)>> = LazyLock::new(|| {
    let (losses, finishes) = (table!("transmission_loss"), table!("absorption"));
    let surface = |row: &[&str]| {
        let (loss, finish) = (losses.row(&row[1..2]), finishes.row(&row[3..4]));
        Surface {
            transparency: number(row[2]),
            transmission: CENTRES_HZ.map(|hz| power(-loss.at(hz))),
            absorption: octaves_of(&CENTRES_HZ).map(|hz| finish.at(hz)),
            scattering: number(row[4]),
            stiffness_gpa: number(row[5]),
            damping: number(row[6]),
        }
    };
    table!("materials").rows.iter().map(|row| (row[0], surface(row))).collect()
});

fn built_in(name: &str) -> Result<&'static Surface> {
    let name = if name.is_empty() { DEFAULT_NAME } else { name };
    let found = BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    found
        .map(|(_, surface)| surface)
        .ok_or_else(|| unknown_name("material", name, &Material::names()))
}

fn known(name: &String) -> Result<()> {
    text(name)?;
    built_in(name).map(drop)
}

fn shares(values: &Vec<f64>) -> Result<()> {
    match values.len() {
        0 | 1 | OCTAVES => each(share)(values),
        count => Err(invalid(format_args!("must have 1 value or {OCTAVES} octaves, not {count}"))),
    }
}

impl Material {
    /// The names of the built-in materials.
    pub fn names() -> Vec<&'static str> {
        BUILT_IN.iter().map(|(name, _)| *name).collect()
    }

    pub(crate) fn surface(&self) -> Result<Surface> {
        let base = built_in(&self.name).within("name")?;
        Ok(Surface {
            transparency: self.transparency.unwrap_or(base.transparency),
            transmission: loss_gain(&self.transmission_loss).unwrap_or(base.transmission),
            absorption: band_values(&self.absorption).map_or(base.absorption, |it| octaves_of(&it)),
            scattering: self.scattering.unwrap_or(base.scattering),
            stiffness_gpa: self.stiffness.unwrap_or(base.stiffness_gpa),
            damping: self.damping.unwrap_or(base.damping),
        })
    }
}
