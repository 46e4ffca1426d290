//! Decodes WAV, AIFF, FLAC, MP3 and Ogg Vorbis.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use symphonia::core::errors::Error as DecodeError;
use symphonia::core::formats::probe::{Hint, Probe};
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};
use symphonia::default::formats::{AiffReader, FlacReader, OggReader, WavReader};

use super::wav::{wav_form, with_wav_lengths};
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
    if let Some(form) = foreign_form(bytes) {
        return Err(unread_form(form));
    }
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
        DecodeError::Unsupported(what) => invalid(format_args!(
            "is not WAV, AIFF, FLAC, MP3 or Ogg Vorbis, or is cut short ({what})"
        )),
        other => invalid(format_args!("is damaged ({other})")),
    }
}

/// Common forms that the decoder does not know, by their marks.
fn foreign_form(bytes: &[u8]) -> Option<&'static str> {
    let has = |at: usize, mark: &[u8]| bytes.get(at..).is_some_and(|rest| rest.starts_with(mark));
    // The first page of an Ogg stream has a header of 28 bytes.
    let marks: [(usize, &[u8], _); 9] = [
        (0, b"RIFX", "big-endian WAV (RIFX)"),
        (0, b"RF64", "64-bit WAV (RF64)"),
        (0, b"BW64", "64-bit WAV (BW64)"),
        (0, b"riff", "64-bit WAV (Wave64)"),
        (28, b"OpusHead", "Opus"),
        (4, b"ftyp", "MP4 or M4A"),
        (0, b"\x1a\x45\xdf\xa3", "WebM or Matroska"),
        (0, b"caff", "CAF"),
        (0, b".snd", "Sun AU"),
    ];
    marks.into_iter().find(|(at, mark, _)| has(*at, mark)).map(|(_, _, form)| form)
}

fn unread_form(form: &str) -> Error {
    invalid(format_args!(
        "is {form}, which Limen does not read; save it as plain 16-bit PCM WAV, as with \
         `ffmpeg -i FILE plain.wav`"
    ))
}

fn open(bytes: &[u8]) -> Result<Box<dyn FormatReader + '_>> {
    let mut probe = Probe::default();
    // A probe finds the start of an MP3 frame in any noise, so it looks only where one is due.
    let source: Box<dyn MediaSource> = if starts_like_mp3(bytes) {
        symphonia::default::register_enabled_formats(&mut probe);
        // Given the size, the reader would guess the length from the first frames, and cut to it.
        Box::new(ReadOnlySource::new(bytes))
    } else {
        probe.register_format::<AiffReader>();
        probe.register_format::<FlacReader>();
        probe.register_format::<OggReader>();
        probe.register_format::<WavReader>();
        Box::new(Cursor::new(bytes))
    };
    let stream = MediaSourceStream::new(source, Default::default());
    let opened = probe.probe(&Hint::new(), stream, Default::default(), Default::default());
    opened.map_err(|error| {
        let words = error.to_string();
        let is_about_form = words.contains("fmt") || words.contains("wave format");
        match wav_form(bytes).filter(|_| is_about_form) {
            Some(form) => unread_form(&form),
            None => unreadable(error),
        }
    })
}

/// With a tag, or with the sync bits of a frame of layer 3. Some encoders put zeros first.
fn starts_like_mp3(bytes: &[u8]) -> bool {
    match bytes[bytes.iter().take_while(|&&byte| byte == 0).count()..] {
        [b'I', b'D', b'3', ..] => true,
        [0xff, second, ..] => second & 0xe6 == 0xe2,
        _ => false,
    }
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
