//! A user's file: a scene, a save file or a recording.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;

use physics_api::import::Scene;
use physics_api::{AnyWorld, BodyId, Recording, Save, World, WorldDef};

use crate::arguments::{self, Input};
use crate::failure::Failure;
use crate::output;

/// How long what is no recording runs unless told: 5 s at 60 steps a second.
const STEPS: u32 = 300;

pub type Names = HashMap<BodyId, String>;

pub enum Source {
    /// With the names of its bodies, if it was a scene.
    Save(Save, Names),
    Recording(Recording),
}

impl Source {
    /// Tells the kind by the contents, and shows any warnings.
    pub fn read(input: &Input) -> Result<Self, Failure> {
        let file = &input.file;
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
            return Ok(Self::Save(Save::read(file)?, Names::new()));
        }
        let scene = Scene::load_with(file, input.options())?;
        scene.warnings.iter().for_each(|warning| warn(warning));
        // Worlds that load one save take each other's handles.
        let mut world = AnyWorld::new(WorldDef::default().backend(arguments::backends(&[])?[0]))?;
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
