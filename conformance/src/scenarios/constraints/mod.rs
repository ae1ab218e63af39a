//! Joints of every kind, and mechanisms that are made of them.

pub mod cone;
pub mod distance;
pub mod hinge;
pub mod joints;
pub mod linkages;
pub mod pendulum;
pub mod ragdoll;
pub mod reactions;
pub mod six_axis;
pub mod slider;
pub mod springs;
pub mod wheel;
