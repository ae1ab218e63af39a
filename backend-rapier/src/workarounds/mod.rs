//! A file for each thing that Rapier does otherwise than the contract.

pub mod bounces;
pub mod ccd;
pub mod contact_events;
pub mod contact_hook;
pub mod contact_joints;
pub mod containment;
pub mod dispatcher;
pub mod energy;
pub mod fast_spin;
pub mod floors;
pub mod gyroscopic;
pub mod inertia;
pub mod locked_axes;
mod manifolds;
mod materials;
pub mod one_way;
pub mod origin;
pub mod overlaps;
pub mod reactions;
mod rocking;
pub mod rolling_resistance;
#[cfg(feature = "serde")]
pub mod saving;
pub mod seams;
pub mod shape_wrapper;
pub mod sleep;
pub mod speculative;
pub mod substeps;
pub mod targets;
pub mod threads;
