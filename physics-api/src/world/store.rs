//! The records of a world, and the backend that mirrors them. Every other part borrows these.

use std::collections::BTreeSet;

use educe::Educe;
use glam::Vec3;
use physics_core::collide::Placed;
use physics_core::{
    Aabb, BodyIndex, BodyKind, BodyState, ColliderIndex, MassProperties, Pair, Reused,
};

use super::arena::Arena;
use super::{BodyRecord, ColliderRecord, GuardedBackend, JointRecord};
use crate::types::{EventQueue, Handle, WorldTag};
use crate::{BodyId, ColliderDef, ColliderId, JointId, Party, QueryHit, WorldDef};

#[derive(Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Store {
    #[cfg_attr(feature = "save", serde(skip))]
    pub backend: GuardedBackend,
    pub tag: WorldTag,
    pub gravity: Vec3,
    pub bounds: Aabb,
    /// The length of the last step, or of the one that is under way.
    pub dt: f32,

    pub bodies: Arena<BodyId, BodyRecord>,
    pub colliders: Arena<ColliderId, ColliderRecord>,
    pub joints: Arena<JointId, JointRecord>,
    pub sleeping_count: usize,

    pub events: EventQueue,
    /// The bodies that the last step moved, sorted.
    pub moved: Vec<BodyId>,
    /// The bodies that the game has placed or reshaped since the last step.
    pub(super) edited: Reused<BTreeSet<BodyIndex>>,
}

impl Store {
    pub fn new(def: &WorldDef, tag: WorldTag, backend: GuardedBackend) -> Self {
        Self {
            backend,
            tag,
            gravity: def.gravity,
            bounds: def.bounds,
            dt: 0.0,
            bodies: Arena::new(tag),
            colliders: Arena::new(tag),
            joints: Arena::new(tag),
            sleeping_count: 0,
            events: EventQueue::default(),
            moved: Vec::new(),
            edited: Reused::default(),
        }
    }

    /// Wakes a body, if it is one that can sleep.
    pub fn wake(&mut self, index: BodyIndex) {
        let body = &mut self.bodies[index];
        if body.is_simulated() {
            self.sleeping_count -= usize::from(std::mem::take(&mut body.asleep));
            self.backend.wake(index);
        }
    }

    /// Whether the last step moved `body`.
    pub fn has_moved(&self, body: BodyId) -> bool {
        self.moved.binary_search(&body).is_ok()
    }

    /// Whether the game has placed or reshaped `body` since the last step.
    pub fn is_edited(&self, body: BodyId) -> bool {
        self.edited.contains(&body.dense())
    }

    /// All such bodies. After a load, that is every body with a collider.
    pub fn edited(&self) -> impl Iterator<Item = BodyIndex> {
        self.edited.iter().copied()
    }

    pub fn mass_properties(&self, body: &BodyRecord) -> MassProperties {
        if body.spec.kind == BodyKind::Fixed {
            body.mass.properties(self.collider_defs(body))
        } else {
            body.spec.mass
        }
    }

    pub fn collider_defs<'a>(
        &'a self,
        body: &'a BodyRecord,
    ) -> impl Iterator<Item = &'a ColliderDef> + Clone {
        body.colliders.iter().map(|id| &self.colliders[id.dense()].def)
    }

    #[inline]
    pub fn body_of(&self, collider: ColliderIndex) -> &BodyRecord {
        &self.bodies[self.colliders[collider].body.dense()]
    }

    pub fn bodies_of(&self, pair: Pair) -> [&BodyRecord; 2] {
        [pair.first(), pair.second()].map(|collider| self.body_of(collider))
    }

    pub fn colliders_of(&self, pair: Pair) -> [&ColliderRecord; 2] {
        [pair.first(), pair.second()].map(|collider| &self.colliders[collider])
    }

    /// A collider's shape at its pose in the world.
    #[inline]
    pub fn placed<'a>(&self, collider: &'a ColliderRecord) -> Placed<'a> {
        let pose = self.bodies[collider.body.dense()].state.pose * collider.def.pose();
        Placed { shape: &collider.def.shape, pose }
    }

    pub fn party(&self, index: ColliderIndex) -> Party {
        let (collider, body) = (&self.colliders[index], self.body_of(index));
        Party {
            body: body.id,
            collider: collider.id,
            body_data: body.user_data,
            collider_data: collider.def.user_data,
        }
    }

    /// Whether their bodies and filters let two colliders touch or overlap.
    pub fn may_meet(&self, pair: Pair) -> bool {
        let [one, other] = self.colliders_of(pair);
        one.body != other.body
            && one.def.filter.meets(other.def.filter)
            && self.bodies_of(pair).iter().any(|body| body.spec.kind != BodyKind::Fixed)
    }

    /// Whether a joint keeps two bodies from colliding.
    pub fn joint_forbids(&self, [one, other]: [&BodyRecord; 2]) -> bool {
        let (near, far) =
            if one.joints.len() <= other.joints.len() { (one, other) } else { (other, one) };
        let mut joints = near.joints.iter().map(|joint| &self.joints[joint.dense()]);
        joints.any(|joint| !joint.collide && joint.bodies.contains(&Some(far.id.dense())))
    }

    /// The states of a joint's two sides. The world is at rest at the origin.
    pub fn side_states(&self, bodies: [Option<BodyIndex>; 2]) -> [BodyState; 2] {
        bodies.map(|body| body.map_or(BodyState::default(), |body| self.bodies[body].state))
    }

    /// How fast the surface at `hit` runs as a conveyor belt, relative to its body.
    pub fn conveyor_velocity(&self, hit: &QueryHit) -> Vec3 {
        if !hit.material.runs() {
            return Vec3::ZERO;
        }
        let pose = self.placed(&self.colliders[hit.collider.dense()]).pose;
        pose.transform_vector(hit.material.surface_velocity).reject_from_normalized(hit.normal)
    }
}
