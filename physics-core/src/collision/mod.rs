//! Collision detection: contact manifolds, distances, queries and the AABB tree.

pub mod collide;
mod convex;
pub mod query;
pub(crate) mod tree;
