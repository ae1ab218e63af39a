//! Bodies and their settings.

use bevy_derive::{Deref, DerefMut};
use bevy_ecs::prelude::*;
use bevy_math::{BVec3, Vec3};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use physics_api::{BodyDef, BodyKind};

use super::{markers, values};
use crate::tracked::Tracked;

/// Makes an entity a body. It is made of the [`Collider`](crate::Collider)s on it and below it.
///
/// Its `Transform` follows the simulation, and setting that moves it.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(summary_tick)]
#[reflect(Component, Clone, Default)]
#[require(Tracked, Transform, LinearVelocity, AngularVelocity)]
pub enum RigidBody {
    /// Gravity, forces, contacts and joints move it.
    #[default]
    Dynamic,
    /// It stays where it is put.
    #[doc(alias = "Fixed")]
    Static,
    /// It moves at its velocity. If that is zero, it is driven to wherever its `Transform` is set.
    /// Either way it pushes and carries dynamic bodies.
    Kinematic,
}

impl From<RigidBody> for BodyKind {
    fn from(body: RigidBody) -> Self {
        match body {
            RigidBody::Dynamic => Self::Dynamic,
            RigidBody::Static => Self::Fixed,
            RigidBody::Kinematic => Self::Kinematic,
        }
    }
}

values! {
    /// The velocity of a body's centre of mass, in m/s and world axes. A static body ignores it.
    LinearVelocity(Vec3) = Vec3::ZERO;
    /// In rad/s, about world axes. A static body ignores it.
    AngularVelocity(Vec3) = Vec3::ZERO;
    /// The damping of a body's linear velocity, in 1/s.
    LinearDamping(f32) = 0.0;
    /// The damping of a body's angular velocity, in 1/s.
    AngularDamping(f32) = 0.0;
    /// The share of gravity that a body feels.
    GravityScale(f32) = 1.0;
    /// A body's whole mass in kg, in place of its colliders'. They still say how it is spread.
    Mass(f32) = 1.0;
    /// A body's centre of mass, in m from its origin and in its own axes.
    CenterOfMass(Vec3) = Vec3::ZERO;
    /// A body's moments of inertia about its own axes, in kg·m².
    AngularInertia(Vec3) = Vec3::ONE;
    /// A force at a body's centre of mass in every step, in N and world axes. It keeps it awake.
    ConstantForce(Vec3) = Vec3::ZERO;
    /// A torque on a body in every step, in N·m and world axes. It keeps it awake.
    ConstantTorque(Vec3) = Vec3::ZERO;
}

markers! {
    /// Keeps a body from passing through moving ones, however fast. None passes through static ones.
    #[doc(alias("SweptCcd", "Ccd"))]
    Bullet;
    /// Keeps a body awake.
    SleepingDisabled;
    /// Takes a body out of the world with its colliders, until it is removed. So does Bevy's `Disabled`.
    RigidBodyDisabled;
    /// Keeps a body's `Transform` at the pose of the last step.
    NoTransformInterpolation;
}

/// The world axes along or about which a dynamic body cannot move.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(summary_tick)]
#[reflect(Component, Clone, Default)]
pub struct LockedAxes {
    /// The axes along which it cannot move.
    pub translation: BVec3,
    /// The axes about which it cannot turn.
    pub rotation: BVec3,
}

impl LockedAxes {
    /// It turns, but stays in its place.
    pub const TRANSLATION_LOCKED: Self = Self { translation: BVec3::TRUE, rotation: BVec3::FALSE };
    /// It moves, but does not turn.
    pub const ROTATION_LOCKED: Self = Self { translation: BVec3::FALSE, rotation: BVec3::TRUE };
    /// It stays in the XY plane, as in a 2D game.
    pub const XY_PLANE: Self = Self {
        translation: BVec3::new(false, false, true),
        rotation: BVec3::new(true, true, false),
    };
}

impl From<LockedAxes> for physics_api::LockedAxes {
    fn from(axes: LockedAxes) -> Self {
        Self::from_bits_truncate((axes.translation.bitmask() | axes.rotation.bitmask() << 3) as u8)
    }
}

/// The definition that a body's other components are laid over, for settings that have no
/// component. Its kind, pose and velocities are ignored.
///
/// Changing such a setting makes the body anew, with new handles.
#[derive(Component, Reflect, Clone, Debug, Deref, DerefMut)]
#[component(summary_tick)]
#[reflect(opaque, Component, Clone)]
pub struct BodyTemplate(pub BodyDef);
