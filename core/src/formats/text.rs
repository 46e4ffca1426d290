//! Text as editors and exporters save it.

use std::borrow::Cow;

use crate::base::error::{Result, invalid};

/// UTF-8 or UTF-16, with or without a byte-order mark; failing those, Latin-1.
///
/// Neither encoding_rs nor charset-normalizer-rs reads UTF-16 that has no mark.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let utf16 = |body: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = body.as_chunks().0.iter().copied().map(unit).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    let text = match bytes {
        [0xff, 0xfe, body @ ..] => utf16(body, u16::from_le_bytes),
        [0xfe, 0xff, body @ ..] => utf16(body, u16::from_be_bytes),
        [1..=255, 0, 1..=255, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=255, 0, 1..=255, ..] => utf16(bytes, u16::from_be_bytes),
        _ => {
            let body = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
            str::from_utf8(body)
                .map_or_else(|_| body.iter().copied().map(char::from).collect(), Cow::Borrowed)
        }
    };
    if text.starts_with("version https://git-lfs") {
        return Err(invalid("is a Git LFS pointer; run `git lfs pull` to get the file itself"));
    }
    if text.trim_end_matches('\0').contains('\0') {
        return Err(invalid("is not glTF, GLB or OBJ; export the level as one of those"));
    }
    Ok(text)
}
