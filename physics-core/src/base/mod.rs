//! What every other folder uses: errors, input limits, dense indices and prefetching.

pub(crate) mod error;
pub(crate) mod index;
pub mod limits;
#[doc(hidden)]
pub mod prefetch;
