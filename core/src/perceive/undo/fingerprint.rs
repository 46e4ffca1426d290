//! Tells whether a tick that is played again gives what it gave before.

use crate::base::reflect::Choice;
use crate::math::checksum::Checksum;
use crate::perceive::api::PerceiveResponse;

/// A checksum of the main columns of a reply. Recordings hold it, so the columns must not change.
pub fn fingerprint(reply: &PerceiveResponse) -> u32 {
    let mut sum = Checksum::default();
    let mut add = |agent: i64, other: i64, index: usize, value: f64, [x, y, z]: [f64; 3]| {
        sum.add([agent as f64, other as f64, index as f64, value, x, y, z]);
    };
    for it in &reply.events {
        add(it.agent, it.subject, it.kind.index(), it.time, it.position);
    }
    for it in &reply.seen {
        add(it.agent, it.entity, it.level.index(), it.awareness, it.position);
    }
    for it in &reply.heard {
        add(it.agent, it.sound, it.reason.index(), it.margin, it.position);
    }
    for it in &reply.memory {
        add(it.agent, it.subject, it.level.index(), it.age, it.predicted);
    }
    for it in &reply.suspicion {
        add(it.agent, 0, it.cause.index(), it.level, it.position);
    }
    reply.gaze.iter().for_each(|it| add(it.agent, 0, it.cause.index(), 0.0, it.eye));
    reply.steering.iter().for_each(|it| add(it.agent, 0, 0, 0.0, it.velocity));
    reply.awareness.iter().for_each(|it| add(it.agent, it.entity, 0, it.awareness, [0.0; 3]));
    sum.finish()
}
