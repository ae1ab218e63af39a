//! Save files and recordings.

mod diff;
mod entries;
mod frames;
mod recorder;
mod recording;
mod saves;
pub(super) mod state;

use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};

pub use diff::Difference;
pub use recorder::Recorder;
pub(crate) use recorder::{Journal, Mark};
pub(crate) use recording::Calls;
pub use recording::Recording;

/// The newest format that this version reads, and the one that it writes.
const VERSION: u32 = 2;
/// The largest save file, and the largest write of a recording, in bytes.
const MAX_BYTES: u64 = 1 << 30;

/// Why a save file or a recording could not be read or written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileError {
    path: Option<PathBuf>,
    cause: String,
    io_kind: Option<io::ErrorKind>,
}

impl FileError {
    /// The file, unless the bytes came from or went to somewhere else.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// What the system said, unless the fault is in the file's contents. A save slot that is still
    /// empty gives [`NotFound`](io::ErrorKind::NotFound).
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.io_kind
    }

    fn new(cause: impl Display) -> Self {
        Self { path: None, cause: cause.to_string(), io_kind: None }
    }

    fn unreadable(error: io::Error) -> Self {
        Self { io_kind: Some(error.kind()), ..Self::new(format_args!("cannot be read: {error}")) }
    }

    fn unwritable(error: io::Error) -> Self {
        Self {
            io_kind: Some(error.kind()),
            ..Self::new(format_args!("cannot be written: {error}"))
        }
    }

    fn at(self, path: &Path) -> Self {
        Self { path: Some(path.to_owned()), ..self }
    }
}

impl Display for FileError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.iter().try_for_each(|path| write!(formatter, "{}: ", path.display()))?;
        formatter.write_str(&self.cause)
    }
}

impl std::error::Error for FileError {}

fn check_size(bytes: u64) -> Result<(), FileError> {
    if bytes > MAX_BYTES {
        return Err(FileError::new("the file is larger than the limit of 1 GiB"));
    }
    Ok(())
}

fn check_version(version: u32) -> Result<u32, FileError> {
    match version {
        1..=VERSION => Ok(version),
        0 => Err(corrupt("its version is 0")),
        _ => Err(FileError::new(format_args!(
            "the file has format version {version}, which is newer than {VERSION}: update physics-api"
        ))),
    }
}

fn corrupt(cause: impl Display) -> FileError {
    FileError::new(format_args!("the file is corrupt: {cause}"))
}

fn cut_short() -> FileError {
    FileError::new("the file is cut short")
}
