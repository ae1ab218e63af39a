//! The distance between any two convex shapes (GJK), and their penetration (EPA).

mod epa;
mod gjk;
mod simplex;

pub(super) use epa::{closest_or_deepest, signed_distance};
pub(super) use gjk::{Closest, closest, nearest_points};

#[cfg(test)]
mod tests;
