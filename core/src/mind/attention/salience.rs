//! What draws attention: bottom-up by standing out, top-down by the task, and by what was learnt.

use super::zoom_lens::Glimpse;
use crate::geometry::Vec3;
use crate::mind::conditioning::{Conditioning, Stimulus};
use crate::mind::events::AgentTick;
use crate::mind::memory::Sensor;
use crate::state::{Attention, Lessons, Memory};
use crate::world::Level;

/// The factor for meeting a filter; failing one divides by it.
const FILTER_GAIN: f64 = 100.0;
/// The factor for a category that has always been rewarded.
const INTEREST_GAIN: f64 = 10.0;
/// Fine enough to tell a dog from a person.
const VIGILANCE: f64 = 0.96;
const ORDINARY_CONTRAST: f64 = 0.3;

/// Sets the conspicuity and salience of each glimpse.
pub fn appraise(
    glimpses: &mut [Glimpse],
    memory: &Memory,
    interest: Option<&Lessons>,
    tick: &AgentTick,
) {
    let color = |glimpse: &Glimpse| Vec3::from(glimpse.look.target.entity.color);
    let mean_color = glimpses.iter().map(color).sum::<Vec3>() / glimpses.len() as f64;
    let mut interest = interest.map(|lessons| Conditioning::restore(Some(lessons), VIGILANCE));
    for glimpse in glimpses {
        let look = &glimpse.look;
        let brightness = (look.contrast() / ORDINARY_CONTRAST).max(look.resolution.glare);
        glimpse.conspicuity = 1.0
            + f64::from(look.target.velocity != Vec3::zeros() && look.resolution.moving)
            + 2.0 * (1.0 - 1.0 / brightness.max(1.0))
            + 2.0 * (color(glimpse) - mean_color).norm();
        let size_deg = (look.target.body.radius() / glimpse.offset.norm()).min(1.0).to_degrees();
        let learnt =
            interest.as_mut().map_or(0.0, |interest| interest.strength(&stimulus(glimpse)));
        let filters = filter_gain(glimpse, memory, tick);
        let priority = memory.find(Sensor::Sight, glimpse.id()).map_or(0.0, |track| track.priority);
        glimpse.wanted = filters > 1.0;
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
    let label = |wanted: &[String], level: Level, truth: &String, remembered: Option<&String>| {
        let label = if glimpse.level >= level {
            Some(truth)
        } else {
            remembered.filter(|label| !label.is_empty())
        };
        label.filter(|_| !wanted.is_empty()).map(|label| wanted.contains(label))
    };
    let verdicts = [
        task.want_group.map(|group| glimpse.group == Some(group)),
        task.want_within.map(|distance| glimpse.offset.norm() <= tick.frame.length_in(distance)),
        label(&task.want_family, Level::Detected, &entity.family, None),
        label(&task.want_kind, Level::Recognised, &entity.kind, known.map(|track| &track.kind)),
        label(&task.want_team, Level::Understood, &entity.team, known.map(|track| &track.team)),
        (task.subjects.contains(&entity.id) && known.is_some()).then_some(true),
        glimpse.look.touching.then_some(true),
    ];
    verdicts
        .into_iter()
        .flatten()
        .map(|met| if met { FILTER_GAIN } else { 1.0 / FILTER_GAIN })
        .product()
}

/// What shows of a thing before it is recognised: its shape, speed, contrast and colour.
fn stimulus(glimpse: &Glimpse) -> Stimulus {
    let target = glimpse.look.target;
    let (half_size, [red, green, blue]) = (target.body.half_size, target.entity.color);
    let squash = |value: f64| value / (value + 1.0);
    [
        squash(half_size.xy().max()),
        squash(half_size.z),
        squash(target.velocity.norm() / 2.0),
        squash(glimpse.look.contrast()),
        red,
        green,
        blue,
    ]
}

/// Notes how the thing being `looked_at` appears. The task's reward then teaches that such things
/// deserve a look, and so does each of `prizes`: those just recognised that have a priority.
pub fn learn_interest(
    looked_at: Option<&Glimpse>,
    prizes: &[&Glimpse],
    attention: &mut Attention,
    interest: &mut Option<Lessons>,
    tick: &AgentTick,
) {
    if let Some(glimpse) = looked_at {
        attention.last_looked_at.clear();
        attention.last_looked_at.extend(stimulus(glimpse).map(|feature| feature as f32));
    }
    let last = <[f32; _]>::try_from(attention.last_looked_at.as_slice())
        .ok()
        .filter(|last| last.iter().all(|it| (0.0..=1.0).contains(it)));
    let rewarded =
        last.filter(|_| tick.task.reward > 0.0).map(|last| (last.map(f64::from), tick.task.reward));
    let prized = prizes
        .iter()
        .map(|glimpse| (stimulus(glimpse), glimpse.look.target.entity.priority.min(1.0)));
    for (stimulus, amount) in
        rewarded.into_iter().chain(prized).filter(|_| !tick.task.freeze_learning)
    {
        let mut conditioning = Conditioning::restore(interest.as_ref(), VIGILANCE);
        conditioning.fade(f64::INFINITY);
        conditioning.observe(&stimulus, 1.0);
        conditioning.reinforce(amount);
        *interest = conditioning.save();
    }
}
