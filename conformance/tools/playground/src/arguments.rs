//! The command line.

use std::path::PathBuf;

use clap::Parser;
use physics_api::{AnyWorld, World, WorldDef};
use physics_conformance_input::{ModelOptions, backend};

use crate::session::{Setup, View};

/// Opens a demo, a scenario, a bench scene or a file in a window. Press H there for the keys.
#[derive(Parser)]
#[command(name = "playground", version)]
pub struct Arguments {
    /// A name from --list or a part of one; or a glTF, GLB, OBJ or STL scene, a save file or a
    /// recording [default: demo/yard]
    #[arg(value_name = "NAME|FILE")]
    pub subject: Option<PathBuf>,
    /// List what can be opened, or what matches NAME, without a window
    #[arg(long)]
    pub list: bool,
    /// Start on native, rapier or ode [default: PHYSICS_BACKEND, else the first that is built in]
    #[arg(long, value_name = "NAME", value_parser = backend)]
    backend: Option<String>,
    /// How many threads a step may use. A scenario chooses its own
    #[arg(long, value_name = "N", default_value_t = 1, allow_negative_numbers = true)]
    threads: usize,
    /// Wait before the first step
    #[arg(long)]
    paused: bool,
    #[command(flatten)]
    model: ModelOptions,
}

impl Arguments {
    pub fn setup(&self) -> Result<Setup, String> {
        // An empty world settles which engine is meant, and whether it takes that many threads.
        let mut def = WorldDef::default().threads(self.threads);
        def.backend.clone_from(&self.backend);
        let backend = AnyWorld::new(def).map_err(|error| error.to_string())?.backend_name();
        let view = View { paused: self.paused, ..View::default() };
        Ok(Setup { backend, threads: self.threads, import: self.model.options(), view })
    }
}
