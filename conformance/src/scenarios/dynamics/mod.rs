//! Rigid bodies: their mass, the forces on them, their motion, and sleep.

pub mod bodies;
pub mod colliders;
pub mod definitions;
pub mod flight;
pub mod forces;
pub mod kinematic;
pub mod mass;
pub mod resting;
pub mod sleep;
pub mod spin;
pub mod splitting;
pub mod units;
pub mod waking;
