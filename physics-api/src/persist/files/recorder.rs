//! Writing a recording.

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use physics_core::ShapeTable;

use super::{FileError, check_size, frames};
use crate::persist::format::{Call, Entry};

/// Calls are written once this many bytes of them wait, if no step has come first.
const MAX_UNWRITTEN: usize = 1 << 20;

/// Where a world [records](crate::World::record) to. It writes before each step, so a game that
/// crashes leaves a recording of all up to there.
pub struct Recorder {
    out: Box<dyn Write + Send + Sync>,
    path: Option<PathBuf>,
    /// Unique to this recording, so that a [`Mark`] from another one can be recognised.
    number: u64,
    entries: u64,
    unwritten: Vec<u8>,
    shapes: ShapeTable,
}

impl Recorder {
    /// Records to a new file, in place of any that is there.
    ///
    /// # Errors
    ///
    /// If it cannot be made.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        // A recorder that is being replaced may yet write to the old file.
        if path.symlink_metadata().is_ok_and(|old| old.is_file()) {
            let _ = std::fs::remove_file(path);
        }
        let mut recorder = std::fs::File::create(path)
            .map_err(FileError::unwritable)
            .and_then(Self::new)
            .map_err(|error| error.at(path))?;
        recorder.path = Some(path.to_owned());
        Ok(recorder)
    }

    /// Records to any writer.
    ///
    /// # Errors
    ///
    /// If the header cannot be written.
    pub fn new(mut out: impl Write + Send + Sync + 'static) -> Result<Self, FileError> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        out.write_all(&frames::header(frames::RECORDING)).map_err(FileError::unwritable)?;
        let (number, (unwritten, shapes)) =
            (NEXT.fetch_add(1, Ordering::Relaxed), Default::default());
        Ok(Self { out: Box::new(out), path: None, number, entries: 0, unwritten, shapes })
    }

    fn add(&mut self, entry: &Entry) {
        let write = || rmp_serde::encode::write(&mut self.unwritten, entry);
        self.shapes.during(write).expect("it is plain data");
        self.entries += 1;
    }

    fn flush(&mut self) -> Result<(), FileError> {
        if self.unwritten.is_empty() {
            return Ok(());
        }
        let frame = frames::frame(&self.unwritten);
        self.unwritten.clear();
        let mut write = || self.out.write_all(&frame).and_then(|()| self.out.flush());
        check_size(frame.len() as u64)
            .and_then(|()| write().map_err(FileError::unwritable))
            .map_err(|error| FileError { path: self.path.clone(), ..error })
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        // Whoever wants to know of a failure calls `stop_recording`.
        let _ = self.flush();
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Recorder").field("path", &self.path).finish_non_exhaustive()
    }
}

/// A world's recording, if it has one.
#[derive(Default)]
pub(crate) struct Journal {
    recorder: Option<Box<Recorder>>,
    failure: Option<FileError>,
}

/// A position in a recording, which a snapshot keeps: the recording's number and its count of
/// entries. It is `None` if the world was not recording.
#[derive(Clone, Copy)]
pub(crate) struct Mark(Option<(u64, u64)>);

impl Journal {
    /// Starts a recording on the engine `backend`, with the call that loads the world.
    pub fn start(mut recorder: Recorder, backend: &str, load: Call) -> Self {
        recorder.add(&Entry::Backend(backend.into()));
        recorder.add(&Entry::Call(load));
        let mut journal = Self { recorder: Some(Box::new(recorder)), failure: None };
        journal.flush();
        journal
    }

    #[inline]
    pub fn is_open(&self) -> bool {
        self.recorder.is_some()
    }

    #[inline]
    pub fn note(&mut self, call: impl FnOnce() -> Call) {
        if let Some(recorder) = &mut self.recorder {
            recorder.add(&Entry::Call(call()));
            if recorder.unwritten.len() > MAX_UNWRITTEN {
                self.flush();
            }
        }
    }

    pub fn flush(&mut self) {
        if let Some(Err(failure)) = self.recorder.as_mut().map(|recorder| recorder.flush()) {
            *self = Self { recorder: None, failure: Some(failure) };
        }
    }

    pub fn close(&mut self) -> Result<(), FileError> {
        self.flush();
        std::mem::take(self).failure.map_or(Ok(()), Err)
    }

    pub fn mark(&self) -> Mark {
        Mark(self.recorder.as_ref().map(|recorder| (recorder.number, recorder.entries)))
    }

    /// Records a rollback to `mark`. Returns false if the mark is not in this recording.
    pub fn rewind(&mut self, Mark(mark): Mark) -> bool {
        let Some(recorder) = &mut self.recorder else { return true };
        let entries = mark.filter(|&(number, _)| number == recorder.number);
        entries.map(|(_, entries)| recorder.add(&Entry::Rewind(entries))).is_some()
    }
}
