//! What every other folder uses: abilities, errors, input limits, dense indices and prefetching.

pub(crate) mod ability;
pub(crate) mod error;
pub(crate) mod index;
pub mod limits;
#[doc(hidden)]
pub mod prefetch;
