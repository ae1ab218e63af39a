//! One-way colliders: which contacts are solid, and what a pair remembers from step to step.

use glam::{Quat, Vec3};

use crate::collide::Regions;
use crate::contact::{blocks, facing};

/// A collider's [one-way direction](crate::ColliderSpec::one_way), and its rotation in the world.
pub type OneWaySide = (Option<Vec3>, Quat);

/// Whether a contact with this `normal` and `separation` is solid, given whether the pair was
/// `blocked` before. It always is if neither collider is one-way.
#[inline]
pub fn is_solid(sides: [OneWaySide; 2], normal: Vec3, separation: f32, blocked: bool) -> bool {
    facing(sides, normal).is_none_or(|facing| blocks(blocked, facing, separation))
}

/// The state of a pair that may include a one-way collider.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum OneWayState {
    /// The colliders are not about to touch.
    #[default]
    Apart,
    /// At least one of their manifolds is solid.
    Blocked,
    /// One is passing through the other.
    Passing,
}

impl OneWayState {
    /// The next state, now that the pair has the manifolds in `regions`.
    #[must_use]
    pub fn next(self, sides: [OneWaySide; 2], regions: &Regions) -> Self {
        let mut manifolds = regions.iter().map(|region| &region.manifold);
        if regions.is_empty() {
            Self::Apart
        } else if manifolds
            .any(|it| is_solid(sides, it.normal, it.separation, self == Self::Blocked))
        {
            Self::Blocked
        } else {
            Self::Passing
        }
    }
}
