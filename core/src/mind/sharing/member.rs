//! One agent of a team, as a teller and as a listener.

use super::hearsay::Hearsay;
use crate::mind::awareness::Awareness;
use crate::mind::memory::{Memory, Track};
use crate::mind::tick::AgentTick;

/// About as far as a raised voice carries. Limen's own.
const SHARE_RANGE_M: f64 = 30.0;

/// An agent that may tell, or be told.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub tick: &'a AgentTick<'a>,
    pub memory: &'a Memory,
    pub awareness: &'a Awareness,
    /// What it is being told, by the key of the track.
    pub hearsay: &'a [Hearsay],
}

impl Member<'_> {
    pub(super) fn range_m(&self) -> f64 {
        self.tick.metres_or(self.tick.task.share_range, SHARE_RANGE_M)
    }

    pub(super) fn reaches(&self, listener: &AgentTick) -> bool {
        (self.tick.position - listener.position).norm() <= self.range_m()
            && self.tick.agent.id != listener.agent.id
    }

    /// Whether its own `track` is neither scenery to it, nor its team's comings and goings.
    pub(super) fn finds_remarkable(&self, track: &Track) -> bool {
        track.priority > 0.0
            || !(track.team == self.tick.agent.team
                || self.awareness.is_used_to(track, self.tick.now_s))
    }
}
