//! One listener's thresholds in quiet and the width of their auditory filters.

use std::ops::Range;
use std::sync::LazyLock;

use fearless_simd::{Level as SimdLevel, dispatch, f32x16, f64x8, prelude::*};

use super::filters::{Excitation, FILTER_CENTRES_HZ, FILTERS, REAL_FILTERS, Widths, erb_hz};
use super::loss::{hearing_loss_db, protection_db, working_ears};
use super::transfer::frontal_gain_db;
use super::unmasking::{Binaural, Release};
use crate::math::bands::{
    BANDS, Bands, CENTRES_HZ, HALF_BAND, band_width_hz, level_db, power, product,
};
use crate::math::curve::Curve;
use crate::math::exp_log::powers;
use crate::math::table::{number, table};
use crate::world::Agent;

/// By how much two ears hear better than one (ANSI S3.5-1997, clause 5.1.5).
pub const BINAURAL_ADVANTAGE_DB: f64 = 1.7;
/// ISO 389-7 ends at 16 kHz and 40.2 dB. This point continues its last slope.
const TOP_OF_HEARING: (f64, f64) = (25_000.0, 96.0);
/// Between the centres of two filters.
const FILTER_SPACING_CAM: f32 = 0.5;
/// The integral of the square of a normal one.
const SQUARED_FILTER_CAM: f32 = 0.625;
/// The share of a loss that is put down to the outer hair cells (Kates).
const OUTER_HAIR_CELL_SHARE: f64 = 0.8;
/// The most that they can lose. Kates's cap varies with frequency; one for all is Limen's own.
const MOST_OUTER_LOSS_DB: f64 = 50.0;

struct NormalHearing {
    log_filter_hz: [f64; FILTERS],
    log_band_hz: Bands,
    efficiency: Excitation,
    filter_floor: [f64; FILTERS],
    band_floor: Bands,
    frontal_gain: [f64; FILTERS],
    /// The filters centred in each band, or else the next one up.
    filters: [Range<usize>; BANDS],
}

static NORMAL: LazyLock<NormalHearing> = LazyLock::new(|| {
    let rows = table!("threshold").rows;
    let threshold =
        Curve::new(rows.iter().map(|row| (number(row[0]), number(row[1]))).chain([TOP_OF_HEARING]));
    let efficiency = table!("detection_efficiency").column("k_db");
    NormalHearing {
        log_filter_hz: FILTER_CENTRES_HZ.map(libm::log),
        log_band_hz: CENTRES_HZ.map(libm::log),
        efficiency: FILTER_CENTRES_HZ.map(|hz| power(efficiency.at(hz)) as f32),
        filter_floor: FILTER_CENTRES_HZ.map(|hz| power(threshold.at(hz) + frontal_gain_db(hz))),
        band_floor: CENTRES_HZ
            .map(|hz| power(threshold.at(hz) - efficiency.at(hz)) * band_width_hz(hz) / erb_hz(hz)),
        frontal_gain: FILTER_CENTRES_HZ.map(|hz| power(frontal_gain_db(hz))),
        filters: CENTRES_HZ.map(|hz| {
            let [first, end] = [hz / HALF_BAND, hz * HALF_BAND].map(|edge_hz| {
                FILTER_CENTRES_HZ[..REAL_FILTERS].partition_point(|&centre_hz| centre_hz < edge_hz)
            });
            first..end.max(first + 1)
        }),
    }
});

#[repr(C, align(64))]
pub struct Sensitivity {
    /// The excitation that is just heard in quiet, which acts as a noise inside the ear.
    floor: Excitation,
    /// How much of an independent channel each filter is.
    channel_share: Excitation,
    /// The noise inside the ear as a sound field, outside any protector.
    pub band_floor: Bands,
    /// In dB HL, with what it costs to listen with one ear.
    pub loss_db: Bands,
    /// A factor on the power of all sound.
    pub gain: f64,
    /// The share of power that gets to the left and the right ear. None where all does.
    passed: Option<[Bands; 2]>,
    pub widths: Widths,
}

/// In each band, for the filter and ear in which a sound is clearest. Both are given as the level
/// of a tone from ahead that would excite that filter as much.
pub struct Patterns {
    pub excitation_db: Bands,
    pub threshold_db: Bands,
}

impl Sensitivity {
    pub fn of(agent: &Agent) -> Self {
        let (curve, working) = (hearing_loss_db(agent), working_ears(agent));
        let is_binaural = working == [true; 2];
        let monaural_db = if is_binaural { 0.0 } else { BINAURAL_ADVANTAGE_DB };
        let normal = &*NORMAL;
        let filter_loss_db = curve.at_each(&normal.log_filter_hz);
        let loss_db = curve.at_each(&normal.log_band_hz).map(|loss_db| loss_db + monaural_db);
        let widening = filter_loss_db.map(widening);
        let worn = protection_db(agent)
            .map(|worn| powers(&worn.at_each(&normal.log_band_hz).map(|it| -it), 0.0));
        let through = worn.unwrap_or([1.0; BANDS]);
        let raised = powers(&filter_loss_db, monaural_db - agent.hearing_gain);
        let band_floor = product(&normal.band_floor, &powers(&loss_db, -agent.hearing_gain));
        Self {
            floor: product(&normal.filter_floor, &raised).map(|floor| floor as f32),
            band_floor: std::array::from_fn(|n| band_floor[n] / through[n]),
            loss_db,
            gain: power(agent.hearing_gain),
            passed: (worn.is_some() || !is_binaural)
                .then(|| working.map(|works| if works { through } else { [0.0; BANDS] })),
            widths: Widths::new(&widening),

            channel_share: widening
                .map(|widening| FILTER_SPACING_CAM / SQUARED_FILTER_CAM / widening as f32),
        }
    }

    /// What a protector or a deaf ear leaves of powers, or gains, at the left and the right ear.
    #[inline(always)]
    pub fn admit(&self, ears: &mut [Bands; 2]) {
        if let Some([left, right]) = &self.passed {
            *ears = [product(&ears[0], left), product(&ears[1], right)];
        }
    }

    pub fn patterns(&self, signal: &Binaural, noise: &Binaural) -> Patterns {
        let release = dispatch!(SimdLevel::new(), simd => Release::of(simd, signal, noise));
        let (ratios, masking) = (self.ratios(signal, noise, &release), masking(&release));
        let passed = self.passed.unwrap_or([[1.0; BANDS]; 2]);
        let levels_db: [[f64; 2]; BANDS] = std::array::from_fn(|band| {
            let ears = (0..2).filter(|&ear| passed[ear][band] > 0.0);
            let indices = ears.flat_map(|ear| NORMAL.filters[band].clone().map(move |n| (ear, n)));
            let clearest = indices.max_by(|a, b| ratios[a.0][a.1].total_cmp(&ratios[b.0][b.1]));
            let (ear, n) = clearest.unwrap_or_default();
            let threshold = masking[n] * noise.ears[ear][n] + self.floor[n];
            let gain = NORMAL.frontal_gain[n] * passed[ear][band];
            [signal.ears[ear][n], threshold]
                .map(|excitation| level_db(f64::from(excitation) / gain))
        });
        Patterns {
            excitation_db: levels_db.map(|levels| levels[0]),
            threshold_db: levels_db.map(|levels| levels[1]),
        }
    }

    /// In each filter of each ear, the signal over what it must reach to be heard: the power-spectrum
    /// model (Moore, Glasberg & Baer 1997).
    #[inline(always)]
    pub fn ratios(
        &self,
        signal: &Binaural,
        noise: &Binaural,
        release: &Release,
    ) -> [Excitation; 2] {
        let (masking, mut ratios) = (masking(release), [[0.0; FILTERS]; 2]);
        for ((ratios, signal), noise) in ratios.iter_mut().zip(&signal.ears).zip(&noise.ears) {
            for (n, ratio) in ratios.iter_mut().enumerate() {
                *ratio = signal[n] / (masking[n] * noise[n] + self.floor[n]);
            }
        }
        ratios
    }

    /// The signal's power relative to its threshold. Each filter takes the better ear, and filters
    /// add as independent channels.
    #[inline(always)]
    pub fn detectability<S: Simd>(
        &self,
        simd: S,
        signal: &Binaural,
        noise: &Binaural,
        release: &Release,
    ) -> f64 {
        let [left, right] = &self.ratios(signal, noise, release);
        // Eight running sums, in an order that every vector width keeps. Squares need double precision.
        let mut sums = f64x8::splat(simd, 0.0);
        for n in 0..FILTERS / 16 {
            let (ratios, shares) = (
                vector(simd, left, n).max(vector(simd, right, n)),
                vector(simd, &self.channel_share, n),
            );
            let (ratios, shares) = (ratios.widen(), shares.widen());
            sums += shares.0 * ratios.0 * ratios.0;
            sums += shares.1 * ratios.1 * ratios.1;
        }
        sums.to_array().iter().sum::<f64>().sqrt()
    }
}

#[inline(always)]
fn vector<S: Simd>(simd: S, filters: &Excitation, number: usize) -> f32x16<S> {
    f32x16::load_array_ref(simd, &filters.as_chunks().0[number])
}

/// In each filter, by how much a unit of noise from outside the ear raises the threshold.
#[inline(always)]
fn masking(release: &Release) -> Excitation {
    let mut masking = release.in_filters();
    masking.iter_mut().zip(&NORMAL.efficiency).for_each(|(it, efficiency)| *it *= efficiency);
    masking
}

/// How many times as wide as normal a filter is, by Kates's rule.
fn widening(loss_db: f64) -> f64 {
    let damage = (OUTER_HAIR_CELL_SHARE * loss_db / MOST_OUTER_LOSS_DB).clamp(0.0, 1.0);
    let cubed = damage * damage * damage;
    1.0 + damage + 2.0 * cubed * cubed
}

/// The noise inside a normal ear, as a sound field.
pub fn normal_band_floor() -> &'static Bands {
    &NORMAL.band_floor
}

/// The detectability of a sound that fills just one band, and has as much power there as the noise.
pub fn worth_of_bands() -> Bands {
    let efficiency = table!("detection_efficiency").column("k_db");
    CENTRES_HZ.map(|hz| {
        let channels = band_width_hz(hz) / erb_hz(hz) / f64::from(SQUARED_FILTER_CAM);
        channels.sqrt() / power(efficiency.at(hz))
    })
}
