//! Ticks whose state stays where it is computed: in this process, or on a stream to a server.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use limen_core::reflect::Within;
use limen_core::undo::Undoable;
use limen_core::{Engine, PerceiveRequest, PerceiveResponse};
use limen_host::Recorder;
use limen_proto::Stream;
use pyo3::prelude::*;

use crate::backend::{Backend, Target};
use crate::convert::{Convert, Object};
use crate::errors::Raise;
use crate::signals::interruptible;
use crate::turns::Turns;

/// Only a tick that runs on a copy of the state can be stopped. One that should be over this soon
/// is spared the copy, and Ctrl-C waits for it.
const LONGEST_UNSTOPPABLE_TICK: Duration = Duration::from_millis(250);
/// So is one that should take less than this many copies,
const COPIES_PER_STOPPABLE_TICK: u32 = 10;
/// and less than this.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

#[derive(Default)]
struct Kept {
    local: Undoable,
    /// The pairs of the last tick in this process, and how long it took without any copy.
    last_tick: Option<(f64, Duration)>,
    /// How long it took to make the last copy, and to free the state before it.
    last_copy: Duration,
    remote: Stream,
    /// The process that opened the stream.
    process: u32,
    recorder: Option<Recorder>,
}

impl Kept {
    fn own_stream(&mut self) -> &mut Stream {
        if std::mem::replace(&mut self.process, std::process::id()) != std::process::id() {
            self.remote.abandon_connection();
        }
        &mut self.remote
    }

    fn expects_quick_tick(&self, pairs: f64) -> bool {
        let longest = (COPIES_PER_STOPPABLE_TICK * self.last_copy)
            .clamp(LONGEST_UNSTOPPABLE_TICK, LONGEST_WAIT);
        self.last_tick.is_some_and(|(last_pairs, took)| {
            took.as_secs_f64() * pairs / last_pairs < longest.as_secs_f64()
        })
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        self.own_stream();
    }
}

#[pyclass(frozen, module = "limen._native")]
pub struct Session {
    kept: Turns<Kept>,
    /// While a tick runs on a copy, the state before it. A signal handler or a forked child can
    /// read this, though it cannot wait for the tick. It is locked only under the GIL.
    before_tick: Mutex<Weak<limen_core::Session>>,
    /// Why the recording has ended, until that has been reported.
    notice: Mutex<Option<String>>,
    backend: Py<Backend>,
}

impl Session {
    fn before_tick(&self) -> MutexGuard<'_, Weak<limen_core::Session>> {
        self.before_tick.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn tick_here(
        &self,
        py: Python,
        engine: &Engine,
        kept: &mut Kept,
        request: PerceiveRequest,
    ) -> PyResult<PerceiveResponse> {
        let things = request.entities.len() + request.sounds.len();
        let (pairs, started) = (((request.agents.len() + 1) * (things + 1)) as f64, Instant::now());
        let (response, took) = if kept.expects_quick_tick(pairs) {
            let tick = |session: &mut _, request: &_| engine.advance(session, request);
            (py.detach(|| kept.local.advance(request, tick)).raise()?, started.elapsed())
        } else {
            *self.before_tick() = Arc::downgrade(kept.local.session());
            let advanced = py.detach(|| {
                let mut copy = limen_core::Session::clone(kept.local.session());
                let copied = Instant::now();
                let response = interruptible(|| engine.advance(&mut copy, &request))?.raise()?;
                PyResult::Ok((Arc::new(copy).into(), response, copied.elapsed()))
            });
            // A Ctrl-C since the last check must find the tick undone, too.
            let advanced = advanced.and_then(|it| py.check_signals().map(|()| it));
            *self.before_tick() = Weak::new();
            let (response, took);
            (kept.local, response, took) = advanced?;
            kept.last_copy = started.elapsed().saturating_sub(took);
            (response, took)
        };
        kept.last_tick = Some((pairs, took));
        Ok(response)
    }
}

#[pymethods]
impl Session {
    #[new]
    fn new(backend: Py<Backend>, record: Option<PathBuf>, record_bytes: Object) -> PyResult<Self> {
        let most_bytes = Option::from_py(&record_bytes).within("record_bytes").raise()?;
        let recorder =
            record.map(|path| Recorder::create(&path, most_bytes)).transpose().raise()?;
        let (kept, before_tick, notice) = <(Turns<Kept>, _, _)>::default();
        kept.take(record_bytes.py(), |kept| {
            kept.recorder = recorder;
            Ok(())
        })?;
        Ok(Self { kept, before_tick, notice, backend })
    }

    fn take_notice(&self) -> Option<String> {
        self.notice.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    fn tick<'py>(&self, request: Object<'py>) -> PyResult<Object<'py>> {
        let (py, request) = (request.py(), PerceiveRequest::from_py(&request).raise()?);
        let response = self.kept.take(py, |kept| {
            let noted =
                kept.recorder.as_ref().map(|it| it.note(&request, None)).transpose().raise()?;
            let response = match &self.backend.get().0 {
                Target::Local(engine) => self.tick_here(py, engine, kept, request),
                Target::Remote(remote) => py.detach(|| {
                    let (client, runtime) = &*remote.connection().raise()?;
                    remote.wait(runtime, kept.own_stream().tick(client, request))
                }),
            }?;
            if let Some((recorder, noted)) = kept.recorder.as_mut().zip(noted) {
                let ending = recorder.write(noted, &response);
                *self.notice.lock().unwrap_or_else(PoisonError::into_inner) = ending;
            }
            Ok(response)
        });
        response?.into_py(py)
    }

    fn state<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let before_tick = self.before_tick().upgrade();
        let state = match before_tick {
            Some(before) => py.detach(|| before.state()),
            None => self.kept.take(py, |kept| {
                py.detach(|| match &self.backend.get().0 {
                    Target::Local(_) => Ok(kept.local.session().state()),
                    Target::Remote(remote) => {
                        let (client, runtime) = &*remote.connection().raise()?;
                        remote.wait(runtime, kept.own_stream().state(client))
                    }
                })
            })?,
        };
        state.into_py(py)
    }
}
