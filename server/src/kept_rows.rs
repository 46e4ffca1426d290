//! The agents and entities of a stream's last tick, which a later message may move by pose columns.

use limen_core::reflect::{Within, invalid};
use limen_core::undo::{Posed, Poses};
use limen_core::{Agent, Entity, PerceiveRequest, Result};
use limen_proto::v1::PoseColumns;

use crate::memory::{Charge, Memory};

#[derive(Default)]
pub struct KeptRows {
    agents: Vec<Agent>,
    entities: Vec<Entity>,
    /// None while no rows are kept.
    charge: Option<Charge>,
}

/// A message's columns, checked against the rows that are kept.
pub struct Moves {
    agents: Option<Poses>,
    entities: Option<Poses>,
}

fn poses_for<R>(
    columns: Option<PoseColumns>,
    table: &str,
    kept: &[R],
    listed: &[R],
) -> Result<Option<Poses>> {
    match columns.unwrap_or_default().into_poses(table, kept.len())? {
        Some(_) if !listed.is_empty() => {
            Err(invalid(format_args!("cannot be given together with tick.{table}")))
        }
        poses => Ok(poses),
    }
}

/// Moves the kept rows, and lends them to the request.
fn lend<R: Posed>(kept: &mut Vec<R>, poses: &mut Option<Poses>, listed: &mut Vec<R>) {
    if let Some(poses) = poses {
        *listed = std::mem::take(kept);
        R::swap(listed, poses);
    }
}

/// Undoes that.
fn take_back<R: Posed>(kept: &mut Vec<R>, poses: Option<Poses>, listed: Vec<R>) {
    if let Some(mut poses) = poses {
        *kept = listed;
        R::swap(kept, &mut poses);
    }
}

impl KeptRows {
    pub fn is_kept(&self) -> bool {
        self.charge.is_some()
    }

    pub fn check(
        &self,
        agent_poses: Option<PoseColumns>,
        entity_poses: Option<PoseColumns>,
        request: &PerceiveRequest,
    ) -> Result<Moves> {
        if entity_poses.as_ref().is_some_and(|it| !it.gaze.is_empty()) {
            return Err(invalid("must be empty, since entities have none"))
                .within("entity_poses.gaze");
        }
        let agents = poses_for(agent_poses, "agents", &self.agents, &request.agents);
        let entities = poses_for(entity_poses, "entities", &self.entities, &request.entities);
        Ok(Moves {
            agents: agents.within("agent_poses")?,
            entities: entities.within("entity_poses")?,
        })
    }

    /// Runs `tick` on the whole request. If it is answered and has agents, its rows replace those
    /// that are kept, provided that there is `memory` to keep them in.
    pub fn run<T>(
        &mut self,
        mut request: PerceiveRequest,
        mut moves: Moves,
        memory: Option<&Memory>,
        tick: impl FnOnce(&PerceiveRequest) -> Result<T>,
    ) -> Result<T> {
        lend(&mut self.agents, &mut moves.agents, &mut request.agents);
        lend(&mut self.entities, &mut moves.entities, &mut request.entities);
        let outcome = tick(&request);
        let PerceiveRequest { agents, entities, .. } = request;
        if outcome.is_err() || agents.is_empty() {
            take_back(&mut self.agents, moves.agents, agents);
            take_back(&mut self.entities, moves.entities, entities);
            return outcome;
        }
        *self = Self::default();
        let charge = |it: &Memory| it.charge_rows(Agent::bytes(&agents) + Entity::bytes(&entities));
        if let Some(charge) = memory.and_then(charge) {
            *self = Self { agents, entities, charge: Some(charge) };
        }
        outcome
    }
}
