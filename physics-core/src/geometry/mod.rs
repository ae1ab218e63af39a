//! Shapes, their support maps and their mass.

pub(crate) mod hull;
pub(crate) mod mass;
pub(crate) mod primitives;
pub(crate) mod shape;
#[cfg(feature = "serde")]
pub(crate) mod stored;
pub(crate) mod support;
pub(crate) mod surface;
pub(crate) mod taper;

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::Vec3;

use crate::Error;
use crate::limits::MAX_DISTANCE;

/// The identity of a shape's shared data. It is never used twice in a process, and differs from
/// run to run: look things up by it, but never order results by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShapeId(u64);

impl ShapeId {
    fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Refuses points that are not finite, or are past the limit on coordinates.
fn check_points(field: &'static str, points: &[Vec3]) -> Result<(), Error> {
    match points.iter().position(|point| !point.abs().cmple(Vec3::splat(MAX_DISTANCE)).all()) {
        None => Ok(()),
        Some(index) => Err(Error::invalid(
            field,
            format_args!("{} at index {index}", points[index]),
            format_args!("from -{MAX_DISTANCE} to {MAX_DISTANCE} in each component"),
        )),
    }
}

/// Refuses a list of `count` items unless that is `allowed`.
fn check_count(
    field: &'static str,
    count: usize,
    allowed: RangeInclusive<usize>,
) -> Result<(), Error> {
    if allowed.contains(&count) {
        return Ok(());
    }
    let (least, most) = allowed.into_inner();
    let expected = if least == most { format!("{least}") } else { format!("{least} to {most}") };
    Err(Error::invalid(
        field,
        format_args!("a list of {count}"),
        format_args!("a list of {expected}"),
    ))
}

#[cfg(test)]
mod tests;
