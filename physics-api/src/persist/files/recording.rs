//! Reading a recording.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use physics_core::ShapeTable;

use super::{FileError, corrupt, cut_short, frames};
use crate::persist::format::{Call, Entry};

/// All that a game did to a world. What it rolled back is left out.
#[derive(Clone)]
pub struct Recording {
    backend: String,
    pub(crate) calls: Arc<[Call]>,
    is_cut_short: bool,
}

impl Recording {
    /// Reads a file. One that a crash has cut short gives the steps that are whole.
    ///
    /// # Errors
    ///
    /// If it cannot be read, lacks its beginning, is corrupt, is over 1 GiB or has a newer format.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        super::read(path.as_ref(), Self::from_bytes)
    }

    /// Reads one from memory.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        let mut rest = frames::open(bytes, frames::RECORDING, "recording")?;
        let (mut entries, mut shapes, mut is_cut_short) =
            (Vec::new(), ShapeTable::default(), false);
        while !rest.is_empty() && !is_cut_short {
            // A power cut can leave zeros where the last writes should be.
            let is_blank = rest.iter().all(|&byte| byte == 0);
            let frame = if is_blank { None } else { frames::next(&mut rest)? };
            is_cut_short = frame.is_none();
            let mut frame = frame.unwrap_or_default();
            while !frame.is_empty() {
                entries.push(shapes.during(|| rmp_serde::from_read(&mut frame)).map_err(corrupt)?);
            }
        }
        let Some(Entry::Backend(backend)) = entries.first() else { return Err(cut_short()) };
        let (backend, calls) = (backend.clone(), last_timeline(entries)?);
        if !matches!(calls.first(), Some(Call::Load(_))) {
            return Err(corrupt("it does not begin with a world"));
        }
        Ok(Self { backend, calls: calls.into(), is_cut_short })
    }

    /// The engine on which it began.
    pub fn backend(&self) -> &str {
        &self.backend
    }

    /// How many steps it has.
    pub fn steps(&self) -> usize {
        self.calls.iter().filter(|call| matches!(call, Call::Step(_))).count()
    }

    /// Whether its file ends in the middle of a write.
    pub fn is_cut_short(&self) -> bool {
        self.is_cut_short
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Recording").field("backend", &self.backend).finish_non_exhaustive()
    }
}

/// Walks back from the end, and skips what each rewind undid.
fn last_timeline(mut entries: Vec<Entry>) -> Result<Vec<Call>, FileError> {
    let mut calls = Vec::new();
    while let Some(entry) = entries.pop() {
        match entry {
            Entry::Call(call) => calls.push(call),
            Entry::Rewind(count) if count <= entries.len() as u64 => {
                entries.truncate(count as usize)
            }
            Entry::Rewind(_) => return Err(corrupt("it goes back to a point that is yet to come")),
            Entry::Backend(_) => {}
        }
    }
    calls.reverse();
    Ok(calls)
}
