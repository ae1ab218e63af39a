//! Telling a real difference between two runs from chaos, for `compare` and the metamorphic
//! relations. It has no stable API.

#![allow(missing_docs)]

mod gap;
mod spread;

pub use gap::{Gap, THRESHOLD};
pub use spread::{Drift, NUDGE, Spread, nudge};
