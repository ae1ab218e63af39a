//! The input that the command line and the playground share: a user's files, and the options for
//! reading them.
//!
//! This crate has no stable API. The command line depends on its exact version.

#![doc(hidden)]

mod options;
mod playback;
mod source;

pub use options::{Import, ModelOptions, backend};
pub use playback::Playback;
pub use source::{Names, ReadError, Source};
