//! The entries of a recording, read one at a time.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

use physics_core::ShapeTable;

use super::frames::{self, Frame, HEADER};
use super::{FileError, corrupt};
use crate::persist::format::Entry;

/// The least that a disk writes at once, in bytes.
const SECTOR: usize = 512;

pub trait Stream: Read + Seek + Send {}

impl<T: Read + Seek + Send> Stream for T {}

/// A place in a stream that several replays may read at once.
#[derive(Clone)]
pub struct Source {
    stream: Arc<Mutex<dyn Stream>>,
    position: u64,
}

impl Source {
    pub fn new(stream: impl Stream + 'static) -> Self {
        Self { stream: Arc::new(Mutex::new(stream)), position: 0 }
    }
}

impl Read for Source {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let mut stream = self.stream.lock().unwrap_or_else(PoisonError::into_inner);
        stream.seek(SeekFrom::Start(self.position))?;
        stream.read(bytes).inspect(|&count| self.position += count as u64)
    }
}

pub struct Entries {
    input: BufReader<Source>,
    pub shapes: ShapeTable,
    frame: Vec<u8>,
    /// How many bytes of that frame are left to decode.
    left: usize,
    /// How many entries have been read.
    pub count: u64,
    /// The length of the whole frames so far, with the file's header.
    pub intact: u64,
    /// Whether the entries ended at a frame that was not written in full.
    pub is_cut_short: bool,
}

impl Entries {
    pub fn new(source: &Source, shapes: ShapeTable) -> Result<Self, FileError> {
        let mut input = BufReader::with_capacity(1 << 16, source.clone());
        frames::open(&mut input, frames::RECORDING, "recording")?;
        let (frame, intact) = (Vec::new(), HEADER as u64);
        Ok(Self { input, shapes, frame, left: 0, count: 0, intact, is_cut_short: false })
    }

    pub fn next(&mut self) -> Result<Option<Entry>, FileError> {
        while self.left == 0 {
            match frames::next(&mut self.input, &mut self.frame)? {
                Frame::Whole => {
                    self.left = self.frame.len() - HEADER;
                    self.intact += self.frame.len() as u64;
                }
                Frame::Damaged if !self.has_blank_sector()? => {
                    return Err(corrupt(format_args!(
                        "a checksum after byte {} does not match",
                        self.intact
                    )));
                }
                ending => {
                    self.is_cut_short = ending != Frame::Absent;
                    return Ok(None);
                }
            }
        }
        let mut rest = &self.frame[self.frame.len() - self.left..];
        let entry = self.shapes.during(|| rmp_serde::from_read(&mut rest)).map_err(corrupt)?;
        (self.left, self.count) = (rest.len(), self.count + 1);
        Ok(Some(entry))
    }

    /// Whether zeros run from within the frame for a sector, or to the end of the file. A power cut
    /// leaves them where the disk had yet to write.
    fn has_blank_sector(&mut self) -> Result<bool, FileError> {
        let length = self.frame.len();
        frames::append(&mut self.input, SECTOR, &mut self.frame)?;
        Ok((0..length).any(|start| self.frame[start..].iter().take(SECTOR).all(|&byte| byte == 0)))
    }
}
