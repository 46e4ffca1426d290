//! Numbers and vectors, read from arrays of any dtype and memory order.

use limen_core::Result;
use limen_core::reflect::invalid;
use numpy::prelude::*;
use numpy::{Element, PyArray1, PyArrayDyn, PyUntypedArray};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::convert::{Cells, Convert, Object, expected, object_array};
use crate::errors::keep_interruption;

/// Whole floats up to here are exact.
const LARGEST_EXACT_FLOAT: f64 = (1u64 << 53) as f64;

/// Reads the shape and contents of `values` as an array of `T`, if its dtype is of one of these kinds.
/// Other values are read one by one, which finds the row at fault.
fn array<T: Element, R>(
    values: &Object,
    kinds: &[u8],
    read: impl FnOnce(&[usize], &[T]) -> Option<R>,
) -> Option<R> {
    static AS_ARRAY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let py = values.py();
    let as_array = AS_ARRAY.import(py, "numpy", "asarray").ok()?;
    let given = as_array
        .call1((values,))
        .inspect_err(keep_interruption)
        .ok()?
        .cast_into::<PyUntypedArray>()
        .ok()?;
    if !kinds.contains(&given.dtype().kind()) {
        return None;
    }
    let mut packed =
        as_array.call1((given, T::get_dtype(py), "C")).ok()?.cast_into::<PyArrayDyn<T>>().ok()?;
    if !packed.is_aligned() {
        packed = packed.call_method0("copy").ok()?.cast_into().ok()?;
    }
    read(packed.shape(), packed.try_readonly().ok()?.as_slice().ok()?)
}

fn wrong_shape<T>(wanted: &str, shape: &[usize]) -> Result<T> {
    Err(invalid(format_args!("must have the shape {wanted}, not {shape:?}")))
}

fn flat<T: Copy>(shape: &[usize], values: &[T]) -> Result<Vec<T>> {
    if shape.len() <= 1 { Ok(values.to_vec()) } else { wrong_shape("[rows]", shape) }
}

fn triples<T: Copy>(shape: &[usize], values: &[T]) -> Result<Vec<[T; 3]>> {
    match shape {
        [0] | [3] | [_, 3] => Ok(values.as_chunks().0.to_vec()),
        _ => wrong_shape("[3] or [rows, 3]", shape),
    }
}

fn whole<T: TryFrom<i128>>(value: &Object) -> Option<T> {
    let from_float = || {
        value
            .extract::<f64>()
            .ok()
            .filter(|number| number.fract() == 0.0 && number.abs() <= LARGEST_EXACT_FLOAT)
    };
    let number =
        value.extract::<i128>().ok().or_else(|| from_float().map(|number| number as i128))?;
    number.try_into().ok()
}

/// None where a value does not fit `T`.
fn whole_array<T: TryFrom<i64> + TryFrom<u64>, R>(
    values: &Object,
    read: fn(&[usize], &[T]) -> R,
) -> Option<R> {
    fn fitted<N: Copy, T: TryFrom<N>>(numbers: &[N]) -> Option<Vec<T>> {
        numbers.iter().map(|&number| number.try_into().ok()).collect()
    }
    array::<i64, R>(values, b"i", |shape, numbers| Some(read(shape, &fitted(numbers)?))).or_else(
        || array::<u64, R>(values, b"u", |shape, numbers| Some(read(shape, &fitted(numbers)?))),
    )
}

/// The methods that give numbers to Python as they are.
macro_rules! plain_output {
    () => {
        fn into_py(self, py: Python<'_>) -> PyResult<Object<'_>> {
            self.into_bound_py_any(py)
        }

        fn column_into_py<'py>(values: Cells<&Self>, py: Python<'py>) -> PyResult<Object<'py>> {
            Self::list_into_py(values.copied().collect(), py)
        }
    };
}

macro_rules! scalar_output {
    () => {
        plain_output!();

        fn list_into_py(values: Vec<Self>, py: Python<'_>) -> PyResult<Object<'_>> {
            Ok(PyArray1::from_vec(py, values).into_any())
        }
    };
}

impl Convert for f64 {
    scalar_output!();

    fn from_py(value: &Object) -> Result<Self> {
        // NumPy would drop an imaginary part with no more than a warning.
        let is_complex =
            || value.get_type().name().is_ok_and(|name| name.to_string_lossy().contains("complex"));
        let real = value.is_exact_instance_of::<pyo3::types::PyFloat>() || !is_complex();
        real.then(|| value.extract().ok()).flatten().ok_or_else(|| expected("a number", value))
    }

    fn column_from_py(values: &Object) -> Option<Result<Vec<Self>>> {
        array(values, b"fiu", |shape, values| Some(flat(shape, values)))
    }

    /// Lists of one length make a matrix.
    fn nested_column_into_py<'py>(
        lists: Cells<&Vec<Self>>,
        py: Python<'py>,
    ) -> PyResult<Object<'py>> {
        let lists: Vec<&[Self]> = lists.map(Vec::as_slice).collect();
        let width = lists.first().map_or(0, |list| list.len());
        if lists.iter().any(|list| list.len() != width) {
            return object_array(&mut lists.iter().map(|list| list.to_vec().into_py(py)), py);
        }
        Ok(PyArray1::from_vec(py, lists.concat()).reshape([lists.len(), width])?.into_any())
    }
}

impl Convert for bool {
    scalar_output!();

    fn from_py(value: &Object) -> Result<Self> {
        let from_number =
            || whole::<u8>(value).filter(|&number| number <= 1).map(|number| number == 1);
        value.extract().ok().or_else(from_number).ok_or_else(|| expected("True or False", value))
    }
}

macro_rules! whole_numbers {
    ($($type:ty { $($more:item)* })*) => {$(
        impl Convert for $type {
            scalar_output!();

            fn from_py(value: &Object) -> Result<Self> {
                whole(value).ok_or_else(|| expected(&format!("a whole number from {} to {}", Self::MIN, Self::MAX), value))
            }

            fn column_from_py(values: &Object) -> Option<Result<Vec<Self>>> {
                whole_array(values, flat)
            }

            $($more)*
        }
    )*};
}

whole_numbers! {
    u32 {}
    u64 {}
    i64 {
        /// An id that is missing reads -1.
        fn optional_column_into_py<'py>(values: Cells<&Option<Self>>, py: Python<'py>) -> PyResult<Object<'py>> {
            Self::list_into_py(values.map(|id| id.unwrap_or(-1)).collect(), py)
        }
    }
}

impl Convert for [f64; 2] {
    fn from_py(value: &Object) -> Result<Self> {
        Vec::<f64>::from_py(value)?.try_into().map_err(|_| expected("2 numbers", value))
    }

    fn into_py(self, py: Python<'_>) -> PyResult<Object<'_>> {
        self.into_bound_py_any(py)
    }
}

macro_rules! vectors {
    ($($type:ty => $array:expr,)*) => {$(
        impl Convert for [$type; 3] {
            plain_output!();

            fn from_py(value: &Object) -> Result<Self> {
                Vec::<$type>::from_py(value)?.try_into().map_err(|_| expected("3 numbers", value))
            }

            fn column_from_py(values: &Object) -> Option<Result<Vec<Self>>> {
                $array(values)
            }

            fn list_into_py(values: Vec<Self>, py: Python<'_>) -> PyResult<Object<'_>> {
                let shape = [values.len(), 3];
                Ok(PyArray1::from_vec(py, values.into_flattened()).reshape(shape)?.into_any())
            }
        }
    )*};
}

vectors! {
    f64 => |values| array(values, b"fiu", |shape, values| Some(triples(shape, values))),
    u32 => |values| whole_array(values, triples),
}
