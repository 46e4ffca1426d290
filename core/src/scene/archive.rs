//! Keeps what is worked out about scenes from one run to the next.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::key::Key;

/// A place that keeps named bytes, such as a folder. It may lose or damage them at any time, which
/// costs time and changes no result.
pub trait Archive: Send + Sync {
    /// What was last written under `name`, if it is still there.
    fn read(&self, name: &str) -> Option<Vec<u8>>;
    /// Keeps `bytes` if it can. A name is 64 hexadecimal digits.
    fn write(&self, name: &str, bytes: &[u8]);
}

/// It covers the key too, so that an entry under the wrong name does not pass.
fn seal(key: Key, body: &[u8]) -> [u8; 32] {
    Key::named("archived").key(key).bytes(body).finish().0
}

pub(super) fn read_or_build<T: Serialize + DeserializeOwned>(
    archive: &dyn Archive,
    key: Key,
    build: impl FnOnce() -> T,
) -> T {
    let name: String = key.0.iter().map(|byte| format!("{byte:02x}")).collect();
    let open = |bytes: Vec<u8>| {
        let (body, given) = bytes.split_last_chunk()?;
        (seal(key, body) == *given).then(|| postcard::from_bytes(body).ok())?
    };
    archive.read(&name).and_then(open).unwrap_or_else(|| {
        let value = build();
        if let Ok(mut bytes) = postcard::to_allocvec(&value) {
            bytes.extend(seal(key, &bytes));
            archive.write(&name, &bytes);
        }
        value
    })
}
