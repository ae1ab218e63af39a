//! Snapshots, saves and recordings.

mod exact;
#[cfg(feature = "save")]
pub(crate) mod files;
pub(crate) mod format;
pub(crate) mod load;
#[cfg(not(feature = "save"))]
mod no_recorder;
pub(crate) mod save;
mod snapshot;

#[cfg(feature = "save")]
pub(crate) use files::{Journal, Mark};
#[cfg(not(feature = "save"))]
pub(crate) use no_recorder::{Journal, Mark};
pub use snapshot::Snapshot;
