//! From a path or bytes to a checked scene.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::{ImportError, ImportErrorKind, Scene, gltf};

/// The largest file that is read, in bytes.
const MAX_FILE_SIZE: u64 = 1 << 30;

impl Scene {
    /// Reads a glTF or GLB file, whatever its extension. The only other files that it opens are the
    /// buffers that hold the meshes of colliders.
    ///
    /// # Errors
    ///
    /// If it cannot be read, is over 1 GiB, or is refused by [`from_bytes`](Self::from_bytes).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ImportError> {
        let file = path.as_ref().display().to_string();
        let bytes =
            read(path.as_ref()).map_err(|error| ImportErrorKind::Io(error).in_file(&file))?;
        Self::from_bytes_with(&file, &bytes, |buffer| {
            let path = path.as_ref().with_file_name("").join(buffer);
            // Reading a pipe or a device might never end.
            if path.metadata()?.is_file() {
                read(&path)
            } else {
                Err(io::Error::other("it is not a plain file"))
            }
        })
    }

    /// Reads the contents of a glTF or GLB file. `file` is only what messages call it.
    ///
    /// # Errors
    ///
    /// If it is broken, has no bodies, needs what this version lacks, or has a value that is past
    /// the [`limits`](crate::limits). Also if the mesh of a collider is in another file.
    pub fn from_bytes(file: &str, bytes: &[u8]) -> Result<Self, ImportError> {
        Self::from_bytes_with(file, bytes, |_| {
            Err(io::Error::other("use `Scene::load` or `Scene::from_bytes_with`, or export a GLB"))
        })
    }

    /// Likewise, and `fetch` gives the contents of each buffer that a collider needs, by its path
    /// relative to the file.
    ///
    /// # Errors
    ///
    /// As [`from_bytes`](Self::from_bytes), or if `fetch` fails.
    pub fn from_bytes_with(
        file: &str,
        bytes: &[u8],
        fetch: impl Fn(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Self, ImportError> {
        let scene = gltf::read(file, bytes, &fetch).map_err(|kind| kind.in_file(file))?;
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
