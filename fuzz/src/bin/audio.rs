//! Any bytes are an audio file with a finite spectrum, or are refused.
#![no_main]

use limen_core::MeasureSpectrumRequest;
use limen_fuzz::ENGINE;

libfuzzer_sys::fuzz_target!(
    // The reader turns a decoder's panic into an error. One that escapes still ends the run.
    init: drop(std::panic::take_hook()),
|file: &[u8]| {
    let mut request = MeasureSpectrumRequest::default();
    request.file = file.to_vec();
    if let Ok(measured) = ENGINE.measure_spectrum(&request) {
        assert!(measured.spectrum.levels.iter().all(|&level| level < f64::INFINITY));
    }
});
