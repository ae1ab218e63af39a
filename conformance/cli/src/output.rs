//! Standard output, standard error and the files that the user asks for.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::failure::Failure;

/// Writes `text` to standard output.
pub fn print(text: &str) -> Result<(), Failure> {
    print_more(text).map(drop)
}

/// Writes `text` to standard output, and returns whether the pipe is still open. A reader such as
/// `head` may close it early.
pub fn print_more(text: &str) -> Result<bool, Failure> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(Failure::Output { target: "standard output".to_owned(), error }),
    }
}

/// Writes a line to standard error, under a `label` such as `warning`.
pub fn tell(label: &str, message: impl Display) {
    // If standard error is closed, there is nowhere to report that.
    let _ = writeln!(io::stderr(), "{}: {message}", console::style(label).for_stderr().bold());
}

/// A bar on standard error, which shows only on a terminal and leaves nothing behind.
pub fn progress_bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:24} {pos}/{len} {wide_msg}");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// A file that will be written when a run is over, and is known to be writable before it starts.
pub struct Destination {
    path: PathBuf,
    /// The canonical path.
    real_path: Option<PathBuf>,
    /// Held open because closing a named pipe would signal the end of the file to its reader.
    _held_open: Option<File>,
}

impl Destination {
    /// Checks that `path` can be written, and leaves it as it was.
    pub fn reserve(path: &Path) -> Result<Self, Failure> {
        let is_new = path.symlink_metadata().is_err();
        let file = File::options().append(true).create(true).open(path);
        let file = file.map_err(|error| unwritable(path, error))?;
        let (real_path, _held_open) = (path.canonicalize().ok(), (!is_new).then_some(file));
        if is_new {
            fs::remove_file(path).map_err(|error| unwritable(path, error))?;
        }
        Ok(Self { path: path.to_owned(), real_path, _held_open })
    }

    /// Likewise for the file `name` in `folder`, which is made if it is missing.
    pub fn reserve_in(folder: &Path, name: &str) -> Result<Self, Failure> {
        fs::create_dir_all(folder).map_err(|error| unwritable(folder, error))?;
        Self::reserve(&folder.join(name))
    }

    pub fn path(&self) -> &Path {
        self.real_path.as_ref().unwrap_or(&self.path)
    }

    /// Fails if this is the same file as `other`, which the command uses as its `role`.
    pub fn refuse_same_file(&self, other: &Path, role: &str) -> Result<(), Failure> {
        let real_other = other.canonicalize().or_else(|_| std::path::absolute(other)).ok();
        if self.path == other || (real_other.is_some() && real_other == self.real_path) {
            let path = self.path.display();
            return Err(Failure::Usage(format!("cannot write {path}: it is also the {role}")));
        }
        Ok(())
    }

    pub fn write(self, contents: io::Result<Vec<u8>>) -> Result<(), Failure> {
        let written = contents.and_then(|contents| fs::write(&self.path, contents));
        written.map_err(|error| unwritable(&self.path, error))
    }

    pub fn write_json(self, value: &impl Serialize) -> Result<(), Failure> {
        let text = serde_json::to_string_pretty(value).map_err(io::Error::from);
        self.write(text.map(|text| (text + "\n").into_bytes()))
    }
}

fn unwritable(path: &Path, error: io::Error) -> Failure {
    Failure::Output { target: path.display().to_string(), error }
}
