//! A state that stays in the library between ticks.

use std::sync::{Mutex, MutexGuard, PoisonError};

use limen_core::PerceiveResponse;
use limen_core::undo::Undoable;
use limen_proto::call::Perceive;
use serde::Deserialize;

use crate::engine::LimenEngine;
use crate::messages::{Request, options};
use crate::status::Outcome;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
struct Options {}

/// What the agents of one run know.
pub struct LimenSession {
    engine: LimenEngine,
    kept: Mutex<Undoable>,
}

impl LimenSession {
    pub(crate) fn new(engine: &LimenEngine, json: &str) -> Outcome<Self> {
        let Options {} = options(json)?;
        Ok(Self { engine: engine.clone(), kept: Mutex::default() })
    }

    /// A tick that panics is undone, so a poisoned lock guards a sound state.
    fn kept(&self) -> MutexGuard<'_, Undoable> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn call(&self, request: Request) -> Outcome<Vec<u8>> {
        let engine = &self.engine.0;
        match request.name {
            "perceive" => {
                let tick = request.read::<Perceive>("PerceiveRequest")?;
                let response =
                    self.kept().advance(tick, |kept, tick| engine.advance(kept, tick))?;
                request.write::<Perceive>(response)
            }
            "state" => {
                let mut response = PerceiveResponse::default();
                response.state = self.kept().session().state();
                request.write::<Perceive>(response)
            }
            _ => self.engine.call(request),
        }
    }
}
