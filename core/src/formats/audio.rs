//! Decodes WAV, Ogg Vorbis and FLAC.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use symphonia::core::errors::Error as DecodeError;
use symphonia::core::formats::{FormatReader, TrackType, probe::Hint};
use symphonia::core::io::MediaSourceStream;

use crate::base::error::{Error, Result, Within, invalid};
use crate::base::limits::{Limits, check_limit};

const SAMPLE_RATES_HZ: std::ops::RangeInclusive<u32> = 1000..=768_000;

pub struct Recording {
    /// Equally long and never empty. Full scale is 1.
    pub channels: Vec<Vec<f32>>,
    pub sample_rate_hz: u32,
}

impl Recording {
    pub fn duration_s(&self) -> f64 {
        self.channels[0].len() as f64 / f64::from(self.sample_rate_hz)
    }
}

pub fn read_audio(bytes: &[u8], limits: &Limits) -> Result<Recording> {
    check_limit!(limits, file_bytes, bytes.len())?;
    // The decoders assert on some damaged headers.
    let recording = catch_unwind(AssertUnwindSafe(|| decode(bytes, limits)))
        .unwrap_or_else(|_| Err(invalid("is damaged")))?;
    if !SAMPLE_RATES_HZ.contains(&recording.sample_rate_hz) {
        return Err(invalid(format_args!(
            "has {} samples a second; {SAMPLE_RATES_HZ:?} are allowed",
            recording.sample_rate_hz
        )));
    }
    if recording.channels.iter().flatten().any(|sample| !sample.is_finite()) {
        return Err(invalid("holds samples that are not finite numbers"));
    }
    Ok(recording)
}

/// A request's `recording`, if it has one, which rules out `samples` and any other `sample_rate`.
pub fn read_audio_instead_of(
    recording: &[u8],
    samples: &[f64],
    sample_rate: Option<u32>,
    limits: &Limits,
) -> Result<Option<Recording>> {
    if recording.is_empty() {
        return Ok(None);
    }
    if !samples.is_empty() {
        return Err(invalid("give a recording or samples, not both")).within("recording");
    }
    let recording = read_audio(recording, limits).within("recording")?;
    let own_hz = recording.sample_rate_hz;
    if sample_rate.is_some_and(|rate| rate != own_hz) {
        let problem = invalid(format_args!("must be the recording's, {own_hz}, or left out"));
        return Err(problem).within("sample_rate");
    }
    Ok(Some(recording))
}

fn unreadable(error: DecodeError) -> Error {
    match error {
        DecodeError::IoError(_) => invalid("is cut short"),
        DecodeError::Unsupported(what) => {
            invalid(format_args!("is not WAV, Ogg Vorbis or FLAC, or is cut short ({what})"))
        }
        other => invalid(format_args!("is damaged ({other})")),
    }
}

fn open(bytes: &[u8]) -> Result<Box<dyn FormatReader + '_>> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    symphonia::default::get_probe()
        .probe(&Hint::new(), stream, Default::default(), Default::default())
        .map_err(unreadable)
}

/// A header may give no length, or a false one. Packets give theirs without being decoded.
fn check_packets(bytes: &[u8], track_id: u32, channel_count: usize, limits: &Limits) -> Result<()> {
    let (mut reader, mut frames) = (open(bytes)?, 0u64);
    while let Some(packet) = reader.next_packet().map_err(unreadable)? {
        if packet.track_id == track_id {
            frames = frames.saturating_add(packet.dur.get());
            check_limit!(limits, samples, frames.saturating_mul(channel_count as u64))?;
        }
    }
    Ok(())
}

fn decode(bytes: &[u8], limits: &Limits) -> Result<Recording> {
    let bytes = with_wav_lengths(bytes);
    let mut reader = open(&bytes)?;
    let track = reader.default_track(TrackType::Audio).ok_or_else(|| invalid("holds no audio"))?;
    let codec = track
        .codec_params
        .as_ref()
        .and_then(|codec| codec.audio())
        .ok_or_else(|| invalid("holds no audio"))?;
    let (track_id, stated_frames) = (track.id, track.num_frames.unwrap_or(0));
    let channel_count = codec.channels.as_ref().map_or(1, |channels| channels.count());
    check_limit!(limits, samples, stated_frames.saturating_mul(channel_count as u64))?;
    check_packets(&bytes, track_id, channel_count, limits)?;
    let mut decoder = symphonia::default::get_codecs()
        .make_audio_decoder(codec, &Default::default())
        .map_err(unreadable)?;

    let mut recording = Recording {
        channels: vec![Vec::new(); channel_count],
        sample_rate_hz: codec.sample_rate.unwrap_or(0),
    };
    let mut block: Vec<Vec<f32>> = Vec::new();
    let mut frames = 0;
    while let Some(packet) = reader.next_packet().map_err(unreadable)? {
        if packet.track_id == track_id {
            let decoded = decoder.decode(&packet).map_err(unreadable)?;
            frames += decoded.frames();
            check_limit!(limits, samples, frames * channel_count)?;
            decoded.copy_to_vecs_planar(&mut block);
            recording
                .channels
                .iter_mut()
                .zip(&block)
                .for_each(|(channel, more)| channel.extend(more));
        }
    }
    if (frames as u64) < stated_frames {
        return Err(invalid(format_args!(
            "is cut short: it holds {frames} of its {stated_frames} samples"
        )));
    }
    if frames == 0 || channel_count == 0 {
        return Err(invalid("holds no samples"));
    }
    Ok(recording)
}

/// A program that writes WAV to a pipe cannot go back to fill in the lengths, and leaves a
/// placeholder of about 2 or 4 GiB. The data then runs to the end of the file.
fn with_wav_lengths(bytes: &[u8]) -> std::borrow::Cow<'_, [u8]> {
    const PLACEHOLDER: usize = 0x7fff_0000;
    let mut at = 12;
    while let Some(&[a, b, c, d, ref length @ ..]) =
        bytes.get(at..).and_then(<[u8]>::first_chunk::<8>).filter(|_| bytes.starts_with(b"RIFF"))
    {
        let length = u32::from_le_bytes(*length) as usize;
        if [a, b, c, d] == *b"data" && length >= PLACEHOLDER {
            let mut mended = bytes.to_vec();
            for field in [4, at + 4] {
                mended[field..field + 4]
                    .copy_from_slice(&((bytes.len() - field - 4) as u32).to_le_bytes());
            }
            return mended.into();
        }
        at = at.saturating_add(8 + length.next_multiple_of(2));
    }
    bytes.into()
}
