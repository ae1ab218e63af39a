//! Detecting a file's format, and decoding its text.

use std::borrow::Cow;
use std::path::Path;

use super::{ImportErrorKind, Result, stl, text};

pub enum Format<'a> {
    Gltf,
    Obj(Cow<'a, str>),
    TextStl(Cow<'a, str>),
    BinaryStl,
}

impl<'a> Format<'a> {
    /// The contents decide. The extension of `file` only helps to say how a broken one is broken.
    pub fn of(file: &str, bytes: &'a [u8]) -> Result<Self> {
        // The header of a binary STL is free text, so it may start as any other format does.
        if stl::has_binary_length(bytes) {
            return Ok(Self::BinaryStl);
        }
        if bytes.starts_with(b"glTF") {
            return Ok(Self::Gltf);
        }
        // This follows a byte-order mark. It is lossy, as names and comments come in any code page.
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let start = text.trim_ascii_start();
        if start.starts_with('{') {
            return Ok(Self::Gltf);
        }
        if start.is_empty() {
            return Err(ImportErrorKind::invalid("it is empty"));
        }
        if start.starts_with(text::LFS_POINTER) {
            let problem = "it is a Git LFS pointer: fetch the real file with `git lfs pull`";
            return Err(ImportErrorKind::invalid(problem));
        }

        let extension = Path::new(file).extension().unwrap_or_default();
        let says_solid = start.get(..5).is_some_and(|word| word.eq_ignore_ascii_case("solid"));
        // Text has no zero byte, while the first few numbers of a binary file nearly always have
        // one.
        let is_binary = text.chars().take(256).any(|character| character == '\0');
        match (is_binary, says_solid) {
            (true, true) => Ok(Self::BinaryStl),
            (true, false) if extension.eq_ignore_ascii_case("stl") => Ok(Self::BinaryStl),
            (false, true) => Ok(Self::TextStl(text)),
            (false, false) if has_obj_vertex(start) => Ok(Self::Obj(text)),
            _ => Err(ImportErrorKind::invalid(
                "it is neither glTF, GLB nor STL, nor OBJ with a vertex",
            )),
        }
    }
}

fn has_obj_vertex(text: &str) -> bool {
    let mut lines = text.split(['\r', '\n']);
    lines.any(|line| matches!(line.trim_ascii_start().as_bytes(), [b'v', b' ' | b'\t', ..]))
}
