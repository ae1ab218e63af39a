//! Reading scenes from glTF, GLB, OBJ and STL files. This module needs the feature `gltf`.
//!
//! A file is read into a [`Scene`], which is plain data, and can be added to any world any number
//! of times.
//!
//! ```no_run
//! use physics_api::import::Scene;
//! use physics_api::prelude::*;
//!
//! let scene = Scene::load("level.glb")?;
//! for warning in &scene.warnings {
//!     eprintln!("{warning}");
//! }
//! let mut world = AnyWorld::new(WorldDef::default())?;
//! let level = scene.add_to(&mut world)?;
//! let barrel = level.body("Barrel").ok_or("the level has no barrel")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod diagnostics;
mod disk;
mod error;
mod format;
mod gltf;
mod hull;
mod instance;
mod load;
mod model;
mod obj;
mod options;
mod polygon;
mod scene;
mod soup;
mod stl;
#[cfg(test)]
mod tests;
mod text;

pub use error::{ImportError, ImportErrorKind, Missing};
pub use instance::Instance;
pub use options::{ImportOptions, ModelKind, UpAxis};
pub use scene::{Node, Scene, SceneBody, SceneJoint, Warning};

type Result<T, E = ImportErrorKind> = std::result::Result<T, E>;
