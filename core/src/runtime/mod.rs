//! Threads, cancellation and forks. Nothing here changes a result.

pub mod cancellation;
pub mod fork_safe;
pub mod per_process;
pub mod scouting;
pub mod workers;
