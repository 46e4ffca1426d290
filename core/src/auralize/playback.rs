//! Plays a dry sound through a response.
//!
//! Constants without a source are Limen's own.

use rustfft::{Fft, FftDirection, Length, num_complex::Complex};

use super::api::AuralizeRequest;
use super::echogram::Echogram;
use super::render::{Ears, sinc_at};
use super::setting::Setting;
use crate::acoustics::FASTEST_MACH;
use crate::base::error::{Result, Within};
use crate::base::limits::{Limits, check_limit};
use crate::formats::{Recording, read_audio_instead_of};
use crate::geometry::Vec3;
use crate::hearing::ear::{hearing_loss_db, protection_db, working_ears};
use crate::math::bands::{
    BANDS, CENTRES_HZ, OCTAVES, band_position, band_width_hz, octaves_of, power, product,
};
use crate::math::fft::fft_for;
use crate::math::random::{Draws, Purpose};
use crate::runtime::cancellation::stop_if_cancelled;
use crate::world::spectrum::Emission;

const DEFAULT_SAMPLE_RATE_HZ: u32 = 48_000;
/// Of sound pressure level.
const REFERENCE_PA: f64 = 2e-5;
/// The gains of a moving source are worked out anew after this many samples.
const GAIN_STEP: usize = 32;
/// Between two looks at whether the call is cancelled.
const BINS_AT_ONCE: usize = 1 << 16;
/// An impact's duration is its first 10 dB of decay, so 60 dB take this many times as long.
const RING_DURATIONS: f64 = 6.0;

/// The dry samples, if there are any, and the sample rate.
pub fn dry_sound(request: &AuralizeRequest, limits: &Limits) -> Result<(Vec<f64>, u32)> {
    let file =
        read_audio_instead_of(&request.recording, &request.samples, request.sample_rate, limits)?;
    if let Some(Recording { channels, sample_rate_hz }) = file {
        let mixed = |n: usize| {
            channels.iter().map(|it| f64::from(it[n])).sum::<f64>() / channels.len() as f64
        };
        return Ok(((0..channels[0].len()).map(mixed).collect(), sample_rate_hz));
    }
    let rate_hz = request.sample_rate.unwrap_or(DEFAULT_SAMPLE_RATE_HZ);
    let emission = request.source.spectrum.emission().within("source.spectrum")?;
    let duration_s = request.source.duration.or(emission.duration_s);
    let Some(duration_s) = duration_s.filter(|_| request.samples.is_empty()) else {
        return Ok((request.samples.clone(), rate_hz));
    };
    let rings = !request.source.spectrum.impact.materials.is_empty();
    let count = duration_s * f64::from(rate_hz) * if rings { RING_DURATIONS } else { 1.0 };
    check_limit!(limits, samples, count)?;
    let mut samples = synthesised(&emission, (count as usize).max(1), rate_hz.into(), request.seed);
    if rings {
        // An impact dies away by 60 dB, and has the energy that it would have had if steady.
        let nepers = 3.0 * std::f64::consts::LN_10;
        let envelope = |n: f64| (nepers / 3.0).sqrt() * libm::exp(-nepers * n / count);
        (0u32..).zip(&mut samples).for_each(|(n, sample)| *sample *= envelope(n.into()));
    }
    Ok((samples, rate_hz))
}

/// A tone, or noise with the emission's spectrum, in pascals at 1 m.
fn synthesised(emission: &Emission, count: usize, rate_hz: f64, seed: u64) -> Vec<f64> {
    if let Some(tone) = emission.tone {
        let peak =
            if 2.0 * tone.hz < rate_hz { REFERENCE_PA * (2.0 * tone.power).sqrt() } else { 0.0 };
        return (0..count)
            .map(|n| peak * libm::sin(std::f64::consts::TAU * tone.hz * n as f64 / rate_hz))
            .collect();
    }
    let mut draws = Draws::new(seed, Purpose::Noise, &[]);
    let noise: Vec<f64> = (0..count.max(rate_hz as usize)).map(|_| draws.normal()).collect();
    let gain = |hz: f64| match band_position(hz).round() {
        band if (0.0..BANDS as f64).contains(&band) => {
            let density = emission.power[band as usize] / band_width_hz(CENTRES_HZ[band as usize]);
            REFERENCE_PA * (density * rate_hz / 2.0).sqrt()
        }
        _ => 0.0,
    };
    filtered(&noise, &[1.0], rate_hz, gain)[(noise.len() - count) / 2..][..count].to_vec()
}

/// The convolution of two signals by FFT, with a gain on pressure at each frequency.
fn filtered(a: &[f64], b: &[f64], rate_hz: f64, gain: impl Fn(f64) -> f64) -> Vec<f64> {
    let length = a.len() + b.len() - 1;
    // The spare tenth of a second keeps the gain's ringing from wrapping round.
    let forward = fft_for(length + rate_hz as usize / 10, FftDirection::Forward);
    let size = forward.len();
    let [mut a, b] = [a, b].map(|signal| {
        let mut bins: Vec<Complex<f64>> = signal.iter().map(|&sample| sample.into()).collect();
        bins.resize(size, Complex::default());
        stop_if_cancelled();
        forward.process(&mut bins);
        bins
    });
    for (bin, (a, b)) in a.iter_mut().zip(b).enumerate() {
        if bin % BINS_AT_ONCE == 0 {
            stop_if_cancelled();
        }
        *a *= b * gain((bin.min(size - bin) as f64).max(0.5) * rate_hz / size as f64) / size as f64;
    }
    fft_for(size, FftDirection::Inverse).process(&mut a);
    a[..length].iter().map(|sample| sample.re).collect()
}

/// The samples of each channel, or no channel without a dry sound.
pub fn play(
    request: &AuralizeRequest,
    setting: &Setting,
    ears: &Ears,
    echogram: &Echogram,
    response: &[Vec<f64>],
    dry: &[f64],
) -> Result<Vec<Vec<f64>>> {
    if dry.is_empty() {
        return Ok(Vec::new());
    }
    let listener = &request.listener;
    let (loss, worn) = (hearing_loss_db(listener), protection_db(listener));
    let gain = |ear: usize, hz: f64| match request.as_heard {
        false => 1.0,
        true if request.binaural && !working_ears(listener)[ear] => 0.0,
        true => {
            let worn_db = worn.map_or(0.0, |worn| worn.at(hz));
            power(listener.hearing_gain - loss.at(hz) - worn_db).sqrt()
        }
    };
    let through =
        |ear: usize, a: &[f64], b: &[f64]| filtered(a, b, ears.rate_hz, |hz| gain(ear, hz));
    if setting.source.velocity == Vec3::zeros() && setting.listener.velocity == Vec3::zeros() {
        return Ok((0..).zip(response).map(|(ear, channel)| through(ear, dry, channel)).collect());
    }

    let path = MovingPath::new(setting, ears, dry)?;
    let (straight, rest): (Vec<_>, Vec<_>) =
        echogram.pulses.iter().copied().partition(|pulse| pulse.order == 0);
    let open = path.open_gains(setting.source.position - setting.listener.position);
    // What is in the way, and what the level returns, stay as they are at the start.
    let passed = straight
        .first()
        .map_or([0.0; OCTAVES], |it| std::array::from_fn(|n| it.gains[n] / open[n].max(1e-100)));
    let rest = ears.render(&Echogram { pulses: rest, diffuse: echogram.diffuse.clone() }, setting);
    let lead = (path.at(0.0).1.norm() / ears.sound_speed_m_s * ears.rate_hz) as usize;
    let swept: Vec<f64> = (lead.min(path.length - 1)..path.length)
        .map(|n| path.sample(n as f64 / ears.rate_hz))
        .collect();
    let channel = |(ear, rest): (usize, &Vec<f64>)| {
        let (mut gains, mut lag_s) = ([0.0; OCTAVES], 0.0);
        let octaves = (0..path.length).map(|n| {
            let time_s = n as f64 / ears.rate_hz;
            if n % GAIN_STEP == 0 {
                stop_if_cancelled();
                let (offset, shade) = (path.at(time_s).1, ears.shading(ear, path.at(time_s).1));
                (gains, lag_s) =
                    (product(&product(&path.open_gains(offset), &passed), &shade.0), shade.1);
            }
            let sample = path.sample(time_s - lag_s);
            gains.map(|gain| gain * sample)
        });
        let (direct, mut all) =
            (through(ear, &ears.blend(octaves.collect()), &[1.0]), through(ear, &swept, rest));
        all.resize(all.len().max(direct.len()), 0.0);
        all.iter_mut().zip(direct).for_each(|(sum, more)| *sum += more);
        all
    };
    Ok(rest.iter().enumerate().map(channel).collect())
}

/// The straight path between ends that keep their velocities. Its changing delay is the Doppler
/// sweep.
struct MovingPath<'a> {
    setting: &'a Setting<'a>,
    dry: &'a [f64],
    rate_hz: f64,
    velocities: [Vec3; 2],
    /// The samples until all of the dry sound has arrived.
    length: usize,
}

/// How long sound takes to reach a point that is at `offset` when it sets out, and moving.
fn travel_time_s(offset: Vec3, velocity: Vec3, sound_speed_m_s: f64) -> f64 {
    let (closing, away) =
        (sound_speed_m_s * sound_speed_m_s - velocity.norm_squared(), offset.dot(&velocity));
    (away + (away * away + closing * offset.norm_squared()).sqrt()) / closing
}

impl<'a> MovingPath<'a> {
    fn new(setting: &'a Setting, ears: &Ears, dry: &'a [f64]) -> Result<Self> {
        let Setting { source, listener, air, .. } = setting;
        let velocities = [source, listener]
            .map(|end| end.velocity.cap_magnitude(FASTEST_MACH * air.sound_speed_m_s));
        let end_s = dry.len() as f64 / ears.rate_hz;
        let offset = listener.position - source.position + (velocities[1] - velocities[0]) * end_s;
        let length =
            (end_s + travel_time_s(offset, velocities[1], air.sound_speed_m_s)) * ears.rate_hz;
        check_limit!(setting.limits, samples, length * OCTAVES as f64)?;
        Ok(Self { setting, dry, rate_hz: ears.rate_hz, velocities, length: length as usize + 1 })
    }

    /// When the sound that arrives at `time_s` was made, and where, as seen from the listener.
    fn at(&self, time_s: f64) -> (f64, Vec3) {
        let (Setting { source, listener, air, .. }, [from, to]) = (self.setting, self.velocities);
        let offset = source.position - listener.position + (from - to) * time_s;
        let delay_s = travel_time_s(offset, -from, air.sound_speed_m_s);
        (time_s - delay_s, offset - from * delay_s)
    }

    fn sample(&self, time_s: f64) -> f64 {
        let (first, taps) = sinc_at(self.at(time_s).0 * self.rate_hz);
        (first..).zip(taps).map(|(n, tap)| self.dry.get(n as usize).unwrap_or(&0.0) * tap).sum()
    }

    fn open_gains(&self, offset: Vec3) -> [f64; OCTAVES] {
        let emitted = self.setting.emitted(-offset.try_normalize(0.0).unwrap_or_default());
        product(&octaves_of(&self.setting.air.gain(offset.norm())).map(f64::sqrt), &emitted)
    }
}
