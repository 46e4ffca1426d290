//! Keeps the memory that one large call frees for the next.
//!
//! glibc hands free memory back to the system once it exceeds twice the largest block that the
//! process has freed. A large call is many middling blocks, so each call would fault all its pages in
//! again, which is a third of its time.

use std::hint::black_box;
use std::sync::Once;

/// Just under the largest block that glibc takes account of.
const BLOCK_BYTES: usize = 31 << 20;

/// Frees one large block, which is never touched. Up to twice as much then stays with the process,
/// as it would after a NumPy array of that size.
pub fn keep_freed_memory() {
    static ONCE: Once = Once::new();
    if cfg!(all(target_os = "linux", target_env = "gnu")) {
        ONCE.call_once(|| {
            let mut block = Vec::<u8>::new();
            // Where there is no room for it, calls are only slower.
            let _ = block.try_reserve_exact(BLOCK_BYTES);
            black_box(block);
        });
    }
}
