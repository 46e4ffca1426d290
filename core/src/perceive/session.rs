//! A state that stays open between ticks.

use std::collections::BTreeMap;

use super::api::{PerceiveRequest, PerceiveResponse};
use super::tick::run_tick;
use super::workspace::Workspace;
use super::worlds::World;
use crate::base::error::Result;
use crate::context::Context;
use crate::hearing::FiniteSound;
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

    pub(crate) fn open(state: &[u8]) -> Result<Self> {
        let saved::State { agents, worlds } = saved::State::open(state)?;
        let worlds = worlds.into_iter().map(|(id, world)| Ok((id, World::restore(world)?)));
        Ok(Self {
            minds: agents.into_iter().map(|(id, mind)| (id, mind.into())).collect(),
            worlds: worlds.collect::<Result<_>>()?,
            workspace: Workspace::default(),
        })
    }

    /// Whether an agent's last tick was at `time_s`. If so, it counts as having looked then, so that
    /// another tick at that time changes nothing that it knows.
    pub(crate) fn rest_at(&mut self, agent: i64, time_s: f64) -> bool {
        let mind = self.minds.get_mut(&agent).filter(|it| it.last_tick_s == Some(time_s));
        mind.map(|it| it.schedule.looked_s = None).is_some()
    }

    pub(crate) fn has_heard(&self, agent: i64, sound: i64, start_s: f64) -> bool {
        self.minds.get(&agent).is_some_and(|it| it.sounds.has_heard(sound, start_s))
    }

    pub(crate) fn finite_sounds(&self, world: i64) -> impl Iterator<Item = &FiniteSound> {
        self.worlds.get(&world).into_iter().flat_map(|it| it.sounds.finite())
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
