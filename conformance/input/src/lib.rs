//! What the command line and the playground both take from a user: files, and how to read them.

mod options;
mod playback;
mod source;

pub use options::{ModelOptions, backend};
pub use playback::Playback;
pub use source::{Names, ReadError, Source};
