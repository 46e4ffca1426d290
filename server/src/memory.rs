//! Bounds the memory of all calls together: those that compute, replies that wait to be read, and
//! the rows that streams keep.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use axum::body::Bytes;
use prometheus_client::metrics::gauge::Gauge;
use tonic::Status;

/// Each call may hold this much whatever the others hold, so large ones cannot shut out ticks.
pub const ASSURED_BYTES: usize = 1 << 20;
/// Unread replies may take one part in so many of the memory.
const PARTS_PER_REPLIES: usize = 4;
/// The same for the rows that streams keep.
const PARTS_PER_KEPT_ROWS: usize = 8;

/// What calls may take beside the cache. Building the largest scene takes nearly that.
pub const CALLS_BYTES: usize = 2 << 30;

/// The size of cache that leaves room for calls in a process that may have `cap_bytes`. A small cap
/// has no room for the largest calls anyway, and still gives the cache a third.
pub fn cache_bytes_within(cap_bytes: u64) -> u64 {
    cap_bytes.saturating_sub(CALLS_BYTES as u64).max(cap_bytes / 3)
}

/// Past this, an allocation fails and aborts the process.
#[cfg(target_os = "linux")]
pub fn cap_bytes() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data].into_iter().filter_map(|it| getrlimit(it).current).min()
}

#[cfg(not(target_os = "linux"))]
pub fn cap_bytes() -> Option<u64> {
    None
}

pub struct Memory {
    max_bytes: usize,
    /// The long calls that are computing, numbered from the oldest.
    long_calls: Mutex<BTreeSet<u64>>,
    reply_bytes: Gauge,
    kept_row_bytes: Gauge,
}

impl Memory {
    pub fn new(max_bytes: usize, reply_bytes: Gauge, kept_row_bytes: Gauge) -> Self {
        Self { max_bytes, long_calls: Mutex::default(), reply_bytes, kept_row_bytes }
    }

    fn long_calls(&self) -> MutexGuard<'_, BTreeSet<u64>> {
        self.long_calls.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn begin_long_call(&self) -> LongCall<'_> {
        let mut calls = self.long_calls();
        let number = calls.last().map_or(0, |newest| newest + 1);
        calls.insert(number);
        LongCall { memory: self, number }
    }

    /// Counts a reply as unread until the charge is dropped, or refuses it.
    pub fn charge_reply(&self, bytes: usize) -> Result<Charge, Status> {
        let others = self.reply_bytes.inc_by(bytes as i64) as usize;
        let charge = Charge { gauge: self.reply_bytes.clone(), bytes };
        if bytes > ASSURED_BYTES && others > self.max_bytes / PARTS_PER_REPLIES {
            return Err(self.refusal("unread replies hold a quarter of that"));
        }
        Ok(charge)
    }

    /// Counts a stream's rows as kept until the charge is dropped. None where they do not fit.
    pub fn charge_rows(&self, bytes: usize) -> Option<Charge> {
        let others = self.kept_row_bytes.inc_by(bytes as i64) as usize;
        let charge = Charge { gauge: self.kept_row_bytes.clone(), bytes };
        (others + bytes <= self.max_bytes / PARTS_PER_KEPT_ROWS).then_some(charge)
    }

    pub fn refusal(&self, cause: &str) -> Status {
        Status::resource_exhausted(format!(
            "the server is full: limit `max-memory-bytes` is {}, and {cause}; try again soon",
            self.max_bytes
        ))
    }
}

/// A call that has computed for longer than its turn.
pub struct LongCall<'a> {
    memory: &'a Memory,
    number: u64,
}

impl LongCall<'_> {
    /// The oldest never must, so the server gets on even if freed memory stays with the process.
    pub fn must_give_way(&self) -> bool {
        let is_oldest = self.memory.long_calls().first() == Some(&self.number);
        !is_oldest
            && memory_stats::memory_stats()
                .is_some_and(|it| it.physical_mem > self.memory.max_bytes)
    }
}

impl Drop for LongCall<'_> {
    fn drop(&mut self) {
        self.memory.long_calls().remove(&self.number);
    }
}

pub struct Charge {
    gauge: Gauge,
    bytes: usize,
}

impl Charge {
    /// The same bytes, which keep the charge until the connection has written the last of them.
    pub fn attached_to(self, bytes: Bytes) -> Bytes {
        struct Charged {
            bytes: Bytes,
            _charge: Charge,
        }
        impl AsRef<[u8]> for Charged {
            fn as_ref(&self) -> &[u8] {
                &self.bytes
            }
        }
        Bytes::from_owner(Charged { bytes, _charge: self })
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.gauge.dec_by(self.bytes as i64);
    }
}

#[cfg(test)]
mod tests {
    use super::cache_bytes_within;

    #[test]
    fn a_capped_process_leaves_room_for_calls_beside_its_cache() {
        let caches_mib = [300, 3072, 3500].map(|mib| cache_bytes_within(mib << 20) >> 20);
        assert_eq!(caches_mib, [100, 1024, 1452]);
    }
}
