//! An engine in the caller's process, from the options that Python and C give.

use std::num::NonZeroUsize;
use std::path::Path;

use limen_core::reflect::{Within, invalid};
use limen_core::{Engine, Limits, Result};

use crate::cache_dir::open_cache_dir;

const MOST_THREADS: u32 = 1024;

/// By default it has a thread for each core, and keeps nothing on disk.
pub fn engine(threads: Option<u32>, limits: Limits, cache_dir: Option<&Path>) -> Result<Engine> {
    if let Some(threads) = threads.filter(|it| !(1..=MOST_THREADS).contains(it)) {
        let problem = invalid(format_args!("must be from 1 to {MOST_THREADS}, not {threads}"));
        return Err(problem).within("threads");
    }
    let archive = cache_dir.map(open_cache_dir).transpose().map_err(invalid).within("cache_dir")?;
    let threads = threads.and_then(|threads| NonZeroUsize::new(threads as usize));
    Ok(Engine::with_archive(threads, limits, archive))
}
