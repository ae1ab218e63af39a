//! Joints, as a backend sees them: two frames, and the limits and motor of each axis between them.

mod coordinates;
mod effective_mass;
mod freedom;
mod machine;
mod spline;

use std::ops::{Index, IndexMut};

use glam::{DVec3, Quat, Vec3};

use crate::{BodyIndex, Pose, math};
pub use coordinates::JointCoordinates;
pub use effective_mass::{EffectiveMass, Wrench};
pub use freedom::{Freedom, Limits, Motor, Spring};
pub use machine::{Machine, MachineSpec};
pub use spline::Spline;

/// A joint coordinate: one way in which a joint's second frame can be displaced from its first.
///
/// A rotation is decomposed into a swing, which tilts the X axis, and a twist about the tilted
/// axis. A twist may be of any number of turns. A swing is of less than half a turn.
#[doc(alias = "DOF")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum JointAxis {
    /// Travel along the first frame's X axis, in m.
    X,
    /// Travel along its Y axis, in m.
    Y,
    /// Travel along its Z axis, in m.
    Z,
    /// The twist, in radians.
    AboutX,
    /// The part of the swing that is about Y, in radians.
    AboutY,
    /// The part of the swing that is about Z, in radians.
    AboutZ,
    /// The angle between the two X axes, in radians. Its limits are a cone.
    Swing,
    /// The distance between the two frames' origins, in m.
    Distance,
}

impl JointAxis {
    /// Every axis, in the order of their numbers.
    pub const ALL: &[Self] = {
        use JointAxis::*;
        &[X, Y, Z, AboutX, AboutY, AboutZ, Swing, Distance]
    };
    /// The three axes of translation.
    pub const LINEAR: [Self; 3] = [Self::X, Self::Y, Self::Z];
    /// The three axes of rotation.
    pub const ANGULAR: [Self; 3] = [Self::AboutX, Self::AboutY, Self::AboutZ];
    /// The axis along which a wheel's suspension travels.
    pub const SUSPENSION: Self = Self::Y;
    /// The axis about which a wheel steers.
    pub const STEERING: Self = Self::AboutY;

    /// Whether it measures an angle and not a length.
    #[inline]
    pub fn is_angular(self) -> bool {
        matches!(self, Self::AboutX | Self::AboutY | Self::AboutZ | Self::Swing)
    }

    /// Whether it is never negative, so that a lower limit of zero stops nothing.
    #[inline]
    pub fn is_radial(self) -> bool {
        matches!(self, Self::Swing | Self::Distance)
    }
}

/// A [`Freedom`] for each [`JointAxis`], by which it is indexed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Freedoms([Freedom; 8]);

impl Freedoms {
    /// With these axes locked, and the others free.
    pub const fn locking(axes: &[JointAxis]) -> Self {
        let (mut freedoms, mut next) = ([Freedom::FREE; 8], 0);
        while next < axes.len() {
            freedoms[axes[next] as usize] = Freedom::LOCKED;
            next += 1;
        }
        Self(freedoms)
    }

    /// Each axis with its freedom.
    pub fn iter(&self) -> impl Iterator<Item = (JointAxis, &Freedom)> + Clone {
        JointAxis::ALL.iter().copied().zip(&self.0)
    }

    /// Whether all of `axes` are locked.
    pub fn locks(&self, axes: &[JointAxis]) -> bool {
        axes.iter().all(|&axis| self[axis].is_locked())
    }

    /// Which of X, Y and Z, as 0, 1 or 2, has to be the twist. Only the twist can turn all the way
    /// round, so if two axes are locked it is the third.
    #[doc(hidden)]
    pub fn twist_axis(&self) -> usize {
        match JointAxis::ANGULAR.map(|axis| self[axis].is_locked()) {
            _ if self[JointAxis::Swing].limits.is_some() => 0,
            [true, false, true] => 1,
            [true, true, false] => 2,
            _ => 0,
        }
    }

    /// The same joint with its axes cycled, so that axis `shift` (0, 1 or 2) becomes X.
    #[doc(hidden)]
    pub fn cycled(mut self, frames: [Pose; 2], shift: usize) -> (Self, [Pose; 2]) {
        self.0[..3].rotate_left(shift);
        self.0[3..6].rotate_left(shift);
        // A third of a turn about the diagonal takes X to Y.
        let turn = Quat::from_xyzw(0.5, 0.5, 0.5, 0.5);
        let cycled = |frame: Pose| {
            let rotation = (0..shift).fold(frame.rotation, |sum, _| math::multiply(sum, turn));
            Pose::new(frame.position, rotation)
        };
        (self, frames.map(cycled))
    }
}

impl Default for Freedoms {
    fn default() -> Self {
        Self::locking(&[])
    }
}

impl Index<JointAxis> for Freedoms {
    type Output = Freedom;

    #[inline]
    fn index(&self, axis: JointAxis) -> &Freedom {
        &self.0[axis as usize]
    }
}

impl IndexMut<JointAxis> for Freedoms {
    #[inline]
    fn index_mut(&mut self, axis: JointAxis) -> &mut Freedom {
        &mut self.0[axis as usize]
    }
}

/// A joint between two bodies, at least one of them dynamic. Every kind of joint arrives as this.
///
/// - Springs are in real units, never [per mass](Spring::per_mass), and never slack.
/// - A locked axis has no motor or friction. Neither has [`JointAxis::Swing`]. It and
///   [`JointAxis::Distance`] are never locked, and are free where locks leave them no motion.
/// - A joint that turns about one axis alone turns about X.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct JointSpec {
    /// The first and second body; `None` is the world.
    pub bodies: [Option<BodyIndex>; 2],
    /// The joint's frame on each, relative to the body's origin, or to the world's.
    pub frames: [Pose; 2],
    /// Whether the two bodies collide with each other.
    pub collide: bool,
    /// The limits, motor and friction of each axis.
    pub freedoms: Freedoms,
    /// Unwraps the twist: of angles that differ by whole turns, the nearest to this counts. Where a
    /// limit or a spring depends on it, the front end keeps it within a radian of the twist.
    pub twist_near: f32,
    /// If a side is the world, the position of its frame in double precision.
    pub world_position: DVec3,
}

impl JointSpec {
    /// This joint in a world whose origin is at `origin`.
    #[must_use]
    pub fn seen_from(mut self, origin: DVec3) -> Self {
        if let Some(side) = self.bodies.iter().position(Option::is_none) {
            self.frames[side].position = (self.world_position - origin).as_vec3();
        }
        self
    }

    /// Its frames, if the world's side is taken for a body at `world_position`.
    pub fn local_frames(&self) -> [Pose; 2] {
        [0, 1].map(|side| match self.bodies[side] {
            Some(_) => self.frames[side],
            None => Pose::new(Vec3::ZERO, self.frames[side].rotation),
        })
    }

    /// Whether its frames are where those of `other` are.
    pub fn has_frames_of(&self, other: &Self) -> bool {
        (self.local_frames(), self.world_position) == (other.local_frames(), other.world_position)
    }

    /// The joint's coordinates when its bodies' origins are at `poses`.
    pub fn coordinates(&self, poses: [Pose; 2]) -> JointCoordinates {
        JointCoordinates::new([0, 1].map(|side| poses[side] * self.frames[side]), self.twist_near)
    }
}
