//! Seals a state into bytes, and opens it again.
//!
//! The layout is `LIMN`, a version, the protobuf of [`saved::State`], and a CRC-32 of all before it. Both
//! numbers are four bytes, little-endian.

use std::borrow::Borrow;

use prost::Message;

use super::check::check_state;
use super::expansion::check_expansion;
use super::migrate::from_version_1;
use crate::base::error::{Result, Within, invalid};
use crate::state::saved;

const MAGIC: &[u8; 4] = b"LIMN";
const VERSION: u32 = 2;

impl saved::State {
    /// No bytes are the state of agents who know nothing yet.
    pub fn open(bytes: &[u8]) -> Result<Self> {
        if bytes.is_empty() { Ok(Self::default()) } else { Self::unseal(bytes).within("state") }
    }

    pub(super) fn unseal(bytes: &[u8]) -> Result<Self> {
        let (version, body) = contents(bytes)?;
        check_expansion(&[body])?;
        let mut state =
            Self::decode(body).map_err(|error| invalid(format_args!("is damaged: {error}")))?;
        if version == 1 {
            from_version_1(&mut state);
        }
        check_state(&mut state)?;
        Ok(state)
    }

    pub fn seal(&self) -> Vec<u8> {
        Self::seal_parts([self])
    }

    /// Seals the union of `parts`, which can be made and dropped one at a time. Protobufs in a row
    /// read as one.
    pub fn seal_parts(parts: impl IntoIterator<Item = impl Borrow<Self>>) -> Vec<u8> {
        let mut bytes = [MAGIC.as_slice(), &VERSION.to_le_bytes()].concat();
        parts.into_iter().for_each(|part| part.borrow().encode_raw(&mut bytes));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }
}

/// The version and the protobuf of a sealed state.
fn contents(bytes: &[u8]) -> Result<(u32, &[u8])> {
    if !bytes.starts_with(&MAGIC[..bytes.len().min(MAGIC.len())]) {
        return Err(invalid("is damaged, or is not a state that Limen returned"));
    }
    let damaged = || invalid("is damaged or cut short: its checksum does not match");
    let (sealed, checksum) = bytes.split_last_chunk().ok_or_else(damaged)?;
    let (version, body) =
        sealed.get(MAGIC.len()..).and_then(<[u8]>::split_first_chunk).ok_or_else(damaged)?;
    if crc32fast::hash(sealed) != u32::from_le_bytes(*checksum) {
        return Err(damaged());
    }
    let version = u32::from_le_bytes(*version);
    if !(1..=VERSION).contains(&version) {
        return Err(invalid(format_args!(
            "has format version {version}; this release reads up to {VERSION}"
        )));
    }
    Ok((version, body))
}

/// Holds states that are to be merged to one bound on their memory.
pub(super) fn check_together(states: &[Vec<u8>]) -> Result<()> {
    check_expansion(&Vec::from_iter(states.iter().filter_map(|it| Some(contents(it).ok()?.1))))
}

/// Refuses a time that is before the one that an agent has reached.
pub fn check_time(time_s: f64, agent: i64, reached_s: f64) -> Result<()> {
    if time_s < reached_s {
        return Err(invalid(format_args!(
            "runs backwards: it is {time_s}, but agent {agent} is already at {reached_s}"
        )))
        .within("time");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_from_a_later_release_is_refused_by_its_version() {
        let mut bytes = [MAGIC.as_slice(), &3u32.to_le_bytes()].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        assert_eq!(
            saved::State::open(&bytes).unwrap_err().to_string(),
            "state: has format version 3; this release reads up to 2"
        );
    }

    #[test]
    fn a_good_checksum_does_not_excuse_impossible_contents() {
        let network = saved::Network { width: 2, weights: vec![0.5; 3], samples: vec![1] };
        let state = saved::State {
            agents: [(7, saved::Mind { network: Some(network), ..saved::Mind::default() })].into(),
            ..saved::State::default()
        };
        assert_eq!(
            saved::State::open(&state.seal()).unwrap_err().to_string(),
            "state: is damaged: agent 7 has an impossible network"
        );
    }
}
