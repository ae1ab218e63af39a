//! Scenarios that show how the backends of `physics-api` compare.
//!
//! A [`Scenario`] is game code. It makes worlds, measures what happens in them, and compares each
//! measurement with a closed form or the contract, with one tolerance for all engines. This crate
//! enables no backend: a [`Suite`] runs on the [`Engine`]s that it is given. So do the
//! [`properties`], which need no closed form and are checked on generated scenes.
//!
//! ```no_run
//! use physics_api::prelude::*;
//! use physics_conformance::{Engine, Fallible, Scenario, Suite, Tier, Trial};
//!
//! fn crate_falls(trial: &Trial) -> Fallible {
//!     let mut scene = trial.scene(WorldDef::default())?;
//!     let cargo = scene.add_body(BodyDef::dynamic().collider(Shape::cuboid(Vec3::ONE)))?;
//!     scene.run(1.0)?;
//!     trial.near("speed", scene.body(cargo)?.linear_velocity().length(), 9.81, 0.01, "m/s");
//!     Ok(())
//! }
//!
//! # fn main() -> Fallible {
//! let own = Scenario::new("game/crate_falls", Tier::Fidelity, "A crate falls.", crate_falls);
//! let report = Suite::default().with(own)?.run(&[Engine::built_in("native")?], |_| {})?;
//! assert!(report.passed(), "{report}");
//! # Ok(())
//! # }
//! ```

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations, unnameable_types)]

#[doc(hidden)]
pub mod chaos;
mod check;
mod curve;
mod deviation;
mod engine;
mod error;
pub mod properties;
#[doc(hidden)]
pub mod random_level;
mod report;
#[doc(hidden)]
pub mod sample_scene;
mod scenario;
mod scenarios;
mod scene;
mod suite;
mod trial;
mod watcher;

pub use check::Check;
pub use curve::{Curve, Sample};
pub use deviation::Deviation;
pub use engine::Engine;
pub use error::{Fallible, SuiteError};
pub use report::{Outcome, Report, ScenarioResult};
pub use scenario::{Scenario, Tier};
pub use scene::{DT, Log, Scene};
pub use suite::Suite;
pub use trial::Trial;
pub use watcher::Watcher;
