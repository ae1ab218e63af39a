//! Finding the JSON text and the binary chunk in a file.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use super::{ImportErrorKind, Result};

/// The JSON of a glTF or GLB file.
pub fn json(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let bytes = if bytes.starts_with(b"glTF") { json_chunk(bytes)? } else { bytes };
    let (json, encoding, is_malformed) = UTF_8.decode(bytes);
    if is_malformed && encoding == UTF_8 {
        let line = bytes[..Encoding::utf8_valid_up_to(bytes)].split(|&byte| byte == b'\n').count();
        let problem = format_args!("line {line} is not UTF-8: save it as that");
        return Err(ImportErrorKind::invalid(problem));
    }
    Ok(json)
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
