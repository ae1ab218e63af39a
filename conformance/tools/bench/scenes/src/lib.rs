//! The scenes of the benchmarks, in terms that belong to no engine, and how a game builds them.

#![allow(missing_docs, reason = "it is not published, and most of its names say all")]

mod benchmarks;
mod scene;
mod staged;

pub use benchmarks::{BENCHMARKS, Benchmark};
pub use scene::{
    AngularLimits, Body, Cast, DT, FRICTION, GRAVITY, Joint, Player, Scene, Solid, Work,
};
pub use staged::Staged;
