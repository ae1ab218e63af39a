//! Asking for memory before it is needed.
//!
//! A large world does not fit the cache, and a stage that hops about in it would wait for each
//! record in turn. Asked for a few items ahead, they arrive while the work goes on.

/// In bytes.
const CACHE_LINE: usize = 64;
/// How many items ahead a loop of little work should ask.
pub const AHEAD: usize = 8;
/// A table larger than this, in bytes, would push its own start out of the cache.
const LARGEST_WARMED: usize = 640 << 10;
/// About how many lines arrive in order in the time that one miss takes.
const LINES_PER_MISS: usize = 32;

/// Starts to bring `value` into the cache. It reads nothing.
#[inline(always)]
pub fn prefetch<T: ?Sized>(value: &T) {
    prefetch_bytes(std::ptr::from_ref(value).cast(), size_of_val(value));
}

/// Likewise for a `place` that may not be read now, and need not be valid.
#[inline(always)]
pub fn prefetch_place<T>(place: *const T) {
    prefetch_bytes(place.cast(), size_of::<T>());
}

#[inline(always)]
fn prefetch_bytes(start: *const u8, size: usize) {
    for offset in (0..size).step_by(CACHE_LINE) {
        prefetch_line(start.wrapping_add(offset));
    }
    prefetch_line(start.wrapping_add(size.saturating_sub(1)));
}

/// Brings in a whole `table` that is about to be read in so many `places`, if that is quicker.
#[inline]
pub fn warm<T>(table: &[T], places: usize) {
    if size_of_val(table) <= LARGEST_WARMED.min(places * LINES_PER_MISS * CACHE_LINE) {
        prefetch(table);
    }
}

#[inline(always)]
#[allow(unused_variables, reason = "other processors are left to themselves")]
fn prefetch_line(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn ask(_sse2: Sse2, address: *const u8) {
                _mm_prefetch::<_MM_HINT_T0>(address.cast());
            }
        );
        ask(sse2, address);
    }
}
