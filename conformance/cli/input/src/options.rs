//! Command-line options that both programs have.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use physics_api::AnyWorld;
use physics_api::import::{ImportOptions, ModelKind, UpAxis};

/// How to read a scene or a model, in the importer's terms.
#[derive(Clone, Default)]
pub struct Import {
    /// What a model becomes.
    pub options: ImportOptions,
    /// The folder that holds a glTF file's buffers, if it is wider than the file's own.
    pub root: Option<PathBuf>,
}

/// How to read a scene or a model.
#[derive(Args, Clone)]
pub struct ModelOptions {
    /// What a model without physics data becomes
    #[arg(long, value_name = "KIND", default_value = "level")]
    model: Model,
    /// The length of such a model's unit
    #[arg(long, value_name = "METRES", default_value_t = 1.0, allow_negative_numbers = true)]
    scale: f32,
    /// Such a model has Z up
    #[arg(long)]
    z_up: bool,
    /// Let a glTF file read buffers anywhere in this folder [default: the file's own folder]
    #[arg(long, value_name = "FOLDER")]
    root: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Model {
    Level,
    Hull,
    Decomposed,
}

impl ModelOptions {
    /// The options in the importer's terms.
    pub fn options(&self) -> Import {
        let kind = match self.model {
            Model::Level => ModelKind::Level,
            Model::Hull => ModelKind::Hull,
            Model::Decomposed => ModelKind::Decomposed(Default::default()),
        };
        let up = if self.z_up { UpAxis::Z } else { UpAxis::Y };
        let options = ImportOptions::default().kind(kind).scale(self.scale).up(up);
        Import { options, root: self.root.clone() }
    }
}

/// Parses the name of a built-in backend. The library's own message would speak of a `WorldDef`,
/// which the user never wrote.
pub fn backend(text: &str) -> Result<String, String> {
    let name = text.trim().to_lowercase();
    match name.as_str() {
        built_in if AnyWorld::BACKENDS.contains(&built_in) => Ok(name),
        "native" | "rapier" | "ode" => {
            Err(format!("it is not built in: build with `--features {name}`"))
        }
        _ => Err("choose native, rapier or ode".to_owned()),
    }
}
