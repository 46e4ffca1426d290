//! A state that stays open between ticks.

use std::collections::BTreeMap;

use super::api::{PerceiveRequest, PerceiveResponse};
use super::tick::run_tick;
use super::workspace::Workspace;
use super::worlds::World;
use crate::base::error::Result;
use crate::context::Context;
use crate::mind::faculties::Mind;
use crate::state::saved;

/// A state that stays open from tick to tick, for [`Engine::advance`](crate::Engine::advance).
#[derive(Clone, Debug, Default)]
pub struct Session {
    minds: BTreeMap<i64, Mind>,
    worlds: BTreeMap<i64, World>,
    workspace: Workspace,
}

impl Session {
    /// The state as bytes, for a later request to go on from.
    pub fn state(&self) -> Vec<u8> {
        let agent = |(&id, mind): (_, &Mind)| saved::State {
            agents: [(id, mind.into())].into(),
            ..Default::default()
        };
        let world = |(&id, world): (_, &World)| saved::State {
            worlds: [(id, world.save())].into(),
            ..Default::default()
        };
        saved::State::seal_parts(self.minds.iter().map(agent).chain(self.worlds.iter().map(world)))
    }

    fn open(state: &[u8]) -> Result<Self> {
        let saved::State { agents, worlds } = saved::State::open(state)?;
        let worlds = worlds.into_iter().map(|(id, world)| Ok((id, World::restore(world)?)));
        Ok(Self {
            minds: agents.into_iter().map(|(id, mind)| (id, mind.into())).collect(),
            worlds: worlds.collect::<Result<_>>()?,
            workspace: Workspace::default(),
        })
    }

    pub(crate) fn advance(
        &mut self,
        request: &PerceiveRequest,
        context: &Context,
    ) -> Result<PerceiveResponse> {
        if request.state.is_empty() {
            return run_tick(
                &mut self.minds,
                &mut self.worlds,
                &mut self.workspace,
                request,
                context,
            );
        }
        let mut given = Self::open(&request.state)?;
        let response =
            run_tick(&mut given.minds, &mut given.worlds, &mut given.workspace, request, context)?;
        *self = given;
        Ok(response)
    }
}
