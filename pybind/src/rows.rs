//! Tables: rows that stay in Rust, and give Python a column when it asks for one.

use std::any::Any;

use limen_core::Result;
use limen_core::reflect::{Fields, Record, Visitor, Within, invalid};
use pyo3::exceptions::{PyAttributeError, PyIndexError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::convert::{Convert, Object, object_list, read_column, unwrapped};

/// A record type that makes tables.
pub trait Row: Convert + Record + Send + Sync {
    const KIND: &'static str;

    fn column<'py>(rows: &[Self], name: &str, py: Python<'py>) -> Option<PyResult<Object<'py>>>;
}

trait Table: Any + Send + Sync {
    fn kind(&self) -> &'static str;
    fn len(&self) -> usize;
    fn names(&self) -> &'static [&'static str];
    fn column<'py>(&self, name: &str, py: Python<'py>) -> Option<PyResult<Object<'py>>>;
    fn take(&self, indices: &[usize]) -> Option<Rows>;
    fn dicts<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>>;
}

impl<R: Row> Table for Vec<R> {
    fn kind(&self) -> &'static str {
        R::KIND
    }

    fn len(&self) -> usize {
        self.len()
    }

    fn names(&self) -> &'static [&'static str] {
        R::FIELDS
    }

    fn column<'py>(&self, name: &str, py: Python<'py>) -> Option<PyResult<Object<'py>>> {
        R::column(self, name, py)
    }

    fn take(&self, indices: &[usize]) -> Option<Rows> {
        indices
            .iter()
            .map(|&index| self.get(index).cloned())
            .collect::<Option<Self>>()
            .map(Rows::new)
    }

    fn dicts<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        object_list(&mut self.iter().map(|row| row.clone().into_py(py)), py)
    }
}

#[pyclass(frozen, module = "limen._native")]
pub struct Rows(Box<dyn Table>);

impl Rows {
    pub fn new<R: Row>(rows: Vec<R>) -> Self {
        Self(Box::new(rows))
    }

    /// The rows of a table of the package, or of a list of such tables, if `value` is either.
    pub fn extract<R: Row>(value: &Object) -> Option<Result<Vec<R>>> {
        if let Ok(tables) = value.cast::<PyList>() {
            let parts: Result<Vec<Vec<R>>> =
                tables.iter().map(|table| Self::extract(&table)).collect::<Option<_>>()?;
            return Some(parts.map(|parts| parts.into_iter().flatten().collect()));
        }
        let value = unwrapped(value);
        let table = &*value.cast::<Self>().ok()?.get().0;
        let rows = (table as &dyn Any).downcast_ref::<Vec<R>>().cloned();
        Some(rows.ok_or_else(|| {
            invalid(format_args!("must hold {} rows, not {} rows", R::KIND, table.kind()))
        }))
    }
}

/// A field's name as Python knows it.
pub fn bare(name: &str) -> &str {
    name.strip_prefix("r#").unwrap_or(name)
}

/// The value of a field, unless it is missing or None.
fn given<'py>(dict: &Bound<'py, PyDict>, name: &str) -> Option<Object<'py>> {
    dict.get_item(bare(name)).ok().flatten().filter(|value| !value.is_none())
}

#[pymethods]
impl Rows {
    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn names(&self) -> Vec<&'static str> {
        self.0.names().iter().map(|name| bare(name)).collect()
    }

    fn column<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Object<'py>> {
        self.0.column(name, py).unwrap_or_else(|| Err(PyAttributeError::new_err(name.to_owned())))
    }

    fn take(&self, indices: Vec<usize>) -> PyResult<Self> {
        self.0.take(&indices).ok_or_else(|| PyIndexError::new_err("no such row"))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, Object<'py>)> {
        let arguments = (self.0.kind(), self.0.dicts(py)?).into_pyobject(py)?.into_any();
        Ok((py.import("limen._native")?.getattr("restore_rows")?, arguments))
    }
}

pub struct ColumnWriter<'a, 'py, R> {
    pub rows: &'a [R],
    pub name: &'a str,
    pub py: Python<'py>,
    pub column: Option<PyResult<Object<'py>>>,
}

impl<R, T: Convert> Visitor<R, T> for ColumnWriter<'_, '_, R> {
    fn field(&mut self, name: &'static str, get: fn(&R) -> &T, _: fn(&mut R) -> &mut T) {
        if bare(name) == self.name {
            self.column = Some(T::column_into_py(&mut self.rows.iter().map(get), self.py));
        }
    }
}

pub struct ColumnReader<'py, R> {
    columns: Bound<'py, PyDict>,
    /// One row, until a column of another length says how many there are.
    rows: Vec<R>,
    sized_by: Option<&'static str>,
    outcome: Result<()>,
}

impl<R: Clone + Default, T: Convert> Visitor<R, T> for ColumnReader<'_, R> {
    fn field(&mut self, name: &'static str, get: fn(&R) -> &T, get_mut: fn(&mut R) -> &mut T) {
        if let (Some(values), Ok(())) = (given(&self.columns, name), &self.outcome) {
            let column = read_cells(&values, &|| get(&R::default()).clone());
            self.outcome = column.and_then(|column| self.fill(name, column, get_mut)).within(name);
        }
    }
}

/// A column in which None stands for the `default`.
#[inline(never)]
fn read_cells<T: Convert>(values: &Object, default: &dyn Fn() -> T) -> Result<Vec<T>> {
    let cells = read_column::<Option<T>>(values)?;
    Ok(cells.into_iter().map(|cell| cell.unwrap_or_else(default)).collect())
}

impl<R: Clone> ColumnReader<'_, R> {
    fn fill<T: Clone>(
        &mut self,
        name: &'static str,
        column: Vec<T>,
        get_mut: fn(&mut R) -> &mut T,
    ) -> Result<()> {
        if let [value] = column.as_slice() {
            self.rows.iter_mut().for_each(|row| *get_mut(row) = value.clone());
            return Ok(());
        }
        self.resize(name, column.len())?;
        self.rows.iter_mut().zip(column).for_each(|(row, value)| *get_mut(row) = value);
        Ok(())
    }

    /// The first column of more than one value says how many rows there are.
    #[inline(never)]
    fn resize(&mut self, name: &'static str, count: usize) -> Result<()> {
        match self.sized_by {
            None => (self.rows, self.sized_by) = (vec![self.rows[0].clone(); count], Some(name)),
            Some(other) if count != self.rows.len() => {
                return Err(invalid(format_args!(
                    "has {count} rows, but {other} has {}",
                    self.rows.len()
                )));
            }
            Some(_) => {}
        }
        Ok(())
    }
}

/// Checked rows from a dict of columns. Without ids, rows are numbered.
pub fn from_columns<'py, R: Row + Fields<ColumnReader<'py, R>>>(
    columns: Bound<'py, PyDict>,
) -> Result<Rows> {
    let py = columns.py();
    let has_ids = columns.get_item("id").is_ok_and(|ids| ids.is_some_and(|ids| !ids.is_none()));
    let mut reader =
        ColumnReader { columns, rows: vec![R::default()], sized_by: None, outcome: Ok(()) };
    R::each_field(&mut reader);
    if !has_ids {
        reader.columns = PyDict::new(py);
        let numbers = numpy::PyArray1::from_iter(py, 0..reader.rows.len() as i64);
        reader.columns.set_item("id", numbers).map_err(invalid)?;
        R::each_field(&mut reader);
    }
    reader.checked()
}

/// Checked copies of `rows`, with other values in some columns.
pub fn with_columns<'py, R: Row + Fields<ColumnReader<'py, R>>>(
    rows: &Object,
    columns: Bound<'py, PyDict>,
) -> Result<Rows> {
    let rows = Rows::extract(rows).unwrap_or_else(|| Err(invalid("must be a table")))?;
    let mut reader = ColumnReader { columns, rows, sized_by: Some("the table"), outcome: Ok(()) };
    R::each_field(&mut reader);
    reader.checked()
}

impl<R: Row> ColumnReader<'_, R> {
    fn checked(self) -> Result<Rows> {
        self.outcome?;
        self.rows.iter().enumerate().try_for_each(|(row, it)| it.validate().within_row("", row))?;
        Ok(Rows::new(self.rows))
    }
}
