//! Joints of every kind, and mechanisms that are made of them.

pub mod cone;
pub mod distance;
pub mod gears;
pub mod hinge;
pub mod joint_edits;
pub mod joints;
pub mod linkages;
pub mod machines;
pub mod paths;
pub mod pendulum;
pub mod pulleys;
pub mod ragdoll;
pub mod reactions;
pub mod six_axis;
pub mod slider;
pub mod springs;
pub mod wheel;
