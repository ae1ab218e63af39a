//! The patch over which two convex shapes touch.

use glam::Vec3;

use super::short_list::ShortList;
use crate::{Pose, math};

/// Four points hold a face steady.
pub const MAX_POINTS: usize = 4;

/// A corner of a [`Manifold`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ManifoldPoint {
    /// Midway between the two surfaces.
    pub position: Vec3,
    /// The gap along the normal; negative where the shapes overlap.
    pub separation: f32,
}

/// How two convex shapes lie against each other.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Manifold {
    /// The unit normal, from the first shape to the second.
    pub normal: Vec3,
    /// They are at least this far apart. It is negative just when they overlap.
    pub gap: f32,
    /// The corners of the patch. There are none if the shapes are beyond the margin.
    pub points: ShortList<ManifoldPoint, MAX_POINTS>,
}

impl Manifold {
    #[inline]
    pub(super) fn new(normal: Vec3, gap: f32) -> Self {
        Self { normal, gap, points: ShortList::new() }
    }

    /// Adds the point of the second shape at `surface`, if it is within `margin` of the first.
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

    /// Adds those of `corners`, on the second shape, that keep the deepest point and the most area.
    pub(super) fn add_widest(&mut self, corners: &[(Vec3, f32)]) {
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
        // A slight lean picks an outer corner among equally deep ones, and the same one each step.
        let lean = math::perpendicular(self.normal) * 1e-3;
        let deepest = best(&|surface, separation| surface.dot(lean) - separation);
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

    /// From the axes of `pose` to the world's.
    #[inline]
    pub(super) fn placed(mut self, pose: &Pose) -> Self {
        self.normal = math::rotate(pose.rotation, self.normal);
        for point in &mut self.points {
            point.position = pose.transform_point(point.position);
        }
        self
    }
}
