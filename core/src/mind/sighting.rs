//! Writes what is seen of a noticed thing into the agent's memory.

use super::events::{Event, EventKind};
use super::glimpse::Glimpse;
use super::tick::AgentTick;
use crate::geometry::Vec3;
use crate::mind::memory::{Change, Facts, Memory, Revision, Sensor, Track};
use crate::vision::{Eye, Look, RangeError};
use crate::world::Level;

/// A seen position is good to this share of its distance. Limen's own.
const SEEN_UNCERTAINTY: f64 = 0.01;

/// A record of where a thing is and how it looks, with nothing of what it is.
pub fn sighted(glimpse: &Glimpse, eye: &Eye, tick: &AgentTick) -> Track {
    let target = glimpse.look.target;
    let RangeError { offset, spread_m, .. } = tick.range_error(target);
    Track {
        subject: glimpse.id(),
        sensor: Sensor::Sight,
        position: target.position(),
        time_s: tick.now_s,
        recognised_s: tick.now_s,
        precision: glimpse.look.resolution.visibility(),
        level: Level::Detected,
        velocity: glimpse.velocity,
        uncertainty_m: (SEEN_UNCERTAINTY * glimpse.offset.norm()).max(spread_m) as f32,
        misplacement_m: (offset != Vec3::zeros()).then(|| offset.into()),
        height_m: (glimpse.look.point.z - target.position().z) as f32,
        appearance: Some(target.appearance(eye)),
        owner: target.carrier(),
        ..Track::default()
    }
}

/// Whether it is the spot of a lamp that the agent already knows of, and so is no news.
pub fn is_known_beam(look: &Look, memory: &Memory, tick: &AgentTick) -> bool {
    let (Some(_), Some(lamp)) = (look.target.spot(), look.target.lamp()) else { return false };
    let known = memory.find(Sensor::Sight, lamp.id);
    known.is_some_and(|track| {
        track.appearance.is_some_and(|it| it.intensity_cd.is_some())
            && track.expects(lamp.position, tick.now_s, tick.position)
    })
}

/// Refreshes the record of a noticed thing with what shows of it now, at `level` at most.
pub fn remember_sight<'m>(
    glimpse: &Glimpse,
    level: Level,
    eye: &Eye,
    memory: &'m mut Memory,
    tick: &AgentTick,
    events: &mut Vec<Event>,
) -> &'m Track {
    let facts =
        Facts::of_entity(&glimpse.look.target.entity, level.min(glimpse.look.level), tick.now_s);
    let Revision { track, changes, .. } =
        memory.observe(sighted(glimpse, eye, tick), Some(facts), glimpse.is_placed);
    for Change { name, value } in changes {
        let event = tick.event(EventKind::AttributeChanged, tick.now_s, track);
        events.push(Event { level, attribute: name, value, ..event });
    }
    track
}
