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

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};

use super::prediction::Extent;
use crate::collide::Placed;
use crate::{Geometry, MassProperties, Pose, Velocity, math};
pub use advancement::{time_of_impact, time_of_impact_on_floor, undo_fall};
pub use inner_spheres::{
    Obstacle, contain, end_centers, has_left_checked_place, inner_sphere, needs_containing,
    overshoot,
};
pub use shape_casts::SweptShape;

/// A path in the frame of a body counts as straight while that turns by this much, in radians.
pub const MAX_LEG_TURN: f32 = 0.5;
/// A path has no more legs than this, however fast the turn.
const MAX_LEGS: f32 = 64.0;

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
    /// How far it also spins about its own long axis, which that turn carries along.
    pub twist: Vec3,
}

impl BodySweep {
    /// The sweep of a body that keeps its `velocity` for `dt`.
    #[inline]
    pub fn steady(center: Vec3, rotation: Quat, velocity: Velocity, dt: f32) -> Self {
        Self {
            center,
            rotation,
            translation: velocity.linear * dt,
            turn: velocity.angular * dt,
            twist: Vec3::ZERO,
        }
    }

    /// The sweep of a body with this `mass` between two `rotations`, which made about this `turn` on the way.
    ///
    /// A rod that spins about its length does not turn about its angular velocity. If it were swept so, its
    /// ends would circle, and hit what they never came near.
    pub fn between(
        mass: &MassProperties,
        [center, translation]: [Vec3; 2],
        [start, end]: [Quat; 2],
        turn: Vec3,
    ) -> Self {
        let moments = mass.principal_inertia;
        let axis = math::rotate(
            math::multiply(start, mass.principal_axes),
            Vec3::AXES[moments.min_position()],
        );
        let middle = moments.x.clamp(moments.y.min(moments.z), moments.y.max(moments.z));
        let twist = axis * turn.dot(axis) * (1.0 - moments.min_element() / middle);
        // Two rotations give a turn only up to whole revolutions.
        let twisted = math::multiply(math::rotation(twist), start);
        let (least, rest) = (math::turn(math::multiply(end, twisted.conjugate())), turn - twist);
        let about = least.normalize_or_zero();
        let exact = least + about * (TAU * libm::roundf((rest - least).dot(about) / TAU));
        let turn = if exact.distance(rest) <= PI { exact } else { rest };
        Self { center, rotation: start, translation, turn, twist }
    }

    /// The straight path of another body between two `poses`, as this one sees it from where it began. That is
    /// a curve if this one turns, so it comes in legs, each with the poses at its ends.
    pub fn legs_in_frame(
        &self,
        [start, end]: [Pose; 2],
    ) -> impl DoubleEndedIterator<Item = [Pose; 2]> + use<> {
        let Self { center, translation, turn, .. } = *self;
        let count = (turn.length() / MAX_LEG_TURN).ceil().clamp(1.0, MAX_LEGS);
        let seen = move |leg: u16| {
            let fraction = f32::from(leg) / count;
            let back = math::rotation(-turn * fraction);
            let arm = start.position.lerp(end.position, fraction) - center - translation * fraction;
            let pose =
                Pose::new(center + math::rotate(back, arm), math::multiply(back, end.rotation));
            if leg == 0 { start } else { pose }
        };
        (0..count as u16).map(move |leg| [seen(leg), seen(leg + 1)])
    }

    /// Where a frame on the body that began at `start` is after this `fraction` of the step.
    #[inline]
    pub fn advance(&self, start: &Pose, fraction: f32) -> Pose {
        let turn = math::multiply(
            math::rotation(self.turn * fraction),
            math::rotation(self.twist * fraction),
        );
        let arm = start.position - self.center;
        let position = self.center + self.translation * fraction + math::rotate(turn, arm);
        Pose::new(position, math::normalize(math::multiply(turn, start.rotation)))
    }

    /// The most that the turn advances the surface of a `collider`, given where that began. A
    /// wheel's spin about its own axis adds nothing.
    pub fn angular_bound(&self, collider: &Placed<'_>) -> f32 {
        let turns = [self.turn, self.twist].into_iter().filter(|&turn| turn != Vec3::ZERO);
        turns.map(|turn| self.bound_of(turn, collider)).sum()
    }

    fn bound_of(&self, turn: Vec3, collider: &Placed<'_>) -> f32 {
        let geometry = collider.shape.geometry();
        let center = collider.pose.inverse_transform_point(self.center);
        let turn = collider.pose.inverse_transform_vector(turn);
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
