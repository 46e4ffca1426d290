//! `limen._native`: converts between Python and the core, releases the GIL and delegates.

mod backend;
mod convert;
mod errors;
mod heap;
mod lookalikes;
mod numbers;
mod records;
mod replay;
mod rows;
mod scene;
mod session;
mod signals;
mod turns;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use limen_core::reflect::Within;
    use limen_core::{Material, Medium, Spectrum};
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::backend::Backend;
    use crate::convert::{Convert, Object};
    use crate::errors::Raise;
    #[pymodule_export]
    use crate::lookalikes::is_bytes;
    #[pymodule_export]
    use crate::records::{check, make_rows, replace_columns, restore_rows};
    #[pymodule_export]
    use crate::replay::Replay;
    #[pymodule_export]
    use crate::rows::Rows;
    #[pymodule_export]
    use crate::scene::{Placement, Scene, buffer_names};
    #[pymodule_export]
    use crate::session::Session;

    #[pyfunction]
    fn version() -> &'static str {
        env!("CARGO_PKG_VERSION")
    }

    #[pyfunction]
    fn bands() -> [f64; 31] {
        Spectrum::bands()
    }

    #[pyfunction]
    fn presets() -> Vec<&'static str> {
        Spectrum::presets()
    }

    #[pyfunction]
    fn materials() -> Vec<&'static str> {
        Material::names()
    }

    #[pyfunction]
    fn media() -> Vec<&'static str> {
        Medium::names()
    }

    /// A spectrum's band levels, overall level and duration.
    #[pyfunction]
    fn resolve_spectrum(fields: Object) -> PyResult<([f64; 31], Option<f64>, Option<f64>)> {
        let resolve = |spectrum: Spectrum| {
            let resolved = spectrum.resolved()?;
            Ok((spectrum.band_levels()?, resolved.level, resolved.duration))
        };
        Spectrum::from_py(&fields).and_then(resolve).within("spectrum").raise()
    }

    #[pyfunction]
    fn noise<'py>(
        slope: f64,
        level: Object<'py>,
        low: Object<'py>,
        high: Object<'py>,
    ) -> PyResult<Object<'py>> {
        let number = |value, name| f64::from_py(value).within(name);
        let make = || {
            Spectrum::noise(
                slope,
                number(&level, "level")?,
                number(&low, "low")?,
                number(&high, "high")?,
            )
        };
        make().within("spectrum").raise()?.into_py(level.py())
    }

    /// Runs the server's command line, and gives its exit code.
    #[pyfunction]
    fn serve(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| limen_server::run("limen serve", arguments))
    }
}
