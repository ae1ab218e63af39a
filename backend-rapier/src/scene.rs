//! The state that all parts of the adapter work on.

use educe::Educe;
use physics_core::collide::Placed;
use physics_core::fallback::joint_filter::JointFilter;
use physics_core::fallback::machines::Machines;
use physics_core::fallback::one_way::OneWayState;
use physics_core::glam::DVec3;
use physics_core::{
    BodyIndex, BodyKind, ColliderIndex, ContactRules, JointIndex, Pose, Settings, Slots, Velocity,
};
use rapier3d::prelude::{
    ColliderHandle, ContactPair, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle,
};

use crate::bodies::Body;
use crate::colliders::Collider;
use crate::convert::{ByHandle, from_pose};
use crate::joints::{Joint, JointEdits};
use crate::tuning;
use crate::workarounds::contact_joints::ContactJoints;
use crate::workarounds::floors::Floors;
use crate::workarounds::one_way::OneWayPairs;
use crate::workarounds::seams::SharedPieces;

/// Rapier's world, and the adapter's record of each thing in it.
#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Scene {
    #[educe(Clone(method(crate::snapshot::copy_world)))]
    pub world: PhysicsWorld,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub settings: Settings,
    /// The number of the present or last step.
    pub step_number: u64,
    /// Where in the world [Rapier's origin](crate::workarounds::origin) is.
    pub origin: DVec3,
    /// The fixed body that stands for the world in joints. It has no record.
    pub ground: RigidBodyHandle,
    pub body_handles: Slots<BodyIndex, RigidBodyHandle>,
    pub collider_handles: Slots<ColliderIndex, ColliderHandle>,
    pub bodies: ByHandle<Body>,
    pub colliders: ByHandle<Collider>,
    pub joints: Slots<JointIndex, Joint>,
    pub pieces: SharedPieces,
    pub floors: Floors,
    pub joint_edits: JointEdits,
    pub machines: Machines,
    pub joint_filter: JointFilter,
    pub rules: ContactRules,
    pub contact_joints: ContactJoints,
    pub one_way: OneWayPairs,
    /// The bodies that start the step awake. Between steps, only those not yet active in Rapier.
    pub awake: Vec<RigidBodyHandle>,
    /// The bodies without joints that have the extra work of an island on the same kinematic body.
    pub fellow_travellers: Vec<RigidBodyHandle>,
    /// The bodies whose mass properties Rapier will recompute in the next step.
    pub mass_changed: Vec<RigidBodyHandle>,
    /// The dynamic colliders that were added or teleported since the last step.
    pub teleported: Vec<ColliderHandle>,
    /// How many colliders have rolling resistance. A world with none pays nothing for it.
    pub rolling_resistors: usize,
    /// Likewise, how many may need [contact joints](crate::workarounds::contact_joints).
    pub contact_joint_users: usize,
}

impl Scene {
    pub fn new(settings: &Settings) -> Self {
        let mut scene = Self { settings: *settings, ..Self::default() };
        scene.world.integration_parameters = tuning::parameters();
        scene.ground = scene.world.insert_body(RigidBodyBuilder::fixed());
        scene
    }

    pub fn is_dynamic(&self, body: RigidBodyHandle) -> bool {
        body != self.ground && self.bodies[body].spec.kind == BodyKind::Dynamic
    }

    pub fn is_moving_kinematic(&self, body: RigidBodyHandle) -> bool {
        self.world.bodies[body].is_kinematic()
    }

    /// Whether it is fixed, or kinematic and at rest.
    pub fn is_still(&self, body: RigidBodyHandle) -> bool {
        self.world.bodies[body].is_fixed()
    }

    pub fn pose(&self, body: RigidBodyHandle) -> Pose {
        from_pose(self.world.bodies[body].position())
    }

    pub fn velocity(&self, body: RigidBodyHandle) -> Velocity {
        if body == self.ground { Velocity::ZERO } else { self.bodies[body].velocity }
    }

    /// The length of the last step in which either of two bodies was awake.
    pub fn last_dt(&self, bodies: [RigidBodyHandle; 2]) -> f32 {
        let [one, other] = bodies.map(|body| &self.bodies[body]);
        if one.last_step > other.last_step { one.last_dt } else { other.last_dt }
    }

    /// A collider where its body is now. Rapier's own follows a teleport only in the next step.
    pub fn placed(&self, handle: ColliderHandle) -> Placed<'_> {
        let collider = &self.colliders[handle];
        Placed { shape: &collider.spec.shape, pose: self.pose(collider.body) * collider.spec.pose }
    }

    /// Tells the [`SharedPieces`] where a fixed or kinematic body is now.
    pub fn move_pieces(&self, body: RigidBodyHandle) {
        let mut pieces = self.pieces.write();
        for &collider in self.world.bodies[body].colliders() {
            pieces.set_pose(self.colliders[collider].index, self.placed(collider).pose);
        }
    }

    /// The contact pairs of all its colliders, as of the last step.
    pub fn pairs_of(&self, body: RigidBodyHandle) -> impl Iterator<Item = &ContactPair> {
        let colliders = self.world.bodies[body].colliders().iter();
        colliders.flat_map(|&own| self.world.narrow_phase.contact_pairs_with(own))
    }

    /// Whether both colliders still exist. Rapier keeps a removed one's pairs until the next step.
    pub fn is_live(&self, pair: &ContactPair) -> bool {
        [pair.collider1, pair.collider2].iter().all(|&side| self.world.colliders.contains(side))
    }

    /// Whether no filter, joint, rule or one-way collider keeps two colliders from touching.
    pub fn may_collide(&self, pair: [ColliderHandle; 2]) -> bool {
        let [one, other] = pair.map(|side| &self.colliders[side].spec);
        self.joint_filter.may_collide(&self.rules, one, other)
            && self.one_way.get(pair) != OneWayState::Passing
    }

    /// As [`may_collide`](Self::may_collide), but a one-way collider must be blocking already.
    pub fn is_solid(&self, pair: [ColliderHandle; 2]) -> bool {
        let is_two_way = pair.iter().all(|&side| self.colliders[side].spec.one_way.is_none());
        self.may_collide(pair) && (is_two_way || self.one_way.get(pair) == OneWayState::Blocked)
    }
}
