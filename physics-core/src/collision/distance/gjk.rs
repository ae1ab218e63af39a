//! The distance between convex shapes, by the method of Gilbert, Johnson and Keerthi.
//!
//! It runs in `f64`: the normal across a thin gap between large shapes is a small difference of
//! large numbers.

use glam::{DMat3, DVec3, Vec3};

use super::simplex::{Corner, Simplex};
use crate::Pose;
use crate::geometry::support::{Convex, Core};

/// Flat shapes need a handful of steps; round ones halve their error in each.
const MAX_STEPS: usize = 48;
/// The search ends when the distance is known to this share.
const PRECISION: f64 = 1e-7;

/// Where two convex shapes are closest.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Closest {
    /// In m. It is negative where only their rounding overlaps.
    pub distance: f32,
    /// The unit normal, from the first shape to the second.
    pub normal: Vec3,
    /// On the surface of the first and of the second.
    pub points: [Vec3; 2],
}

/// Where two shapes are closest, unless their cores touch or overlap. `pose` is that of the second
/// in the axes of the first, and the answer is in those axes too.
pub fn closest(first: &Convex<'_>, second: &Convex<'_>, pose: &Pose) -> Option<Closest> {
    let simplex =
        Some(Difference::new(first.core, second.core, pose).search()).filter(Simplex::is_apart)?;
    Some(Closest::between(
        first,
        second,
        simplex.witnesses(),
        simplex.nearest.normalize(),
        simplex.nearest.length(),
    ))
}

/// The nearest points of two cores, unless they touch, with the second moved on by `shift`.
pub(crate) fn nearest_points(
    cores: [Core<'_>; 2],
    pose: &Pose,
    shift: DVec3,
) -> Option<[DVec3; 2]> {
    let mut difference = Difference::new(cores[0], cores[1], pose);
    difference.position += shift;
    Some(Some(difference.search()).filter(Simplex::is_apart)?.witnesses())
}

impl Closest {
    /// From the answer for the cores.
    pub(super) fn between(
        first: &Convex<'_>,
        second: &Convex<'_>,
        points: [DVec3; 2],
        normal: DVec3,
        distance: f64,
    ) -> Self {
        let normal = normal.as_vec3();
        Self {
            distance: distance as f32 - first.radius - second.radius,
            normal,
            points: [
                points[0].as_vec3() + normal * first.radius,
                points[1].as_vec3() - normal * second.radius,
            ],
        }
    }
}

/// All offsets from a point of one core to a point of another. It holds the origin just when they
/// overlap.
pub(super) struct Difference<'a> {
    first: Core<'a>,
    second: Core<'a>,
    axes: DMat3,
    position: DVec3,
}

impl<'a> Difference<'a> {
    #[inline]
    pub fn new(first: Core<'a>, second: Core<'a>, pose: &Pose) -> Self {
        let axes = DMat3::from_quat(pose.rotation.as_dquat());
        Self { first, second, axes, position: pose.position.as_dvec3() }
    }

    #[inline]
    pub fn support(&self, direction: DVec3) -> Corner {
        let on_first = self.first.support(-direction);
        let on_second =
            self.position + self.axes * self.second.support(self.axes.transpose() * direction);
        Corner { offset: on_second - on_first, on_first }
    }

    /// The simplex that is nearest to the origin, or one that holds it.
    pub fn search(&self) -> Simplex {
        let mut simplex = Simplex::new(self.support(-self.position.normalize_or(DVec3::Y)));
        for _ in 0..MAX_STEPS {
            let squared = simplex.nearest.length_squared();
            if !simplex.is_apart() {
                break;
            }
            let corner = self.support(-simplex.nearest);
            let bound = corner.offset.dot(simplex.nearest);
            if squared - bound <= PRECISION * squared {
                break;
            }
            let next = simplex.with(corner);
            if next.nearest.length_squared() >= squared {
                break;
            }
            simplex = next;
        }
        simplex
    }
}
