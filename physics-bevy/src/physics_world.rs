//! The resource that holds the simulation.

use std::fmt;
use std::sync::{Mutex, PoisonError};

use bevy_derive::{Deref, DerefMut};
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_math::{DVec3, Vec3};
use bevy_reflect::prelude::*;
use physics_api::{
    AnyWorld, Body as _, BodyId, BodyMut, BodyRef, CharacterId, CharacterMut, CharacterRef,
    ColliderId, Error, JointId, JointMut, JointRef, Party, Pose, VehicleId, VehicleMut, VehicleRef,
    World as _,
};

use crate::links::Links;
use crate::problems::{Problems, Subject};

/// Gravity, in m/s².
#[derive(Resource, Reflect, Clone, Copy, Debug, Deref, DerefMut, PartialEq)]
#[reflect(Resource, Clone)]
pub struct Gravity(pub Vec3);

/// The simulation, by entity. [`world`](Self::world) gives the whole API, by handle.
///
/// It learns of components in [`PhysicsSystems::Prepare`](crate::PhysicsSystems::Prepare). Until
/// then, asking for a new entity's body is an error.
#[derive(Resource)]
pub struct PhysicsWorld {
    pub(crate) world: AnyWorld,
    pub(crate) links: Links,
    pub(crate) problems: Problems,
    /// Those of queries and drawing, which take `&self`.
    pub(crate) query_problems: Mutex<Problems>,
    /// The bodies that the game has borrowed to change, with their poses before.
    pub(crate) borrowed: Vec<(BodyId, Pose)>,
    /// The dynamic bodies that wait for a mesh.
    pub(crate) held_back: Vec<Entity>,
    /// The origin that the `Transform`s are measured from.
    pub(crate) origin: DVec3,
    /// Whether a step's results wait to be written back.
    pub(crate) has_stepped: bool,
}

impl PhysicsWorld {
    pub(crate) fn new(world: AnyWorld) -> Self {
        Self {
            links: Links { gravity: world.gravity(), ..Links::default() },
            origin: world.origin(),
            world,
            problems: Problems::default(),
            query_problems: Mutex::default(),
            borrowed: Vec::new(),
            held_back: Vec::new(),
            has_stepped: false,
        }
    }

    /// The world, to read.
    pub fn world(&self) -> &AnyWorld {
        &self.world
    }

    /// The world, for anything that has no component: actions, blasts, recordings or switching
    /// engine.
    ///
    /// Leave stepping to the plugin, and roll back with a [`PhysicsSnapshot`](crate::PhysicsSnapshot).
    /// Teleport through [`body_mut`](Self::body_mut), so that the `Transform` follows, and move the origin
    /// with [`SetOrigin`](crate::SetOrigin).
    pub fn world_mut(&mut self) -> &mut AnyWorld {
        &mut self.world
    }

    /// The body of `entity`, to read. A character has one too.
    ///
    /// # Errors
    ///
    /// If it has none. So do the other methods that take an entity.
    pub fn body(&self, entity: Entity) -> Result<BodyRef<'_>, Error> {
        self.world.body(self.body_id(entity)?)
    }

    /// The body of `entity`, for forces, impulses and teleports.
    #[doc(alias = "Forces")]
    pub fn body_mut(&mut self, entity: Entity) -> Result<BodyMut<'_>, Error> {
        let body = self.world.body_mut(self.body_id(entity)?)?;
        self.borrowed.push((body.id(), body.pose()));
        Ok(body)
    }

    /// The joint of `entity`, for its angle and its load.
    pub fn joint(&self, entity: Entity) -> Result<JointRef<'_>, Error> {
        self.world.joint(self.joint_id(entity)?)
    }

    /// The joint of `entity`, to change.
    pub fn joint_mut(&mut self, entity: Entity) -> Result<JointMut<'_>, Error> {
        self.world.joint_mut(self.joint_id(entity)?)
    }

    /// The character of `entity`, for its ground and its hits.
    pub fn character(&self, entity: Entity) -> Result<CharacterRef<'_>, Error> {
        self.world.character(self.character_id(entity)?)
    }

    /// The character of `entity`, for knocks and water.
    pub fn character_mut(&mut self, entity: Entity) -> Result<CharacterMut<'_>, Error> {
        self.world.character_mut(self.character_id(entity)?)
    }

    /// The vehicle of `entity`, for its speed and its wheels.
    pub fn vehicle(&self, entity: Entity) -> Result<VehicleRef<'_>, Error> {
        self.world.vehicle(self.vehicle_id(entity)?)
    }

    /// The vehicle of `entity`, to change gear or to reset.
    pub fn vehicle_mut(&mut self, entity: Entity) -> Result<VehicleMut<'_>, Error> {
        let id = self.vehicle_id(entity)?;
        // A reset teleports the chassis.
        self.body_mut(entity)?;
        self.world.vehicle_mut(id)
    }

    /// The handles of the parts of the `Collider` on `entity`.
    pub fn colliders(&self, entity: Entity) -> impl Iterator<Item = ColliderId> {
        let parts = self.links.colliders.get(&entity).into_iter().flat_map(|link| &link.parts);
        parts.map(|&(id, _)| id).filter(|&id| self.world.collider(id).is_ok())
    }

    /// The entities of the colliders that touch the body of `entity`, each once.
    #[doc(alias = "CollidingEntities")]
    pub fn touching(&self, entity: Entity) -> Vec<Entity> {
        let contacts = self.body(entity).into_iter().flat_map(BodyRef::contacts);
        self.distinct_entities(contacts.map(|contact| contact.first))
    }

    /// For a sensor, the entities of the colliders in it. For a solid collider, the sensors it is in.
    pub fn overlapping(&self, entity: Entity) -> Vec<Entity> {
        let parts = self.colliders(entity).filter_map(|id| self.world.collider(id).ok());
        self.distinct_entities(parts.flat_map(|part| part.overlaps()))
    }

    /// The entity of a body, unless the game added that through the API.
    pub fn body_entity(&self, body: BodyId) -> Option<Entity> {
        self.links.body_entities.get(body)
    }

    /// The entity whose `Collider` this is a part of.
    pub fn collider_entity(&self, collider: ColliderId) -> Option<Entity> {
        self.links.collider_entities.get(collider)
    }

    /// The entity of a joint, unless the game added that through the API.
    pub fn joint_entity(&self, joint: JointId) -> Option<Entity> {
        self.links.joint_entities.get(joint)
    }

    pub(crate) fn refuse_read(&self, subject: Subject, error: Error) {
        let mut problems = self.query_problems.lock().unwrap_or_else(PoisonError::into_inner);
        problems.note(None, subject, Err(error));
    }

    pub(crate) fn distinct_entities(&self, parties: impl Iterator<Item = Party>) -> Vec<Entity> {
        let mut seen = EntityHashSet::new();
        let entities = parties.map(|party| self.links.entities(party.collider, party.body)[0]);
        entities.filter(|&entity| seen.insert(entity)).collect()
    }

    fn body_id(&self, entity: Entity) -> Result<BodyId, Error> {
        found(self.links.bodies.get(&entity).map(|link| link.id), entity, "a body")
    }

    fn joint_id(&self, entity: Entity) -> Result<JointId, Error> {
        found(self.links.joints.get(&entity).and_then(|link| Some(link.made?.0)), entity, "a joint")
    }

    fn character_id(&self, entity: Entity) -> Result<CharacterId, Error> {
        let character = self.links.bodies.get(&entity).and_then(|link| link.character.as_ref());
        found(character.map(|link| link.id), entity, "a character")
    }

    fn vehicle_id(&self, entity: Entity) -> Result<VehicleId, Error> {
        found(self.links.vehicles.get(&entity).map(|link| link.id), entity, "a vehicle")
    }
}

fn found<Id>(id: Option<Id>, entity: Entity, noun: &str) -> Result<Id, Error> {
    id.ok_or_else(|| Error::invalid("entity", entity, format_args!("one with {noun} in the world")))
}

impl fmt::Debug for PhysicsWorld {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("PhysicsWorld").field(&self.world).finish()
    }
}
