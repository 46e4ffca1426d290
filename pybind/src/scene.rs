//! A scene that Python holds on to, so that it is converted and hashed only once.

use limen_core::reflect::Within;
use limen_core::{Frame, Limits, PlacedScene, Result, SceneSource};
use pyo3::prelude::*;

use crate::convert::{Convert, Object, expected, unwrapped};
use crate::errors::Raise;
use crate::records::{from_dict, into_dict};

#[pyclass(frozen, module = "limen._native")]
pub struct Scene(limen_core::Scene);

fn settings(frame: &Object, limits: &Object) -> PyResult<(Frame, Limits)> {
    Ok((
        Frame::from_py(frame).within("frame").raise()?,
        Limits::from_py(limits).within("limits").raise()?,
    ))
}

#[pymethods]
impl Scene {
    #[new]
    fn new(source: Object) -> PyResult<Self> {
        SceneSource::from_py(&source).map(|source| Self(source.into())).within("scene").raise()
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>,)> {
        Ok((self.0.source().clone().into_py(py)?,))
    }

    fn inspect<'py>(
        &self,
        py: Python<'py>,
        frame: Object,
        limits: Object,
    ) -> PyResult<Object<'py>> {
        let (frame, limits) = settings(&frame, &limits)?;
        py.detach(|| self.0.inspect(frame, &limits)).within("scene").raise()?.into_py(py)
    }

    /// Three rows for each triangle.
    fn corners<'py>(
        &self,
        py: Python<'py>,
        frame: Object,
        limits: Object,
    ) -> PyResult<Object<'py>> {
        let (frame, limits) = settings(&frame, &limits)?;
        py.detach(|| self.0.triangles(frame, &limits))
            .within("scene")
            .raise()?
            .into_flattened()
            .into_py(py)
    }
}

#[pyfunction]
pub fn buffer_names(file: &[u8]) -> PyResult<Vec<String>> {
    SceneSource::buffer_names(file).within("scene").raise()
}

impl Convert for limen_core::Scene {
    fn from_py(value: &Object) -> Result<Self> {
        unwrapped(value)
            .cast::<Scene>()
            .map(|scene| scene.get().0.clone())
            .map_err(|_| expected("a limen.Scene", value))
    }

    fn into_py(self, py: Python<'_>) -> PyResult<Object<'_>> {
        Ok(Bound::new(py, Scene(self))?.into_any())
    }
}

/// A placed scene that is converted only once, since a streamed level passes hundreds at each call.
#[pyclass(frozen, module = "limen._native")]
pub struct Placement(PlacedScene);

#[pymethods]
impl Placement {
    #[new]
    fn new(fields: Object) -> PyResult<Self> {
        PlacedScene::from_py(&fields).map(Self).raise()
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>,)> {
        Ok((self.0.clone().into_py(py)?,))
    }
}

impl Convert for PlacedScene {
    fn from_py(value: &Object) -> Result<Self> {
        match value.cast::<Placement>() {
            Ok(placement) => Ok(placement.get().0.clone()),
            Err(_) => from_dict(value, "of the type PlacedScene"),
        }
    }

    fn into_py(self, py: Python<'_>) -> PyResult<Object<'_>> {
        into_dict(self, py)
    }
}
