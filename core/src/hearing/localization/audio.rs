//! LocalizeAudio: the azimuth of the sound in a two-channel recording.
//!
//! Each azimuth is scored by how well its differences of time and level fit those measured. The
//! three weights marked "chosen" were chosen on sounds convolved with the KEMAR responses.
//! They and the other constants are Limen's own.

use std::f64::consts::FRAC_PI_4;

use super::cues::{BandCues, LARGEST_ILD_DB};
use super::judgement::{HIGHEST_TIME_CUE_HZ, LOWEST_TIME_CUE_HZ};
use crate::acoustics::ROOM_SOUND_SPEED_M_S;
use crate::base::error::{Result, Within, invalid};
use crate::base::limits::{Limits, check_limit};
use crate::base::reflect::{Record, record};
use crate::base::validate::{between, each, optional};
use crate::formats::read_audio_instead_of;
use crate::geometry::Angles;
use crate::hearing::ear::{interaural_level_db, interaural_time_s, low_interaural_time_s};
use crate::math::bands::{CENTRES_HZ, level_db};

/// Azimuths are tried this finely.
const STEPS_PER_DEG: i32 = 2;
/// Higher bands depend more on the pinna than on the head.
const HIGHEST_HZ: f64 = 13_000.0;
/// A band with this share of the strongest one's power counts half.
const FAINT_SHARE: f64 = 1e-4;
/// A real head's delay goes from Kuhn's to Woodworth's between these frequencies.
const KUHN_HZ: f64 = 500.0;
const WOODWORTH_HZ: f64 = 2000.0;
/// The worth of a high band's time difference beside a low one's. Chosen.
const HIGH_TIME_WEIGHT: f64 = 0.1;
/// The worth of a level difference. Chosen.
const LEVEL_WEIGHT: f64 = 0.1;
/// How far the level difference of a real head strays from that of a sphere. Chosen.
const LEVEL_SPREAD_DB: f64 = 6.0;

record! {
    /// Asks where the sound in a two-channel recording comes from.
    pub struct LocalizeAudioRequest {
        /// A WAV, AIFF, FLAC, MP3 or Ogg Vorbis file: left, then right.
        recording: Vec<u8>;
        /// Left and right samples in turn, in place of `recording`.
        samples: Vec<f64> => each(between(-1e12, 1e12));
        /// In Hz. Required with `samples`.
        sample_rate: Option<u32> => optional(|&hz: &u32| between(1000.0, 768_000.0)(&hz.into()));
    }
}

record! {
    /// The answer of LocalizeAudio. Each list has the 31 bands, and 0 where a band is empty.
    pub struct LocalizeAudioResponse {
        /// In degrees to the left, from -90 to 90. Front and back are not told apart.
        azimuth: f64;
        /// By how many seconds the left channel leads, up to 1 ms either way.
        itd: Vec<f64>;
        /// By how many dB the left channel is louder, up to 40 either way.
        ild: Vec<f64>;
        /// How alike the channels are, from 0 to 1. Noise and reverberation lower it.
        coherence: Vec<f64>;
    }
}

/// A way in which two channels come to differ.
#[derive(Clone, Copy)]
enum Rendering {
    /// An equal-power pan, with no delay.
    Panned,
    /// A head with one delay at all frequencies, as simple spatializers have.
    DelayedHead,
    /// A head whose delay is longer at low frequencies.
    RealHead,
}

impl Rendering {
    /// The differences of time, in seconds, and of level, in dB.
    fn cues(self, azimuth_deg: f64, hz: f64) -> (f64, f64) {
        let angles = Angles { azimuth_deg, elevation_deg: 0.0 };
        let low_share = match self {
            Self::Panned => {
                let (left, right) = libm::sincos(FRAC_PI_4 + azimuth_deg.to_radians() / 2.0);
                let ild_db = level_db(left * left / (right * right));
                return (0.0, ild_db.clamp(-LARGEST_ILD_DB, LARGEST_ILD_DB));
            }
            Self::DelayedHead => 0.0,
            Self::RealHead => {
                (libm::log(WOODWORTH_HZ / hz) / libm::log(WOODWORTH_HZ / KUHN_HZ)).clamp(0.0, 1.0)
            }
        };
        let itd_s = low_share * low_interaural_time_s(angles, ROOM_SOUND_SPEED_M_S)
            + (1.0 - low_share) * interaural_time_s(angles, ROOM_SOUND_SPEED_M_S);
        (itd_s, interaural_level_db(angles, hz, ROOM_SOUND_SPEED_M_S))
    }
}

pub fn localize_audio(
    request: &LocalizeAudioRequest,
    limits: &Limits,
) -> Result<LocalizeAudioResponse> {
    check_limit!(limits, samples, request.samples.len())?;
    request.validate()?;
    let field = if request.recording.is_empty() { "samples" } else { "recording" };
    let (channels, sample_rate_hz) = two_channels(request, limits)?;
    let bands = BandCues::measure(&channels, sample_rate_hz);
    let (rendering, azimuth) = best_fit(&bands).within(field)?;
    let itd_s = |(band, hz): (&BandCues, f64)| band.itd_s(hz, rendering.cues(azimuth, hz).0);
    Ok(LocalizeAudioResponse {
        azimuth,
        itd: bands.iter().zip(*CENTRES_HZ).map(itd_s).collect(),
        ild: bands.iter().map(BandCues::ild_db).collect(),
        coherence: bands.iter().map(BandCues::coherence).collect(),
    })
}

fn two_channels(request: &LocalizeAudioRequest, limits: &Limits) -> Result<([Vec<f32>; 2], u32)> {
    let LocalizeAudioRequest { recording, samples, sample_rate } = request;
    if let Some(file) = read_audio_instead_of(recording, samples, *sample_rate, limits)? {
        let count = file.channels.len();
        let problem = |_| invalid(format_args!("must have 2 channels, not {count}"));
        let channels = file.channels.try_into().map_err(problem).within("recording")?;
        return Ok((channels, file.sample_rate_hz));
    }
    let (pairs @ [_, ..], []) = samples.as_chunks::<2>() else {
        let count = samples.len();
        return Err(invalid(format_args!("must hold left and right pairs, not {count} values")))
            .within("samples");
    };
    let rate_hz = sample_rate.ok_or_else(|| invalid("is required with samples"));
    let channels = [0, 1].map(|side| pairs.iter().map(|pair| pair[side] as f32).collect());
    Ok((channels, rate_hz.within("sample_rate")?))
}

fn best_fit(bands: &[BandCues]) -> Result<(Rendering, f64)> {
    let is_used = |&(_, hz): &(&BandCues, f64)| (LOWEST_TIME_CUE_HZ..HIGHEST_HZ).contains(&hz);
    let used = bands.iter().zip(*CENTRES_HZ).filter(is_used);
    let strongest = used.clone().map(|(band, _)| band.power()).fold(0.0, f64::max);
    if strongest == 0.0 {
        return Err(invalid("holds no sound between 90 Hz and 14 kHz"));
    }
    let weight = |band: &BandCues| {
        band.coherence() * band.coherence() * band.power()
            / (band.power() + FAINT_SHARE * strongest)
    };
    let weighted: Vec<_> = used.map(|(band, hz)| (band, hz, weight(band))).collect();
    let fit = |rendering: Rendering, azimuth_deg: f64| {
        let band_fit = |&(band, hz, weight): &(&BandCues, f64, f64)| {
            let (itd_s, ild_db) = rendering.cues(azimuth_deg, hz);
            let time_weight = if hz < HIGHEST_TIME_CUE_HZ { 1.0 } else { HIGH_TIME_WEIGHT };
            let miss = (band.ild_db() - ild_db) / LEVEL_SPREAD_DB;
            // The logarithm keeps one band's notch from outvoting the others.
            let level_fit = -LEVEL_WEIGHT * libm::log1p(miss * miss);
            weight * (time_weight * band.correlation_at(itd_s) + level_fit)
        };
        weighted.iter().map(band_fit).sum::<f64>()
    };
    let mut best = (f64::NEG_INFINITY, (Rendering::Panned, 0.0));
    // From the sides inwards, so that of equal fits the outermost stays, on either side.
    for step in (0..=90 * STEPS_PER_DEG).rev().flat_map(|step| [step, -step]) {
        for rendering in [Rendering::Panned, Rendering::DelayedHead, Rendering::RealHead] {
            let azimuth_deg = f64::from(step) / f64::from(STEPS_PER_DEG);
            let score = fit(rendering, azimuth_deg);
            if score > best.0 {
                best = (score, (rendering, azimuth_deg));
            }
        }
    }
    Ok(best.1)
}
