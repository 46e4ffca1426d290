//! The headers of WAV files: lengths that need mending, and forms that the decoder does not read.

use std::borrow::Cow;

/// A program that writes to a pipe cannot go back to fill in the lengths, and leaves about 2 or
/// 4 GiB.
const PLACEHOLDER_BYTES: usize = 0x7fff_0000;
const RIFF_LENGTH_AT: usize = 4;
const FIRST_CHUNK_AT: usize = 12;
const HEADER_BYTES: usize = 8;

/// Where the body of the first chunk of this name starts, and the length that it states.
fn chunk(bytes: &[u8], name: &[u8; 4]) -> Option<(usize, usize)> {
    let mut at = bytes.starts_with(b"RIFF").then_some(FIRST_CHUNK_AT)?;
    loop {
        let (found, length) = (bytes.get(at..)?.starts_with(name), length_at(bytes, at + 4)?);
        if found {
            return Some((at + HEADER_BYTES, length));
        }
        at = at.saturating_add(HEADER_BYTES + length.next_multiple_of(2));
    }
}

fn length_at(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

/// Data whose length is a placeholder runs to the end of the file. The length of the whole, which
/// some programs get wrong, is made to cover the data.
pub fn with_wav_lengths(bytes: &[u8]) -> Cow<'_, [u8]> {
    let mut mended = Cow::Borrowed(bytes);
    let Some((start, mut length)) = chunk(bytes, b"data") else { return mended };
    let mut set = |at: usize, length: usize| {
        mended.to_mut()[at..at + 4].copy_from_slice(&(length as u32).to_le_bytes());
    };
    let is_piped = length >= PLACEHOLDER_BYTES;
    if is_piped {
        length = bytes.len() - start;
        set(start - 4, length);
    }
    let needed = start + length - HEADER_BYTES;
    if is_piped || length_at(bytes, RIFF_LENGTH_AT).is_some_and(|stated| stated < needed) {
        set(RIFF_LENGTH_AT, needed);
    }
    mended
}

/// What a WAV file holds, in words, if it has a whole `fmt ` chunk.
pub fn wav_form(bytes: &[u8]) -> Option<String> {
    const EXTENSIBLE: u16 = 0xfffe;
    let (start, length) = chunk(bytes, b"fmt ")?;
    let fields = bytes.get(start..)?.get(..length)?;
    let field = |at: usize| Some(u16::from_le_bytes(*fields.get(at..)?.first_chunk()?));
    let code = if field(0)? == EXTENSIBLE { field(24)? } else { field(0)? };
    let bits = field(14)?;
    let encoding = match code {
        1 => format!("{bits}-bit PCM"),
        3 => format!("{bits}-bit floating point"),
        2 | 0x11 => format!("{bits}-bit ADPCM"),
        6 => "A-law".to_owned(),
        7 => "mu-law".to_owned(),
        0x31 => "GSM 6.10".to_owned(),
        0x55 => "MP3".to_owned(),
        _ => format!("the encoding {code:#06x}"),
    };
    Some(format!("WAV in {encoding} with a format header of {length} bytes"))
}
