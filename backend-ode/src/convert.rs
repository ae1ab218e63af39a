//! Poses and velocities in double precision, in which the adapter keeps them between steps.

use std::ops::Mul;

use physics_core::glam::{DQuat, DVec3};
use physics_core::{DPose, Pose, Velocity, math};

/// A [`Pose`] in double precision.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Frame {
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Frame {
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self { position: rotation * -self.position, rotation }
    }

    /// Where it is after moving with `twist` for `time`.
    pub fn advanced(self, twist: Twist, time: f64) -> Self {
        let turn = math::rotation((twist.angular * time).as_vec3()).as_dquat();
        let rotation = (turn * self.rotation).normalize();
        Self { position: self.position + twist.linear * time, rotation }
    }

    /// As a pose whose position is measured from `origin`.
    pub fn pose_from(self, origin: DVec3) -> Pose {
        Pose::new((self.position - origin).as_vec3(), self.rotation.as_quat())
    }

    pub fn pose(self) -> DPose {
        DPose::new(self.position, self.rotation.as_quat())
    }
}

impl From<DPose> for Frame {
    fn from(pose: DPose) -> Self {
        Self { position: pose.position, rotation: pose.rotation.as_dquat().normalize() }
    }
}

impl From<Pose> for Frame {
    fn from(pose: Pose) -> Self {
        DPose::from(pose).into()
    }
}

impl Mul for Frame {
    type Output = Self;

    fn mul(self, child: Self) -> Self {
        let position = self.position + self.rotation * child.position;
        Self { position, rotation: self.rotation * child.rotation }
    }
}

/// A [`Velocity`] in double precision.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Twist {
    pub linear: DVec3,
    pub angular: DVec3,
}

impl Twist {
    /// The velocity of the point at `arm` from the centre of mass.
    pub fn at(self, arm: DVec3) -> DVec3 {
        self.linear + self.angular.cross(arm)
    }

    pub fn velocity(self) -> Velocity {
        Velocity { linear: self.linear.as_vec3(), angular: self.angular.as_vec3() }
    }
}

impl From<Velocity> for Twist {
    fn from(velocity: Velocity) -> Self {
        Self { linear: velocity.linear.as_dvec3(), angular: velocity.angular.as_dvec3() }
    }
}

/// A force at the centre of mass and a torque, in world axes.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Wrench {
    pub force: DVec3,
    pub torque: DVec3,
}
