//! Team-mates are taken to know each other's rounds, so one's shape or steps unsettle no other.

use std::collections::BTreeSet;

use crate::mind::tick::AgentTick;

/// The world, body and team of each agent of a tick. Empty where none is suspicious.
#[derive(Default)]
pub struct Colleagues<'a>(BTreeSet<(i64, i64, &'a str)>);

impl<'a> Colleagues<'a> {
    pub fn of(ticks: &[AgentTick<'a>]) -> Self {
        if !ticks.iter().any(|tick| tick.task.suspicious) {
            return Self::default();
        }
        let members = ticks.iter().map(|tick| tick.agent).filter(|it| !it.team.is_empty());
        Self(members.filter_map(|it| Some((it.world, it.body?, it.team.as_str()))).collect())
    }

    /// Whether an entity is the body of one of this agent's.
    pub fn has(&self, entity: i64, AgentTick { agent, .. }: &AgentTick) -> bool {
        self.0.contains(&(agent.world, entity, agent.team.as_str()))
    }
}
