//! Software prefetching.
//!
//! A large world does not fit the cache, and a stage with random access would wait for each record
//! in turn. Prefetched a few items ahead, records arrive while the work goes on.

/// In bytes.
pub const CACHE_LINE: usize = 64;
/// The prefetch distance for a loop that does little work on each item.
pub const AHEAD: usize = 8;
/// A table larger than this, in bytes, would evict its own start from the cache.
const LARGEST_PRELOADED: usize = 640 << 10;
/// About how many cache lines stream in during the time that one miss takes.
const LINES_PER_MISS: usize = 32;

/// Prefetches `value`, without reading it.
#[inline(always)]
pub fn prefetch<T: ?Sized>(value: &T) {
    prefetch_bytes(std::ptr::from_ref(value).cast(), size_of_val(value));
}

/// Prefetches through a pointer, which need not be valid or safe to read.
#[inline(always)]
pub fn prefetch_place<T>(place: *const T) {
    prefetch_bytes(place.cast(), size_of::<T>());
}

/// Prefetches one address in each cache line's length of `size` bytes.
#[inline(always)]
pub fn prefetch_lines(start: *const u8, size: usize) {
    for line in 0..size.div_ceil(CACHE_LINE) {
        prefetch_line(start.wrapping_add(line * CACHE_LINE));
    }
}

#[inline(always)]
fn prefetch_bytes(start: *const u8, size: usize) {
    prefetch_lines(start, size);
    prefetch_line(start.wrapping_add(size.saturating_sub(1)));
}

/// Prefetches a whole `table`, if that is faster than so many random `reads`.
#[inline]
pub fn preload<T>(table: &[T], reads: usize) {
    if size_of_val(table) <= LARGEST_PRELOADED.min(reads * LINES_PER_MISS * CACHE_LINE) {
        prefetch(table);
    }
}

#[inline(always)]
#[allow(unused_variables, reason = "other processors are left to themselves")]
fn prefetch_line(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code, unused_unsafe, reason = "it is unsafe in the oldest supported Rust")]
    // SAFETY: every x86-64 processor has the instruction, and it accepts any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
}
