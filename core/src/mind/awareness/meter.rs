//! Awareness as a meter that a game can show, also while it drains.

use super::encounter::{Encounter, Standing};
use super::encounters::Awareness;
use crate::base::reflect::record;
use crate::mind::tick::AgentTick;

/// Full awareness drains away in this time. Limen's own.
pub const FADING_S: f64 = 5.0;

record! {
    /// How near one agent is to noticing one entity.
    pub struct AwarenessMeter {
        /// The agent's id.
        agent: i64;
        /// The entity's id.
        entity: i64;
        /// Above 0. It is 1 from when the entity is noticed until it is lost.
        awareness: f64;
    }
}

impl Encounter {
    /// The awareness that is left of a thing that was noticed and has been lost. Only a task with
    /// a notice curve keeps any.
    pub(super) fn lingering(&self, tick: &AgentTick) -> f64 {
        if tick.task.notice_curve.is_empty() || self.progress < 1.0 {
            return 0.0;
        }
        (1.0 - (self.unseen_s - tick.task.lose_after) / FADING_S).clamp(0.0, 1f64.next_down())
    }

    fn meter(&self, tick: &AgentTick) -> f64 {
        match self.standing {
            Standing::Open => self.progress.min(1.0),
            Standing::Lapsed => self.lingering(tick),
            Standing::Ignored => 0.0,
        }
    }
}

impl Awareness {
    pub fn meter(&self, subject: i64, tick: &AgentTick) -> f64 {
        self.encounter(subject).map_or(0.0, |it| it.meter(tick))
    }

    /// Those that are not empty, by entity.
    pub fn meters(&self, tick: &AgentTick) -> Vec<AwarenessMeter> {
        let row = |it: &Encounter| AwarenessMeter {
            agent: tick.agent.id,
            entity: it.subject,
            awareness: it.meter(tick),
        };
        self.encounters.iter().map(row).filter(|row| row.awareness > 0.0).collect()
    }
}
