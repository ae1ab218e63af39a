//! What a game puts on its entities. Names follow Avian's.

mod body;
mod character;
mod collider;
mod joint;
mod vehicle;

use bevy_ecs::component::Component;

pub use body::{
    AngularDamping, AngularInertia, AngularVelocity, BodyTemplate, Bullet, CenterOfMass,
    ConstantForce, ConstantTorque, GravityScale, LinearDamping, LinearVelocity, LockedAxes, Mass,
    NoTransformInterpolation, RigidBody, RigidBodyDisabled, SleepingDisabled,
};
pub use character::{CharacterController, CharacterInput};
pub use collider::{
    Collider, ColliderDensity, ColliderDisabled, CollisionLayers, Friction, HitThreshold,
    PhysicsMaterial, Restitution, Sensor,
};
pub use joint::{Joint, JointBroken, JointDisabled};
pub use vehicle::{Vehicle, VehicleControls, Wheel};

/// Marks an entity whose mesh or scene has not loaded. A new dynamic body waits for those.
#[derive(Component, Clone, Copy, Debug)]
#[component(clone_behavior = Ignore)]
pub(crate) struct AwaitingColliders;

/// Defines reflected components without data.
macro_rules! markers {
    ($($(#[$meta:meta])* $name:ident;)*) => {$(
        $(#[$meta])*
        #[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[reflect(Component, Clone, Default)]
        pub struct $name;
    )*};
}

/// Defines reflected components of one value, with its default. Their summary tick lets a search
/// for changes skip whole tables.
macro_rules! values {
    ($($(#[$meta:meta])* $name:ident($value:ty) = $default:expr;)*) => {$(
        $(#[$meta])*
        #[derive(Component, Reflect, Clone, Copy, Debug, Deref, DerefMut, PartialEq)]
        #[component(summary_tick)]
        #[reflect(Component, Clone, Default)]
        pub struct $name(pub $value);

        impl Default for $name {
            fn default() -> Self {
                Self($default)
            }
        }
    )*};
}

use {markers, values};
