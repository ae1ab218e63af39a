//! From a path or bytes to a checked scene.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::{ImportError, ImportErrorKind, Scene, gltf};

/// The largest file that is read, in bytes.
const MAX_FILE_SIZE: u64 = 1 << 30;

impl Scene {
    /// Reads a glTF or GLB file, whatever its extension. No other file is opened.
    ///
    /// # Errors
    ///
    /// If it cannot be read, is over 1 GiB, or is refused by [`from_bytes`](Self::from_bytes).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ImportError> {
        let file = path.as_ref().display().to_string();
        let bytes =
            read(path.as_ref()).map_err(|error| ImportErrorKind::Io(error).in_file(&file))?;
        Self::from_bytes(&file, &bytes)
    }

    /// Reads the contents of a glTF or GLB file. `file` is only what messages call it.
    ///
    /// # Errors
    ///
    /// If it is broken, has no bodies, needs what this version lacks, or has a value that is past
    /// the [`limits`](crate::limits).
    pub fn from_bytes(file: &str, bytes: &[u8]) -> Result<Self, ImportError> {
        let scene = gltf::read(file, bytes).map_err(|kind| kind.in_file(file))?;
        scene.check()?;
        Ok(scene)
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let stated_size = file.metadata()?.len();
    let mut bytes = Vec::new();
    if stated_size <= MAX_FILE_SIZE {
        // A pipe states no size.
        file.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)?;
    }
    if stated_size.max(bytes.len() as u64) > MAX_FILE_SIZE {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, "it is larger than 1 GiB"));
    }
    Ok(bytes)
}
