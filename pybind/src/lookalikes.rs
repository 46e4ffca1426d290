//! Values that NumPy would read as numbers, though they are none: bytes, and masked values.

use limen_core::Result;
use limen_core::reflect::{Within, invalid};
use numpy::PyUntypedArray;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyFloat, PyList, PyMemoryView, PyTuple};

use crate::errors::keep_interruption;

type Object<'py> = Bound<'py, PyAny>;

/// No column has lists that are nested deeper, and a list may hold itself.
const DEEPEST: usize = 3;

/// A view counts if it shows bytes as they are, and not as the numbers that they encode.
#[pyfunction]
pub fn is_bytes(value: &Object) -> bool {
    let is_raw = |it: &Object| it.is_instance_of::<PyBytes>() || it.is_instance_of::<PyByteArray>();
    let shows_raw = || Ok(is_raw(&value.getattr("obj")?) && value.getattr("format")?.eq("B")?);
    is_raw(value)
        || (value.is_instance_of::<PyMemoryView>() && PyResult::unwrap_or(shows_raw(), false))
}

/// Whether there are bytes in `values` or its lists. A masked value there is an error.
pub fn holds_bytes(values: &Object) -> Result<bool> {
    search(values, DEEPEST)
}

fn search(values: &Object, depth: usize) -> Result<bool> {
    if values.is_exact_instance_of::<PyFloat>() || values.is_exact_instance_of::<PyUntypedArray>() {
        return Ok(false);
    }
    if values.is_instance_of::<PyUntypedArray>() {
        return refuse_masked(values)
            .inspect_err(keep_interruption)
            .map_err(invalid)?
            .map(|()| false);
    }
    let mut found = is_bytes(values);
    if depth > 0 && (values.is_instance_of::<PyList>() || values.is_instance_of::<PyTuple>()) {
        for (row, item) in values.try_iter().into_iter().flatten().flatten().enumerate() {
            found |= search(&item, depth - 1).within_row("", row)?;
        }
    }
    Ok(found)
}

fn refuse_masked(array: &Object) -> PyResult<Result<()>> {
    let masks = array.py().import("numpy.ma")?;
    if !masks.call_method1("is_masked", (array,))?.is_truthy()? {
        return Ok(Ok(()));
    }
    let refusal = Err(invalid("is masked; fill it, or leave its row out"));
    if array.getattr("ndim")?.eq(0)? {
        return Ok(refusal);
    }
    let rows = array.getattr("mask")?.call_method0("nonzero")?.get_item(0)?;
    Ok(refusal.within_row("", rows.get_item(0)?.extract()?))
}
