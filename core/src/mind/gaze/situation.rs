//! What an agent has to go on when it chooses where to look.

use super::api::GazeCause;
use crate::geometry::Vec3;
use crate::mind::awareness::Awareness;
use crate::mind::glimpse::Glimpse;
use crate::mind::memory::{Memory, Sensor};
use crate::mind::tick::AgentTick;

/// The face is this many times as high as the middle of the body. Limen's own.
const FACE_HEIGHT: f64 = 1.83;

pub struct Situation<'a> {
    pub tick: &'a AgentTick<'a>,
    pub glimpses: &'a [Glimpse<'a>],
    pub awareness: &'a Awareness,
    pub memory: &'a Memory,
}

impl Situation<'_> {
    pub fn aim_for(&self, subject: i64, cause: GazeCause, time_s: f64) -> Option<Vec3> {
        aim_for(self.memory, subject, cause, time_s)
    }
}

/// Where to look for a remembered entity: at its face, if it is a partner in conversation.
pub fn aim_for(memory: &Memory, subject: i64, cause: GazeCause, time_s: f64) -> Option<Vec3> {
    let track = memory.find(Sensor::Sight, subject)?;
    let height_m =
        f64::from(track.height_m) * if cause == GazeCause::Partner { FACE_HEIGHT } else { 1.0 };
    Some(track.predicted_at(time_s) + Vec3::z() * height_m)
}
