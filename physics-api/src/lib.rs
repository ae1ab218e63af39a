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
//! | `decompose` | Convex decomposition, for concave bodies that move |
//! | `save` | Save files and recordings, and serde for handles and definitions |
//! | `mint` | Conversions between the maths types and those of other crates |
//!
//! The maths types are those of [`glam`], which is re-exported. The only other crates that show in
//! the API are `bitflags`, in [`LockedAxes`], and `serde`.

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

mod action;
mod arena;
mod character;
mod check;
mod contact;
#[cfg(feature = "decompose")]
mod decompose;
mod def;
mod draw;
mod event;
#[cfg(feature = "save")]
mod files;
mod fixed_step;
mod front;
mod handle;
#[cfg(feature = "gltf")]
pub mod import;
mod iter;
#[cfg_attr(feature = "save", path = "files/journal.rs")]
mod journal;
mod query;
mod ragdoll;
mod save;
mod select;
mod simulation;
#[cfg(any(feature = "decompose", feature = "gltf"))]
mod thicken;
mod vehicle;
mod view;
mod world;

pub use action::{Action, Buoyancy, CustomAction, Drag, Explosion, PointGravity, Thruster, Wing};
pub use character::CharacterDef;
pub use contact::Contact;
#[cfg(feature = "decompose")]
pub use decompose::{Decomposition, decompose};
pub use def::{
    Attachment, BodyDef, ColliderDef, JointDef, JointKind, JointPlacement, MassDef, WorldDef,
};
pub use draw::{DrawOptions, Line, LineKind};
pub use event::{
    BodyEvent, BodyEventKind, ContactEvent, ContactEventKind, Impact, JointEvent, JointEventKind,
    Party, SensorEvent, SensorEventKind,
};
#[cfg(feature = "save")]
pub use files::{FileError, Recording, Refusal, Replay};
pub use fixed_step::FixedStep;
pub use front::Snapshot;
pub use glam;
pub use handle::{ActionId, BodyId, CharacterId, ColliderId, JointId, VehicleId};
pub use iter::Iter;
#[cfg(feature = "save")]
pub use journal::Recorder;
/// What it takes to add an engine: see [`AnyWorld::with_backend`].
pub use physics_core as backend;
pub use physics_core::{
    Aabb, Ability, BodyKind, ContactPoint, Error, Filter, Freedom, Freedoms, Geometry, Heightfield,
    Hull, HullEdge, HullFace, JointAxis, Limits, LockedAxes, MassProperties, Material, Mesh,
    MixRule, Motor, Pose, Ray, SLEEP_SPEED, SLEEP_TIME, Shape, ShapeId, Spring, Stage, Support,
    Wrench, limits,
};
pub use query::{QueryFilter, QueryHit};
pub use ragdoll::{Bone, BoneJoint, Ragdoll, Skeleton};
pub use save::Save;
pub use simulation::Simulation;
pub use vehicle::{
    AntiRollBar, Controls, Differential, Drive, Engine, Gear, Gearbox, Suspension, Tyre,
    VehicleDef, VehicleMode, WheelCast, WheelDef, WheelState,
};
pub use view::{
    Body, BodyMut, BodyRef, Character, CharacterMut, CharacterRef, Collider, ColliderMut,
    ColliderRef, Joint, JointMut, JointRef, Vehicle, VehicleMut, VehicleRef,
};
pub use world::{AnyWorld, World};

/// What most games need: `use physics_api::prelude::*;`.
pub mod prelude {
    pub use glam::{Mat3, Quat, Vec3};

    pub use crate::{
        Aabb, Action, ActionId, AnyWorld, Attachment, Body, BodyDef, BodyEvent, BodyEventKind,
        BodyId, BodyKind, Bone, BoneJoint, Character, CharacterDef, CharacterId, Collider,
        ColliderDef, ColliderId, Contact, ContactEvent, ContactEventKind, Controls, Drive, Filter,
        FixedStep, Freedom, Gear, Impact, Joint, JointAxis, JointDef, JointEvent, JointEventKind,
        JointId, JointKind, Limits, LockedAxes, Material, MixRule, Motor, Pose, QueryFilter,
        QueryHit, Ragdoll, Ray, SensorEvent, SensorEventKind, Shape, Skeleton, Spring, Vehicle,
        VehicleDef, VehicleId, VehicleMode, WheelDef, World, WorldDef, Wrench,
    };
}
