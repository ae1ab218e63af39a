//! Continuous collision detection (CCD): what a fast collider met between two poses.
//!
//! | Method | Finds | Needs |
//! |---|---|---|
//! | [`time_of_impact`], by conservative advancement | Where to stop a collider | Its whole sweep |
//! | [`contain`] and [`overshoot`], by casting an [`inner_sphere`] | How far to move it back | Its end poses |
//! | [`SweptShape::hits`], by piecewise shape casts | Whether two ever overlapped | Both sweeps |

mod advancement;
mod inner_spheres;
mod shape_casts;

use glam::{Quat, Vec3};

use super::prediction::Extent;
use crate::collide::Placed;
use crate::{Geometry, Pose, Velocity, math};
pub use advancement::{time_of_impact, time_of_impact_on_floor, undo_fall};
pub use inner_spheres::{
    Obstacle, contain, end_centers, has_left_checked_place, inner_sphere, needs_containing,
    overshoot,
};
pub use shape_casts::SweptShape;

/// A body's motion through a step: its centre of mass goes straight, and it turns at a steady rate.
#[derive(Clone, Copy, Debug)]
pub struct BodySweep {
    /// Its centre of mass at the start.
    pub center: Vec3,
    /// Its rotation at the start.
    pub rotation: Quat,
    /// How far its centre of mass moves.
    pub translation: Vec3,
    /// How far it turns, as a rotation vector.
    pub turn: Vec3,
}

impl BodySweep {
    /// The sweep of a body that keeps its `velocity` for `dt`.
    #[inline]
    pub fn steady(center: Vec3, rotation: Quat, velocity: Velocity, dt: f32) -> Self {
        Self { center, rotation, translation: velocity.linear * dt, turn: velocity.angular * dt }
    }

    /// The way back.
    #[must_use]
    pub fn reversed(&self) -> Self {
        let start = Pose::new(self.center, self.rotation);
        let Pose { position: center, rotation } = self.advance(&start, 1.0);
        Self { center, rotation, translation: -self.translation, turn: -self.turn }
    }

    /// Where a frame on the body that began at `start` is after this `fraction` of the step.
    #[inline]
    pub fn advance(&self, start: &Pose, fraction: f32) -> Pose {
        let (turn, arm) = (math::rotation(self.turn * fraction), start.position - self.center);
        let position = self.center + self.translation * fraction + math::rotate(turn, arm);
        Pose::new(position, math::normalize(math::multiply(turn, start.rotation)))
    }

    /// The most that the turn advances the surface of a `collider`, given where that began. A
    /// wheel's spin about its own axis adds nothing.
    pub fn angular_bound(&self, collider: &Placed<'_>) -> f32 {
        let geometry = collider.shape.geometry();
        let center = collider.pose.inverse_transform_point(self.center);
        let turn = collider.pose.inverse_transform_vector(self.turn);
        let radius = geometry.swing_about(center);
        let bound = turn.length() * radius;
        match geometry {
            Geometry::Cylinder { .. }
            | Geometry::Capsule { .. }
            | Geometry::Cone { .. }
            | Geometry::TaperedCapsule { .. } => bound.min(
                turn.with_y(0.0).length() * radius + turn.y.abs() * center.with_y(0.0).length(),
            ),
            Geometry::Cuboid { .. } | Geometry::Hull(_) => {
                let own = Placed { pose: Pose::IDENTITY, ..*collider };
                Extent::new(&own, center).angular_bound(turn)
            }
            Geometry::Sphere { .. } => bound,
            Geometry::Mesh(_) | Geometry::Heightfield(_) | Geometry::Plane => bound,
        }
    }
}
