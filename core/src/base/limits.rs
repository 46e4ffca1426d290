//! How much one call may ask for.

use super::error::{Error, Result, unknown_name};
use super::reflect::{Fields, Record, Visitor, record};

record! {
    /// Caps on the size of a call. Input past one is refused with [`Error::LimitExceeded`].
    pub struct Limits {
        /// Bytes of one level or audio file, with its buffers. Default 256 MiB.
        file_bytes: u64 = 256 << 20;
        /// Triangles in one scene, with instances expanded. Default 10 million.
        triangles: u64 = 10_000_000;
        /// Placed scenes in one call. Default 1,024.
        scenes: u64 = 1024;
        /// Pairs of an agent and an entity or sound in the same world, or segments. Default 200 million.
        pairs: u64 = 200_000_000;
        /// Rows in one result. Default 5 million.
        rows: u64 = 5_000_000;
        /// Categories in one agent's network. Default 100,000.
        categories: u64 = 100_000;
        /// Decoded audio samples over all channels, or feature values. Default 60 million.
        samples: u64 = 60_000_000;
        /// Sounds in one call that has a scene. Default 10,000.
        sounds: u64 = 10_000;
        /// Tests of a mirror, or bounces of a ray, in one call of Auralize. Default 200 million.
        reflections: u64 = 200_000_000;
        /// Bytes of built scenes, and of what is derived from them, to keep; the least recently used
        /// go first. Default 2 GiB.
        cache_bytes: u64 = 2 << 30;
        /// Sounds, and lights with a duration, that one state keeps. Default 1 million.
        in_flight: u64 = 1_000_000;
        /// Tiles of the acoustic survey in one call of Prepare. Default 10,000.
        tiles: u64 = 10_000;
        /// Built bytes of the different scenes that one call gives in full, after which it may give
        /// no more. Default 1 GiB.
        scene_bytes: u64 = 1 << 30;
    }
}

impl Limits {
    /// Sets the limit of this name.
    pub fn set(&mut self, name: &str, value: u64) -> Result<()> {
        struct Setter<'a>(&'a mut Limits, &'a str, u64);
        impl Visitor<Limits, u64> for Setter<'_> {
            fn field(
                &mut self,
                name: &'static str,
                _: fn(&Limits) -> &u64,
                get_mut: fn(&mut Limits) -> &mut u64,
            ) {
                if name == self.1 {
                    *get_mut(self.0) = self.2;
                }
            }
        }
        if !Self::FIELDS.contains(&name) {
            return Err(unknown_name("limit", name, Self::FIELDS).within("limits"));
        }
        Self::each_field(&mut Setter(self, name, value));
        Ok(())
    }
}

/// Refuses `amount` when it is past the named field of a [`Limits`].
macro_rules! check_limit {
    ($limits:expr, $name:ident, $amount:expr) => {
        $crate::base::limits::at_most(stringify!($name), $limits.$name, $amount as u64)
    };
}
pub(crate) use check_limit;

pub(crate) fn at_most(name: &str, limit: u64, amount: u64) -> Result<()> {
    if amount <= limit {
        return Ok(());
    }
    Err(Error::LimitExceeded(format!(
        "limit `{name}` is {limit}, but the call needs at least {amount}"
    )))
}
