//! Reading a recording. It is checked once from end to end, and each replay then reads it as a stream.

use std::collections::HashMap;
use std::fmt;
use std::fs::File;
use std::io::Cursor;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use physics_core::ShapeTable;

use super::entries::{Entries, Source};
use super::{FileError, corrupt, cut_short};
use crate::persist::format::{Call, Entry};

/// All that a game did to a world. What it rolled back is left out.
///
/// It keeps its file open, and little in memory: a few bytes for each shape and each rollback.
#[derive(Clone)]
pub struct Recording {
    source: Source,
    index: Arc<Index>,
    steps: usize,
}

/// What a replay must know ahead of its place in the file.
#[derive(Default)]
struct Index {
    backend: String,
    /// The runs of entries that were not rolled back, in order.
    timeline: Vec<Range<u64>>,
    /// For each shape, how many entries there are up to the last that has it.
    last_uses: HashMap<u32, u64>,
    damage: Option<u64>,
}

impl Recording {
    /// Opens a file of any length. One that a crash has cut short, or that a power cut has left with
    /// zeros, gives the steps before the [damage](Self::damage).
    ///
    /// # Errors
    ///
    /// If it cannot be read, lacks its beginning, is otherwise corrupt or has a newer format.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let file = File::open(&path).map_err(FileError::unreadable);
        file.and_then(|file| Self::open(Source::new(file))).map_err(|error| error.at(path.as_ref()))
    }

    /// Reads one from memory.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        Self::open(Source::new(Cursor::new(bytes.to_vec())))
    }

    /// The engine on which it began.
    pub fn backend(&self) -> &str {
        &self.index.backend
    }

    /// How many steps it has.
    pub fn steps(&self) -> usize {
        self.steps
    }

    /// Whether its file ends in the middle of a write.
    pub fn is_cut_short(&self) -> bool {
        self.damage().is_some()
    }

    /// If it is cut short, the byte at which the first write that is not whole begins.
    pub fn damage(&self) -> Option<u64> {
        self.index.damage
    }

    pub(crate) fn calls(&self) -> Result<Calls, FileError> {
        let entries = Entries::new(&self.source, ShapeTable::default())?;
        Ok(Calls { entries, index: Arc::clone(&self.index), run: 0 })
    }

    fn open(source: Source) -> Result<Self, FileError> {
        let (index, steps) = survey(&source)?;
        let mut recording = Self { source, index: index.into(), steps };
        if recording.index.timeline.len() > 1 {
            let mut calls = recording.calls()?;
            recording.steps = 0;
            while let Some(call) = calls.next()? {
                recording.steps += usize::from(matches!(call, Call::Step(_)));
            }
        }
        Ok(recording)
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Recording")
            .field("backend", &self.backend())
            .finish_non_exhaustive()
    }
}

/// Checks every entry. Also counts the steps, with those that were rolled back.
fn survey(source: &Source) -> Result<(Index, usize), FileError> {
    let mut entries = Entries::new(source, ShapeTable::survey())?;
    let Some(Entry::Backend(backend)) = entries.next()? else { return Err(cut_short()) };
    let (mut index, mut rewinds, mut steps) =
        (Index { backend, ..Index::default() }, Vec::new(), 0);
    while let Some(entry) = entries.next()? {
        let count = entries.count;
        index.last_uses.extend(entries.shapes.mentioned.drain(..).map(|shape| (shape, count)));
        match entry {
            Entry::Call(Call::Load(_) | Call::LoadExact(..)) => {}
            _ if count == 2 => return Err(corrupt("it does not begin with a world")),
            Entry::Call(Call::Step(_)) => steps += 1,
            Entry::Rewind(kept) if (2..count).contains(&kept) => rewinds.push(kept..count),
            Entry::Rewind(_) => {
                return Err(corrupt("it goes back to a point that it does not have"));
            }
            Entry::Call(_) | Entry::Backend(_) => {}
        }
    }
    if entries.count < 2 {
        return Err(cut_short());
    }
    index.timeline = last_timeline(&rewinds, entries.count);
    index.damage = entries.is_cut_short.then_some(entries.intact);
    Ok((index, steps))
}

/// Walks back from the `end`, and skips the entries that each rewind undid.
fn last_timeline(rewinds: &[Range<u64>], mut end: u64) -> Vec<Range<u64>> {
    let mut runs = Vec::new();
    for undone in rewinds.iter().rev() {
        if undone.end <= end {
            runs.push(undone.end..std::mem::replace(&mut end, undone.start));
        }
    }
    runs.push(0..end);
    runs.reverse();
    runs
}

/// The calls that were not rolled back. The first loads a world.
pub(crate) struct Calls {
    entries: Entries,
    index: Arc<Index>,
    /// The place in the timeline.
    run: usize,
}

impl Calls {
    pub fn next(&mut self) -> Result<Option<Call>, FileError> {
        while let Some(run) = self.index.timeline.get(self.run) {
            let position = self.entries.count;
            if position == run.end {
                self.run += 1;
                continue;
            }
            let entry = self.entries.next()?.ok_or_else(cut_short)?;
            let last_uses = &self.index.last_uses;
            self.entries.shapes.release(|shape| last_uses.get(&shape) > Some(&(position + 1)));
            if let (Entry::Call(call), true) = (entry, run.contains(&position)) {
                return Ok(Some(call));
            }
        }
        Ok(None)
    }
}
