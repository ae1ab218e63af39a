//! Save files, as JSON and as binary.

use std::io::{self, Write};
use std::path::Path;

use physics_core::ShapeTable;
use serde::{Deserialize, Serialize};
use serde_json::ser::{Formatter, PrettyFormatter};

use super::{FileError, VERSION, check_size, check_version, corrupt, cut_short, frames};
use crate::Save;
use crate::persist::format::World;

const FORMAT: &str = "physics-api save";

#[derive(Serialize, Deserialize)]
struct Document<W> {
    format: String,
    version: u32,
    world: W,
}

impl Save {
    /// Writes it as JSON if the name ends in `.json`, and else as binary. The file is replaced
    /// whole or not at all.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, or would be too large to read again.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let path = path.as_ref();
        let is_json = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
        let bytes = if is_json { self.to_json().into_bytes() } else { self.to_bytes() };
        check_size(bytes.len() as u64).map_err(|error| error.at(path))?;
        replace(path, &bytes).map_err(|error| FileError::unwritable(error).at(path))
    }

    /// Reads a file of either kind, whatever its name. Its values are checked when it is loaded.
    ///
    /// # Errors
    ///
    /// If it cannot be read, is cut short, is corrupt, is over 1 GiB or has a newer format.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        super::read(path.as_ref(), Self::from_bytes)
    }

    /// The compact form.
    pub fn to_bytes(&self) -> Vec<u8> {
        let payload = ShapeTable::default().during(|| rmp_serde::to_vec(&*self.0));
        [frames::header(frames::SAVE), frames::frame(&payload.expect("it is plain data"))].concat()
    }

    /// The readable form.
    pub fn to_json(&self) -> String {
        let (document, mut text) =
            (Document { format: FORMAT.into(), version: VERSION, world: &*self.0 }, Vec::new());
        let mut writer = serde_json::Serializer::with_formatter(&mut text, InlineLists::default());
        ShapeTable::default().during(|| document.serialize(&mut writer)).expect("it is plain data");
        String::from_utf8(text).expect("JSON is text") + "\n"
    }

    /// Reads either form.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        check_size(bytes.len() as u64)?;
        let parse = || {
            if !bytes.starts_with(frames::SAVE)
                && let (text, ..) = encoding_rs::UTF_8.decode(bytes)
                && text.trim_ascii_start().starts_with('{')
            {
                return from_json(text.as_bytes());
            }
            from_binary(bytes)
        };
        Ok(Self(ShapeTable::default().during(parse)?.into()))
    }
}

fn from_binary(bytes: &[u8]) -> Result<World, FileError> {
    let payload = frames::next(&mut frames::open(bytes, frames::SAVE, "save file")?)?;
    rmp_serde::from_slice(payload.ok_or_else(cut_short)?).map_err(corrupt)
}

/// The version is read first, as a newer world may make no sense to this one.
fn from_json(text: &[u8]) -> Result<World, FileError> {
    #[derive(Deserialize)]
    struct Header {
        format: Option<String>,
        version: Option<u32>,
    }
    let is_whole = text.trim_ascii_end().ends_with(b"}");
    let explain = |error: serde_json::Error| {
        if error.is_eof() || !is_whole { cut_short() } else { corrupt(error) }
    };
    let Header { format, version } = serde_json::from_slice(text).map_err(explain)?;
    if format.as_deref() != Some(FORMAT) {
        return Err(FileError::new("the file is not a save file"));
    }
    check_version(version.unwrap_or(0))?;
    Ok(serde_json::from_slice::<Document<_>>(text).map_err(explain)?.world)
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Through a link, it is the file behind it that is replaced.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let create = |path: &Path| std::fs::File::create_new(path);
    let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&path).map(drop).map_err(|error| error.error)
}

/// Puts each field on a line, and not each number of a list.
#[derive(Default)]
struct InlineLists(PrettyFormatter<'static>);

impl Formatter for InlineLists {
    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.0.begin_object(out)
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.0.end_object(out)
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.0.begin_object_key(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.0.begin_object_value(out)
    }

    fn end_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.0.end_object_value(out)
    }
}
