//! What every faculty is told about the agent and the moment.

use super::events::{Event, EventKind};
use crate::geometry::Vec3;
use crate::mind::memory::Track;
use crate::world::{Agent, Frame, Task};

/// One agent during one tick.
pub struct AgentTick<'a> {
    pub agent: &'a Agent,
    pub task: &'a Task,
    pub frame: Frame,
    /// Of the eyes.
    pub position: Vec3,
    pub now_s: f64,
    /// The time of the agent's last tick, or now at its first.
    pub before_s: f64,
    /// None where nothing is left to chance.
    pub seed: Option<u64>,
}

impl AgentTick<'_> {
    pub fn elapsed_s(&self) -> f64 {
        self.now_s - self.before_s
    }

    /// A length that the agent or its task may give, in metres.
    pub fn metres_or(&self, given: Option<f64>, default_m: f64) -> f64 {
        given.map_or(default_m, |length| self.frame.length_in(length))
    }

    /// An event about what `track` records.
    pub fn event(&self, kind: EventKind, time_s: f64, track: &Track) -> Event {
        Event {
            agent: self.agent.id,
            subject: track.subject,
            sensor: track.sensor,
            kind,
            time: time_s,
            position: self.frame.vector_out(track.position),
            label: track.kind.clone(),
            ..Event::default()
        }
    }
}
