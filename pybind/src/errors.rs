//! Errors as Python exceptions.

use limen_core::Error;
use limen_proto::Failure;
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

pub trait Raise<T> {
    fn raise(self) -> PyResult<T>;
}

impl<T, E: Into<Failure>> Raise<T> for Result<T, E> {
    fn raise(self) -> PyResult<T> {
        self.map_err(|error| exception_for(error.into()))
    }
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
