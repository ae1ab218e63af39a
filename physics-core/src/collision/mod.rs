//! Collision detection.
//!
//! - `time_of_impact` advances a pair along its path, for speculative contacts. It calls
//! - `dispatch`, which picks the routine for two shapes:
//! - `mesh`, for a convex shape on a mesh or a heightfield, or
//! - `convex`, for two convex shapes: closed forms, SAT, and clipping.
//! - `seams` removes the ghost collisions between flush colliders, and joins them into floors.
//! - `distance` is GJK and EPA. `query` has casts and overlaps, and `tree` is the AABB tree.

pub(crate) mod convex;
pub(crate) mod dispatch;
mod distance;
pub(crate) mod manifold;
pub(crate) mod mesh;
pub mod query;
pub(crate) mod seams;
pub(crate) mod short_list;
pub(crate) mod time_of_impact;
pub(crate) mod tree;

use glam::{DVec3, Vec3};

use crate::{Aabb, DPose, Geometry, Pose, Shape};

/// The most iterations of conservative advancement. A near miss converges slowly, and after this
/// many it counts as a miss.
const MAX_ADVANCES: usize = 16;

/// How far a sliding body may have penetrated its floor, in m.
const MAX_SINK: f32 = 0.01;

/// A shape at a pose.
#[derive(Clone, Copy, Debug)]
pub struct Placed<'a> {
    /// The shape.
    pub shape: &'a Shape,
    /// Where it is.
    pub pose: Pose,
}

impl<'a> Placed<'a> {
    /// `shape` at `pose` in the world, as seen from `origin`. A plane is slid along itself to lie
    /// under that, so that it is as exact there as at its own origin.
    #[inline]
    pub fn seen_from(shape: &'a Shape, pose: &DPose, origin: DVec3) -> Self {
        let mut offset = pose.position - origin;
        if let Geometry::Plane = shape.geometry() {
            offset = offset.project_onto(pose.transform_vector(Vec3::Y).as_dvec3());
        }
        Self { shape, pose: Pose::new(offset.as_vec3(), pose.rotation) }
    }

    /// The shape's AABB at this pose, as from [`Shape::bounds`].
    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.shape.bounds(&self.pose)
    }
}

/// The penetration up to which a contact is only a *graze*, in m. Grazes are dropped, so that a
/// body slides over a row of crates. It is more than a resting body sinks in.
#[inline]
fn graze_depth(half_thickness: f32) -> f32 {
    (0.05 * half_thickness).min(0.0025)
}

#[cfg(test)]
mod tests;
