//! What every other folder uses: abilities, errors, input limits, containers and prefetching.

pub(crate) mod ability;
pub(crate) mod cow_vec;
pub(crate) mod error;
pub(crate) mod index;
pub mod limits;
#[doc(hidden)]
pub mod prefetch;
pub(crate) mod reused;
#[cfg(feature = "serde")]
#[doc(hidden)]
pub mod stored;
