//! Opening files, with bounds on where they are and how large.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The largest file that is read, in bytes.
const MAX_FILE_SIZE: u64 = 1 << 30;

/// The end of the message for a path or a link that leads too far.
pub const OUT_OF_ROOT: &str = "out of the root folder, which is the file's own unless you name a \
                               wider one with `Scene::load_within`, or `--root` in the tools";

pub fn read(path: &Path) -> io::Result<Vec<u8>> {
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

/// A document's folder, and the root folder that holds it and every file that it may name. Both
/// have their links resolved.
pub struct Confinement {
    folder: PathBuf,
    root: PathBuf,
}

impl Confinement {
    /// Without a `root`, it is the folder of the `document`.
    pub fn new(document: &Path, root: Option<&Path>) -> io::Result<Self> {
        // The folder of a bare name is empty, which the dot makes a path.
        let folder = document.with_file_name(".").canonicalize()?;
        let Some(named) = root else { return Ok(Self { root: folder.clone(), folder }) };
        let root = Path::new(".").join(named).canonicalize().map_err(|error| {
            io::Error::new(error.kind(), format!("the root folder {named:?}: {error}"))
        })?;
        if !folder.starts_with(&root) {
            let problem = format!("it is not in or below the root folder {named:?}");
            return Err(io::Error::new(io::ErrorKind::InvalidInput, problem));
        }
        Ok(Self { folder, root })
    }

    /// How many levels the document's folder is below the root.
    pub fn depth(&self) -> usize {
        self.folder.components().count() - self.root.components().count()
    }

    /// Reads the file at a path that is `relative` to the document's folder.
    pub fn read(&self, relative: &str) -> io::Result<Vec<u8>> {
        let mut path = self.folder.clone();
        path.extend(relative.split('/'));
        let path = path.canonicalize()?;
        if !path.starts_with(&self.root) {
            let problem = format!("a link leads {OUT_OF_ROOT}");
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, problem));
        }
        // Reading a pipe or a device might never end.
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not a plain file"));
        }
        read(&path)
    }
}
