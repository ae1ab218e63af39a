//! A whole world.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};
use physics_core::{Aabb, DPose, Wrench};

use crate::types::WorldTag;
use crate::{
    Action, ActionId, BodyDef, BodyEvent, BodyId, Buoyancy, CharacterDef, CharacterId, ColliderId,
    ContactEvent, ContactOverride, ContactPair, Controls, Gear, Ignore, JointDef, JointEvent,
    JointId, QueryHit, SensorEvent, VehicleDef, VehicleId, WheelState,
};

super::stored! {
    pub(crate) struct World {
        /// Tells this world's handles from another's.
        pub tag: WorldTag,
        pub gravity: Vec3,
        pub bounds: Aabb,
        pub sleeping: bool,
        pub bounce_threshold: f32,
        /// The length of the last step, or zero.
        pub dt: f32,
        pub bodies: Vec<Body>,
        pub joints: Vec<Joint>,
        pub vehicles: Vec<Vehicle>,
        pub characters: Vec<Character>,
        pub actions: Vec<BodyAction>,
        /// The forces for the next step.
        pub loads: Vec<(BodyId, Wrench)>,
        pub touching: Vec<[ColliderId; 2]>,
        /// The overlaps of sensors.
        pub sensed: Vec<[ColliderId; 2]>,
        /// The events since the last step.
        pub pending: Events,
        pub handles: HandleTables,
        #[cfg_attr(feature = "save", serde(default = "default_max_substeps"))]
        pub max_substeps: usize,
        /// The game's origin. The points of hits and events are from there. Bodies and joints are
        /// placed from the world's centre.
        #[cfg_attr(feature = "save", serde(default))]
        pub origin: DVec3,
        #[cfg_attr(feature = "save", serde(default))]
        pub ignored: Vec<(ContactPair, Ignore)>,
        #[cfg_attr(feature = "save", serde(default))]
        pub overrides: Vec<(ContactPair, ContactOverride)>,
    }

    /// The optional part of a binary save, with which one engine goes on bit for bit.
    #[cfg(feature = "save")]
    pub(crate) struct ExactState {
        pub backend: String,
        /// That of the library that wrote it. Any other ignores it.
        pub version: String,
        /// The hulls, meshes and heightfields that `state` refers to by their places here.
        pub shapes: Vec<physics_core::Shape>,
        pub state: serde_bytes::ByteBuf,
    }

    pub(crate) struct Body {
        pub id: BodyId,
        pub def: BodyDef,
        /// A handle for each collider in `def`.
        pub colliders: Vec<ColliderId>,
        pub joints: Vec<JointId>,
        pub drive: Drive,
        pub asleep: bool,
        pub reported_asleep: bool,
    }

    /// What moves a kinematic body.
    pub(crate) enum Drive {
        Velocity,
        Target(DPose),
        Arrived,
    }

    pub(crate) struct Joint {
        pub id: JointId,
        pub def: JointDef,
        /// With its whole turns.
        pub angle: f32,
        /// The position of a frame on the world, if `def` has it rounded.
        #[cfg_attr(feature = "save", serde(default))]
        pub exact_position: Option<DVec3>,
    }

    pub(crate) struct Vehicle {
        pub id: VehicleId,
        pub chassis: BodyId,
        pub def: Arc<VehicleDef>,
        pub controls: Controls,
        pub gear: Gear,
        pub shifting: f32,
        pub engine_speed: f32,
        pub wheels: Vec<Wheel>,
        pub couplings: Vec<f32>,
        #[cfg_attr(feature = "save", serde(default))]
        pub steering_trim: f32,
    }

    pub(crate) struct Wheel {
        pub state: WheelState,
        pub road_speed: f32,
        pub shear: [f32; 2],
        pub force: Vec3,
    }

    pub(crate) struct Character {
        pub id: CharacterId,
        pub body: BodyId,
        pub def: Arc<CharacterDef>,
        pub parts: Vec<ColliderId>,
        pub wish: CharacterInput,
        pub flight: Vec3,
        pub crouching: bool,
        pub crushed: bool,
        pub ground: Option<QueryHit>,
        pub hits: Vec<QueryHit>,
        pub arrival: Vec3,
        pub clear: bool,
        #[cfg_attr(feature = "save", serde(default))]
        pub ride: Vec3,
        #[cfg_attr(feature = "save", serde(default))]
        pub knockback: Vec3,
        #[cfg_attr(feature = "save", serde(default))]
        pub pace: Vec3,
        #[cfg_attr(feature = "save", serde(default))]
        pub fall_speed: f32,
        #[cfg_attr(feature = "save", serde(default))]
        pub swimming: bool,
        #[cfg_attr(feature = "save", serde(default))]
        pub hold: Option<QueryHit>,
        /// The position that `arrival` has rounded, if it does.
        #[cfg_attr(feature = "save", serde(default))]
        pub exact_arrival: Option<DVec3>,
    }

    pub(crate) struct CharacterInput {
        pub walk: Vec3,
        pub crouch: bool,
        pub launch: Option<Vec3>,
        pub rotation: Option<Quat>,
        #[cfg_attr(feature = "save", serde(default))]
        pub jumps: bool,
        #[cfg_attr(feature = "save", serde(default))]
        pub climb: bool,
        #[cfg_attr(feature = "save", serde(default))]
        pub water: Option<Buoyancy>,
        /// The game's origin when it set the water.
        #[cfg_attr(feature = "save", serde(default))]
        pub water_origin: DVec3,
    }

    pub(crate) struct BodyAction {
        pub id: ActionId,
        pub body: BodyId,
        pub action: Action,
        /// The game's origin when it set the action.
        #[cfg_attr(feature = "save", serde(default))]
        pub origin: DVec3,
    }

    pub(crate) struct Events {
        pub contacts: Vec<ContactEvent>,
        pub sensors: Vec<SensorEvent>,
        pub bodies: Vec<BodyEvent>,
        #[cfg_attr(not(feature = "save"), allow(dead_code, reason = "only a file holds it"))]
        pub joints: Vec<JointEvent>,
    }

    pub(crate) struct HandleTables {
        pub bodies: HandleTable,
        pub colliders: HandleTable,
        pub joints: HandleTable,
        pub vehicles: HandleTable,
        pub characters: HandleTable,
        pub actions: HandleTable,
    }

    /// Decides which handles are valid, and which are issued next.
    pub(crate) struct HandleTable {
        pub generations: Vec<u32>,
        pub vacant: Vec<u32>,
    }
}

#[cfg(feature = "save")]
fn default_max_substeps() -> usize {
    crate::WorldDef::default().max_substeps
}
