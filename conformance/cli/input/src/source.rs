//! A user's file: a scene, a save file or a recording.

use std::collections::HashMap;
use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use physics_api::import::{ImportError, Scene};
use physics_api::{AnyWorld, BodyId, Error, FileError, Recording, Save, World, WorldDef};

use crate::Import;

/// The default number of steps for a scene or a save file: 5 s at 60 Hz.
const STEPS: u32 = 300;

/// The largest save file, in bytes.
const MAX_SAVE: u64 = 1 << 30;

/// What a scene calls its bodies.
pub type Names = HashMap<BodyId, String>;

/// Why a file could not be read.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// It was taken for a scene or a model.
    #[error(transparent)]
    Import(#[from] ImportError),
    /// It is a save file or a recording.
    #[error(transparent)]
    File(#[from] FileError),
    /// No world could be made for it.
    #[error(transparent)]
    World(#[from] Error),
}

/// What a file holds.
pub enum Source {
    /// A saved world, with the names of its bodies if it came from a scene.
    Save(Save, Names),
    /// A recording of a game's calls.
    Recording(Recording),
}

impl Source {
    /// Reads `file`, and detects its format from its contents. A scene is built on `backend`, and
    /// then saved.
    pub fn read(
        file: &Path,
        import: Import,
        backend: &str,
        mut warn: impl FnMut(String),
    ) -> Result<Self, ReadError> {
        // A pipe can be read only once. If the file cannot be read, the importer says why.
        let mut start = Vec::new();
        if file.is_file() {
            let _ = File::open(file).and_then(|file| file.take(256).read_to_end(&mut start));
        }
        let mut warn = |warning: &dyn Display| warn(format!("{}: {warning}", file.display()));
        if start.starts_with(b"PHYSRECD") {
            let recording = Recording::read(file)?;
            if let Some(byte) = recording.damage() {
                warn(&format_args!(
                    "it is cut short after step {}, at byte {byte}",
                    recording.steps()
                ));
            }
            return Ok(Self::Recording(recording));
        }
        if start.starts_with(b"PHYSSAVE") || is_json_save(file, &start) {
            return Ok(Self::Save(Save::read(file)?, Names::new()));
        }
        let scene = match import.root {
            Some(root) => Scene::load_within(file, root, import.options),
            None => Scene::load_with(file, import.options),
        }?;
        scene.warnings.iter().for_each(|warning| warn(warning));
        // Worlds that load the same save accept each other's handles, so the names are valid in all
        // of them.
        let mut world = AnyWorld::new(WorldDef::default().backend(backend))?;
        let names =
            scene.add_to(&mut world)?.bodies.into_iter().map(|(name, id)| (id, name)).collect();
        Ok(Self::Save(world.save(), names))
    }

    /// How many steps to take, if the user `asked` for so many.
    pub fn steps(&self, asked: Option<u32>) -> u32 {
        match self {
            Self::Recording(recording) => asked.unwrap_or(u32::MAX).min(recording.steps() as u32),
            _ => asked.unwrap_or(STEPS),
        }
    }
}

/// A tool may have moved the key `format` from the `start` to anywhere in the file.
fn is_json_save(file: &Path, start: &[u8]) -> bool {
    let is_json = encoding_rs::UTF_8.decode(start).0.trim_ascii_start().starts_with('{');
    let is_within_limit = file.metadata().is_ok_and(|it| it.len() <= MAX_SAVE);
    let is_named_later = || std::fs::read(file).is_ok_and(|bytes| names_save_format(&bytes));
    is_json && (names_save_format(start) || is_within_limit && is_named_later())
}

fn names_save_format(json: &[u8]) -> bool {
    let text = encoding_rs::UTF_8.decode(json).0;
    text.match_indices("\"physics-api save\"").any(|(at, _)| {
        let key = text[..at].trim_end().strip_suffix(':');
        key.is_some_and(|key| key.trim_end().ends_with("\"format\""))
    })
}
