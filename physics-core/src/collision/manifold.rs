//! Contact manifolds.

use glam::Vec3;

use super::short_list::ShortList;
use crate::{Pose, math};

/// The most points in a manifold. Four hold a face steady.
pub const MAX_POINTS: usize = 4;

/// A contact point of a [`Manifold`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ManifoldPoint {
    /// Midway between the two surfaces.
    pub position: Vec3,
    /// Along the normal, in m. A negative value is a penetration.
    #[doc(alias("penetration", "depth"))]
    pub separation: f32,
}

/// The contact between two convex shapes: a normal, and up to four points.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Manifold {
    /// The unit normal, from the first shape to the second.
    pub normal: Vec3,
    /// A lower bound on the shapes' distance, in m. It is negative exactly when they overlap.
    pub separation: f32,
    /// The contact points. There are none if the shapes are farther apart than the margin.
    pub points: ShortList<ManifoldPoint, MAX_POINTS>,
}

impl Manifold {
    #[inline]
    pub(super) fn new(normal: Vec3, separation: f32) -> Self {
        Self { normal, separation, points: ShortList::new() }
    }

    /// Adds a contact at the second shape's `surface` point, if it is within `margin`.
    #[inline]
    pub(super) fn add(&mut self, surface: Vec3, separation: f32, margin: f32) {
        if separation <= margin {
            let position = surface - self.normal * (0.5 * separation);
            self.points.push(ManifoldPoint { position, separation });
        }
    }

    #[inline]
    pub(super) fn add_all(&mut self, touches: &[(Vec3, f32)]) {
        touches.iter().for_each(|&(surface, separation)| self.add(surface, separation, f32::MAX));
    }

    /// The same with contacts at these points of the second shape, which have these separations.
    #[inline]
    pub(super) fn with(mut self, contacts: &[(Vec3, f32)]) -> Self {
        self.add_all(contacts);
        self
    }

    /// Manifold reduction for boxes: of the `corners` on the second shape, adds the deepest and the
    /// three that span the most area with it.
    pub(super) fn add_reduced(&mut self, corners: &[(Vec3, f32)]) {
        if corners.len() <= MAX_POINTS {
            return self.add_all(corners);
        }
        let best = |score: &dyn Fn(Vec3, f32) -> f32| {
            let scores = corners.iter().map(|&(surface, separation)| score(surface, separation));
            scores
                .enumerate()
                .reduce(|best, next| if next.1 > best.1 { next } else { best })
                .map_or(0, |best| best.0)
        };
        // A slight tilt breaks ties in depth: it picks an outer corner, and the same one each step.
        let tilt = math::perpendicular(self.normal) * 1e-3;
        let deepest = best(&|surface, separation| surface.dot(tilt) - separation);
        let origin = corners[deepest].0;
        let farthest = best(&|surface, _| surface.distance_squared(origin));
        let across = self.normal.cross(corners[farthest].0 - origin);
        let [left, right] =
            [across, -across].map(|side| best(&|surface, _| (surface - origin).dot(side)));
        for (index, &(surface, separation)) in corners.iter().enumerate() {
            if [deepest, farthest, left, right].contains(&index) {
                self.add(surface, separation, f32::MAX);
            }
        }
    }

    /// The same manifold with the first and second shapes exchanged.
    #[inline]
    #[must_use]
    pub fn flipped(mut self) -> Self {
        self.normal = -self.normal;
        self
    }

    /// Transforms the manifold from the local space of `pose` to world space.
    #[inline(always)]
    pub(super) fn placed(mut self, pose: &Pose) -> Self {
        self.normal = math::rotate(pose.rotation, self.normal);
        for point in &mut self.points {
            point.position = pose.transform_point(point.position);
        }
        self
    }
}
