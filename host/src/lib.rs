//! What the programs that host the core share: reading requests, and the files that they keep.
//! It needs neither tonic nor tokio.
//!
//! The Rust items here are internal to Limen.

mod cache_dir;
mod engine;
mod json;
mod recording;
mod rows;
mod schema;

pub use cache_dir::open_cache_dir;
pub use engine::engine;
pub use json::to_protobuf;
pub use recording::{Allowance, Recorder, RecordingFolder, Replay, ReplayedTick};
pub use rows::{json_exceeds, protobuf_exceeds};
