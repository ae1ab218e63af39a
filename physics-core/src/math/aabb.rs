//! Axis-aligned bounding boxes.

use glam::{DVec3, Vec3};

/// An axis-aligned bounding box.
#[doc(alias = "bounds")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Aabb {
    /// The corner with the least coordinates.
    pub min: Vec3,
    /// The corner with the greatest coordinates.
    pub max: Vec3,
}

impl Aabb {
    /// The box between two corners.
    #[inline]
    pub const fn new(min: Vec3, max: Vec3) -> Self {
        Self { min, max }
    }

    /// The box that reaches `half_size` to each side of `center`.
    #[inline]
    pub fn around(center: Vec3, half_size: Vec3) -> Self {
        Self::new(center - half_size, center + half_size)
    }

    /// The least box that holds `points`.
    #[inline]
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        let empty = Self::new(Vec3::MAX, Vec3::MIN);
        points
            .into_iter()
            .fold(empty, |all, point| Self::new(all.min.min(point), all.max.max(point)))
    }

    /// Its middle.
    #[inline]
    pub fn center(&self) -> Vec3 {
        0.5 * (self.min + self.max)
    }

    /// From its middle to each face.
    #[inline]
    pub fn half_size(&self) -> Vec3 {
        0.5 * (self.max - self.min)
    }

    /// This box with every side moved out by `margin`.
    #[inline]
    #[must_use]
    pub fn grown(&self, margin: f32) -> Self {
        Self::new(self.min - margin, self.max + margin)
    }

    /// The box that holds this one all along a move by `displacement`.
    #[inline]
    #[must_use]
    pub fn swept(&self, displacement: Vec3) -> Self {
        Self::new(self.min + displacement.min(Vec3::ZERO), self.max + displacement.max(Vec3::ZERO))
    }

    /// This box in the world, if it is seen from `origin`. Far out its corners are rounded by up to
    /// half a metre. Rounding keeps their order, so boxes that overlap still do.
    #[inline]
    #[must_use]
    pub fn at(&self, origin: DVec3) -> Self {
        Self::new(
            (origin + self.min.as_dvec3()).as_vec3(),
            (origin + self.max.as_dvec3()).as_vec3(),
        )
    }

    /// Whether the two boxes share a point.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// Whether all of `other` is in this box.
    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    /// Whether `point` is in this box.
    #[inline]
    pub fn contains_point(&self, point: Vec3) -> bool {
        self.contains(&Self::new(point, point))
    }
}
