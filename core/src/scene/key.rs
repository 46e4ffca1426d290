//! Names what is cached by all that it was made from.

use sha2::{Digest, Sha256};

/// A SHA-256 digest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub [u8; 32]);

pub struct KeyBuilder(Sha256);

impl Key {
    /// Starts the key of a thing of this kind.
    pub fn named(name: &str) -> KeyBuilder {
        KeyBuilder(Sha256::new().chain_update(name).chain_update([0]))
    }
}

impl KeyBuilder {
    pub fn bytes(self, bytes: &[u8]) -> Self {
        Self(self.0.chain_update(bytes))
    }

    pub fn key(self, key: Key) -> Self {
        self.bytes(&key.0)
    }

    pub fn numbers(self, numbers: impl IntoIterator<Item = f64>) -> Self {
        numbers.into_iter().fold(self, |key, number| key.bytes(&number.to_le_bytes()))
    }

    pub fn finish(self) -> Key {
        Key(self.0.finalize().into())
    }
}
