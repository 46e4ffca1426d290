//! How plain a sight is, as the distance at which a default person would be as plain: one who
//! stands on level ground by day, and whom an agent with default eyes looks at.

use std::sync::LazyLock;

use super::adaptation::Adaptation;
use super::eye::Eye;
use super::look::Look;
use super::resolution::haze;
use super::stimulus::{Conditions, Stimulus};
use super::target::{HeldEntity, Illumination, Target};
use super::view::Viewpoint;
use crate::geometry::Vec3;
use crate::world::{Agent, Entity, Environment, Frame, Level};

const EYE_HEIGHT_M: f64 = 1.65;
/// The table starts here, and doubles its distance every few rows, to past the edge of sight.
const NEAREST_M: f64 = 0.5;
const ROWS_PER_DOUBLING: usize = 8;
const DOUBLINGS: usize = 13;

/// (One over the strength, distance). The two are nearly proportional, so they interpolate well.
static DEFAULT_PERSON: LazyLock<Vec<(f64, f64)>> = LazyLock::new(|| {
    let (agent, daylight) = (Agent::default(), Adaptation::daylight());
    let Environment { illuminance, visual_range, .. } = Environment::default();
    let eye = &Eye::at(&agent, Frame::Ros, Vec3::z() * EYE_HEIGHT_M);
    let row = |n: usize| {
        let distance_m = NEAREST_M * libm::exp2(n as f64 / ROWS_PER_DOUBLING as f64);
        let person = Entity { position: [distance_m, 0.0, 0.0], ..Entity::default() };
        let target = Target::new(HeldEntity::Owned(Box::new(person)), Frame::Ros);
        target.illumination.get_or_init(|| Illumination::new(illuminance));
        let conditions = Conditions {
            exposed: 1.0,
            transmission: 1.0,
            haze: haze(distance_m, visual_range),
            eccentricity_deg: 0.0,
            clutter: 0.0,
            target_lx: illuminance,
            backdrop: None,
            glare_cd_m2: 0.0,
            afterglow_cd_m2: 0.0,
        };
        let resolved = Stimulus::new(eye, &target, &daylight).resolve(&conditions);
        (resolved.resolution.strength(Level::Detected).recip(), distance_m)
    };
    std::iter::once((0.0, 0.0)).chain((0..=DOUBLINGS * ROWS_PER_DOUBLING).map(row)).collect()
});

impl Look<'_> {
    /// A thing counts as looked at while the gaze is on any of it, so its eccentricity is taken from
    /// its nearest edge. `velocity` is as the agent sees it.
    pub fn equivalent_distance_m(&self, viewpoint: Viewpoint, velocity: Vec3) -> f64 {
        let stimulus = Stimulus { velocity, ..self.stimulus(viewpoint) };
        let (gaze, sight) = (viewpoint.eye.gaze.forward, stimulus.offset);
        let across = sight.cross(&gaze).cross(&sight).try_normalize(0.0).unwrap_or_default();
        let reach_m = self.target.body.reach(across) * self.conditions.exposed;
        let radius_deg = libm::atan2(reach_m, stimulus.distance_m).to_degrees();
        let eccentricity_deg = (self.conditions.eccentricity_deg - radius_deg).max(0.0);
        let resolved = stimulus.resolve(&Conditions { eccentricity_deg, ..self.conditions });
        let faintness = resolved.resolution.strength(Level::Detected).recip();

        let rows = &*DEFAULT_PERSON;
        let above = rows.partition_point(|row| row.0 < faintness).clamp(1, rows.len() - 1);
        let (low, high) = (rows[above - 1], rows[above]);
        low.1 + (high.1 - low.1) * ((faintness - low.0) / (high.0 - low.0)).min(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_person_is_fainter_at_every_step_and_ends_out_of_sight() {
        assert!(DEFAULT_PERSON.is_sorted_by(|a, b| a.0 < b.0));
        assert!(DEFAULT_PERSON[DEFAULT_PERSON.len() - 1].0 > 2.0);
    }
}
