//! Recordings: the requests of a run, from which any of its ticks can be explained afterwards.

mod folder;
mod format;
mod recorder;
mod replay;

pub use folder::RecordingFolder;
pub use recorder::{Allowance, Recorder};
pub use replay::{Replay, ReplayedTick};
