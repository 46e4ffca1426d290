//! What draws attention: bottom-up by standing out, top-down by the task, and by what was learnt.
//!
//! The filters are Hill's. The formula of salience and its constants are Limen's own.

use super::interest::Interest;
use crate::geometry::Vec3;
use crate::mind::glimpse::{Familiarity, Glimpse};
use crate::mind::memory::{Memory, Sensor};
use crate::mind::tick::AgentTick;
use crate::world::Level;

/// The factor for meeting a filter; failing one divides by it.
const FILTER_GAIN: f64 = 100.0;
/// The factor for a category that has always been rewarded.
const INTEREST_GAIN: f64 = 10.0;
/// A thing of no more contrast than this does not stand out by it.
const ORDINARY_CONTRAST: f64 = 0.3;
/// What the brightest of things adds to conspicuity, where motion adds 1.
const BRIGHTNESS_WEIGHT: f64 = 2.0;
/// What each unit of distance from the mean colour in view adds.
const COLOR_WEIGHT: f64 = 2.0;

/// Sets the conspicuity and salience of each glimpse.
pub fn appraise(
    glimpses: &mut [Glimpse],
    memory: &Memory,
    interest: &mut Interest,
    tick: &AgentTick,
) {
    let color = |glimpse: &Glimpse| Vec3::from(glimpse.look.target.entity.color);
    let mean_color = glimpses.iter().map(color).sum::<Vec3>() / glimpses.len() as f64;

    for glimpse in glimpses {
        let look = &glimpse.look;
        let brightness = (look.own_contrast() / ORDINARY_CONTRAST).max(look.resolution.glow);
        glimpse.conspicuity = 1.0
            + f64::from(glimpse.velocity != Vec3::zeros() && look.resolution.moving)
            + BRIGHTNESS_WEIGHT * (1.0 - 1.0 / brightness.max(1.0))
            + COLOR_WEIGHT * (color(glimpse) - mean_color).norm();
        let size_deg = (look.target.body.radius() / glimpse.offset.norm()).min(1.0).to_degrees();
        let learnt = interest.strength(glimpse);
        let filters = filter_gain(glimpse, memory, tick);
        let known = memory.find(Sensor::Sight, glimpse.id()).filter(|_| glimpse.is_placed);
        let priority = known.map_or(0.0, |track| track.priority);
        glimpse.wanted = filters > 1.0;
        if glimpse.familiarity == Familiarity::Settled && (glimpse.wanted || priority > 0.0) {
            glimpse.familiarity = Familiarity::Active;
        }
        glimpse.salience = glimpse.conspicuity
            * size_deg.sqrt()
            * (1.0 + (INTEREST_GAIN - 1.0) * learnt)
            * filters
            * (1.0 + priority);
    }
}

/// A filter judges only what can be made out or is remembered; the rest it leaves as it is.
fn filter_gain(glimpse: &Glimpse, memory: &Memory, tick: &AgentTick) -> f64 {
    let (task, entity) = (tick.task, &glimpse.look.target.entity);
    let known = memory.find(Sensor::Sight, entity.id);
    let [kind, team] = glimpse.labels(memory);
    let is_among = |wanted: &[String], label: Option<&String>| {
        label.filter(|_| !wanted.is_empty()).map(|label| wanted.contains(label))
    };
    let verdicts = [
        task.want_group.map(|group| glimpse.group == Some(group)),
        task.want_within.map(|distance| glimpse.offset.norm() <= tick.frame.length_in(distance)),
        is_among(
            &task.want_family,
            Some(&entity.family).filter(|_| glimpse.level >= Level::Detected),
        ),
        is_among(&task.want_kind, kind),
        is_among(&task.want_team, team),
        (task.subjects.contains(&entity.id) && known.is_some()).then_some(true),
        glimpse.look.touching.then_some(true),
    ];
    verdicts
        .into_iter()
        .flatten()
        .map(|met| if met { FILTER_GAIN } else { 1.0 / FILTER_GAIN })
        .product()
}
