//! Shapes, and their mass.

pub(crate) mod hull;
pub(crate) mod mass;
pub(crate) mod shape;
pub(crate) mod surface;
