//! The records of a world, and the backend that mirrors them. Every other part borrows these.

use std::collections::BTreeSet;

use educe::Educe;
use glam::{DVec3, Vec3};
use physics_core::collide::Placed;
use physics_core::limits::{MAX_DISTANCE, MAX_WORLD_DISTANCE};
use physics_core::{
    Aabb, Ability, BodyIndex, BodyKind, BodyState, ColliderIndex, ContactRules, DBodyState, DPose,
    Error, MassProperties, Pair, Pose, Reused,
};

use super::arena::Arena;
use super::{BodyRecord, ColliderRecord, GuardedBackend, JointRecord};
use crate::types::{EventQueue, Handle, Hit, WorldTag, check};
use crate::{BodyDef, BodyId, ColliderDef, ColliderId, JointId, Party, WorldDef};

#[derive(Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Store {
    #[cfg_attr(feature = "save", serde(skip))]
    pub backend: GuardedBackend,
    pub tag: WorldTag,
    pub gravity: Vec3,
    pub bounds: Aabb,
    /// Where the game's `f32` positions are measured from. Only what passes through the API depends
    /// on it: the records, the systems and the backend all measure from the world's centre.
    pub origin: DVec3,
    /// The length of the last step, or of the one that is under way.
    pub dt: f32,

    pub bodies: Arena<BodyId, BodyRecord>,
    pub colliders: Arena<ColliderId, ColliderRecord>,
    pub joints: Arena<JointId, JointRecord>,
    pub rules: ContactRules,
    pub sleeping_count: usize,

    pub events: EventQueue,
    /// The bodies that the last step moved, sorted.
    pub moved: Vec<BodyId>,
    /// The bodies that the game has placed or reshaped since the last step.
    pub(super) edited: Reused<BTreeSet<BodyIndex>>,
}

impl Store {
    pub fn new(def: &WorldDef, tag: WorldTag, backend: GuardedBackend) -> Result<Self, Error> {
        let extent = def.bounds.max.max(-def.bounds.min).max_element();
        backend.require(def.sleeping, Ability::Sleep)?;
        backend.require(extent > MAX_DISTANCE, Ability::LargeWorlds)?;
        Ok(Self {
            backend,
            tag,
            gravity: def.gravity,
            bounds: def.bounds,
            origin: DVec3::ZERO,
            dt: 0.0,
            bodies: Arena::new(tag),
            colliders: Arena::new(tag),
            joints: Arena::new(tag),
            rules: ContactRules::default(),
            sleeping_count: 0,
            events: EventQueue::default(),
            moved: Vec::new(),
            edited: Reused::default(),
        })
    }

    /// The greatest coordinate of a position. Bounds that reach past the usual limit make a *large world*.
    pub fn reach(&self) -> f32 {
        let extent = self.bounds.max.max(-self.bounds.min).max_element();
        if extent > MAX_DISTANCE { MAX_WORLD_DISTANCE } else { MAX_DISTANCE }
    }

    /// Checks a position that is from the world's centre.
    #[inline]
    pub fn check_position(&self, field: &'static str, position: DVec3) -> Result<DVec3, Error> {
        check::exact_position(field, position, self.reach())
    }

    /// Checks a point that the game gives.
    #[inline]
    pub fn locate(&self, field: &'static str, point: Vec3) -> Result<DVec3, Error> {
        self.check_position(field, self.origin + point.as_dvec3())
    }

    /// Checks a pose that the game gives for `body`. A coordinate that is as the game reads it stays
    /// exact, so that writing back a pose which was read moves nothing.
    pub fn locate_body(
        &self,
        body: BodyIndex,
        fields: [&'static str; 2],
        pose: Pose,
    ) -> Result<DPose, Error> {
        let old = self.bodies[body].state.pose;
        let is_same = old.seen_from(self.origin).position.cmpeq(pose.position);
        let position = DVec3::select(is_same, old.position, DPose::at(self.origin, pose).position);
        let position = self.check_position(fields[0], position)?;
        Ok(DPose::new(position, check::rotation(fields[1], pose.rotation)?))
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

    /// A body as it is now, but for whether it sleeps. Its position is seen from `origin`.
    pub fn body_def(&self, body: &BodyRecord, origin: DVec3) -> BodyDef {
        let (exact, pose) = (body.state.pose.position, body.state.pose.seen_from(origin));
        BodyDef {
            colliders: self.collider_defs(body).cloned().collect(),
            mass: body.mass,
            enabled: body.enabled,
            user_data: body.user_data,
            exact_position: (DPose::at(origin, pose).position != exact).then_some(exact),
            ..BodyDef::from_parts(&body.spec, &BodyState { pose, velocity: body.state.velocity })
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

    #[inline]
    pub fn pose_of(&self, collider: &ColliderRecord) -> DPose {
        self.bodies[collider.body.dense()].state.pose * collider.def.pose()
    }

    /// A collider's box for searching the backend.
    #[inline]
    pub fn world_bounds(&self, collider: &ColliderRecord) -> Aabb {
        collider.def.shape.world_bounds(&self.pose_of(collider))
    }

    /// A collider as seen from `origin`, which should be near the part of it that matters.
    #[inline]
    pub fn placed<'a>(&self, collider: &'a ColliderRecord, origin: DVec3) -> Placed<'a> {
        Placed::seen_from(&collider.def.shape, &self.pose_of(collider), origin)
    }

    /// Two colliders as seen from the one that is likely to be smaller, and where that is.
    #[inline]
    pub fn placed_pair<'a>(&self, pair: [&'a ColliderRecord; 2]) -> ([Placed<'a>; 2], DVec3) {
        let [one, other] = pair.map(|collider| {
            let spec = &self.bodies[collider.body.dense()].spec;
            (spec.kind == BodyKind::Fixed, spec.bounding_radius)
        });
        let origin = self.pose_of(pair[usize::from(other < one)]).position;
        (pair.map(|collider| self.placed(collider, origin)), origin)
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

    /// Whether their bodies, filters and rules let two colliders touch or overlap.
    pub fn may_meet(&self, pair: Pair) -> bool {
        let [one, other] = self.colliders_of(pair);
        one.body != other.body
            && one.def.filter.meets(other.def.filter)
            && self.bodies_of(pair).iter().any(|body| body.spec.kind != BodyKind::Fixed)
            && !self.ignores(one, other)
    }

    /// Whether a rule has two colliders ignore each other.
    #[inline]
    pub fn ignores(&self, one: &ColliderRecord, other: &ColliderRecord) -> bool {
        !self.rules.is_empty() && self.rules.ignores_any(&one.rule_sides(), &other.rule_sides())
    }

    /// Whether a joint keeps two bodies from colliding.
    pub fn joint_forbids(&self, [one, other]: [&BodyRecord; 2]) -> bool {
        let (near, far) =
            if one.joints.len() <= other.joints.len() { (one, other) } else { (other, one) };
        let mut joints = near.joints.iter().map(|joint| &self.joints[joint.dense()]);
        joints.any(|joint| !joint.collide && joint.bodies.contains(&Some(far.id.dense())))
    }

    /// The states of a joint's two sides.
    pub fn side_states(&self, joint: &JointRecord) -> [DBodyState; 2] {
        let mut world = DBodyState::default();
        world.pose.position = joint.world_position;
        joint.bodies.map(|body| body.map_or(world, |body| self.bodies[body].state))
    }

    /// Their poses as seen from the joint, and where that is.
    pub fn side_poses(&self, joint: &JointRecord) -> ([Pose; 2], DVec3) {
        let poses = self.side_states(joint).map(|state| state.pose);
        let origin = poses[1].transform_point(joint.frames[1].position);
        (poses.map(|pose| pose.seen_from(origin)), origin)
    }

    /// How fast the surface at `hit` runs as a conveyor belt, relative to its body.
    pub fn conveyor_velocity(&self, hit: &Hit) -> Vec3 {
        if !hit.material.runs() {
            return Vec3::ZERO;
        }
        let pose = self.pose_of(&self.colliders[hit.collider.dense()]);
        pose.transform_vector(hit.material.surface_velocity).reject_from_normalized(hit.normal)
    }
}
