//! Ends the tracks that have expired or have no room, with the events that follow.

use super::awareness::Awareness;
use super::events::{Event, EventKind};
use super::tick::AgentTick;
use crate::mind::memory::{ForgettingReason, Memory, Sensor, Track};

/// What is in sight at this tick is evicted last.
pub fn forget(
    memory: &mut Memory,
    awareness: &mut Awareness,
    tick: &AgentTick,
    events: &mut Vec<Event>,
) {
    let retention_s = memory.retention_s;
    let mut report = |track: &Track, reason| {
        let time_s = if reason == ForgettingReason::Expired {
            track.expiry_s(retention_s).max(tick.before_s)
        } else {
            tick.now_s
        };
        if track.sensor == Sensor::Sight && awareness.abandon(track.subject) {
            events.push(tick.event(EventKind::Lost, time_s, track));
        }
        events.push(tick.event(EventKind::Forgotten, time_s, track));
    };
    memory.expire(tick.now_s, &mut report);
    memory.evict(|track| track.sensor == Sensor::Sight && track.time_s == tick.now_s, &mut report);
}
