//! The binary data of a document. A buffer is fetched when a collider first needs it.

use std::cell::{Cell, OnceCell};
use std::io;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use percent_encoding::percent_decode_str;

use super::document::Index;
use super::mesh_data::Buffer;
use super::{ImportErrorKind, Result};
use crate::import::disk::OUT_OF_ROOT;
use crate::import::text::LFS_POINTER;

/// The most bytes in all buffers together. Any number of them may name the same large file.
const MAX_LOADED: usize = 1 << 30;

/// Access to the files that a document names.
pub struct Fetch<'a> {
    /// Gives the contents of a file, by its path from the document's folder.
    pub read: &'a dyn Fn(&str) -> io::Result<Vec<u8>>,
    /// How many levels that folder is below the root folder, which no path may leave.
    pub depth: usize,
}

pub struct Buffers<'a> {
    listed: &'a [Buffer],
    /// What follows the JSON in a GLB file.
    chunk: Option<&'a [u8]>,
    fetch: Fetch<'a>,
    loaded: Vec<OnceCell<Vec<u8>>>,
    loaded_size: Cell<usize>,
}

impl<'a> Buffers<'a> {
    pub fn new(listed: &'a [Buffer], chunk: Option<&'a [u8]>, fetch: Fetch<'a>) -> Self {
        let loaded = vec![OnceCell::new(); listed.len()];
        Self { listed, chunk, fetch, loaded, loaded_size: Cell::new(0) }
    }

    /// `length` bytes of a buffer from `offset`. `user` names what refers to them, for errors.
    pub fn slice(&self, buffer: Index, offset: Index, length: Index, user: &str) -> Result<&[u8]> {
        let rest = self.get(buffer, user)?.get(offset.get()..);
        rest.and_then(|rest| rest.get(..length.get())).ok_or_else(|| {
            ImportErrorKind::invalid(format_args!("{user} runs past the end of its buffer"))
        })
    }

    /// Counts `size` bytes, loaded or decompressed, towards the most that a file may take.
    pub fn reserve(&self, size: usize) -> Result<(), String> {
        self.loaded_size.set(self.loaded_size.get().saturating_add(size));
        if self.loaded_size.get() > MAX_LOADED {
            return Err("brings the buffers to more than 1 GiB".into());
        }
        Ok(())
    }

    fn get(&self, buffer: Index, user: &str) -> Result<&[u8]> {
        let index = buffer.within(self.listed, "buffer", user)?;
        let refuse = |problem| ImportErrorKind::invalid(format_args!("buffer {index} {problem}"));
        let bytes = match (&self.listed[index].uri, self.loaded[index].get()) {
            (_, Some(bytes)) => bytes,
            (Some(uri), None) => {
                let bytes = self.load(uri).map_err(refuse)?;
                self.reserve(bytes.len()).map_err(refuse)?;
                &self.loaded[index].get_or_init(|| bytes)[..]
            }
            (None, None) => self.chunk.filter(|_| index == 0).ok_or_else(|| {
                refuse("has no uri, and is not the binary chunk of a GLB file".into())
            })?,
        };
        let (found, stated) = (bytes.len(), self.listed[index].byte_length.get());
        if found < stated {
            return Err(refuse(format!("is cut short: it has {found} of {stated} bytes")));
        }
        Ok(bytes)
    }

    fn load(&self, uri: &str) -> Result<Vec<u8>, String> {
        if let Some(data) = uri.strip_prefix("data:") {
            let (_, text) = data.split_once(";base64,").ok_or("has data that is not base64")?;
            let bytes = STANDARD_PAD_INDIFFERENT.decode(text);
            return bytes.map_err(|error| format!("has broken base64: {error}"));
        }
        let path = confined_path(uri, self.fetch.depth)
            .map_err(|rule| format!("is at {uri:?}, but {rule}"))?;
        let bytes = (self.fetch.read)(&path);
        let bytes =
            bytes.map_err(|error| format!("is in {path:?}, which cannot be read: {error}"))?;
        if bytes.starts_with(LFS_POINTER.as_bytes()) {
            return Err(format!("is in {path:?}, a Git LFS pointer: fetch it with `git lfs pull`"));
        }
        Ok(bytes)
    }
}

/// The path that `uri` stands for, or the rule that it breaks. It has no `.`, and `..` only at its
/// start, up to `depth` times. It is decoded first, so that no escape hides a dot or a separator.
fn confined_path(uri: &str, depth: usize) -> Result<String, String> {
    // Exporters on Windows write its separator.
    let path = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    if path.starts_with('/') || path.contains(':') {
        return Err("only relative paths are followed".into());
    }
    let (mut climbed, mut names) = (0, Vec::new());
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => climbed += usize::from(names.pop().is_none()),
            name => names.push(name),
        }
    }
    if climbed > depth {
        return Err(format!("that is {OUT_OF_ROOT}"));
    }
    Ok([vec![".."; climbed], names].concat().join("/"))
}
