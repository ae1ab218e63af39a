//! Joint coordinates: the position along each axis, and its gradient, a row of the Jacobian.
//!
//! The rotation from the first frame to the second is `swing · twist`. The swing is by `θ` about a
//! unit vector `n` in the first frame's YZ plane. With `m = X₂ × n` and the relative angular
//! velocity `ω`,
//!
//! ```text
//! d(twist)/dt = ω · (X₂ + tan(θ/2) m)        dθ/dt = ω · n        n turns at ω · m / sin θ
//! ```

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};

use super::{JointAxis, Wrench};
use crate::{Pose, Velocity, math};

/// A joint's coordinates at one moment. Directions are in the space that its frames were given in.
#[derive(Clone, Copy, Debug)]
pub struct JointCoordinates {
    /// The joint's two frames.
    pub frames: [Pose; 2],
    /// The first frame's rotation after the swing: its X axis is the second's.
    pub swung: Quat,
    twist: f32,
    /// `θ`
    swing: f32,
    /// The Y and Z of `n`.
    swing_axis: Vec2,
    /// `sin(θ/2)` and `cos(θ/2)`.
    half_swing: (f32, f32),
}

impl JointCoordinates {
    /// The twist is singular at a swing of π. Below this `cos(θ/2)` its gradient is capped.
    #[doc(hidden)]
    pub const LEAST_COSINE: f32 = 0.1;

    /// The coordinates of two `frames`, with the twist unwrapped to be nearest to `twist_near`.
    pub fn new(frames: [Pose; 2], twist_near: f32) -> Self {
        let [x, y, z, w] =
            math::multiply(frames[0].rotation.conjugate(), frames[1].rotation).to_array();
        let twist = 2.0 * libm::atan2f(x, w);
        let (sine, cosine) = (Vec2::new(y, z).length(), Vec2::new(x, w).length());
        let swing_axis = Vec2::new(y * w - z * x, z * w + y * x).normalize_or(Vec2::X);
        let swing = Quat::from_xyzw(0.0, swing_axis.x * sine, swing_axis.y * sine, cosine);
        Self {
            frames,
            swung: math::multiply(frames[0].rotation, swing),
            twist: twist + TAU * libm::roundf((twist_near - twist) / TAU),
            swing: 2.0 * libm::atan2f(sine, cosine),
            swing_axis,
            half_swing: (sine, cosine.max(Self::LEAST_COSINE)),
        }
    }

    /// The length or angle that `axis` measures.
    pub fn position(&self, axis: JointAxis) -> f32 {
        match axis {
            JointAxis::X | JointAxis::Y | JointAxis::Z => self.offset().dot(self.direction(axis)),
            JointAxis::AboutX => self.twist,
            JointAxis::AboutY => self.swing * self.swing_axis.x,
            JointAxis::AboutZ => self.swing * self.swing_axis.y,
            JointAxis::Swing => self.swing,
            JointAxis::Distance => self.offset().length(),
        }
    }

    /// The vector along or about which the motor and the friction of `axis` act. A force acts on
    /// both bodies at the second frame's origin.
    ///
    /// It has unit length, except for the twist's, which is its [`gradient`](Self::gradient). About
    /// `X₂` alone, a motor that stalls against a limit would drive the swing round for ever.
    pub fn direction(&self, axis: JointAxis) -> Vec3 {
        let first = |local| math::rotate(self.frames[0].rotation, local);
        let swung = |local| math::rotate(self.swung, local);
        let (sine, cosine) = self.half_swing;
        match axis {
            JointAxis::X | JointAxis::Y | JointAxis::Z => first(Vec3::AXES[axis as usize]),
            JointAxis::AboutX => swung(Vec3::X + self.across() * (sine / cosine)),
            JointAxis::AboutY => swung(Vec3::Y),
            JointAxis::AboutZ => swung(Vec3::Z),
            JointAxis::Swing => first(Vec3::new(0.0, self.swing_axis.x, self.swing_axis.y)),
            JointAxis::Distance => self.offset().normalize_or(first(Vec3::X)),
        }
    }

    /// The derivative of the position of `axis` by relative displacement. Locks and limits act
    /// along it. It equals the [`direction`](Self::direction), except for the two parts of a swing.
    pub fn gradient(&self, axis: JointAxis) -> Vec3 {
        let (sine, cosine) = self.half_swing;
        let stretch = if sine > 0.0 { self.swing / (2.0 * sine * cosine) - 1.0 } else { 0.0 };
        let weight = match axis {
            JointAxis::AboutY => -self.swing_axis.y * stretch,
            JointAxis::AboutZ => self.swing_axis.x * stretch,
            _ => return self.direction(axis),
        };
        self.direction(axis) + math::rotate(self.swung, self.across()) * weight
    }

    /// The constraint row of `axis`: a unit force or torque along it.
    pub fn row(&self, axis: JointAxis) -> Wrench {
        Wrench::along(axis, self.direction(axis))
    }

    /// The speed along `axis` of bodies that have these `velocities` and `centers` of mass.
    pub fn speed(&self, axis: JointAxis, velocities: [Velocity; 2], centers: [Vec3; 2]) -> f32 {
        let [first, second] =
            [0, 1].map(|side| velocities[side].at(self.frames[1].position - centers[side]));
        let angular = velocities[1].angular - velocities[0].angular;
        self.row(axis).power(Velocity { linear: second - first, angular })
    }

    /// `m`, in the swung axes.
    fn across(&self) -> Vec3 {
        Vec3::new(0.0, -self.swing_axis.y, self.swing_axis.x)
    }

    fn offset(&self) -> Vec3 {
        self.frames[1].position - self.frames[0].position
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gradients_are_the_slopes_of_the_positions() {
        let first = Pose::new(Vec3::ONE, math::rotation(Vec3::new(0.3, -1.0, 0.5)));
        let swing = math::rotation(Vec3::new(0.0, 1.2, -0.9));
        let second = first * Pose::new(Vec3::Y, swing * math::rotation(Vec3::X * 8.0));
        let coordinates = JointCoordinates::new([first, second], 7.0);
        for (axis, expected) in
            JointAxis::ALL.iter().copied().zip([0., 1., 0., 8., 1.2, -0.9, 1.5, 1.])
        {
            assert!((coordinates.position(axis) - expected).abs() < 1e-5, "{axis:?}");
            for nudge in Vec3::AXES.map(|along| along * 1e-3) {
                let moved = if axis.is_angular() {
                    Pose::new(second.position, math::rotation(nudge) * second.rotation)
                } else {
                    Pose::new(second.position + nudge, second.rotation)
                };
                let change = JointCoordinates::new([first, moved], 7.0).position(axis) - expected;
                assert!((change - coordinates.gradient(axis).dot(nudge)).abs() < 1e-5, "{axis:?}");
            }
        }
    }
}
