//! The Speech Intelligibility Index of ANSI S3.5-1997, by its third-octave procedure.

use std::array::from_fn;
use std::f64::consts::LN_10;
use std::sync::LazyLock;

use crate::hearing::ear::{BINAURAL_ADVANTAGE_DB, Release, Sensitivity, frontal_gain};
use crate::math::bands::{Bands, SILENCE_DB, power, product};
use crate::math::exp_log::{logarithms, powers};
use crate::math::table::{number, table};

const BAND_OF_160_HZ: usize = 9;
const SPEECH_BANDS: usize = 18;
/// From the top of one band to the middle of the next: lg 0.89 and a tenth of a decade.
const EDGE_TO_CENTRE_DECADES: f64 = 0.0494;

/// One row of the standard's Table 3. Levels are per hertz, in a frontal free field.
struct SpeechBand {
    index: usize,
    importance: f64,
    /// From power at the cochlea to that field's power per hertz.
    to_field: f64,
    width_db: f64,
    normal_speech_db: f64,
    internal_noise_db: f64,
}

static TABLE: LazyLock<[SpeechBand; SPEECH_BANDS]> = LazyLock::new(|| {
    let (speech, bands) = (table!("speech"), table!("speech_bands"));
    let cell = |row: &[&str], column: usize| number(row[column]);
    from_fn(|n| {
        let (index, width_db) = (BAND_OF_160_HZ + n, cell(&speech.rows[n], 1));
        SpeechBand {
            index,
            importance: cell(&bands.rows[n], 1),
            to_field: power(-width_db) / frontal_gain()[index],
            width_db,
            normal_speech_db: cell(&speech.rows[n], 2),
            internal_noise_db: cell(&bands.rows[n], 2),
        }
    })
});

/// From the power of speech and of all else at the two cochleas. Each band takes the better ear,
/// with as much of the noise as the `release` leaves.
pub fn intelligibility(
    sensitivity: &Sensitivity,
    speech: &[Bands; 2],
    noise: &[Bands; 2],
    release: &Release,
) -> f64 {
    let shares = release.in_bands();
    let [left, right] =
        [0, 1].map(|ear| audibilities(sensitivity, &speech[ear], &product(&noise[ear], &shares)));
    let shares = TABLE.iter().enumerate().map(|(n, band)| band.importance * left[n].max(right[n]));
    shares.sum::<f64>().min(1.0)
}

/// A value for each band of the standard.
type SpeechBands = [f64; SPEECH_BANDS];

fn levels_db(powers: &SpeechBands) -> SpeechBands {
    logarithms(powers).map(|log| (log * (10.0 / LN_10)).clamp(SILENCE_DB, -SILENCE_DB))
}

/// The share of each band's speech cues that one ear can use.
fn audibilities(sensitivity: &Sensitivity, speech: &Bands, noise: &Bands) -> SpeechBands {
    let table = &*TABLE;
    let [speech, noise]: [SpeechBands; 2] = [speech, noise]
        .map(|it| from_fn(|n| it[table[n].index] * table[n].to_field * sensitivity.gain));
    let (speech_db, noise_db) = (levels_db(&speech), levels_db(&noise));
    // Speech masks itself from 24 dB below, and each band masks those above it.
    let masker_db: SpeechBands = from_fn(|n| noise_db[n].max(speech_db[n] - 24.0));
    let db_per_decade: SpeechBands =
        from_fn(|n| 3.32 * (-80.0 + 0.6 * (masker_db[n] + table[n].width_db)));
    let next: SpeechBands =
        powers(&from_fn(|n| masker_db[n] + db_per_decade[n] * EDGE_TO_CENTRE_DECADES), 0.0);
    // Beyond 130 dB or so the formula would have masking grow with distance.
    let per_band = powers(&db_per_decade.map(|db| db.min(0.0) / 10.0), 0.0);
    let (mut masked, mut spread) = (noise, next);
    for apart in 1..SPEECH_BANDS {
        for ((masked, spread), fall) in masked[apart..].iter_mut().zip(&mut spread).zip(&per_band) {
            *masked += *spread;
            *spread *= fall;
        }
    }
    let mut masked_db = levels_db(&masked);
    masked_db[0] = masker_db[0];
    from_fn(|n| {
        let band = &table[n];
        let internal_db =
            band.internal_noise_db + sensitivity.loss_db[band.index] - BINAURAL_ADVANTAGE_DB;
        let audible = (speech_db[n] - masked_db[n].max(internal_db) + 15.0) / 30.0;
        let undistorted = 1.0 - (speech_db[n] - band.normal_speech_db - 10.0) / 160.0;
        audible.clamp(0.0, 1.0) * undistorted.clamp(0.0, 1.0)
    })
}
