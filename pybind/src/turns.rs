//! A lock that gives an error where waiting for it would never end.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError, TryLockError};
use std::thread::{self, ThreadId};

use pyo3::prelude::*;
use pyo3::sync::MutexExt;

use crate::errors::plain_error;

/// A session's own data, which one thread uses at a time.
#[derive(Default)]
pub struct Turns<T> {
    value: Mutex<T>,
    /// These two change only under the GIL, so a fork finds them whole.
    process: AtomicU32,
    holder: Mutex<Option<ThreadId>>,
}

impl<T> Turns<T> {
    /// Waits for this thread's turn, without the GIL, and runs `job` in it.
    pub fn take<R>(&self, py: Python, job: impl FnOnce(&mut T) -> PyResult<R>) -> PyResult<R> {
        struct Leave<'a>(&'a Mutex<Option<ThreadId>>);
        impl Drop for Leave<'_> {
            fn drop(&mut self) {
                *self.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
            }
        }
        if self.process.load(Relaxed) != std::process::id() {
            if matches!(self.value.try_lock(), Err(TryLockError::WouldBlock)) {
                return Err(plain_error(
                    "this process was forked in the middle of one of this session's calls; \
                     fork between ticks, or start a new session from a saved state",
                ));
            }
            self.process.store(std::process::id(), Relaxed);
        }
        let holder = || self.holder.lock().unwrap_or_else(PoisonError::into_inner);
        if *holder() == Some(thread::current().id()) {
            return Err(plain_error("a signal handler cannot use the session that it interrupts"));
        }
        let mut value = self.value.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner);
        *holder() = Some(thread::current().id());
        let _leave = Leave(&self.holder);
        job(&mut value)
    }
}
