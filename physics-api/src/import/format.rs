//! Telling the formats apart.

use std::path::Path;

use super::{ImportErrorKind, Result, stl, text};

pub enum Format {
    Gltf,
    Obj,
    TextStl,
    BinaryStl,
}

impl Format {
    /// The contents decide. The extension of `file` only helps to say how a broken one is broken.
    pub fn of(file: &str, bytes: &[u8]) -> Result<Self> {
        // Its header is free text, so it may start as any other format does.
        if stl::has_binary_length(bytes) {
            return Ok(Self::BinaryStl);
        }
        let text = text::to_utf8(bytes);
        let start = text.trim_ascii_start();
        if bytes.starts_with(b"glTF") || start.starts_with(b"{") {
            return Ok(Self::Gltf);
        }
        if start.is_empty() {
            return Err(ImportErrorKind::invalid("it is empty"));
        }
        if start.starts_with(text::LFS_POINTER.as_bytes()) {
            let problem = "it is a Git LFS pointer: fetch the real file with `git lfs pull`";
            return Err(ImportErrorKind::invalid(problem));
        }

        let extension = Path::new(file).extension().unwrap_or_default();
        let says_solid = start.get(..5).is_some_and(|word| word.eq_ignore_ascii_case(b"solid"));
        // Text has no zero byte, while the first few numbers of a binary file hardly lack one.
        let is_binary = text.iter().take(256).any(|&byte| byte == 0);
        match (is_binary, says_solid) {
            (true, true) => Ok(Self::BinaryStl),
            (true, false) if extension.eq_ignore_ascii_case("stl") => Ok(Self::BinaryStl),
            (false, true) => Ok(Self::TextStl),
            (false, false) if has_obj_vertex(start) => Ok(Self::Obj),
            _ => Err(ImportErrorKind::invalid(
                "it is neither glTF, GLB nor STL, nor OBJ with a vertex",
            )),
        }
    }
}

fn has_obj_vertex(text: &[u8]) -> bool {
    let mut lines = text.split(|byte| b"\r\n".contains(byte));
    lines.any(|line| matches!(line.trim_ascii_start(), [b'v', b' ' | b'\t', ..]))
}
