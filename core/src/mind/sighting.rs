//! Writes what is seen of a noticed thing into the agent's memory.

use super::events::{Event, EventKind};
use super::glimpse::Glimpse;
use super::tick::AgentTick;
use crate::mind::memory::{Memory, Sensor, Track};
use crate::world::{Attribute, Level};

/// A seen position is good to this share of its distance. Limen's own.
const SEEN_UNCERTAINTY: f64 = 0.01;

/// Refreshes the record of a noticed thing with what shows of it now.
pub fn remember_sight<'m>(
    glimpse: &Glimpse,
    level: Level,
    memory: &'m mut Memory,
    tick: &AgentTick,
    events: &mut Vec<Event>,
) -> &'m Track {
    let target = glimpse.look.target;
    let (entity, revealed, known) =
        (&target.entity, level.min(glimpse.look.level), memory.find(Sensor::Sight, glimpse.id()));
    // Only what is news is copied; the record keeps the rest.
    let label = |from: Level, truth: &String, held: Option<&String>| {
        if revealed >= from && held != Some(truth) { truth.clone() } else { String::new() }
    };
    let held =
        |name: &String| known.and_then(|track| track.attributes.iter().find(|it| it.name == *name));
    let news = entity.attributes.iter().filter(|it| {
        revealed >= it.level && held(&it.name).is_none_or(|known| known.value != it.value)
    });
    let changed: Vec<&Attribute> = news.clone().filter(|it| held(&it.name).is_some()).collect();
    let position = tick.frame.vector_in(entity.position);
    let fresh = Track {
        subject: glimpse.id(),
        sensor: Sensor::Sight,
        position,
        time_s: tick.now_s,
        precision: glimpse.look.resolution.visibility(),
        priority: if revealed >= Level::Recognised { entity.priority } else { 0.0 },
        level,
        kind: label(Level::Recognised, &entity.kind, known.map(|track| &track.kind)),
        team: label(Level::Understood, &entity.team, known.map(|track| &track.team)),
        attributes: news.cloned().collect(),
        velocity: target.velocity,
        uncertainty_m: (SEEN_UNCERTAINTY * glimpse.offset.norm()) as f32,
        height_m: (glimpse.look.exposure.point.z - position.z) as f32,
        ..Track::default()
    };
    let track = memory.store(fresh);
    for Attribute { name, value, .. } in changed {
        events.push(Event {
            level,
            attribute: name.clone(),
            value: value.clone(),
            ..tick.event(EventKind::AttributeChanged, tick.now_s, track)
        });
    }
    track
}
