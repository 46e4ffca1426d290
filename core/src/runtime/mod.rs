//! Threads, cancellation and forks. Nothing here changes a result.

pub mod cancellation;
pub mod per_process;
pub mod workers;
