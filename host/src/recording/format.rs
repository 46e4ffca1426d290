//! The bytes of a recording. Recordings must open in every later release, so never reuse a tag.
//!
//! A file is `LIMR`, a version, and then entries. An entry is its length, its CRC-32, and the
//! protobuf of [`Entry`]. The numbers are four bytes each, little-endian.

use std::io::Read;

use prost::Message;

const MAGIC: &[u8; 4] = b"LIMR";
const VERSION: u32 = 1;

/// Each sets one of `release`, `scene`, `tick` and `is_full`.
#[derive(Message)]
pub struct Entry {
    /// The release that wrote the recording.
    #[prost(string, tag = "1")]
    pub release: String,
    /// A `SceneSource`. It comes before the first tick that names its `digest`.
    #[prost(bytes = "vec", optional, tag = "2")]
    pub scene: Option<Vec<u8>>,
    #[prost(string, tag = "3")]
    pub digest: String,
    /// A `PerceiveRequest` that was answered. Without a state it goes on from the tick before.
    #[prost(bytes = "vec", optional, tag = "4")]
    pub tick: Option<Vec<u8>>,
    /// Of its reply.
    #[prost(fixed32, tag = "5")]
    pub fingerprint: u32,
    /// The run went on, but the recording had reached its cap.
    #[prost(bool, tag = "6")]
    pub is_full: bool,
}

/// Why no more of a file can be read.
pub enum Flaw {
    CutShort,
    Full,
    Damaged(String),
}

pub fn header() -> Vec<u8> {
    let mut bytes = [MAGIC.as_slice(), &VERSION.to_le_bytes()].concat();
    Entry { release: env!("CARGO_PKG_VERSION").into(), ..Entry::default() }.append_to(&mut bytes);
    bytes
}

pub fn check_header(file: &mut impl Read) -> Result<(), String> {
    let mut header = [[0; 4]; 2];
    match file.read_exact(header.as_flattened_mut()) {
        Err(error) if error.kind() != std::io::ErrorKind::UnexpectedEof => Err(error.to_string()),
        read if read.is_err() || header[0] != *MAGIC => Err("is not a Limen recording".into()),
        _ => match u32::from_le_bytes(header[1]) {
            VERSION => Ok(()),
            other => Err(format!("has format version {other}; this release reads {VERSION}")),
        },
    }
}

/// Up to `count` bytes. Memory follows what is there, and not what a damaged length claims.
fn read_up_to(file: &mut impl Read, count: u32) -> Result<Vec<u8>, Flaw> {
    let mut bytes = Vec::new();
    let read = file.take(count.into()).read_to_end(&mut bytes);
    read.map(|_| bytes).map_err(|error| Flaw::Damaged(error.to_string()))
}

impl Entry {
    pub fn append_to(&self, bytes: &mut Vec<u8>) {
        let body = self.encode_to_vec();
        bytes.extend((body.len() as u32).to_le_bytes());
        bytes.extend(crc32fast::hash(&body).to_le_bytes());
        bytes.extend_from_slice(&body);
    }

    /// None at the end of the file.
    pub fn read(file: &mut impl Read) -> Result<Option<Self>, Flaw> {
        let [length, checksum] = match read_up_to(file, 8)?.as_chunks() {
            ([], []) => return Ok(None),
            (&[length, checksum], _) => [length, checksum].map(u32::from_le_bytes),
            _ => return Err(Flaw::CutShort),
        };
        let body = read_up_to(file, length)?;
        if body.len() < length as usize {
            return Err(Flaw::CutShort);
        }
        // A crash can leave zeros at the end of a file, and their checksum would match.
        if body.is_empty() || crc32fast::hash(&body) != checksum {
            return Err(Flaw::Damaged("a checksum does not match".into()));
        }
        Self::decode(&body[..]).map(Some).map_err(|error| Flaw::Damaged(error.to_string()))
    }
}
