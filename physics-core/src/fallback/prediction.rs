//! Predicted motion: how far a body or a collider will move in a step if nothing is in its way.
//! It sizes the swept bounds of a broad phase, and the distance of speculative contacts.

use std::ops::{Add, Mul};

use glam::Vec3;

use crate::collide::Placed;
use crate::{Velocity, math};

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
    /// For a body whose surface moves by up to `radius` for each radian that it turns.
    ///
    /// It leaves out the first `margin` of what `acceleration` adds, which the contact margin
    /// covers. Otherwise every body that slides along a floor would be predicted to dive into it.
    #[inline]
    pub fn new(velocity: &Velocity, acceleration: Vec3, radius: f32, margin: f32, dt: f32) -> Self {
        let fall = acceleration * (0.5 * dt * dt);
        Self {
            translation: velocity.linear * dt + (fall - fall.clamp_length_max(margin)),
            angular_bound: velocity.angular.length() * dt * radius,
        }
    }

    /// The most that two surfaces move relative to each other.
    #[inline]
    pub fn relative_bound(&self, other: &Self) -> f32 {
        self.translation.distance(other.translation) + self.angular_bound + other.angular_bound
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
