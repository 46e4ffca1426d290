//! Writes one run to one file, a tick at a time, so that a crash loses no tick that was answered.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use limen_core::reflect::{Within, invalid};
use limen_core::{Engine, Error, PerceiveRequest, PerceiveResponse, Result};
use limen_proto::{Wire, v1};
use prost::Message;

use super::format::{Entry, header};

const DIGEST_LENGTH: usize = 64;

/// The bytes that some recordings may still take between them.
#[derive(Clone)]
pub struct Allowance(Arc<AtomicU64>);

impl Allowance {
    /// The cap where none is given.
    pub const DEFAULT_BYTES: u64 = 1 << 30;

    /// Of this many bytes.
    pub fn new(bytes: u64) -> Self {
        Self(Arc::new(bytes.into()))
    }

    /// Whether there was room. Once there is not, there never is again.
    pub(super) fn take(&self, bytes: usize) -> bool {
        let left = self.0.update(Relaxed, Relaxed, |left| left.saturating_sub(bytes as u64));
        left >= bytes as u64
    }
}

/// A recording that is being written. A full disk or cap ends the recording, and never a tick.
pub struct Recorder {
    path: PathBuf,
    /// None once it has ended.
    file: Option<File>,
    /// A forked child must not write between its parent's ticks.
    process: u32,
    allowance: Allowance,
    /// The digests of the scenes that it holds.
    scenes: HashSet<String>,
}

/// A request as it will be written, with the scenes that are new, should it be answered.
pub struct Unanswered(Vec<Entry>);

impl Unanswered {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// What ends a recording that has reached its cap.
fn last_entry() -> Vec<u8> {
    let mut bytes = Vec::new();
    Entry { is_full: true, ..Entry::default() }.append_to(&mut bytes);
    bytes
}

impl Recorder {
    /// For a session's options `record` and `record_bytes`. A file that is there is replaced.
    pub fn create(path: &Path, most_bytes: Option<u64>) -> Result<Self> {
        let allowance = Allowance::new(most_bytes.unwrap_or(Allowance::DEFAULT_BYTES));
        if !allowance.take(Self::least_bytes()) {
            let problem = invalid(format_args!("must be at least {}", Self::least_bytes()));
            return Err(problem).within("record_bytes");
        }
        File::create(path)
            .and_then(|file| Self::start(file, path.into(), allowance))
            .map_err(|error| invalid(format_args!("cannot write {}: {error}", path.display())))
            .within("record")
    }

    /// Those of a recording with no ticks, which the caller of `start` has taken from the allowance.
    pub(super) fn least_bytes() -> usize {
        header().len() + last_entry().len()
    }

    pub(super) fn start(mut file: File, path: PathBuf, allowance: Allowance) -> io::Result<Self> {
        file.write_all(&header())?;
        let (process, scenes) = (std::process::id(), HashSet::new());
        Ok(Self { path, file: Some(file), process, allowance, scenes })
    }

    /// For a run that could not be given a file.
    pub(super) fn ended() -> Self {
        let (path, scenes) = Default::default();
        Self { path, file: None, process: 0, allowance: Allowance::new(0), scenes }
    }

    fn is_open(&self) -> bool {
        self.file.is_some() && self.process == std::process::id()
    }

    /// Call it before the tick. A scene that is named only by its digest is looked for in `engine`.
    /// If its source is not there, the error asks the caller to send it again.
    pub fn note(&self, request: &PerceiveRequest, engine: Option<&Engine>) -> Result<Unanswered> {
        Self::note_for(Some(self), request, engine)
    }

    /// The same, where the recording may have yet to start.
    pub(super) fn note_for(
        recorder: Option<&Self>,
        request: &PerceiveRequest,
        engine: Option<&Engine>,
    ) -> Result<Unanswered> {
        // Such a tick only asks for the state.
        let is_idle = request.agents.is_empty()
            && request.state.is_empty()
            && request.sounds.is_empty()
            && request.environment.lights.is_empty();
        if is_idle || !recorder.is_none_or(Self::is_open) {
            return Ok(Unanswered(Vec::new()));
        }
        let (mut request, mut entries, mut unknown) = (request.clone(), Vec::new(), Vec::new());
        let mut met = HashSet::new();
        for placed in &mut request.scenes {
            let given = placed.scene.take();
            if let Some(scene) = &given {
                placed.digest = scene.digest(request.frame).into();
            }
            let digest = &placed.digest;
            let is_held = recorder.is_some_and(|it| it.scenes.contains(digest));
            // The tick itself refuses what is no digest.
            if digest.len() != DIGEST_LENGTH || is_held || !met.insert(digest.clone()) {
                continue;
            }
            match given.or_else(|| engine?.scene_source(digest)) {
                Some(scene) => {
                    let source: v1::SceneSource = scene.source().clone().into_wire();
                    let (scene, digest) = (Some(source.encode_to_vec()), digest.clone());
                    entries.push(Entry { scene, digest, ..Entry::default() });
                }
                None => unknown.push(digest.clone()),
            }
        }
        if !unknown.is_empty() {
            return Err(Error::UnknownScenes(unknown));
        }
        let wire: v1::PerceiveRequest = request.into_wire();
        entries.push(Entry { tick: Some(wire.encode_to_vec()), ..Entry::default() });
        Ok(Unanswered(entries))
    }

    /// Call it once the tick is answered. If that ends the recording, it gives the reason, once.
    pub fn write(&mut self, noted: Unanswered, reply: &PerceiveResponse) -> Option<String> {
        let (Unanswered(mut entries), file) = (noted, self.file.as_mut()?);
        entries.last_mut()?.fingerprint = limen_core::undo::fingerprint(reply);
        let mut bytes = Vec::new();
        entries.iter().for_each(|entry| entry.append_to(&mut bytes));
        let has_room = bytes.len() <= u32::MAX as usize && self.allowance.take(bytes.len());
        let reason = match file.write_all(&if has_room { bytes } else { last_entry() }) {
            Ok(()) if has_room => {
                self.scenes.extend(entries.into_iter().map(|entry| entry.digest));
                return None;
            }
            Ok(()) => "it has reached its cap".into(),
            Err(error) => error.to_string(),
        };
        self.file = None;
        Some(format!("the recording {} has ended: {reason}", self.path.display()))
    }
}
