//! Colliders, as a backend sees them.

use std::sync::Arc;

use glam::Vec3;

use crate::{BodyIndex, ColliderIndex, Material, Pose, Shape};

/// A collision filter: two colliders collide when each one's mask accepts a group of the other.
#[doc(alias("layers", "CollisionGroups"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Filter {
    /// The groups that the collider belongs to, a bit for each.
    pub groups: u32,
    /// The groups that it collides with.
    pub mask: u32,
}

impl Filter {
    /// In every group, and accepting every group.
    pub const ALL: Self = Self::new(u32::MAX, u32::MAX);

    /// A member of `groups` that accepts the groups in `mask`.
    pub const fn new(groups: u32, mask: u32) -> Self {
        Self { groups, mask }
    }

    /// Whether each accepts the other.
    #[inline]
    pub const fn meets(self, other: Self) -> bool {
        self.mask & other.groups != 0 && other.mask & self.groups != 0
    }
}

/// In the first group alone, and accepting every group. So a mask can leave out a group of its
/// choice without also accepting it through colliders that never named any.
impl Default for Filter {
    fn default() -> Self {
        Self::new(1, u32::MAX)
    }
}

/// A solid shape on a body.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ColliderSpec {
    /// The body that carries it.
    pub body: BodyIndex,
    /// Its shape.
    pub shape: Shape,
    /// Its pose, relative to the body's origin.
    pub pose: Pose,
    /// Its material.
    pub material: Material,
    /// The materials that its triangles' indices select, in place of `material`. It may be empty.
    pub palette: Arc<[Material]>,
    /// Its collision filter.
    pub filter: Filter,
    /// For a one-way collider, the local unit vector that points out of its solid side.
    pub one_way: Option<Vec3>,
    /// Its own index, by which [rules](crate::ContactRules) name it.
    pub index: ColliderIndex,
}

impl ColliderSpec {
    /// `shape` at the origin of `body`, with the default material and filter.
    #[inline]
    pub fn new(body: BodyIndex, shape: Shape) -> Self {
        let (pose, material, palette, filter, one_way) = Default::default();
        Self { body, shape, pose, material, palette, filter, one_way, index: ColliderIndex(0) }
    }

    /// Every material that a contact with this collider may have.
    #[inline]
    pub fn materials(&self) -> &[Material] {
        if self.palette.is_empty() { std::slice::from_ref(&self.material) } else { &self.palette }
    }
}
