//! How wind and weather bend sound outdoors, after CONCAWE's report 4/81 (Manning 1981).
//!
//! The report has six categories of weather, which are counted here in *steps* from the neutral one.
//! Sound carries at positive steps and fades at negative ones. The blend between categories, the
//! onset with distance, and constants without a source are Limen's own.

use std::sync::LazyLock;

use crate::geometry::Vec3;
use crate::math::bands::{Bands, CENTRES_HZ, bands_of, power};
use crate::math::exp_log::powers;
use crate::math::table::{number, table};
use crate::world::{Environment, Frame, Weather};

const LEAST_STEPS: f64 = -3.0;
const MOST_STEPS: f64 = 2.0;
/// Those of the light following wind that ISO 9613-2 assumes.
const FOLLOWING_STEPS: f64 = 1.0;
/// The wind's speeds that make one step and two. Each lies within the report's class for that.
const ONE_STEP_M_S: f64 = 1.75;
const TWO_STEPS_M_S: f64 = 4.5;
/// For each step, the gradient of the speed of sound times the height.
const SHEAR_M_S: f64 = 0.49;
const LEAST_HEIGHT_M: f64 = 0.1;
/// The onset was fitted to a numerical solution over grass. The loss begins at this share of the way
/// to the shadow's edge.
const ONSET_SHARE: f64 = 0.25;
/// Lower bands leak into the shadow, so that its edge is up to twice as far for them.
const SHARP_SHADOW_HZ: f64 = 1000.0;

/// In dB far from the source, for each whole step from the least.
static FAR_LOSSES_DB: LazyLock<Vec<Bands>> = LazyLock::new(|| {
    // The table ends at 4 kHz, and that column serves above it.
    let octaves =
        |row: &Vec<&str>| std::array::from_fn(|n| number(row[(n + 1).min(row.len() - 1)]));
    table!("weather").rows.iter().map(|row| bands_of(&octaves(row))).collect()
});

fn far_loss_db(steps: f64) -> Bands {
    let (rows, position) = (&*FAR_LOSSES_DB, steps.clamp(LEAST_STEPS, MOST_STEPS) - LEAST_STEPS);
    let below = (position as usize).min(rows.len() - 2);
    let (low, high, share) = (&rows[below], &rows[below + 1], position - below as f64);
    std::array::from_fn(|n| low[n] + (high[n] - low[n]) * share)
}

fn wind_steps(downwind_m_s: f64) -> f64 {
    let speed_m_s = downwind_m_s.abs();
    let beyond_one = (speed_m_s - ONE_STEP_M_S) / (TWO_STEPS_M_S - ONE_STEP_M_S);
    ((speed_m_s / ONE_STEP_M_S).min(1.0) + beyond_one.clamp(0.0, 1.0)).copysign(downwind_m_s)
}

/// The way of one sound over open ground.
pub struct Passage {
    /// From the source to the listener.
    pub span: Vec3,
    /// Of the two ends, above the ground.
    pub heights_m: [f64; 2],
    /// From 0 indoors to 1 in the open.
    pub outdoors: f64,
    pub sound_speed_m_s: f64,
}

impl Passage {
    /// Against neutral air.
    fn loss_db(&self, steps: f64) -> Bands {
        let [a, b] = self.heights_m.map(|height_m| height_m.max(LEAST_HEIGHT_M));
        let gradient_per_s = SHEAR_M_S * steps.abs() / a.midpoint(b);
        // The distance over that of the shadow's edge (Salomons 2001).
        let edges = self.span.xy().norm() * (gradient_per_s / (2.0 * self.sound_speed_m_s)).sqrt()
            / (a.sqrt() + b.sqrt());
        let (mut losses_db, centres_hz) = (far_loss_db(steps), &*CENTRES_HZ);
        for (loss_db, hz) in losses_db.iter_mut().zip(centres_hz) {
            let onset = edges * (hz / SHARP_SHADOW_HZ).clamp(0.5, 1.0) - ONSET_SHARE;
            *loss_db *= onset.clamp(0.0, 1.0) * self.outdoors;
        }
        losses_db
    }
}

/// What the air does to the arrivals of one pair.
pub struct Bending {
    /// A factor on their power.
    pub gain: Bands,
    /// What calm air would multiply that power by, where it would bring more.
    pub calm: Option<Box<Bands>>,
    /// The share of ISO 9613-2's bowing over a barrier that takes place.
    pub bowing: f64,
}

/// The wind and weather of one request.
pub struct Refraction {
    /// None for a following wind.
    wind_m_s: Option<Vec3>,
    weather_steps: f64,
    /// Whether the rest of the model already counts on a following wind, which is then taken out.
    replaces_following: bool,
    /// No band of any pair gains more.
    pub most_gain: f64,
}

impl Refraction {
    /// None for the conditions of ISO 9613-2.
    pub fn of(frame: Frame, environment: &Environment) -> Option<Self> {
        let wind_m_s = environment.wind.map(|wind| frame.vector_in(wind));
        let weather_steps = match environment.weather {
            Weather::None | Weather::Overcast if wind_m_s.is_none() => return None,
            Weather::None | Weather::Overcast => 0.0,
            Weather::Sunny => -1.0,
            Weather::ClearNight => 1.0,
        };
        let most_steps = wind_m_s.map_or(FOLLOWING_STEPS, |it| wind_steps(it.xy().norm()));
        let least_db = far_loss_db(most_steps + weather_steps).into_iter().fold(0.0, f64::min);
        Some(Self {
            wind_m_s,
            weather_steps,
            replaces_following: wind_m_s.is_none() || environment.ground.is_some(),
            most_gain: power(-least_db),
        })
    }

    /// For sound that travels along `span`.
    pub fn steps(&self, span: Vec3) -> f64 {
        let along = || span.xy().try_normalize(0.0).unwrap_or_default();
        self.wind_m_s.map_or(FOLLOWING_STEPS, |wind| wind_steps(wind.xy().dot(&along())))
            + self.weather_steps
    }

    pub fn has_wind(&self) -> bool {
        self.wind_m_s.is_some()
    }

    pub fn bending(&self, passage: &Passage) -> Bending {
        let (steps, none) = (self.steps(passage.span), [0.0; _]);
        let loss_db = passage.loss_db(steps);
        let following_db =
            if self.replaces_following { passage.loss_db(FOLLOWING_STEPS) } else { none };
        // Calm air is overcast, and has no wind of the caller's.
        let (calm_steps, calm_db) =
            if self.has_wind() { (0.0, &none) } else { (FOLLOWING_STEPS, &following_db) };
        let ratios =
            |a: &Bands, b: &Bands| -> Bands { powers(&std::array::from_fn(|n| a[n] - b[n]), 0.0) };
        let is_weakened = steps < calm_steps && loss_db != *calm_db;
        Bending {
            gain: ratios(&following_db, &loss_db),
            calm: is_weakened.then(|| Box::new(ratios(&loss_db, calm_db))),
            bowing: 1.0 - passage.outdoors * (1.0 - (steps / FOLLOWING_STEPS).clamp(0.0, 1.0)),
        }
    }
}
