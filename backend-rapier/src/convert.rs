//! Between the contract's types and Rapier's.

use std::ops::{Index, IndexMut};

use educe::Educe;
use physics_core::{Aabb, Filter, LockedAxes, Pose, Slots, dense_index};
use rapier3d::prelude as rapier;

pub fn to_pose(pose: &Pose) -> rapier::Pose {
    rapier::Pose::from_parts(pose.position, pose.rotation)
}

#[inline]
pub fn from_pose(pose: &rapier::Pose) -> Pose {
    Pose::new(pose.translation, pose.rotation)
}

pub fn to_bounds(bounds: &Aabb) -> rapier::Aabb {
    rapier::Aabb::new(bounds.min, bounds.max)
}

pub fn to_groups(filter: Filter) -> rapier::InteractionGroups {
    let [groups, mask] = [filter.groups, filter.mask].map(rapier::Group::from_bits_retain);
    rapier::InteractionGroups::new(groups, mask, rapier::InteractionTestMode::And)
}

/// The two use the same bits.
pub fn to_locked_axes(axes: LockedAxes) -> rapier::LockedAxes {
    rapier::LockedAxes::from_bits_truncate(axes.bits())
}

/// A pair in the order in which it serves as a key.
pub fn ordered(mut pair: [rapier::ColliderHandle; 2]) -> [rapier::ColliderHandle; 2] {
    pair.sort_unstable_by_key(|side| side.into_raw_parts());
    pair
}

dense_index! {
    /// A handle without its generation. Rapier's AABB tree names colliders by these.
    pub ArenaIndex
}

impl From<rapier::RigidBodyHandle> for ArenaIndex {
    #[inline]
    fn from(handle: rapier::RigidBodyHandle) -> Self {
        Self(handle.into_raw_parts().0)
    }
}

impl From<rapier::ColliderHandle> for ArenaIndex {
    #[inline]
    fn from(handle: rapier::ColliderHandle) -> Self {
        Self(handle.into_raw_parts().0)
    }
}

/// The adapter's records under Rapier's handles, in which a step's results arrive.
#[derive(Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ByHandle<T>(Slots<ArenaIndex, T>);

impl<T> Default for ByHandle<T> {
    fn default() -> Self {
        Self(Slots::default())
    }
}

impl<T> ByHandle<T> {
    pub fn insert(&mut self, handle: impl Into<ArenaIndex>, record: T) {
        self.0.insert(handle.into(), record);
    }

    pub fn remove(&mut self, handle: impl Into<ArenaIndex>) -> T {
        self.0.remove(handle.into())
    }

    #[inline]
    pub fn get(&self, handle: impl Into<ArenaIndex>) -> Option<&T> {
        self.0.get(handle.into())
    }

    #[inline]
    pub fn prefetch(&self, handle: impl Into<ArenaIndex>) {
        self.0.prefetch(handle.into());
    }
}

impl<T, H: Into<ArenaIndex>> Index<H> for ByHandle<T> {
    type Output = T;

    #[inline]
    fn index(&self, handle: H) -> &T {
        &self.0[handle.into()]
    }
}

impl<T, H: Into<ArenaIndex>> IndexMut<H> for ByHandle<T> {
    #[inline]
    fn index_mut(&mut self, handle: H) -> &mut T {
        &mut self.0[handle.into()]
    }
}

/// Tells colliders apart where Rapier shows only their shapes.
pub fn address(shape: &dyn rapier3d::parry::shape::Shape) -> usize {
    std::ptr::from_ref(shape).addr()
}
