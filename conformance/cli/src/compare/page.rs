//! What the report shows of a comparison.

use serde::Serialize;

use super::Comparison;
use crate::report::Packed;

/// The most poses in one backend's film: some megabytes.
pub const POSES: usize = 200_000;

#[derive(Serialize)]
pub struct Page<'a> {
    kind: &'static str,
    #[serde(flatten)]
    comparison: &'a Comparison,
    /// By pair.
    differs: Vec<bool>,
    distances: Vec<&'a [[f32; 2]]>,
    /// By backend.
    films: Packed,
}

impl<'a> Page<'a> {
    pub fn new(comparison: &'a Comparison) -> Self {
        Self {
            kind: "compare",
            comparison,
            differs: comparison.pairs.iter().map(|pair| pair.differs()).collect(),
            distances: comparison.pairs.iter().map(|pair| &pair.distances[..]).collect(),
            films: Packed::new(&comparison.films),
        }
    }
}
