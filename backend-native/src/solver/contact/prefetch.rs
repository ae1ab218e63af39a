//! Prefetches the next contact bundle while this one is solved. A large island's bundles do not fit
//! the cache, and each stage reads only the start of each.

use std::mem::offset_of;

use physics_core::prefetch::{CACHE_LINE, prefetch_lines};

use super::ContactBundle;
use super::friction::Friction;
use crate::simd::Simd;

/// How far into a bundle a stage usually reads.
#[derive(Clone, Copy)]
pub enum Reads {
    Idle,
    Biased,
    Relax,
    Results,
}

impl<S: Simd> ContactBundle<S> {
    /// Prefetches one of so many `parts` of the bundle that follows in memory. All of it at once would
    /// fill the processor's queue of misses, and stall it.
    #[inline(always)]
    pub(super) fn prefetch_next(&self, reads: Reads, part: usize, parts: usize) {
        let size = match reads {
            Reads::Idle => offset_of!(Self, friction),
            Reads::Biased => offset_of!(Self, friction) + offset_of!(Friction<S>, total),
            Reads::Relax => offset_of!(Self, friction) + Friction::<S>::STICKING_SIZE,
            Reads::Results => offset_of!(Self, conveyor),
        };
        let size = size.div_ceil(parts).next_multiple_of(CACHE_LINE);
        let next = std::ptr::from_ref(self).wrapping_add(1).cast::<u8>();
        prefetch_lines(next.wrapping_add(part * size), size);
    }
}
