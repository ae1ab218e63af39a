//! The binary container: a signature, a version, and frames with a length and checksums.

use super::{FileError, VERSION, check_size, check_version, corrupt, cut_short};

pub const SAVE: &[u8; 8] = b"PHYSSAVE";
pub const RECORDING: &[u8; 8] = b"PHYSRECD";

pub fn header(signature: &[u8; 8]) -> Vec<u8> {
    [&signature[..], &VERSION.to_le_bytes()].concat()
}

/// The length has a checksum of its own, which tells a damaged one from a file that ends early.
pub fn frame(payload: &[u8]) -> Vec<u8> {
    let length = (payload.len() as u32).to_le_bytes();
    let sums = [&length[..], payload].map(|bytes| crc32fast::hash(bytes).to_le_bytes());
    [&length, &sums[0], &sums[1], payload].concat()
}

/// Checks the header, and returns what follows it. Errors call the file a `kind`.
pub fn open<'a>(bytes: &'a [u8], signature: &[u8; 8], kind: &str) -> Result<&'a [u8], FileError> {
    check_size(bytes.len() as u64)?;
    let Some(mut rest) = bytes.strip_prefix(signature) else {
        let other = || FileError::new(format_args!("the file is not a {kind}"));
        return Err(if signature.starts_with(bytes) { cut_short() } else { other() });
    };
    check_version(u32::from_le_bytes(word(&mut rest).ok_or_else(cut_short)?))?;
    Ok(rest)
}

/// Takes the next frame from `rest` and returns its payload, or `None` if the frame is cut short.
pub fn next<'a>(rest: &mut &'a [u8]) -> Result<Option<&'a [u8]>, FileError> {
    let [Some(length), Some(length_sum), Some(sum)] = [(); 3].map(|()| word(rest)) else {
        return Ok(None);
    };
    let check = |bytes: &[u8], sum| match crc32fast::hash(bytes) == u32::from_le_bytes(sum) {
        true => Ok(()),
        false => Err(corrupt("a checksum does not match")),
    };
    check(&length, length_sum)?;
    let payload = rest.split_off(..u32::from_le_bytes(length) as usize);
    payload.map(|payload| check(payload, sum).map(|()| payload)).transpose()
}

fn word(rest: &mut &[u8]) -> Option<[u8; 4]> {
    rest.split_off(..4)?.try_into().ok()
}
