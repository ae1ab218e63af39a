//! The binary container: a signature, a version, and frames with a length and checksums.

use std::io::Read;

use super::{FileError, VERSION, check_version, cut_short};

pub const SAVE: &[u8; 8] = b"PHYSSAVE";
pub const RECORDING: &[u8; 8] = b"PHYSRECD";
/// The bytes of a file's header, and of a frame's.
pub const HEADER: usize = 12;

pub fn header(signature: &[u8; 8]) -> Vec<u8> {
    [&signature[..], &VERSION.to_le_bytes()].concat()
}

/// The length has a checksum of its own, which tells a damaged one from a file that ends early.
pub fn frame(payload: &[u8]) -> Vec<u8> {
    let length = (payload.len() as u32).to_le_bytes();
    let sums = [&length[..], payload].map(|bytes| crc32fast::hash(bytes).to_le_bytes());
    [&length, &sums[0], &sums[1], payload].concat()
}

/// Checks the header, and returns the version. Errors call the file a `kind`.
pub fn open(input: &mut impl Read, signature: &[u8; 8], kind: &str) -> Result<u32, FileError> {
    let mut header = Vec::new();
    let is_whole = append(input, HEADER, &mut header)?;
    if !header.starts_with(signature) && !signature.starts_with(&header) {
        return Err(FileError::new(format_args!("the file is not a {kind}")));
    }
    if is_whole { check_version(word(&header, 2)) } else { Err(cut_short()) }
}

#[derive(PartialEq)]
pub enum Frame {
    Whole,
    /// The file ends before it.
    Absent,
    CutShort,
    /// A checksum does not match.
    Damaged,
}

/// Reads the next frame into `bytes`, with its header.
pub fn next(input: &mut impl Read, bytes: &mut Vec<u8>) -> Result<Frame, FileError> {
    bytes.clear();
    Ok(if !append(input, HEADER, bytes)? {
        if bytes.is_empty() { Frame::Absent } else { Frame::CutShort }
    } else if crc32fast::hash(&bytes[..4]) != word(bytes, 1) {
        Frame::Damaged
    } else if !append(input, word(bytes, 0) as usize, bytes)? {
        Frame::CutShort
    } else if crc32fast::hash(&bytes[HEADER..]) != word(bytes, 2) {
        Frame::Damaged
    } else {
        Frame::Whole
    })
}

/// Returns whether there were `count` bytes left.
pub fn append(input: &mut impl Read, count: usize, bytes: &mut Vec<u8>) -> Result<bool, FileError> {
    Ok(input.take(count as u64).read_to_end(bytes).map_err(FileError::unreadable)? == count)
}

fn word(bytes: &[u8], index: usize) -> u32 {
    u32::from_le_bytes(bytes.as_chunks().0[index])
}
