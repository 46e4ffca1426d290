//! What every faculty is told about the agent and the moment.

use super::events::{Event, EventKind};
use crate::geometry::Vec3;
use crate::mind::memory::Track;
use crate::vision::{RangeError, Target};
use crate::world::{Agent, Frame, Task};

/// One agent during one tick.
#[derive(Clone, Copy)]
pub struct AgentTick<'a> {
    pub agent: &'a Agent,
    pub task: &'a Task,
    pub frame: Frame,
    /// Of the eyes.
    pub position: Vec3,
    pub now_s: f64,
    /// The time at which the agent last looked, or now at its first tick.
    pub before_s: f64,
    /// The same for its last tick, which is later only for an agent with a refresh.
    pub last_tick_s: f64,
    /// What it now sees for the first time has on average been in sight for this long.
    pub head_start_s: f64,
    /// Whether this is its first tick in its world.
    pub is_first: bool,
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

    pub fn range_error(&self, target: &Target) -> RangeError {
        RangeError::new(self.agent, self.seed, self.position, target)
    }

    /// An event about what `track` records.
    pub fn event(&self, kind: EventKind, time_s: f64, track: &Track) -> Event {
        Event {
            agent: self.agent.id,
            subject: track.subject,
            sensor: track.sensor,
            kind,
            time: time_s,
            position: self.frame.vector_out(track.believed_position()),
            label: track.kind.clone(),
            ..Event::default()
        }
    }
}
