//! A user's file: a scene, a save file or a recording.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use physics_api::import::Scene;
use physics_api::{Recording, Save};

use crate::failure::Failure;
use crate::output;

/// How long what is no recording runs unless told: 5 s at 60 steps a second.
const STEPS: u32 = 300;

pub enum Source {
    Scene(Scene),
    Save(Save),
    Recording(Recording),
}

impl Source {
    /// Tells the kind by the contents, and shows any warnings.
    pub fn read(file: &Path) -> Result<Self, Failure> {
        // A pipe can be read only once. If the file cannot be read, the importer says why.
        let mut start = Vec::new();
        if file.is_file() {
            let _ = File::open(file).and_then(|file| file.take(256).read_to_end(&mut start));
        }
        let warn = |warning: &dyn std::fmt::Display| {
            output::tell("warning", format_args!("{}: {warning}", file.display()))
        };
        if start.starts_with(b"PHYSRECD") {
            let recording = Recording::read(file)?;
            if recording.is_cut_short() {
                warn(&format_args!("it is cut short after step {}", recording.steps()));
            }
            return Ok(Self::Recording(recording));
        }
        if start.starts_with(b"PHYSSAVE")
            || String::from_utf8_lossy(&start).contains("\"physics-api save\"")
        {
            return Ok(Self::Save(Save::read(file)?));
        }
        let scene = Scene::load(file)?;
        scene.warnings.iter().for_each(|warning| warn(warning));
        Ok(Self::Scene(scene))
    }

    /// How many steps to take, if the user `asked` for so many.
    pub fn steps(&self, asked: Option<u32>) -> u32 {
        match self {
            Self::Recording(recording) => asked.unwrap_or(u32::MAX).min(recording.steps() as u32),
            _ => asked.unwrap_or(STEPS),
        }
    }
}
