//! 3D physics for Bevy, on a native engine, Rapier or ODE.
//!
//! Add the [`PhysicsPlugin`], and spawn entities with a [`RigidBody`] and a [`Collider`]:
//!
//! ```ignore
//! use bevy::prelude::*;
//! use bevy_physics_api::prelude::*;
//!
//! fn main() {
//!     App::new()
//!         .add_plugins((DefaultPlugins, PhysicsPlugin::default()))
//!         .add_systems(Startup, |mut commands: Commands| {
//!             commands.spawn(Collider::half_space(Vec3::Y));
//!             let above = Transform::from_xyz(0.0, 2.0, 0.0);
//!             commands.spawn((RigidBody::Dynamic, Collider::sphere(0.25), above));
//!         })
//!         .run();
//! }
//! ```
//!
//! | For | See |
//! |---|---|
//! | Joints, characters and vehicles | [`Joint`], [`CharacterController`], [`Vehicle`] |
//! | Events | [`CollisionStart`], [`SensorEnter`], [`JointBreak`], [`PhysicsError`] |
//! | Rays, casts and overlaps | [`SpatialQuery`] |
//! | Impulses, and all else in [`physics_api`] | [`PhysicsWorld`] |
//! | Ordering, pausing and rollback | [`PhysicsSystems`], [`PhysicsTime`], [`PhysicsSnapshot`] |
//!
//! | Feature | Adds |
//! |---|---|
//! | `native`, `rapier`, `ode` | That engine. At least one is needed |
//! | `mesh` | Colliders from `Mesh` assets and scenes |
//! | `decompose` | Convex decomposition of those |
//! | `gizmos` | Debug drawing |
//! | `save` | Save files and recordings of the world |

#![deny(clippy::disallowed_methods)]
#![warn(missing_debug_implementations)]

mod components;
#[cfg(feature = "mesh")]
mod constructors;
#[cfg(feature = "gizmos")]
mod debug;
mod events;
mod hierarchy;
mod interpolation;
mod links;
mod origin;
mod physics_world;
mod placement;
mod plugin;
mod problems;
mod queries;
mod snapshot;
mod step;
mod stretch;
mod sync;
mod task_pool;
mod time;
mod tracked;
mod watcher;
mod write_back;

pub use components::*;
#[cfg(feature = "mesh")]
pub use constructors::{
    ColliderConstructor, ColliderConstructorHierarchy, ColliderMesh, CollidersReady,
};
#[cfg(feature = "gizmos")]
pub use debug::{PhysicsDebugPlugin, PhysicsGizmos};
pub use events::{
    CollisionEnd, CollisionHit, CollisionStart, JointBreak, RigidBodyEvent, SensorEnter, SensorExit,
};
pub use origin::SetOrigin;
pub use physics_api;
pub use physics_world::{Gravity, PhysicsWorld};
pub use plugin::{PhysicsPlugin, PhysicsSystems};
pub use problems::PhysicsError;
pub use queries::{SpatialHit, SpatialQuery, SpatialQueryFilter};
pub use snapshot::PhysicsSnapshot;
pub use task_pool::TaskPoolExecutor;
pub use time::{Physics, PhysicsTime};

/// What most games need: `use bevy_physics_api::prelude::*;`. No name in it clashes with Bevy's prelude.
pub mod prelude {
    pub use physics_api::{
        Body as _, BodyDef, Character as _, CharacterDef, Collider as _, ColliderDef, Drive, Gear,
        Joint as _, JointDef, Motor, Shape, Spring, Vehicle as _, VehicleDef, World as _, WorldDef,
    };

    pub use crate::components::*;
    #[cfg(feature = "mesh")]
    pub use crate::{
        ColliderConstructor, ColliderConstructorHierarchy, ColliderMesh, CollidersReady,
    };
    pub use crate::{
        CollisionEnd, CollisionHit, CollisionStart, Gravity, JointBreak, Physics, PhysicsError,
        PhysicsPlugin, PhysicsSnapshot, PhysicsSystems, PhysicsTime, PhysicsWorld, RigidBodyEvent,
        SensorEnter, SensorExit, SetOrigin, SpatialHit, SpatialQuery, SpatialQueryFilter,
    };
    #[cfg(feature = "gizmos")]
    pub use crate::{PhysicsDebugPlugin, PhysicsGizmos};
}
