//! One safe 3D game-physics API over three engines.
//!
//! Write a game against [`World`], and pick its engine with the cargo feature `native`, `rapier`
//! or `ode`. Units are SI, angles are radians, and Y is up.
//!
//! ```no_run
#![doc = include_str!("../examples/first.rs")]
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | `native` | Our own engine |
//! | `rapier` | Rapier |
//! | `ode` | The system's Open Dynamics Engine |
//! | `gltf` | Reading scenes and models from glTF, GLB, OBJ and STL files |
//! | `draco`, `meshopt` | The same, and compressed glTF meshes. `meshopt` needs a C++ compiler |
//! | `decompose` | Convex decomposition, for concave bodies that move |
//! | `save` | Save files and recordings, and serde for handles and definitions |
//! | `mint` | Conversions between the maths types and those of other crates |
//!
//! The maths types are those of [`glam`], which is re-exported. The only other crates that show in
//! the API are `bitflags`, in [`LockedAxes`], and `serde`.

#![cfg_attr(not(test), deny(clippy::disallowed_methods))]
#![warn(missing_debug_implementations)]

mod api;
mod debug_draw;
#[cfg(feature = "decompose")]
mod decompose;
#[cfg(feature = "gltf")]
pub mod import;
mod persist;
mod ragdoll;
mod systems;
#[cfg(any(feature = "decompose", feature = "gltf"))]
mod thicken;
mod types;
mod world;

pub use api::{
    AnyWorld, Body, BodyMut, BodyRef, Character, CharacterMut, CharacterRef, Collider, ColliderMut,
    ColliderRef, FixedStep, Joint, JointMut, JointRef, QueryFilter, Simulation, Vehicle,
    VehicleMut, VehicleRef, World,
};
#[cfg(feature = "save")]
pub use api::{Refusal, Replay};
pub use api::{shape_contacts, shape_distance};
pub use debug_draw::{DrawOptions, Line, LineKind};
#[cfg(feature = "decompose")]
pub use decompose::{Decomposition, decompose};
pub use glam;
pub use persist::Snapshot;
#[cfg(feature = "save")]
pub use persist::files::{Difference, FileError, Recorder, Recording};
pub use persist::save::Save;
/// What it takes to add an engine: see [`AnyWorld::with_backend`].
pub use physics_core as backend;
pub use physics_core::Executor;
pub use physics_core::query::ShapeContact;
pub use physics_core::{
    Aabb, Ability, AxialFriction, BodyKind, ContactOverride, ContactPoint, Error, Filter, Freedom,
    Freedoms, Geometry, Heightfield, Hull, HullEdge, HullFace, JointAxis, Limits, LockedAxes,
    Machine, MassProperties, Material, Mesh, MixRule, Motor, Pose, Ray, SLEEP_SPEED, SLEEP_TIME,
    Shape, ShapeId, Spline, Spring, Stage, Support, Wrench, limits,
};
pub use ragdoll::{Bone, BoneJoint, Ragdoll, Skeleton};
pub use systems::action::{
    Action, Buoyancy, CustomAction, Drag, Explosion, PointGravity, Thruster, Wing,
};
pub use systems::character::CharacterDef;
pub use systems::vehicle::{
    AntiRollBar, Controls, Differential, Drive, Engine, Gear, Gearbox, Suspension, Tyre,
    VehicleDef, VehicleMode, WheelCast, WheelDef, WheelState,
};
pub use types::RayCrossing;
use types::check;
pub use types::{
    ActionId, Attachment, BodyDef, BodyEvent, BodyEventKind, BodyId, CharacterId, Chunk,
    ColliderDef, ColliderId, Contact, ContactEvent, ContactEventKind, ContactPair, Ignore, Impact,
    Iter, JointDef, JointEvent, JointEventKind, JointId, JointKind, JointPlacement, MassDef,
    PairSide, Party, QueryHit, SensorEvent, SensorEventKind, VehicleId, WorldDef,
};

/// What most games need: `use physics_api::prelude::*;`.
pub mod prelude {
    pub use glam::{DVec3, Mat3, Quat, Vec3};

    pub use crate::{
        Aabb, Action, ActionId, AnyWorld, Attachment, Body, BodyDef, BodyEvent, BodyEventKind,
        BodyId, BodyKind, Bone, BoneJoint, Character, CharacterDef, CharacterId, Chunk, Collider,
        ColliderDef, ColliderId, Contact, ContactEvent, ContactEventKind, ContactOverride,
        ContactPair, Controls, Drive, Filter, FixedStep, Freedom, Gear, Ignore, Impact, Joint,
        JointAxis, JointDef, JointEvent, JointEventKind, JointId, JointKind, Limits, LockedAxes,
        Material, MixRule, Motor, Pose, QueryFilter, QueryHit, Ragdoll, Ray, SensorEvent,
        SensorEventKind, Shape, Skeleton, Spline, Spring, Vehicle, VehicleDef, VehicleId,
        VehicleMode, WheelDef, World, WorldDef, Wrench,
    };
}
