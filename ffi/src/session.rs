//! A state that stays in the library between ticks.

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use limen_core::undo::Undoable;
use limen_core::{PerceiveRequest, PerceiveResponse};
use limen_host::Recorder;
use limen_proto::call::{Perceive, Why};
use serde::Deserialize;

use crate::engine::LimenEngine;
use crate::messages::{Request, options};
use crate::status::Outcome;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
struct Options {
    record: Option<PathBuf>,
    record_bytes: Option<u64>,
}

struct Kept {
    ticks: Undoable,
    recorder: Option<Recorder>,
}

/// What the agents of one run know.
pub struct LimenSession {
    engine: LimenEngine,
    kept: Mutex<Kept>,
}

impl LimenSession {
    pub(crate) fn new(engine: &LimenEngine, json: &str) -> Outcome<Self> {
        let Options { record, record_bytes } = options(json)?;
        let recorder = record.map(|path| Recorder::create(&path, record_bytes)).transpose()?;
        if recorder.is_some() {
            engine.0.keep_scene_sources();
        }
        Ok(Self {
            engine: engine.clone(),
            kept: Kept { ticks: Undoable::default(), recorder }.into(),
        })
    }

    /// A tick that panics is undone, so a poisoned lock guards a sound state.
    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn tick(&self, request: PerceiveRequest) -> Outcome<PerceiveResponse> {
        let (engine, Kept { ticks, recorder }) = (&*self.engine.0, &mut *self.kept());
        let noted = recorder.as_ref().map(|it| it.note(&request, Some(engine))).transpose()?;
        let response =
            ticks.advance(request, |session, request| engine.advance(session, request))?;
        if let Some(ending) =
            recorder.as_mut().zip(noted).and_then(|(it, noted)| it.write(noted, &response))
        {
            // The tick has succeeded, so its status cannot say this.
            _ = writeln!(std::io::stderr(), "limen: {ending}");
        }
        Ok(response)
    }

    pub(crate) fn call(&self, request: Request) -> Outcome<Vec<u8>> {
        match request.name {
            "perceive" => {
                request.write::<Perceive>(self.tick(request.read::<Perceive>("PerceiveRequest")?)?)
            }
            "state" => {
                let mut response = PerceiveResponse::default();
                response.state = self.kept().ticks.session().state();
                request.write::<Perceive>(response)
            }
            "why" => {
                let mut why = request.read::<Why>("WhyRequest")?;
                let kept = self.kept();
                why.tick = kept.ticks.last_request().unwrap_or_default();
                why.tick.state = kept.ticks.session().state();
                drop(kept);
                request.write::<Why>(self.engine.0.why(&why)?)
            }
            _ => self.engine.call(request),
        }
    }
}
