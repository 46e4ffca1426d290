//! Ticks whose state stays where it is computed: in this process, or on a stream to a server.

use std::sync::{Mutex, PoisonError};

use limen_core::{PerceiveRequest, PerceiveResponse};
use limen_proto::Stream;
use pyo3::prelude::*;

use crate::backend::{Backend, Target};
use crate::convert::{Convert, Object};
use crate::errors::Raise;

#[derive(Default)]
struct Kept {
    local: limen_core::Session,
    remote: Stream,
    /// The process that opened the stream.
    process: u32,
}

impl Kept {
    fn leave_inherited_stream(&mut self) {
        if std::mem::replace(&mut self.process, std::process::id()) != std::process::id() {
            self.remote.abandon_connection();
        }
    }

    fn tick(
        &mut self,
        target: &Target,
        request: PerceiveRequest,
        checkpoint: bool,
    ) -> PyResult<PerceiveResponse> {
        match target {
            Target::Local(engine) => {
                let mut response = engine.advance(&mut self.local, &request).raise()?;
                if checkpoint {
                    response.state = self.local.state();
                }
                Ok(response)
            }
            Target::Remote(remote) => {
                self.leave_inherited_stream();
                let connection = remote.connection().raise()?;
                let (client, runtime) = &*connection;
                remote.wait(runtime, self.remote.tick(client, request, checkpoint))
            }
        }
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        self.leave_inherited_stream();
    }
}

#[pyclass(frozen, module = "limen._native")]
pub struct Session {
    kept: Mutex<Kept>,
    backend: Py<Backend>,
}

#[pymethods]
impl Session {
    #[new]
    fn new(backend: Py<Backend>) -> Self {
        Self { kept: Mutex::default(), backend }
    }

    fn tick<'py>(&self, request: Object<'py>, checkpoint: bool) -> PyResult<Object<'py>> {
        let (py, request) = (request.py(), PerceiveRequest::from_py(&request).raise()?);
        let tick = || {
            self.kept.lock().unwrap_or_else(PoisonError::into_inner).tick(
                &self.backend.get().0,
                request,
                checkpoint,
            )
        };
        py.detach(tick)?.into_py(py)
    }
}
