//! Stops a call that no one waits for.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static CURRENT: RefCell<Option<Cancellation>> = const { RefCell::new(None) };
}

/// Stops a call from another thread. The call unwinds, so no part of a result can escape.
#[derive(Clone, Default)]
pub struct Cancellation(Arc<AtomicBool>);

struct Cancelled;

impl Cancellation {
    /// The one that this thread answers to, if any.
    pub(super) fn current() -> Option<Self> {
        CURRENT.with_borrow(Clone::clone)
    }

    /// Makes the call stop at its next check.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// What `job` gives, or None if it was stopped.
    pub fn run<R>(&self, job: impl FnOnce() -> R) -> Option<R> {
        match catch_unwind(AssertUnwindSafe(|| under(Some(self), job))) {
            Ok(result) => Some(result),
            Err(payload) if payload.is::<Cancelled>() => None,
            Err(panic) => resume_unwind(panic),
        }
    }
}

/// Runs `job` with `cancellation` as the one that this thread answers to.
pub(super) fn under<R>(cancellation: Option<&Cancellation>, job: impl FnOnce() -> R) -> R {
    struct Restore(Option<Cancellation>);
    impl Drop for Restore {
        fn drop(&mut self) {
            CURRENT.set(self.0.take());
        }
    }
    let _outer = Restore(CURRENT.replace(cancellation.cloned()));
    stop_if_cancelled();
    job()
}

/// For long loops that do not go through the workers.
pub(crate) fn stop_if_cancelled() {
    if CURRENT.with_borrow(|it| it.as_ref().is_some_and(|it| it.0.load(Ordering::Relaxed))) {
        resume_unwind(Box::new(Cancelled));
    }
}
