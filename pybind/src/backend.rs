//! Where calls go: to an engine in this process, or to a server.

use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;

use limen_core::per_process::PerProcess;
use limen_core::reflect::Within;
use limen_core::{Engine, Frame, Limits};
use limen_proto::{Call, Client, ClientSettings, Failure, call, each_call};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use tokio::runtime::Runtime;

use crate::convert::{Convert, Object};
use crate::errors::Raise;
use crate::heap::keep_freed_memory;
use crate::signals::{interruptible, run_to_end};

pub enum Target {
    Local(Engine),
    Remote(Remote),
}

pub struct Remote {
    settings: ClientSettings,
    connection: PerProcess<(Client, Runtime)>,
}

impl Remote {
    pub fn connection(&self) -> Result<Arc<(Client, Runtime)>, Failure> {
        self.connection.get_or_make(|| {
            let runtime =
                tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
            let runtime = runtime.map_err(|error| Failure::Unavailable(error.to_string()))?;
            Ok((runtime.block_on(async { Client::new(&self.settings) })?, runtime))
        })
    }

    fn call<C: Call>(&self, request: C::Request) -> PyResult<C::Response> {
        let connection = self.connection().raise()?;
        let (client, runtime) = &*connection;
        self.wait(runtime, client.call::<C>(request))
    }

    pub fn wait<T>(
        &self,
        runtime: &Runtime,
        answer: impl Future<Output = Result<T, Failure>>,
    ) -> PyResult<T> {
        let mut outcome = Err(Failure::Unavailable(String::new()));
        run_to_end(runtime, pin!(async { outcome = answer.await }))?;
        outcome
            .map_err(|failure| match failure {
                Failure::Unavailable(cause) => Failure::Unavailable(format!(
                    "no answer from {}: {cause}",
                    self.settings.address
                )),
                other => other,
            })
            .raise()
    }
}

#[pyclass(frozen, module = "limen._native")]
pub struct Backend(pub Target);

impl Backend {
    fn run<'py, C: Call<Request: Convert, Response: Convert>>(
        &self,
        request: &Object<'py>,
    ) -> PyResult<Object<'py>> {
        let (py, request) = (request.py(), C::Request::from_py(request).raise()?);
        let response = py.detach(move || match &self.0 {
            Target::Local(engine) => interruptible(|| C::run(engine, &request))?.raise(),
            Target::Remote(remote) => remote.call::<C>(request),
        });
        response?.into_py(py)
    }
}

#[pymethods]
impl Backend {
    #[staticmethod]
    fn local(
        frame: Object,
        threads: Object,
        limits: Object,
        cache_dir: Option<PathBuf>,
    ) -> PyResult<Self> {
        Frame::from_py(&frame).within("frame").raise()?;
        let threads = Option::from_py(&threads).within("threads").raise()?;
        let limits = Limits::from_py(&limits).within("limits").raise()?;
        let engine = limen_host::engine(threads, limits, cache_dir.as_deref()).raise()?;
        keep_freed_memory();
        Ok(Self(Target::Local(engine)))
    }

    #[staticmethod]
    fn remote(frame: Object, settings: Object) -> PyResult<Self> {
        Frame::from_py(&frame).within("frame").raise()?;
        fn field<T: Convert>(settings: &Object, name: &str) -> PyResult<T> {
            T::from_py(&settings.get_item(name)?).within(name).raise()
        }
        let settings = ClientSettings {
            address: field(&settings, "address")?,
            token: field(&settings, "token")?,
            ca: field(&settings, "ca")?,
            certificate: field(&settings, "certificate")?,
            key: field(&settings, "key")?,
            timeout_s: field(&settings, "timeout")?,
            retries: field(&settings, "retries")?,
        };
        let remote = Remote { settings, connection: PerProcess::default() };
        remote.connection().raise()?;
        Ok(Self(Target::Remote(remote)))
    }

    /// Takes the fields of a request, and gives those of its response.
    fn call<'py>(&self, method: &str, request: Object<'py>) -> PyResult<Object<'py>> {
        macro_rules! dispatch {
            ($($name:ident $method:ident($core:ident, $wire:ident) -> $response:ident $(, $scenes:ident)?;)*) => {
                match method {
                    $(stringify!($method) => self.run::<call::$name>(&request),)*
                    _ => Err(PyKeyError::new_err(method.to_owned())),
                }
            };
        }
        each_call!(dispatch)
    }
}
