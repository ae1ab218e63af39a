//! Bodies, as a backend sees them.

use glam::{BVec3, DVec3, Mat3, Quat, Vec3};

use crate::{DPose, MassProperties, Pose, math};

/// How a body moves.
#[doc(alias("MotionType", "RigidBodyType"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum BodyKind {
    /// The body stays where it is put.
    #[doc(alias = "static")]
    Fixed,
    /// The game moves the body. It pushes dynamic bodies, and nothing pushes it.
    Kinematic,
    /// Gravity, forces, contacts and joints move the body.
    #[default]
    Dynamic,
}

bitflags::bitflags! {
    /// The world axes along or about which a dynamic body cannot move. Combine them with `|`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
    pub struct LockedAxes: u8 {
        /// No movement along X.
        const TRANSLATION_X = 1;
        /// No movement along Y.
        const TRANSLATION_Y = 1 << 1;
        /// No movement along Z.
        const TRANSLATION_Z = 1 << 2;
        /// No rotation about X.
        const ROTATION_X = 1 << 3;
        /// No rotation about Y.
        const ROTATION_Y = 1 << 4;
        /// No rotation about Z.
        const ROTATION_Z = 1 << 5;
        /// No movement of the centre of mass.
        const TRANSLATION = 0b000_111;
        /// No rotation.
        const ROTATION = 0b111_000;
    }
}

impl LockedAxes {
    /// Which of X, Y and Z are locked for translation.
    #[inline]
    pub fn translation(self) -> BVec3 {
        [Self::TRANSLATION_X, Self::TRANSLATION_Y, Self::TRANSLATION_Z]
            .map(|axis| self.contains(axis))
            .into()
    }

    /// Which of X, Y and Z are locked for rotation.
    #[inline]
    pub fn rotation(self) -> BVec3 {
        [Self::ROTATION_X, Self::ROTATION_Y, Self::ROTATION_Z]
            .map(|axis| self.contains(axis))
            .into()
    }
}

/// The velocity of a body, in world axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Velocity {
    /// The velocity of the centre of mass, in m/s.
    pub linear: Vec3,
    /// In rad/s.
    pub angular: Vec3,
}

impl Velocity {
    /// At rest.
    pub const ZERO: Self = Self { linear: Vec3::ZERO, angular: Vec3::ZERO };

    /// The velocity of the point at `arm` from the centre of mass.
    #[inline]
    pub fn at(&self, arm: Vec3) -> Vec3 {
        self.linear + self.angular.cross(arm)
    }

    /// This velocity with its components on the `locked` axes set to zero.
    #[inline]
    pub fn without(&self, locked: LockedAxes) -> Self {
        Self {
            linear: Vec3::select(locked.translation(), Vec3::ZERO, self.linear),
            angular: Vec3::select(locked.rotation(), Vec3::ZERO, self.angular),
        }
    }
}

/// What a step changes about a body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BodyState {
    /// The pose of the body's origin.
    pub pose: Pose,
    /// The body's velocity.
    pub velocity: Velocity,
}

impl BodyState {
    /// Whether it holds no NaN or infinity.
    #[inline]
    pub fn is_finite(&self) -> bool {
        self.pose.position.is_finite()
            && self.pose.rotation.is_finite()
            && self.velocity.linear.is_finite()
            && self.velocity.angular.is_finite()
    }
}

/// A [`BodyState`] whose position has double precision.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct DBodyState {
    /// The pose of the body's origin.
    pub pose: DPose,
    /// The body's velocity.
    pub velocity: Velocity,
}

impl DBodyState {
    /// This state with its position measured from `origin`.
    #[inline]
    pub fn seen_from(&self, origin: DVec3) -> BodyState {
        BodyState { pose: self.pose.seen_from(origin), velocity: self.velocity }
    }

    /// This state in single precision.
    #[inline]
    pub fn rounded(&self) -> BodyState {
        BodyState { pose: self.pose.rounded(), velocity: self.velocity }
    }
}

impl From<BodyState> for DBodyState {
    fn from(BodyState { pose, velocity }: BodyState) -> Self {
        Self { pose: pose.into(), velocity }
    }
}

/// What a step does not change about a body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BodySpec {
    /// Fixed, kinematic or dynamic.
    pub kind: BodyKind,
    /// Mass and inertia. A kinematic body uses only the centre of mass, about which it rotates.
    pub mass: MassProperties,
    /// The bounding radius: the distance from the centre of mass to the farthest solid point, in m.
    pub bounding_radius: f32,
    /// Each step scales the linear velocity by `exp(−linear_damping · dt)`.
    pub linear_damping: f32,
    /// Each step scales the angular velocity by `exp(−angular_damping · dt)`.
    pub angular_damping: f32,
    /// The factor on gravity for this body.
    pub gravity_scale: f32,
    /// The locked axes of a dynamic body. Velocities arrive with these components at zero.
    pub locked_axes: LockedAxes,
    /// Whether the body lets its island fall asleep.
    pub can_sleep: bool,
    /// Whether the body needs CCD against moving bodies. Every body needs it against fixed ones.
    #[doc(alias("CCD", "continuous"))]
    pub bullet: bool,
    /// In a contact of two dynamic bodies, the one with more dominance is not pushed.
    pub dominance: i8,
    /// The caps on the linear and the angular speed, or infinity. The front end applies them.
    pub max_speeds: [f32; 2],
}

impl Default for BodySpec {
    fn default() -> Self {
        Self {
            kind: BodyKind::Dynamic,
            mass: MassProperties::default(),
            bounding_radius: 0.0,
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            locked_axes: LockedAxes::empty(),
            can_sleep: true,
            bullet: false,
            dominance: 0,
            max_speeds: [f32::INFINITY; 2],
        }
    }
}

impl BodySpec {
    /// The inverse mass along each world axis. Zero if the axis is locked, or the body not dynamic.
    #[inline]
    pub fn inverse_mass(&self) -> Vec3 {
        if self.kind != BodyKind::Dynamic {
            return Vec3::ZERO;
        }
        Vec3::select(self.locked_axes.translation(), Vec3::ZERO, Vec3::splat(1.0 / self.mass.mass))
    }

    /// `translation` without its parts along the locked axes.
    #[inline]
    pub fn unlocked(&self, translation: Vec3) -> Vec3 {
        Vec3::select(self.locked_axes.translation(), Vec3::ZERO, translation)
    }

    /// The inverse inertia tensor in world axes, at this `rotation`. Zero unless dynamic.
    #[inline]
    pub fn inverse_inertia(&self, rotation: Quat) -> Mat3 {
        if self.kind != BodyKind::Dynamic || self.locked_axes.contains(LockedAxes::ROTATION) {
            return Mat3::ZERO;
        }
        let moments = self.mass.principal_inertia;
        let mut free = Mat3::from_diagonal(moments.recip());
        // An isotropic inertia, such as a sphere's or a cube's, is the same at any rotation.
        if moments != Vec3::splat(moments.x) {
            let axes = Mat3::from_quat(math::multiply(rotation, self.mass.principal_axes));
            free = axes * free * axes.transpose();
        }
        if self.locked_axes.intersects(LockedAxes::ROTATION) {
            lock(free, self.locked_axes.rotation())
        } else {
            free
        }
    }

    /// Whether both are dynamic, and it has the greater dominance.
    #[inline]
    pub fn dominates(&self, other: &Self) -> bool {
        self.dominance > other.dominance && [self.kind, other.kind] == [BodyKind::Dynamic; 2]
    }

    /// `velocity`, within the caps on its speeds.
    #[inline]
    pub fn capped(&self, velocity: Velocity) -> Velocity {
        // The allowance for rounding leaves a capped velocity as it is, such as one from a save.
        let cap = |vector: Vec3, most: f32| {
            if vector.length() > most * (1.0 + 1e-6) {
                vector.clamp_length_max(most)
            } else {
                vector
            }
        };
        Velocity {
            linear: cap(velocity.linear, self.max_speeds[0]),
            angular: cap(velocity.angular, self.max_speeds[1]),
        }
    }

    /// An upper bound on the speed of the body's fastest point. Sleep tests this speed.
    #[inline]
    pub fn fastest_speed(&self, velocity: &Velocity) -> f32 {
        velocity.linear.length() + velocity.angular.length() * self.bounding_radius
    }
}

/// The inverse inertia `W` with some axes locked. A lock about `e` applies just the torque that
/// cancels rotation about `e`, which leaves `W − (W e)(W e)ᵀ / (eᵀ W e)`. Only clearing a row and a
/// column would leave the wrong moment about the free axes of a tilted body.
fn lock(mut inverse: Mat3, locked: BVec3) -> Mat3 {
    for axis in (0..3).filter(|&axis| locked.test(axis)) {
        let column = inverse.col(axis);
        if column[axis] > 0.0 {
            inverse -= math::outer(column, column / column[axis]);
        }
    }
    let free = Mat3::from_diagonal(Vec3::select(locked, Vec3::ZERO, Vec3::ONE));
    free * inverse * free
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tilted_body_on_one_free_axis_has_its_moment_about_that_axis() {
        let mut spec = BodySpec::default();
        spec.mass.principal_inertia = Vec3::new(1.0, 9.0, 9.0);
        spec.locked_axes = LockedAxes::ROTATION_X | LockedAxes::ROTATION_Z;
        let inverse = spec.inverse_inertia(Quat::from_rotation_z(45_f32.to_radians()));
        let expected = Mat3::from_diagonal(Vec3::Y / ((1.0 + 9.0) / 2.0));
        assert!(inverse.abs_diff_eq(expected, 1e-6), "{inverse}");
    }
}
