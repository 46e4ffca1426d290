//! Starts to bring memory into the processor's cache, so that the wait overlaps other work.

const CACHE_LINE_BYTES: usize = 64;

#[inline(always)]
pub fn prefetch<T: ?Sized>(value: &T) {
    let start: *const i8 = std::ptr::from_ref(value).cast();
    let lead = start.addr() % CACHE_LINE_BYTES;
    prefetch_bytes(start.wrapping_sub(lead), lead + size_of_val(value));
}

#[inline(always)]
pub fn prefetch_bytes(start: *const i8, bytes: usize) {
    (0..bytes).step_by(CACHE_LINE_BYTES).for_each(|it| prefetch_line(start.wrapping_add(it)));
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn prefetch_line(address: *const i8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    fearless_simd::kernel!(
        #[inline(always)]
        fn fetch(sse2: Sse2, address: *const i8) {
            _mm_prefetch::<_MM_HINT_T0>(address);
        }
    );
    if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
        fetch(sse2, address);
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn prefetch_line(_: *const i8) {}
