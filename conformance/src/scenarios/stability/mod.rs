//! Scenes that are hard for a solver: mass ratios, tall stacks, long chains and energy drift.

pub mod energy;
pub mod ordeals;
pub mod rocking;
