//! Finding the JSON text and the binary chunk in a file.

use std::borrow::Cow;

use super::{ImportErrorKind, Result};

/// How the stand-in starts that Git LFS leaves for a file that it has not fetched.
pub const LFS_POINTER: &str = "version https://git-lfs";

/// The JSON of a glTF or GLB file.
pub fn json(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let text = decode(if bytes.starts_with(b"glTF") { json_chunk(bytes)? } else { bytes });
    let problem = match text.as_deref().map(str::trim_start) {
        Ok(start) if start.starts_with('{') => return text,
        Err(_) if bytes.trim_ascii_start().starts_with(b"{") => return text,
        Ok("") => "it is empty",
        Ok(start) if start.starts_with(LFS_POINTER) => {
            "it is a Git LFS pointer: fetch the real file with `git lfs pull`"
        }
        _ => "it is neither glTF, which is a JSON object, nor GLB",
    };
    Err(ImportErrorKind::invalid(problem))
}

/// A GLB file starts with five words: the magic, the version, the file's length, and the length and
/// type of its first chunk.
fn json_chunk(bytes: &[u8]) -> Result<&[u8]> {
    let cut_short = |needed: usize| {
        let found = bytes.len();
        ImportErrorKind::invalid(format_args!("it is cut short: it has {found} of {needed} bytes"))
    };
    let (header, chunks) = bytes.split_first_chunk::<20>().ok_or_else(|| cut_short(20))?;
    let words = header.as_chunks::<4>().0;
    let [version, file_length, json_length] =
        [1, 2, 3].map(|word| u32::from_le_bytes(words[word]) as usize);
    if version != 2 {
        return Err(ImportErrorKind::invalid(format_args!("it is GLB version {version}, not 2")));
    }
    if bytes.len() < file_length {
        return Err(cut_short(file_length));
    }
    if &words[4] != b"JSON" {
        return Err(ImportErrorKind::invalid("its first chunk is not JSON"));
    }
    let chunk = chunks.get(..json_length);
    let chunk = chunk.ok_or_else(|| cut_short(json_length.saturating_add(header.len())))?;
    // Some exporters pad with zeros where spaces belong.
    Ok(&chunk[..chunk.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)])
}

/// The second chunk of a GLB file, or as much of it as there is. Like the first, it follows its
/// length and its type.
pub fn binary_chunk(bytes: &[u8]) -> Option<&[u8]> {
    fn chunk(bytes: &[u8]) -> Option<(&[u8; 4], [&[u8]; 2])> {
        let (length, rest) = bytes.split_first_chunk()?;
        let (kind, rest) = rest.split_first_chunk()?;
        Some((kind, rest.split_at(rest.len().min(u32::from_le_bytes(*length) as usize)).into()))
    }
    let (_, [_, rest]) = chunk(bytes.strip_prefix(b"glTF")?.get(8..)?)?;
    chunk(rest).filter(|(kind, _)| *kind == b"BIN\0").map(|(_, [data, _])| data)
}

/// glTF asks for plain UTF-8, but editors and shells on Windows add a byte-order mark or write UTF-16.
fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units).map(Cow::Owned).map_err(ImportErrorKind::invalid)
    };
    match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => {
            str::from_utf8(rest).map(Cow::Borrowed).map_err(|error| {
                let line = rest[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
                ImportErrorKind::invalid(format_args!("line {line} is not UTF-8: save it as that"))
            })
        }
    }
}
