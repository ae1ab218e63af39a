//! Predicted motion: how far a body or a collider will move in a step if nothing is in its way.
//! It sizes the swept bounds of a broad phase, and the distance of speculative contacts.

use std::ops::{Add, Mul};

use glam::{Mat4, Vec3, Vec3Swizzles, Vec4};

use crate::collide::Placed;
use crate::math;

/// A bound on how a surface moves in one step.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(16))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PredictedMotion {
    /// Of the centre of mass, in m.
    pub translation: Vec3,
    /// The most that rotation adds to the motion of any point of the surface, in m.
    pub angular_bound: f32,
}

impl PredictedMotion {
    /// For a body with this linear `velocity`.
    ///
    /// It leaves out the first `margin` of what `acceleration` adds, which the contact margin
    /// covers. Otherwise every body that slides along a floor would be predicted to dive into it.
    #[inline]
    pub fn new(
        velocity: Vec3,
        acceleration: Vec3,
        angular_bound: f32,
        margin: f32,
        dt: f32,
    ) -> Self {
        let fall = acceleration * (0.5 * dt * dt);
        Self { translation: velocity * dt + (fall - fall.clamp_length_max(margin)), angular_bound }
    }

    /// Its translation relative to `other`, with the sum of their angular bounds.
    #[inline]
    pub fn against(&self, other: &Self) -> Vec4 {
        let row = |it: &Self| it.translation.extend(it.angular_bound);
        row(self) + row(other) * Vec4::new(-1.0, -1.0, -1.0, 1.0)
    }

    /// For each of four motions [`against`](Self::against) others, the most that the two surfaces move
    /// relative to each other.
    #[inline]
    pub fn relative_bounds([a, b, c, d]: [Vec4; 4]) -> Vec4 {
        let Mat4 { x_axis: x, y_axis: y, z_axis: z, w_axis } =
            Mat4::from_cols(a, b, c, d).transpose();
        (x * x + y * y + z * z).sqrt() + w_axis
    }
}

/// How far a surface is from the point that it turns about, in the axes of its body. The round part
/// of a sphere or a capsule does not count, as turning it moves no surface.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Extent {
    /// In any direction.
    pub radius: f32,
    /// Along each axis.
    corner: Vec3,
}

impl Extent {
    /// Of a `collider` about a `center`.
    pub fn new(collider: &Placed<'_>, center: Vec3) -> Self {
        let (geometry, bounds) = (collider.shape.geometry(), collider.bounds());
        let rounding = geometry.convex().map_or(0.0, |convex| convex.radius);
        Self {
            radius: geometry.swing_about(collider.pose.inverse_transform_point(center)),
            corner: ((bounds.max - center).max(center - bounds.min) - rounding).max(Vec3::ZERO),
        }
    }

    /// One that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { radius: self.radius.max(other.radius), corner: self.corner.max(other.corner) }
    }

    /// The most that a `turn` in the same axes advances the surface. It is far less for a log that
    /// rolls than for one that topples.
    #[inline]
    pub fn angular_bound(&self, turn: Vec3) -> f32 {
        let (size, corner) = (turn.abs(), self.corner);
        let across = size.yzx() * corner.zxy() + size.zxy() * corner.yzx();
        across.length_squared().min(turn.length_squared() * self.radius * self.radius).sqrt()
    }
}

/// The translation in one step of semi-implicit Euler, in either precision. Substeps fall a little
/// less far.
#[inline]
pub fn euler_translation<V, T: Copy>(velocity: V, acceleration: V, dt: T) -> V
where
    V: Add<Output = V> + Mul<T, Output = V>,
{
    (velocity + acceleration * dt) * dt
}

/// The most that the surface of `collider` advances when it turns by `angle` about `center`.
#[inline]
pub fn angular_bound(collider: &Placed<'_>, center: Vec3, angle: f32) -> f32 {
    let radius =
        collider.shape.geometry().swing_about(collider.pose.inverse_transform_point(center));
    // No rotation moves a point by more than twice its distance from the axis.
    radius * angle.min(2.0)
}

/// The path of a point in the frame of a body that makes a `turn`. The point starts at `arm` from
/// that body's centre of mass, and moves by `translation` relative to that centre.
#[inline]
pub fn path_in_frame(arm: Vec3, translation: Vec3, turn: Vec3) -> Vec3 {
    if turn == Vec3::ZERO {
        return translation;
    }
    math::rotate(math::rotation(-turn), arm + translation) - arm
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{config, direction, pose, solid, vector};
    use crate::{Pose, Shape};

    proptest! {
        #![proptest_config(config(300))]

        #[test]
        fn no_turn_advances_a_surface_beyond_its_bound(
            (shape, pose, center) in (solid(), pose(2.0), vector(1.0)),
            (turn, towards) in (vector(0.5), direction()),
        ) {
            let placed = Placed { shape: &shape, pose };
            let turned = Pose::new(center, math::rotation(turn)) * Pose::from(-center) * pose;
            let reach = |pose: Pose| {
                let view = Pose::new(Vec3::ZERO, glam::Quat::from_rotation_arc(towards, Vec3::X));
                shape.bounds(&(view * pose)).max.x
            };
            let bound = Extent::new(&placed, center).angular_bound(turn);
            prop_assert!(reach(turned) - reach(pose) <= bound + 1e-4);
        }
    }

    #[test]
    fn a_beam_that_rolls_is_bounded_by_its_width() {
        let beam = Shape::cuboid(Vec3::new(0.6, 40.0, 0.8));
        let extent = Extent::new(&Placed { shape: &beam, pose: Pose::IDENTITY }, Vec3::ZERO);
        assert!((extent.angular_bound(Vec3::Y * 0.1) - 0.05).abs() < 1e-6);
    }
}
