//! Tells a real difference between two runs from chaos, for `compare` and the metamorphic
//! relations. It has no stable API.
//!
//! Two runs of a pile diverge though neither is wrong. To measure how fast, the scene also runs as
//! *twins*: copies on the same engine whose velocities get a tiny random perturbation, the *nudge*.
//! The difference between a body's poses in two runs is its *gap*, and the greatest gap between a
//! run and its twins is the *spread*. Chaos explains a gap of about the size of the spread.

#![allow(missing_docs)]

mod gap;
mod spread;

pub use gap::{Gap, THRESHOLD};
pub use spread::{Drift, NUDGE, Spread, nudge};
