//! Errors as Python exceptions.

use std::cell::Cell;

use limen_core::Error;
use limen_proto::Failure;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

mod exception {
    pyo3::import_exception!(limen, Error);
    pyo3::import_exception!(limen, InvalidInput);
    pyo3::import_exception!(limen, LimitExceeded);
    pyo3::import_exception!(limen, Unavailable);
    pyo3::import_exception!(limen, Overloaded);
    pyo3::import_exception!(limen, DeadlineExceeded);
    pyo3::import_exception!(limen, Unauthenticated);
}

thread_local! {
    static INTERRUPTION: Cell<Option<PyErr>> = const { Cell::new(None) };
}

/// A conversion takes an exception to mean that a value has another form. Ctrl-C can land in any
/// Python code that it runs, so that is set aside, for the next [`Raise::raise`].
pub fn keep_interruption(error: &PyErr) {
    Python::attach(|py| {
        if !error.is_instance_of::<PyException>(py) {
            INTERRUPTION.set(Some(error.clone_ref(py)));
        }
    });
}

pub trait Raise<T> {
    fn raise(self) -> PyResult<T>;
}

impl<T, E: Into<Failure>> Raise<T> for Result<T, E> {
    fn raise(self) -> PyResult<T> {
        match INTERRUPTION.take() {
            Some(interruption) => Err(interruption),
            None => self.map_err(|error| exception_for(error.into())),
        }
    }
}

/// A `limen.Error` of no narrower kind.
pub fn plain_error(message: &'static str) -> PyErr {
    exception::Error::new_err(message)
}

fn exception_for(failure: Failure) -> PyErr {
    match failure {
        // A field at the top of a request has nothing before its name.
        Failure::Refused(Error::InvalidInput(text)) => {
            exception::InvalidInput::new_err(text.trim_start_matches(": ").to_owned())
        }
        Failure::Refused(Error::LimitExceeded(text)) => exception::LimitExceeded::new_err(text),
        Failure::Refused(other) => exception::Error::new_err(other.to_string()),
        Failure::Unavailable(text) => exception::Unavailable::new_err(text),
        Failure::Overloaded(text) => exception::Overloaded::new_err(text),
        Failure::DeadlineExceeded(text) => exception::DeadlineExceeded::new_err(text),
        Failure::Unauthenticated(text) => exception::Unauthenticated::new_err(text),
    }
}
