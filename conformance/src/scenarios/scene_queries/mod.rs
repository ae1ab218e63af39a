//! Ray casts, shape casts, overlaps, closest points and debug drawing.

pub mod casts;
pub mod drawing;
pub mod queries;
pub mod rays;
pub mod shape_pairs;
pub mod through;
