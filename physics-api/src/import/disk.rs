//! Opening files, with bounds on where they are and how large.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The largest file that is read, in bytes.
const MAX_FILE_SIZE: u64 = 1 << 30;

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

/// Reads the file at a `relative` path that `document` names. It must be in or below the document's
/// folder once all links are followed.
pub fn read_beside(document: &Path, relative: &str) -> io::Result<Vec<u8>> {
    // The folder of a bare name is empty, which the dot makes a path.
    let folder = document.with_file_name(".").canonicalize()?;
    let mut path = folder.clone();
    path.extend(relative.split('/'));
    let path = path.canonicalize()?;
    if !path.starts_with(&folder) {
        let problem = "a link leads out of the file's folder";
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, problem));
    }
    // Reading a pipe or a device might never end.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    read(&path)
}
