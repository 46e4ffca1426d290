//! Plays a recording again, for `limen replay`.

use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use limen_core::reflect::Within;
use limen_core::{Engine, Error};
use limen_host::ReplayedTick;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::{Convert, Object};
use crate::errors::Raise;
use crate::signals::interruptible;

#[pyclass(frozen, module = "limen._native")]
pub struct Replay {
    replay: Mutex<limen_host::Replay<BufReader<File>>>,
    engine: Engine,
}

impl Replay {
    fn replay(&self) -> MutexGuard<'_, limen_host::Replay<BufReader<File>>> {
        self.replay.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Replay {
    #[new]
    fn new(path: PathBuf) -> PyResult<Self> {
        let opened = File::open(&path).map_err(|error| error.to_string());
        let opened = opened.and_then(|file| limen_host::Replay::open(BufReader::new(file)));
        let named = |problem| Error::InvalidInput(format!("{}: {problem}", path.display()));
        Ok(Self { replay: opened.map_err(named).raise()?.into(), engine: Engine::default() })
    }

    /// The next tick, or None at the end. One from `start` to `until` is explained for `agents`, or
    /// for all where there are none.
    fn next<'py>(
        &self,
        start: f64,
        until: f64,
        agents: Object<'py>,
    ) -> PyResult<Option<Bound<'py, PyDict>>> {
        let (py, agents) = (agents.py(), Vec::<i64>::from_py(&agents).within("agents").raise()?);
        let explained = |time| (start..=until).contains(&time).then(|| agents.clone());
        let tick = py.detach(|| interruptible(|| self.replay().next(&self.engine, explained)))?;
        let Some(ReplayedTick { request, explained, differs, took }) = tick else {
            return Ok(None);
        };
        let tick = PyDict::new(py);
        tick.set_item("request", request.into_py(py)?)?;
        tick.set_item("reply", explained.into_py(py)?)?;
        tick.set_item("differs", differs)?;
        tick.set_item("seconds", took.as_secs_f64())?;
        Ok(Some(tick))
    }

    /// The release that wrote it, once a tick has been read.
    #[getter]
    fn release(&self, py: Python) -> String {
        py.detach(|| self.replay().release.clone())
    }

    /// Once it has ended: why that was before its run did, or None.
    #[getter]
    fn problem(&self, py: Python) -> Option<String> {
        py.detach(|| self.replay().problem.clone())
    }
}
