//! Built-in sounds at 1 m, and backgrounds. The tables in `data/` cite their sources.

use std::sync::LazyLock;

use crate::base::error::{Result, unknown_name};
use crate::base::validate::text;
use crate::math::bands::{Bands, CENTRES_HZ, HALF_BAND, power};
use crate::math::curve::Curve;
use crate::math::table::{number, table};

/// A shot's energy is spread over this time, far below the ear's integration time. Limen's own.
const SHOT_S: f64 = 0.01;

/// Of a machine gun. Limen's own.
const ROUNDS_PER_S: f64 = 12.0;

/// The presets that are speech.
pub const VOICES: [&str; 5] = ["speech", "raised_voice", "loud_voice", "shout", "whisper"];
/// The speed of the vehicles. Limen's own.
const VEHICLE_KM_H: f64 = 50.0;
/// That of the coefficients of CNOSSOS-EU.
const REFERENCE_KM_H: f64 = 70.0;
/// From sound power to the level at 1 m, by spherical spreading (ISO 9613-2).
const POWER_TO_1_M_DB: f64 = 11.0;

/// Mean power, and the duration of a sound that is not steady.
type Preset = (Bands, Option<f64>);

static PRESETS: LazyLock<Vec<(&str, Preset)>> = LazyLock::new(|| {
    let shot = |gain_db: f64| {
        let exposure = table!("rifle").column("band_exposure_level_db_at_1m");
        (within(50.0, 16_000.0, |hz| power(exposure.at(hz) + gain_db) / SHOT_S), Some(SHOT_S))
    };
    let indoor = table!("ambient_indoor").column("band_level_db");
    let mut presets = vec![
        ("speech", (speech("normal_db_per_hz"), None)),
        ("raised_voice", (speech("raised_db_per_hz"), None)),
        ("loud_voice", (speech("loud_db_per_hz"), None)),
        ("shout", (speech("shout_db_per_hz"), None)),
        ("rifle", shot(0.0)),
        // Peak levels from Dater (2014), Firearm Sound Suppression, on the rifle's shape.
        ("pistol", shot(-2.5)),
        ("suppressed_rifle", shot(-20.0)),
        ("car", (vehicle("light"), None)),
        ("van", (vehicle("medium"), None)),
        ("truck", (vehicle("heavy"), None)),
        // The shapes of these three are Limen's own estimates.
        (
            "footstep",
            (
                sketch(55.0, &[(63.0, 0.0), (250.0, 0.0), (1000.0, -6.0), (8000.0, -20.0)]),
                Some(0.1),
            ),
        ),
        (
            "whisper",
            (sketch(40.0, &[(250.0, -15.0), (1600.0, 0.0), (4000.0, -3.0), (8000.0, -8.0)]), None),
        ),
        (
            "rain",
            (
                sketch(55.0, &[(100.0, -12.0), (1000.0, -2.0), (4000.0, 0.0), (12_500.0, -6.0)]),
                None,
            ),
        ),
        ("rural_night", (outdoor("rural"), None)),
        ("suburban_night", (outdoor("suburban"), None)),
        ("urban_night", (outdoor("urban"), None)),
        ("commercial", (outdoor("commercial_louder"), None)),
        ("industrial", (outdoor("industrial"), None)),
        ("traffic", (outdoor("within_91m_of_heavy_traffic"), None)),
        ("room", (within(100.0, 8000.0, |hz| power(indoor.at(hz))), None)),
        ("machine_gun", (shot(0.0).0.map(|power| power * SHOT_S * ROUNDS_PER_S), None)),
    ];
    presets.extend(estimates());
    presets
});

fn estimates() -> impl Iterator<Item = (&'static str, Preset)> {
    let table = table!("estimated_sounds");
    table.rows.clone().into_iter().map(move |row| {
        let octaves = table.row(&row[..3]);
        let shape = within(25.0, 10_000.0, |hz| power(octaves.at(hz)));
        let duration_s = (!row[2].is_empty()).then(|| number(row[2]));
        (row[0], (at_level(number(row[1]), shape), duration_s))
    })
}

fn at_level(level_db: f64, shape: Bands) -> Bands {
    let scale = power(level_db) / shape.iter().sum::<f64>();
    shape.map(|power| power * scale)
}

/// Power in the bands from `low_hz` to `high_hz`, and silence outside them.
fn within(low_hz: f64, high_hz: f64, power_at: impl Fn(f64) -> f64) -> Bands {
    CENTRES_HZ.map(|hz| {
        if (low_hz / HALF_BAND..high_hz * HALF_BAND).contains(&hz) { power_at(hz) } else { 0.0 }
    })
}

/// Shares each octave's power, 63 Hz to 8 kHz, between its three bands.
fn from_octaves(power_at: impl Fn(f64) -> f64) -> Bands {
    within(50.0, 10_000.0, |hz| power_at(62.5 * libm::exp2(libm::log2(hz / 62.5).round())) / 3.0)
}

fn speech(effort: &str) -> Bands {
    let table = table!("speech");
    let (density, width) = (table.column(effort), table.column("bandwidth_db"));
    within(160.0, 8000.0, |hz| power(density.at(hz) + width.at(hz)))
}

/// Rolling and propulsion noise  (CNOSSOS-EU), from sound power to the level at 1 m.
fn vehicle(category: &str) -> Bands {
    let table = table!("vehicles");
    let [ar, br, ap, bp] =
        ["AR", "BR", "AP", "BP"].map(|coefficient| table.row(&[category, coefficient]));
    let speed = VEHICLE_KM_H / REFERENCE_KM_H;
    from_octaves(|hz| {
        let rolling_db = ar.at(hz) + br.at(hz) * libm::log10(speed);
        let propulsion_db = ap.at(hz) + bp.at(hz) * (speed - 1.0);
        power(rolling_db - POWER_TO_1_M_DB) + power(propulsion_db - POWER_TO_1_M_DB)
    })
}

fn outdoor(setting: &str) -> Bands {
    let octaves = table!("ambient_outdoor").row(&[setting]);
    from_octaves(|hz| power(octaves.at(hz)))
}

/// A shape through (Hz, dB) points, scaled to an overall level.
fn sketch(level_db: f64, points: &[(f64, f64)]) -> Bands {
    let curve = Curve::new(points.iter().copied());
    let shape = within(points[0].0, points[points.len() - 1].0, |hz| power(curve.at(hz)));
    at_level(level_db, shape)
}

pub fn preset_names() -> Vec<&'static str> {
    PRESETS.iter().map(|(name, _)| *name).collect()
}

pub fn find_preset(name: &str) -> Result<Preset> {
    let found = PRESETS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    found.map(|(_, preset)| *preset).ok_or_else(|| unknown_name("preset", name, &preset_names()))
}

pub fn known_preset(name: &String) -> Result<()> {
    text(name)?;
    if name.is_empty() { Ok(()) } else { find_preset(name).map(drop) }
}
