//! The folder that keeps surveys from run to run, for the server and for engines in process.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use limen_core::Archive;

struct CacheDir {
    path: PathBuf,
    /// Whether the last write failed. A full disk is worth one line of the log, not one a tile.
    is_failing: AtomicBool,
}

/// An archive with a file for each entry, in a folder that is created if need be.
pub fn open_cache_dir(path: &Path) -> Result<Arc<dyn Archive>, String> {
    fs::create_dir_all(path)
        .map_err(|error| format!("cannot create the folder {}: {error}", path.display()))?;
    Ok(Arc::new(CacheDir { path: path.to_owned(), is_failing: AtomicBool::new(false) }))
}

impl CacheDir {
    /// Other processes see the whole file or none. It is not flushed to the disk, since the core
    /// rebuilds an entry that a power cut has damaged.
    fn replace(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        // The folder may have been deleted since the start.
        fs::create_dir_all(&self.path)?;
        // The library's own way to create it would keep other users from reading it.
        let mut file = tempfile::Builder::new().make_in(&self.path, |it| File::create_new(it))?;
        file.write_all(bytes)?;
        file.persist(self.path.join(name))?;
        Ok(())
    }
}

impl Archive for CacheDir {
    fn read(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.path.join(name)).ok()
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        let written = self.replace(name, bytes);
        let was_failing = self.is_failing.swap(written.is_err(), Relaxed);
        if let (Err(error), false) = (written, was_failing) {
            tracing::warn!(folder = ?self.path, %error, "cannot write to the cache's folder");
        }
    }
}
