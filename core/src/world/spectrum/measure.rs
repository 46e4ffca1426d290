//! MeasureSpectrum: from an audio file to a spectrum.

use super::emission::Spectrum;
use crate::base::error::{Result, Within};
use crate::base::limits::Limits;
use crate::base::reflect::{Record, record};
use crate::formats::read_audio;
use crate::math::bands::{level_db, power};
use crate::math::welch::band_powers;

/// One pascal, the usual meaning of a sample of 1 in a calibrated recording.
const FULL_SCALE_DB: f64 = 93.979_400_086_720_38;

record! {
    /// Asks for the spectrum of a recording.
    pub struct MeasureSpectrumRequest {
        /// A WAV, AIFF, FLAC, MP3 or Ogg Vorbis file.
        file: Vec<u8>;
        /// Its mean level at 1 m, in dB SPL. Default: a sample of 1 is 1 Pa.
        level: Option<f64>;
    }
}

record! {
    /// The answer to [`MeasureSpectrumRequest`].
    pub struct MeasureSpectrumResponse {
        /// The mean band levels, with the recording's length as the duration.
        spectrum: Spectrum;
    }
}

pub fn measure_spectrum(
    request: &MeasureSpectrumRequest,
    limits: &Limits,
) -> Result<MeasureSpectrumResponse> {
    let mut spectrum = Spectrum { level: request.level, ..Spectrum::default() };
    spectrum.validate()?;
    let recording = read_audio(&request.file, limits).within("file")?;
    let powers = band_powers(&recording.channels, recording.sample_rate_hz);
    spectrum.levels =
        powers.map(|mean_square| level_db(mean_square * power(FULL_SCALE_DB))).to_vec();
    spectrum.duration = Some(recording.duration_s());
    Ok(MeasureSpectrumResponse { spectrum: spectrum.resolved()? })
}
