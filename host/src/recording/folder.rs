//! A server's recordings, with a file for each run.
//!
//! A stream is a run. So is a chain of unary calls, each of which sends the state that the one before
//! it was given.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use limen_core::{Engine, PerceiveRequest, PerceiveResponse, Result};

use super::recorder::{Allowance, Recorder};

/// When more chains than this are open, the one that has waited longest is closed.
const MOST_CHAINS: usize = 64;
/// What a file takes on the disk, however short it is.
const BLOCK_BYTES: usize = 4096;

/// The length of a state, and the checksum that it ends in.
type StateKey = (usize, Option<[u8; 4]>);

fn key_of(state: &[u8]) -> StateKey {
    (state.len(), state.last_chunk().copied())
}

/// It names its files `run-000001.limen` and so on, and never replaces one.
pub struct RecordingFolder {
    path: PathBuf,
    allowance: Allowance,
    last_number: AtomicU64,
    /// Whether the last attempt to start a file failed, which is then not logged again.
    is_failing: AtomicBool,
    /// By the state that each would go on from, the latest last.
    chains: Mutex<VecDeque<(StateKey, Recorder)>>,
}

impl RecordingFolder {
    /// The recordings that it makes take at most `most_bytes` together.
    pub fn open(path: &Path, most_bytes: u64) -> io::Result<Self> {
        fs::create_dir_all(path)?;
        let (last_number, is_failing, chains) = Default::default();
        let allowance = Allowance::new(most_bytes);
        Ok(Self { path: path.into(), allowance, last_number, is_failing, chains })
    }

    fn create(&self) -> io::Result<Recorder> {
        if !self.allowance.take(BLOCK_BYTES + Recorder::least_bytes()) {
            return Err(io::Error::other("the recordings have reached their cap"));
        }
        loop {
            let number = self.last_number.fetch_add(1, Relaxed) + 1;
            let path = self.path.join(format!("run-{number:06}.limen"));
            match File::create_new(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                file => {
                    tracing::info!(file = ?path, "recording a run");
                    return Recorder::start(file?, path, self.allowance.clone());
                }
            }
        }
    }

    /// Answers a tick of the run that `recorder` holds. It gets a file at its first answered tick.
    pub fn record(
        &self,
        recorder: &mut Option<Recorder>,
        engine: &Engine,
        request: &PerceiveRequest,
        tick: impl FnOnce() -> Result<PerceiveResponse>,
    ) -> Result<PerceiveResponse> {
        let noted = Recorder::note_for(recorder.as_ref(), request, Some(engine))?;
        let reply = tick()?;
        if recorder.is_none() && !noted.is_empty() {
            let created = self.create();
            if let (Err(error), false) = (&created, self.is_failing.swap(created.is_err(), Relaxed))
            {
                tracing::warn!(folder = ?self.path, %error, "cannot record a run");
            }
            *recorder = Some(created.unwrap_or_else(|_| Recorder::ended()));
        }
        if let Some(ending) = recorder.as_mut().and_then(|it| it.write(noted, &reply)) {
            tracing::warn!("{ending}");
        }
        Ok(reply)
    }

    fn chains(&self) -> MutexGuard<'_, VecDeque<(StateKey, Recorder)>> {
        self.chains.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Answers a unary call.
    pub fn perceive(&self, engine: &Engine, request: &PerceiveRequest) -> Result<PerceiveResponse> {
        let mut key = key_of(&request.state);
        let mut recorder = {
            let mut chains = self.chains();
            let index = chains.iter().rposition(|(last, _)| *last == key);
            index.and_then(|index| chains.remove(index)).map(|(_, recorder)| recorder)
        };
        let mut continued = None;
        if recorder.is_some() {
            continued.insert(request.clone()).state = Vec::new();
        }
        let recorded = continued.as_ref().unwrap_or(request);
        let outcome = self.record(&mut recorder, engine, recorded, || engine.perceive(request));
        if let Ok(reply) = &outcome {
            key = key_of(&reply.state);
        }
        let mut chains = self.chains();
        chains.extend(recorder.map(|recorder| (key, recorder)));
        if chains.len() > MOST_CHAINS {
            chains.pop_front();
        }
        outcome
    }
}
