//! Single values and whole columns, between Python and the core's field types.

use std::collections::HashMap;

use limen_core::reflect::{Choice, Within, invalid};
use limen_core::{Error, Level, Result};
use numpy::PyArray1;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PyString};

use crate::errors::keep_interruption;
use crate::lookalikes::{holds_bytes, is_bytes};

pub type Object<'py> = Bound<'py, PyAny>;

/// The values of a column. It is `dyn`, so that a conversion is compiled once for a type, and not
/// for every field of that type.
pub type Cells<'a, T> = &'a mut dyn Iterator<Item = T>;

pub trait Convert: Clone + Default + 'static {
    fn from_py(value: &Object) -> Result<Self>;

    fn into_py(self, py: Python<'_>) -> PyResult<Object<'_>>;

    /// A whole column at once, where `values` has the usual form for one. A lone value is one row.
    fn column_from_py(_values: &Object) -> Option<Result<Vec<Self>>> {
        None
    }

    /// A column of a table.
    fn column_into_py<'py>(values: Cells<&Self>, py: Python<'py>) -> PyResult<Object<'py>> {
        object_array(&mut values.map(|value| value.clone().into_py(py)), py)
    }

    /// A list that is a field of a record.
    fn list_into_py(values: Vec<Self>, py: Python<'_>) -> PyResult<Object<'_>> {
        object_list(&mut values.into_iter().map(|value| value.into_py(py)), py)
    }

    /// A column whose values may be missing.
    fn optional_column_into_py<'py>(
        values: Cells<&Option<Self>>,
        py: Python<'py>,
    ) -> PyResult<Object<'py>> {
        object_array(&mut values.map(|value| value.clone().into_py(py)), py)
    }

    /// A column that holds a list in each row.
    fn nested_column_into_py<'py>(
        lists: Cells<&Vec<Self>>,
        py: Python<'py>,
    ) -> PyResult<Object<'py>> {
        object_array(&mut lists.map(|list| list.clone().into_py(py)), py)
    }
}

pub fn object_array<'py>(
    items: Cells<PyResult<Object<'py>>>,
    py: Python<'py>,
) -> PyResult<Object<'py>> {
    let items = items.map(|item| item.map(Bound::unbind)).collect::<PyResult<Vec<_>>>()?;
    Ok(PyArray1::from_vec(py, items).into_any())
}

pub fn object_list<'py>(
    items: Cells<PyResult<Object<'py>>>,
    py: Python<'py>,
) -> PyResult<Object<'py>> {
    Ok(PyList::new(py, items.collect::<PyResult<Vec<_>>>()?)?.into_any())
}

pub fn expected(what: &str, value: &Object) -> Error {
    let shown = value
        .repr()
        .inspect_err(keep_interruption)
        .map_or_else(|_| "that".into(), |text| text.to_string_lossy().into_owned());
    invalid(format_args!("must be {what}, not {shown:.60}"))
}

/// The package's classes keep what the core needs in `_native`.
pub fn unwrapped<'py>(value: &Object<'py>) -> Object<'py> {
    value
        .getattr_opt(pyo3::intern!(value.py(), "_native"))
        .inspect_err(keep_interruption)
        .ok()
        .flatten()
        .unwrap_or_else(|| value.clone())
}

/// Any array-like, or one value.
pub fn read_column<T: Convert>(values: &Object) -> Result<Vec<T>> {
    if !holds_bytes(values)?
        && let Some(column) = T::column_from_py(values)
    {
        return column;
    }
    let is_one = values.is_instance_of::<PyString>()
        || values.is_instance_of::<PyDict>()
        || is_bytes(values);
    match values.try_iter().inspect_err(keep_interruption) {
        Ok(items) if !is_one => {
            let mut column = Vec::new();
            for (row, item) in items.enumerate() {
                let cell = item
                    .inspect_err(keep_interruption)
                    .map_err(invalid)
                    .and_then(|item| T::from_py(&item));
                column.push(cell.within_row("", row)?);
            }
            Ok(column)
        }
        _ => Ok(vec![T::from_py(values)?]),
    }
}

impl<T: Convert> Convert for Option<T> {
    fn from_py(value: &Object) -> Result<Self> {
        if value.is_none() { Ok(None) } else { T::from_py(value).map(Some) }
    }

    fn into_py(self, py: Python<'_>) -> PyResult<Object<'_>> {
        self.map_or_else(|| Ok(py.None().into_bound(py)), |value| value.into_py(py))
    }

    fn column_from_py(values: &Object) -> Option<Result<Vec<Self>>> {
        Some(T::column_from_py(values)?.map(|column| column.into_iter().map(Some).collect()))
    }

    fn column_into_py<'py>(values: Cells<&Self>, py: Python<'py>) -> PyResult<Object<'py>> {
        T::optional_column_into_py(values, py)
    }
}

impl<T: Convert> Convert for Vec<T> {
    fn from_py(value: &Object) -> Result<Self> {
        if value.is_none() { Ok(Self::new()) } else { read_column(value) }
    }

    fn into_py(self, py: Python<'_>) -> PyResult<Object<'_>> {
        T::list_into_py(self, py)
    }

    fn column_into_py<'py>(values: Cells<&Self>, py: Python<'py>) -> PyResult<Object<'py>> {
        T::nested_column_into_py(values, py)
    }
}

impl Convert for Vec<u8> {
    fn from_py(value: &Object) -> Result<Self> {
        if let Ok(bytes) = value.cast::<PyBytes>() {
            return Ok(bytes.as_bytes().to_vec());
        }
        let view =
            pyo3::types::PyMemoryView::from(value).and_then(|view| view.call_method0("tobytes"));
        Self::from_py(&view.map_err(|_| expected("bytes", value))?)
    }

    fn into_py(self, py: Python<'_>) -> PyResult<Object<'_>> {
        Ok(PyBytes::new(py, &self).into_any())
    }
}

/// Whole numbers are taken as text too, since engines number their teams.
impl Convert for String {
    fn from_py(value: &Object) -> Result<Self> {
        if value.is_none() {
            return Ok(Self::new());
        }
        value
            .extract()
            .or_else(|_| value.extract::<i64>().map(|number| number.to_string()))
            .map_err(|_| expected("text", value))
    }

    fn into_py(self, py: Python<'_>) -> PyResult<Object<'_>> {
        self.into_bound_py_any(py)
    }

    fn column_into_py<'py>(values: Cells<&Self>, py: Python<'py>) -> PyResult<Object<'py>> {
        text_column(&mut values.map(Self::as_str), py)
    }
}

/// Rows with the same text share one string.
pub fn text_column<'py>(texts: Cells<&str>, py: Python<'py>) -> PyResult<Object<'py>> {
    let (mut made, mut last) = (HashMap::new(), ("", PyString::new(py, "").into_any()));
    object_array(
        &mut texts.map(|text| {
            // Most rows repeat the one before, which saves hashing.
            if text != last.0 {
                let object = made.entry(text).or_insert_with(|| PyString::new(py, text).into_any());
                last = (text, object.clone());
            }
            Ok(last.1.clone())
        }),
        py,
    )
}

/// A number in results; a number or a name in input.
impl Convert for Level {
    fn from_py(value: &Object) -> Result<Self> {
        if let Ok(name) = value.extract::<String>() {
            return Self::parse(&name);
        }
        let level = value.extract::<usize>().ok().and_then(|index| Self::ALL.get(index));
        level.copied().ok_or_else(|| expected("a level from 0 to 3", value))
    }

    fn into_py(self, py: Python<'_>) -> PyResult<Object<'_>> {
        self.index().into_bound_py_any(py)
    }

    fn column_into_py<'py>(values: Cells<&Self>, py: Python<'py>) -> PyResult<Object<'py>> {
        Ok(PyArray1::from_iter(py, values.map(|level| level.index() as i64)).into_any())
    }
}

/// Enums are their names.
macro_rules! choices {
    ($($name:ident),* $(,)?) => {$(
        impl Convert for limen_core::$name {
            fn from_py(value: &Object) -> limen_core::Result<Self> {
                Self::parse(&value.extract::<String>().map_err(|_| expected("a name", value))?)
            }

            fn into_py(self, py: Python<'_>) -> PyResult<Object<'_>> {
                Self::NAMES[self.index()].into_bound_py_any(py)
            }

            fn column_into_py<'py>(values: Cells<&Self>, py: Python<'py>) -> PyResult<Object<'py>> {
                text_column(&mut values.map(|value| Self::NAMES[value.index()]), py)
            }
        }
    )*};
}

choices!(
    Behaviour,
    GroupChange,
    GazeCause,
    EventKind,
    Frame,
    Weather,
    Sex,
    Shape,
    UpAxis,
    SightReason,
    HearingReason,
    Sensor,
    ForgettingReason
);
choices!(AuralizeMethod, DeafEar, Protector, StandardAudiogram);
choices!(AlertLevel, ShareBy, SuspicionCause);
