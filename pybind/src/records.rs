//! The core's records as dicts, and which of them make tables.

use limen_core::Result;
use limen_core::reflect::{Fields, Record, Visitor, Within, invalid};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::{Convert, Object, expected, unwrapped};
use crate::errors::Raise;
use crate::rows::{ColumnWriter, Row, Rows, bare, from_columns, with_columns};

/// Moves the values of a dict into a record.
pub struct RecordReader<'py, R> {
    /// One for each field, in order.
    values: std::vec::IntoIter<Option<Object<'py>>>,
    record: R,
    outcome: Result<()>,
}

impl<R, T: Convert> Visitor<R, T> for RecordReader<'_, R> {
    fn field(&mut self, name: &'static str, _: fn(&R) -> &T, get_mut: fn(&mut R) -> &mut T) {
        read_field(&mut self.values, name, get_mut(&mut self.record), &mut self.outcome);
    }
}

/// Moves the fields of a record into a dict.
pub struct RecordWriter<'py, R> {
    dict: Bound<'py, PyDict>,
    record: R,
    outcome: PyResult<()>,
}

impl<R, T: Convert> Visitor<R, T> for RecordWriter<'_, R> {
    fn field(&mut self, name: &'static str, _: fn(&R) -> &T, get_mut: fn(&mut R) -> &mut T) {
        write_field(&self.dict, name, get_mut(&mut self.record), &mut self.outcome);
    }
}

// These two are not inlined, so that each is compiled once for a type and not for every field.
#[inline(never)]
fn read_field<T: Convert>(
    values: &mut std::vec::IntoIter<Option<Object>>,
    name: &str,
    field: &mut T,
    outcome: &mut Result<()>,
) {
    if let (Some(Some(value)), Ok(())) = (values.next(), &outcome) {
        *outcome = T::from_py(&value).map(|value| *field = value).within(name);
    }
}

#[inline(never)]
fn write_field<T: Convert>(
    dict: &Bound<PyDict>,
    name: &str,
    field: &mut T,
    outcome: &mut PyResult<()>,
) {
    if outcome.is_ok() {
        let value = std::mem::take(field).into_py(dict.py());
        *outcome = value.and_then(|value| dict.set_item(bare(name), value));
    }
}

pub fn from_dict<'py, R: Fields<RecordReader<'py, R>>>(
    value: &Object<'py>,
    kind: &str,
) -> Result<R> {
    let values = field_values(value, R::FIELDS).ok_or_else(|| expected(kind, value))?.into_iter();
    let mut reader = RecordReader { values, record: R::default(), outcome: Ok(()) };
    R::each_field(&mut reader);
    reader.outcome.map(|()| reader.record)
}

/// What is given for each of `fields`, if `value` is or wraps a dict with no other keys.
fn field_values<'py>(value: &Object<'py>, fields: &[&str]) -> Option<Vec<Option<Object<'py>>>> {
    let dict = value.cast::<PyDict>().cloned().or_else(|_| unwrapped(value).cast_into()).ok()?;
    let mut values = vec![None; fields.len()];
    for (key, value) in dict {
        let key = key.extract::<&str>().ok()?;
        let index = fields.iter().position(|field| bare(field) == key)?;
        values[index] = Some(value).filter(|value| !value.is_none());
    }
    Some(values)
}

pub fn into_dict<'py, R: Fields<RecordWriter<'py, R>>>(
    record: R,
    py: Python<'py>,
) -> PyResult<Object<'py>> {
    let mut writer = RecordWriter { dict: PyDict::new(py), record, outcome: Ok(()) };
    R::each_field(&mut writer);
    writer.outcome.map(|()| writer.dict.into_any())
}

/// Where one record is wanted, a table of one row will do.
fn lone_row<R: Row>(value: &Object) -> Option<Result<R>> {
    Some(Rows::extract(value)?.and_then(|mut rows| match rows.len() {
        1 => Ok(rows.remove(0)),
        count => Err(invalid(format_args!("must have 1 row, not {count}"))),
    }))
}

macro_rules! as_dict {
    ($name:ident) => {
        fn from_py(value: &Object) -> Result<Self> {
            from_dict(value, concat!("of the type ", stringify!($name)))
        }

        fn into_py(self, py: Python<'_>) -> PyResult<Object<'_>> {
            into_dict(self, py)
        }
    };
}

macro_rules! records {
    (settings: $($setting:ident),*; tables: $($row:ident),*; others: $($other:ident),*;) => {
        $(impl Convert for limen_core::$other { as_dict!($other); })*
        $(
            impl Convert for limen_core::$row {
                fn from_py(value: &Object) -> Result<Self> {
                    lone_row(value).unwrap_or_else(|| from_dict(value, concat!("of the type ", stringify!($row))))
                }

                fn into_py(self, py: Python<'_>) -> PyResult<Object<'_>> {
                    into_dict(self, py)
                }

                fn column_from_py(values: &Object) -> Option<Result<Vec<Self>>> {
                    Rows::extract(values)
                }

                fn list_into_py(rows: Vec<Self>, py: Python<'_>) -> PyResult<Object<'_>> {
                    Ok(Bound::new(py, Rows::new(rows))?.into_any())
                }
            }

            impl Row for limen_core::$row {
                const KIND: &'static str = stringify!($row);

                fn column<'py>(rows: &[Self], name: &str, py: Python<'py>) -> Option<PyResult<Object<'py>>> {
                    let mut writer = ColumnWriter { rows, name, py, column: None };
                    Self::each_field(&mut writer);
                    writer.column
                }
            }
        )*

        /// A table from columns. Errors call it `name`.
        #[pyfunction]
        pub fn make_rows(kind: &str, name: &str, columns: Bound<PyDict>) -> PyResult<Rows> {
            match kind {
                $(stringify!($row) => from_columns::<limen_core::$row>(columns).within(name).raise(),)*
                _ => Err(PyKeyError::new_err(kind.to_owned())),
            }
        }

        /// A copy of a table, with other values in some columns. Errors call it `name`.
        #[pyfunction]
        pub fn replace_columns(kind: &str, name: &str, rows: Object, columns: Bound<PyDict>) -> PyResult<Rows> {
            match kind {
                $(stringify!($row) => with_columns::<limen_core::$row>(&rows, columns).within(name).raise(),)*
                _ => Err(PyKeyError::new_err(kind.to_owned())),
            }
        }

        /// A table from its pickle.
        #[pyfunction]
        pub fn restore_rows(kind: &str, dicts: Object) -> PyResult<Rows> {
            match kind {
                $(stringify!($row) => Vec::<limen_core::$row>::from_py(&dicts).map(Rows::new).raise(),)*
                _ => Err(PyKeyError::new_err(kind.to_owned())),
            }
        }

        /// Checks settings, and gives them back with every default filled in.
        #[pyfunction]
        pub fn check<'py>(kind: &str, name: &str, fields: Object<'py>) -> PyResult<Object<'py>> {
            match kind {
                $(stringify!($setting) => {
                    let checked = limen_core::$setting::from_py(&fields).and_then(|record| record.validate().map(|()| record));
                    checked.within(name).raise()?.into_py(fields.py())
                })*
                _ => Err(PyKeyError::new_err(kind.to_owned())),
            }
        }
    };
}

records! {
    settings: Environment, Material, Medium, Spectrum, PlacedScene, Limits;
    tables: Echo, Light, Task, Group, Glance, Event, Heading, Observation,
        Agent, Entity, Sound, Obstacle, Volume, PairExposure, PairLoss, Percept, Sighting,
        Hearing, Bearing, Assignment, Category, Recollection, Forgetting, Suspicion, AwarenessMeter;
    others: Environment, Material, Medium, Spectrum, Limits,
        VoluntaryGroup, PerceiveRequest, PerceiveResponse, SteerRequest, SteerResponse,
        EditStateRequest, EditStateResponse, Impact, AuralizeRequest, AuralizeResponse,
        HearingLoss, Attribute, Buffer, MaterialRule, SceneSource, SeeRequest, SeeResponse,
        HearRequest, HearResponse, LocalizeResponse, CategorizeRequest, CategorizeResponse,
        RememberRequest, RememberResponse, LoadSceneRequest, LoadSceneResponse, LineOfSightRequest,
        LineOfSightResponse, MeasureSpectrumRequest, MeasureSpectrumResponse, LocalizeAudioRequest,
        LocalizeAudioResponse, Heightmap, GroundAtRequest, GroundAtResponse, PrepareRequest,
        PrepareResponse, Work, Part, LightAtRequest, LightAtResponse, WhyRequest, WhyResponse;
}
