//! Determinism, rollback, invalid input and the limits.

pub mod bad_shapes;
pub mod errors;
pub mod extremes;
pub mod repeatability;
pub mod rollback;
