//! A user's file: a scene, a save file or a recording.

use physics_conformance_input::ReadError;
pub use physics_conformance_input::{Playback, Source};

use crate::arguments::{self, Input};
use crate::failure::Failure;
use crate::output;

/// Reads the file, and prints any warnings.
pub fn read(input: &Input) -> Result<Source, Failure> {
    let backend = arguments::backends(&[])?[0];
    let warn = |warning| output::tell("warning", warning);
    Source::read(&input.file, input.model.options(), backend, warn).map_err(|error| match error {
        ReadError::Import(error) => error.into(),
        ReadError::File(error) => error.into(),
        ReadError::World(error) => error.into(),
    })
}
