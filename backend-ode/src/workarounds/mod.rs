//! A file for each thing that ODE does otherwise than the contract.

pub mod contact_rows;
pub mod energy;
pub mod impacts;
mod integration;
pub mod obstacles;
mod relative_motion;
pub mod speculative;
pub mod split_impulses;
pub mod substeps;
