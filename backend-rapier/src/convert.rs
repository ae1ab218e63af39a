//! Between the contract's types and Rapier's.

use std::ops::{Index, IndexMut};

use physics_core::{Aabb, Filter, LockedAxes, Pose, Slots, dense_index};
use rapier3d::prelude as rapier;

pub(crate) fn to_pose(pose: &Pose) -> rapier::Pose {
    rapier::Pose::from_parts(pose.position, pose.rotation)
}

#[inline]
pub(crate) fn from_pose(pose: &rapier::Pose) -> Pose {
    Pose::new(pose.translation, pose.rotation)
}

pub(crate) fn to_bounds(bounds: &Aabb) -> rapier::Aabb {
    rapier::Aabb::new(bounds.min, bounds.max)
}

pub(crate) fn to_groups(filter: Filter) -> rapier::InteractionGroups {
    let [groups, mask] = [filter.groups, filter.mask].map(rapier::Group::from_bits_retain);
    rapier::InteractionGroups::new(groups, mask, rapier::InteractionTestMode::And)
}

/// The two use the same bits.
pub(crate) fn to_locked_axes(axes: LockedAxes) -> rapier::LockedAxes {
    rapier::LockedAxes::from_bits_truncate(axes.bits())
}

dense_index! {
    /// A place in one of Rapier's arenas. Its tree names colliders by these.
    pub(crate) Place
}

impl From<rapier::RigidBodyHandle> for Place {
    #[inline]
    fn from(handle: rapier::RigidBodyHandle) -> Self {
        Self(handle.into_raw_parts().0)
    }
}

impl From<rapier::ColliderHandle> for Place {
    #[inline]
    fn from(handle: rapier::ColliderHandle) -> Self {
        Self(handle.into_raw_parts().0)
    }
}

/// The adapter's records under Rapier's handles, in which a step's results arrive.
#[derive(Clone)]
pub(crate) struct ByHandle<T>(Slots<Place, T>);

impl<T> Default for ByHandle<T> {
    fn default() -> Self {
        Self(Slots::default())
    }
}

impl<T> ByHandle<T> {
    pub fn insert(&mut self, handle: impl Into<Place>, record: T) {
        self.0.insert(handle.into(), record);
    }

    pub fn remove(&mut self, handle: impl Into<Place>) -> T {
        self.0.remove(handle.into())
    }

    pub fn iter(&self) -> impl Iterator<Item = (Place, &T)> {
        self.0.iter()
    }

    #[inline]
    pub fn get(&self, handle: impl Into<Place>) -> Option<&T> {
        self.0.get(handle.into())
    }

    #[inline]
    pub fn prefetch(&self, handle: impl Into<Place>) {
        self.0.prefetch(handle.into());
    }
}

impl<T, H: Into<Place>> Index<H> for ByHandle<T> {
    type Output = T;

    #[inline]
    fn index(&self, handle: H) -> &T {
        &self.0[handle.into()]
    }
}

impl<T, H: Into<Place>> IndexMut<H> for ByHandle<T> {
    #[inline]
    fn index_mut(&mut self, handle: H) -> &mut T {
        &mut self.0[handle.into()]
    }
}
