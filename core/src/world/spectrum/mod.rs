//! What sounds are made of: third-octave spectra from numbers, presets, impacts or recordings.

mod emission;
mod impact;
mod measure;
mod presets;

pub use emission::{Emission, Spectrum, Tone};
pub use impact::Impact;
pub use measure::{MeasureSpectrumRequest, MeasureSpectrumResponse, measure_spectrum};
