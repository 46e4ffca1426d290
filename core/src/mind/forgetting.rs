//! Ends the tracks that have expired or have no room, with the events that follow.

use super::awareness::Awareness;
use super::events::{Event, EventKind};
use super::tick::AgentTick;
use crate::mind::memory::{ForgettingReason, Memory, Sensor, Track};

/// What is attended at this tick is evicted last.
pub fn forget(
    memory: &mut Memory,
    awareness: &mut Awareness,
    tick: &AgentTick,
    events: &mut Vec<Event>,
) {
    let retention_s = memory.retention_s;
    let mut gone = Vec::new();
    let mut report = |track: &Track, reason| {
        let time_s = if reason == ForgettingReason::Expired {
            track.expiry_s(retention_s).max(tick.before_s)
        } else {
            tick.now_s
        };
        gone.push(tick.event(EventKind::Forgotten, time_s, track));
    };
    memory.expire(tick.now_s, &mut report);
    memory.evict(|track| awareness.grip(track, tick), &mut report);
    for forgotten in gone {
        if forgotten.sensor == Sensor::Sight && awareness.abandon(forgotten.subject) {
            events.push(Event { kind: EventKind::Lost, ..forgotten.clone() });
        }
        events.push(forgotten);
    }
}
