//! Any bytes are a recording that plays up to its first flaw, or are refused.
#![no_main]

use limen_fuzz::ENGINE;
use limen_host::Replay;

/// With the right checksum in each entry, so that the fuzzer gets past them.
fn resealed(file: &[u8]) -> Vec<u8> {
    let (mut file, mut at) = (file.to_vec(), 8);
    while let Some(&length) = file.get(at..).and_then(<[u8]>::first_chunk)
        && let Some(body) = file.get(at + 8..at + 8 + u32::from_le_bytes(length) as usize)
    {
        let (checksum, end) = (crc32fast::hash(body).to_le_bytes(), at + 8 + body.len());
        file[at + 4..at + 8].copy_from_slice(&checksum);
        at = end;
    }
    file
}

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let file = resealed(file);
    let Ok(mut replay) = Replay::open(&file[..]) else { return };
    while let Some(tick) = replay.next(&ENGINE, |_| Some(Vec::new())) {
        assert!(tick.explained.is_some_and(|it| it.gaze.len() == tick.request.agents.len()));
    }
    assert!(replay.next(&ENGINE, |_| None).is_none());
});
