//! Stops a call that no one waits for.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static CURRENT: RefCell<Option<Cancellation>> = const { RefCell::new(None) };
    static WATCH: RefCell<Option<Watch>> = const { RefCell::new(None) };
}

/// Says whether the caller wants its call stopped.
type Watch = Rc<dyn Fn() -> bool>;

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

    /// What `job` gives, or None if it was stopped because `wants_stop` said so. That is asked at
    /// each check, and only on this thread, which is where some callers must look for signals.
    pub fn watching<R>(
        wants_stop: impl Fn() -> bool + 'static,
        job: impl FnOnce() -> R,
    ) -> Option<R> {
        struct Restore(Option<Watch>);
        impl Drop for Restore {
            fn drop(&mut self) {
                WATCH.set(self.0.take());
            }
        }
        let _outer = Restore(WATCH.replace(Some(Rc::new(wants_stop))));
        Self::default().run(job)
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

/// Whether this thread must go on checking while others do its work.
pub(super) fn is_watching() -> bool {
    WATCH.with_borrow(Option::is_some)
}

/// For long loops that do not go through the workers.
pub(crate) fn stop_if_cancelled() {
    // The watch may itself make a call, so it is not borrowed while it runs.
    if WATCH.with_borrow(Clone::clone).is_some_and(|wants_stop| wants_stop()) {
        Cancellation::current().inspect(Cancellation::cancel);
    }
    if CURRENT.with_borrow(|it| it.as_ref().is_some_and(|it| it.0.load(Ordering::Relaxed))) {
        resume_unwind(Box::new(Cancelled));
    }
}
