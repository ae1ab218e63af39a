//! Save files, as JSON and as binary.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use physics_core::{ShapeTable, stored};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::ser::{Formatter, PrettyFormatter};

use super::frames::{self, Frame};
use super::{FileError, MAX_BYTES, VERSION, check_size, check_version, corrupt, cut_short};
use crate::Save;
use crate::persist::exact::Exact;
use crate::persist::format::{ExactState, World};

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
        let (path, unreadable) = (path.as_ref(), FileError::unreadable);
        let parse = || {
            let (file, mut bytes) = (File::open(path).map_err(unreadable)?, Vec::new());
            check_size(file.metadata().map_err(unreadable)?.len())?;
            file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
            Self::from_bytes(&bytes)
        };
        parse().map_err(|error| error.at(path))
    }

    /// The binary form. Equal worlds give equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let exact = self.stored_state();
        let payloads =
            ShapeTable::default().during(|| [stored::encode(&self.world), stored::encode(&exact)]);
        let [world, exact] = payloads.map(|payload| frames::frame(&payload));
        [frames::header(frames::SAVE), world, exact].concat()
    }

    /// The readable form, which has the neutral part alone.
    pub fn to_json(&self) -> String {
        let (document, mut text) =
            (Document { format: FORMAT.into(), version: VERSION, world: &*self.world }, Vec::new());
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
                return Ok(Self { world: from_json(text.as_bytes())?.into(), exact: None });
            }
            from_binary(bytes)
        };
        ShapeTable::default().during(parse)
    }

    pub(crate) fn from_parts(world: Arc<World>, state: Option<Arc<ExactState>>) -> Self {
        Self { world, exact: state.map(Exact::Stored) }
    }

    pub(crate) fn stored_state(&self) -> Option<Arc<ExactState>> {
        self.exact.as_ref()?.stored()
    }
}

fn from_binary(mut bytes: &[u8]) -> Result<Save, FileError> {
    let version = frames::open(&mut bytes, frames::SAVE, "save file")?;
    let world = next_part(&mut bytes)?;
    Ok(Save::from_parts(world, if version > 1 { next_part(&mut bytes)? } else { None }))
}

fn next_part<T: DeserializeOwned>(rest: &mut &[u8]) -> Result<T, FileError> {
    let mut frame = Vec::new();
    match frames::next(rest, &mut frame)? {
        Frame::Whole => rmp_serde::from_slice(&frame[frames::HEADER..]).map_err(corrupt),
        Frame::Absent | Frame::CutShort => Err(cut_short()),
        Frame::Damaged => Err(corrupt("a checksum does not match")),
    }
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
    let document = ShapeTable::in_any_order(|| serde_json::from_slice::<Document<_>>(text));
    Ok(document.map_err(explain)?.world)
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Through a link, it is the file behind it that is replaced.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let create = |path: &Path| File::create_new(path);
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
