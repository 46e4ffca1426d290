//! Lets Ctrl-C end a call. Python runs its signal handlers only when the main thread asks it to.

use std::cell::Cell;
use std::pin::Pin;
use std::rc::Rc;
use std::time::{Duration, Instant};

use limen_core::workers::Cancellation;
use pyo3::prelude::*;
use tokio::runtime::Runtime;

/// How soon a signal is noticed.
const SIGNAL_CHECK: Duration = Duration::from_millis(100);

/// Waits for a server, unless a signal handler raises.
pub fn run_to_end(runtime: &Runtime, mut work: Pin<&mut dyn Future<Output = ()>>) -> PyResult<()> {
    while runtime.block_on(async { tokio::time::timeout(SIGNAL_CHECK, &mut work).await }).is_err() {
        Python::attach(|py| py.check_signals())?;
    }
    Ok(())
}

/// Computes in this process, unless a signal handler raises.
pub fn interruptible<T>(job: impl FnOnce() -> T) -> PyResult<T> {
    let raised = Rc::new(Cell::new(None));
    let outcome = Cancellation::watching(watch(Rc::clone(&raised)), job);
    match raised.take() {
        Some(exception) => Err(exception),
        None => Ok(outcome.expect("only an exception stops the job")),
    }
}

fn watch(raised: Rc<Cell<Option<PyErr>>>) -> impl Fn() -> bool {
    let next_check = Cell::new(Some(Instant::now() + SIGNAL_CHECK));
    move || {
        if next_check.get().is_none_or(|due| Instant::now() < due) {
            return false;
        }
        next_check.set(None);
        match Python::attach(|py| py.check_signals().and_then(|()| is_main_thread(py))) {
            Ok(true) => next_check.set(Some(Instant::now() + SIGNAL_CHECK)),
            // Other threads get no signals, and would wait for the GIL in vain.
            Ok(false) => {}
            Err(exception) => {
                raised.set(Some(exception));
                return true;
            }
        }
        false
    }
}

fn is_main_thread(py: Python) -> PyResult<bool> {
    let threading = py.import("threading")?;
    threading
        .call_method0("main_thread")?
        .getattr("ident")?
        .eq(threading.call_method0("get_ident")?)
}
