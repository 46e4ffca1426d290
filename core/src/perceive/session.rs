//! A state that stays open between ticks.

use std::collections::BTreeMap;

use super::api::{PerceiveRequest, PerceiveResponse};
use super::tick::run_tick;
use crate::base::error::Result;
use crate::context::Context;
use crate::mind::faculties::Mind;
use crate::state::saved;

/// A state that stays open from tick to tick, for [`Engine::advance`](crate::Engine::advance).
#[derive(Clone, Debug, Default)]
pub struct Session {
    minds: BTreeMap<i64, Mind>,
}

impl Session {
    /// The state as bytes, for a later request to go on from.
    pub fn state(&self) -> Vec<u8> {
        let agents = self.minds.iter().map(|(&id, mind)| (id, mind.into())).collect();
        saved::State { agents }.seal()
    }

    fn open(state: &[u8]) -> Result<Self> {
        let agents = saved::State::open(state)?.agents.into_iter();
        Ok(Self { minds: agents.map(|(id, mind)| (id, mind.into())).collect() })
    }

    pub(crate) fn advance(
        &mut self,
        request: &PerceiveRequest,
        context: &Context,
    ) -> Result<PerceiveResponse> {
        if request.state.is_empty() {
            return run_tick(&mut self.minds, request, context);
        }
        let mut given = Self::open(&request.state)?;
        let response = run_tick(&mut given.minds, request, context)?;
        *self = given;
        Ok(response)
    }
}
