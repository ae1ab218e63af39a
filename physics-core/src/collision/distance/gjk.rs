//! The distance between convex shapes, by the algorithm of Gilbert, Johnson and Keerthi (GJK).
//!
//! It runs in `f64`: the normal across a thin gap between large shapes is a small difference of
//! large numbers.

use glam::{DMat3, DVec3, Vec3};

use super::simplex::{Separation, Simplex, Vertex};
use crate::Pose;
use crate::geometry::support::{Convex, Core};

/// Polytopes need a handful of iterations; round shapes halve their error in each.
const MAX_ITERATIONS: usize = 48;
/// The search ends when the distance is known to this fraction.
const PRECISION: f64 = 1e-7;

/// Where two convex shapes are closest.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Closest {
    /// In m. From GJK, it is negative only where the convex radii overlap and the cores do not.
    pub distance: f32,
    /// The unit normal, from the first shape to the second.
    pub normal: Vec3,
    /// On the surface of the first and of the second.
    pub points: [Vec3; 2],
}

/// The closest points of two shapes, unless their cores touch or overlap. `pose` is the second's,
/// and it and the result are in the first's local space.
pub fn closest(first: &Convex<'_>, second: &Convex<'_>, pose: &Pose) -> Option<Closest> {
    let simplex = MinkowskiDifference::new(first.core, second.core, pose).search();
    simplex.is_apart().then(|| Closest::between(first, second, simplex.separation()))
}

/// The closest points of two cores, unless they touch, with the second moved by `shift`.
pub(crate) fn nearest_points(
    cores: [Core<'_>; 2],
    pose: &Pose,
    shift: DVec3,
) -> Option<[DVec3; 2]> {
    let mut difference = MinkowskiDifference::new(cores[0], cores[1], pose);
    difference.position += shift;
    let simplex = difference.search();
    simplex.is_apart().then(|| simplex.witnesses())
}

impl Closest {
    /// Adds the convex radii to the result for the cores.
    pub(super) fn between(first: &Convex<'_>, second: &Convex<'_>, cores: Separation) -> Self {
        let (points, normal, distance) = cores;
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

/// The Minkowski difference of two cores. It contains the origin exactly when they overlap.
pub(super) struct MinkowskiDifference<'a> {
    first: Core<'a>,
    second: Core<'a>,
    axes: DMat3,
    position: DVec3,
}

impl<'a> MinkowskiDifference<'a> {
    #[inline]
    pub fn new(first: Core<'a>, second: Core<'a>, pose: &Pose) -> Self {
        let axes = DMat3::from_quat(pose.rotation.as_dquat());
        Self { first, second, axes, position: pose.position.as_dvec3() }
    }

    #[inline]
    pub fn support(&self, direction: DVec3) -> Vertex {
        let on_first = self.first.support(-direction);
        let on_second =
            self.position + self.axes * self.second.support(self.axes.transpose() * direction);
        Vertex { offset: on_second - on_first, on_first }
    }

    /// Runs GJK, and returns the simplex that is nearest to the origin, or one that contains it.
    pub fn search(&self) -> Simplex {
        let mut simplex = Simplex::new(self.support(-self.position.normalize_or(DVec3::Y)));
        for _ in 0..MAX_ITERATIONS {
            let squared = simplex.nearest.length_squared();
            if !simplex.is_apart() {
                break;
            }
            let vertex = self.support(-simplex.nearest);
            let bound = vertex.offset.dot(simplex.nearest);
            if squared - bound <= PRECISION * squared {
                break;
            }
            let next = simplex.with(vertex);
            if next.nearest.length_squared() >= squared {
                break;
            }
            simplex = next;
        }
        simplex
    }
}
