//! Which handles stand for which entities, and what the world was last told of each.

use std::hash::Hash;

use bevy_ecs::entity::{EntityHashMap, MapEntities};
use bevy_ecs::prelude::*;
use bevy_math::{DVec3, Mat3, Vec3};
use bevy_platform::collections::HashMap;
use physics_api::{
    BodyDef, BodyId, CharacterDef, CharacterId, ColliderDef, ColliderId, JointId, Pose, VehicleDef,
    VehicleId,
};

use crate::{Collider, Joint};

/// A handle in here is stale if its body has gone, or the game has removed it through the API.
#[derive(Clone, Default)]
pub(crate) struct Links {
    pub bodies: EntityHashMap<BodyLink>,
    pub colliders: EntityHashMap<ColliderLink>,
    pub joints: EntityHashMap<JointLink>,
    pub vehicles: EntityHashMap<VehicleLink>,
    /// For each entity, those whose `Joint` names it.
    pub joints_on: EntityHashMap<Vec<Entity>>,
    pub body_entities: Entities<BodyId>,
    pub collider_entities: Entities<ColliderId>,
    pub joint_entities: Entities<JointId>,
    /// How many parts of two entities touch, so that they begin and end as one.
    pub contacts: HashMap<[Entity; 2], u32>,
    /// The same for a sensor and its visitor.
    pub overlaps: HashMap<[Entity; 2], u32>,
    pub gravity: Vec3,
}

#[derive(Clone)]
pub(crate) struct BodyLink {
    pub id: BodyId,
    /// Without its pose and velocities.
    pub def: BodyDef,
    pub character: Option<Box<CharacterLink>>,
}

#[derive(Clone)]
pub(crate) struct CharacterLink {
    pub id: CharacterId,
    /// Before stretching.
    pub def: CharacterDef,
    pub stretch: Mat3,
}

#[derive(Clone)]
pub(crate) struct ColliderLink {
    pub owner: Entity,
    pub shape: StretchedCollider,
    pub parts: Vec<(ColliderId, ColliderDef)>,
}

/// It is kept because stretching a hull or a mesh builds it anew.
#[derive(Clone)]
pub(crate) struct StretchedCollider {
    pub source: Collider,
    pub stretch: Mat3,
    pub result: Collider,
}

#[derive(Clone)]
pub(crate) struct JointLink {
    pub joint: Joint,
    /// The world's origin when the game placed it. Its points in the world are measured from there.
    pub origin: DVec3,
    /// Its handle, and where it came to sit on each body, if it has ever acted.
    pub made: Option<(JointId, [Pose; 2])>,
}

#[derive(Clone)]
pub(crate) struct VehicleLink {
    pub id: VehicleId,
    pub def: VehicleDef,
}

impl Links {
    /// Call it once a step's events are out, as no later event names what was removed before.
    pub fn forget_replaced(&mut self) {
        self.body_entities.replaced.clear();
        self.collider_entities.replaced.clear();
        self.joint_entities.replaced.clear();
    }

    /// The entities of a collider and of its body. What the game added through the API goes by its
    /// body's entity, or else by a placeholder.
    #[inline]
    pub fn entities(&self, collider: ColliderId, body: BodyId) -> [Entity; 2] {
        let body = self.body_entities.get(body).unwrap_or(Entity::PLACEHOLDER);
        [self.collider_entities.get(collider).unwrap_or(body), body]
    }
}

impl MapEntities for Links {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        map_keys(&mut self.bodies, mapper, |_, _| {});
        map_keys(&mut self.vehicles, mapper, |_, _| {});
        map_keys(&mut self.colliders, mapper, |link, mapper| link.owner.map_entities(mapper));
        map_keys(&mut self.joints_on, mapper, MapEntities::map_entities);
        map_keys(&mut self.joints, mapper, |link, mapper| {
            <Joint as Component>::map_entities(&mut link.joint, mapper);
        });
        self.body_entities.map_entities(mapper);
        self.collider_entities.map_entities(mapper);
        self.joint_entities.map_entities(mapper);
        let mut map = |pair: [Entity; 2]| pair.map(|entity| mapper.get_mapped(entity));
        self.contacts = self.contacts.drain().map(|(pair, n)| (unordered(map(pair)), n)).collect();
        self.overlaps = self.overlaps.drain().map(|(pair, n)| (map(pair), n)).collect();
    }
}

fn map_keys<T, M: EntityMapper>(
    table: &mut EntityHashMap<T>,
    mapper: &mut M,
    map_value: impl Fn(&mut T, &mut M),
) {
    for (entity, mut value) in std::mem::take(table) {
        map_value(&mut value, mapper);
        table.insert(mapper.get_mapped(entity), value);
    }
}

/// The key of a contact, which is the same for either order.
pub(crate) fn unordered([one, other]: [Entity; 2]) -> [Entity; 2] {
    [one.min(other), one.max(other)]
}

pub(crate) trait Handle: Copy + Eq + Hash {
    fn slot(self) -> usize;
}

macro_rules! handles {
    ($($id:ty),*) => {$(
        impl Handle for $id {
            #[inline]
            fn slot(self) -> usize {
                self.index()
            }
        }
    )*};
}

handles!(BodyId, ColliderId, JointId);

/// The entity of each handle. User data would do too, but that is the game's, and would put entity
/// ids in saves.
#[derive(Clone)]
pub(crate) struct Entities<Id> {
    slots: Vec<Option<(Id, Entity)>>,
    /// Those whose slot has been used again. The next step's events may still name them.
    replaced: HashMap<Id, Entity>,
}

impl<Id> Default for Entities<Id> {
    fn default() -> Self {
        Self { slots: Vec::new(), replaced: HashMap::new() }
    }
}

impl<Id: Handle> Entities<Id> {
    pub fn insert(&mut self, id: Id, entity: Entity) {
        if self.slots.len() <= id.slot() {
            self.slots.resize(id.slot() + 1, None);
        }
        self.replaced.extend(self.slots[id.slot()].replace((id, entity)));
    }

    #[inline]
    pub fn get(&self, id: Id) -> Option<Entity> {
        match self.slots.get(id.slot()) {
            Some(&Some((known, entity))) if known == id => Some(entity),
            _ => self.replaced.get(&id).copied(),
        }
    }

    fn map_entities(&mut self, mapper: &mut impl EntityMapper) {
        let in_slots = self.slots.iter_mut().flatten().map(|(_, entity)| entity);
        in_slots.chain(self.replaced.values_mut()).for_each(|entity| entity.map_entities(mapper));
    }
}
