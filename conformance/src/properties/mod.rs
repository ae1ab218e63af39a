//! Property tests: laws of mechanics, checked on generated scenes.
//!
//! A seed gives a [`SceneDef`], which starts in a valid state and has no source of energy. A
//! [`Property`] is an invariant of its motion, or a metamorphic relation: a change to the scene
//! that must not change the outcome. A [`Survey`] counts the scenes that break each property, and
//! [`shrink`] reduces a failing scene to a small one. The properties of characters and vehicles are
//! checked on the seed's [level](SceneDef::level), in which bots roam.
//!
//! ```no_run
//! use physics_conformance::properties::{SceneDef, Survey, shrink};
//! use physics_conformance::{Engine, Fallible};
//!
//! # fn main() -> Fallible {
//! let engine = Engine::built_in("native")?;
//! let rates = Survey::new(0..1000).run(&[engine.clone()], || {});
//! for rate in &rates {
//!     println!("{rate}");
//!     if let Some(failure) = rate.failures.first() {
//!         println!("{}", shrink(rate.property.scene(failure.seed), rate.property, &engine));
//!     }
//! }
//! # Ok(())
//! # }
//! ```

mod bots;
mod describe;
mod generate;
mod invariants;
mod known;
mod mechanics;
mod property;
mod random;
mod rate;
mod relations;
mod scene;
mod shrink;
mod survey;
#[cfg(test)]
mod tests;
mod timing;
mod trace;
mod variants;

pub use generate::Family;
pub use known::KnownFailure;
pub use property::{Property, Verdict, check};
pub use rate::{Counterexample, Rate};
pub use scene::SceneDef;
pub use shrink::shrink;
pub use survey::Survey;
pub use trace::{Sample, Trace};
