//! Boxes that are exact anywhere in the world, and the colliders in them.
//!
//! An [`Aabb`] that is far out has been rounded by up to half a metre, so growing it by less does nothing.

use glam::{DVec3, Vec3};
use physics_core::{Aabb, BodyKind, ColliderIndex, DPose, Shape};

use super::{Store, sleep};

/// An axis-aligned box in double precision.
#[derive(Clone, Copy)]
pub(super) struct Region {
    min: DVec3,
    max: DVec3,
}

impl Region {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// `bounds`, which are seen from `origin`.
    pub fn new(bounds: &Aabb, origin: DVec3) -> Self {
        Self { min: origin + bounds.min.as_dvec3(), max: origin + bounds.max.as_dvec3() }
    }

    pub fn cube(center: DVec3, half_size: f32) -> Self {
        Self { min: center, max: center }.grown(half_size)
    }

    pub fn of(shape: &Shape, pose: &DPose) -> Self {
        Self::new(&shape.bounds(&pose.centered()), pose.position)
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - f64::from(margin), max: self.max + f64::from(margin) }
    }

    pub fn moved(self, offset: Vec3) -> Self {
        Self { min: self.min + offset.as_dvec3(), max: self.max + offset.as_dvec3() }
    }

    pub fn swept(self, displacement: Vec3) -> Self {
        self.union(self.moved(displacement))
    }

    pub fn overlaps(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// For a search in a tree. Rounding keeps the order of the corners, so boxes that overlap still do.
    pub fn rounded(self) -> Aabb {
        Aabb::new(self.min.as_vec3(), self.max.as_vec3())
    }
}

// Each engine lists its own extra candidates, which must not count.
impl Store {
    pub(super) fn region_of(&self, collider: ColliderIndex) -> Region {
        let collider = &self.colliders[collider];
        Region::of(&collider.def.shape, &self.pose_of(collider))
    }

    /// Whether any solid collider in `region` passes the `test`.
    pub(super) fn any_in(&self, region: Region, test: impl Fn(ColliderIndex) -> bool) -> bool {
        let mut found = false;
        self.backend.colliders_in(&region.rounded(), &mut |other| {
            found = found || self.region_of(other).overlaps(region) && test(other);
        });
        found
    }

    /// The solid colliders near `region` whose bodies are not fixed.
    pub(super) fn movers_near(&self, region: Region) -> Vec<ColliderIndex> {
        let (mut found, region) = (Vec::new(), region.grown(sleep::WAKE_DISTANCE));
        self.backend.movable_colliders_in(&region.rounded(), &mut |index| {
            let moves = self.body_of(index).spec.kind != BodyKind::Fixed;
            found.extend((moves && self.region_of(index).overlaps(region)).then_some(index));
        });
        found
    }
}
