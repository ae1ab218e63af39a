//! The Rapier backend of `physics-api`. Games enable that crate's feature `rapier` and never name
//! this one.
//!
//! Rapier finds most contacts, solves them with the joints, and puts islands to sleep. This crate
//! translates. `workarounds/` has a file for each thing that Rapier does otherwise than the contract.

#![forbid(unsafe_code)]

mod bodies;
mod colliders;
mod contacts;
mod convert;
mod joints;
mod queries;
mod scene;
mod shapes;
mod snapshot;
mod step;
mod tuning;
mod workarounds;

use std::fmt;

use physics_core::glam::DVec3;
use physics_core::{
    Aabb, Ability, Backend, BodyIndex, BodySpec, BodyState, ColliderIndex, ColliderSpec,
    ContactPoint, DBodyState, DPose, Error, JointIndex, JointSpec, MachineSpec, Material, Pair,
    Pose, Report, Rule, Settings, Shape, Step, Support, Sweep, Velocity, Wrench,
};

use crate::scene::Scene;
use crate::step::Pipeline;
use crate::workarounds::origin;

const NAME: &str = "rapier";

/// A world in Rapier.
pub struct RapierBackend {
    scene: Scene,
    pipeline: Pipeline,
}

impl RapierBackend {
    /// An empty world.
    ///
    /// # Errors
    ///
    /// If the threads that `settings` asks for cannot be started.
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        let mut scene = Scene::new(settings);
        Ok(Self { pipeline: Pipeline::new(&mut scene)?, scene })
    }
}

impl fmt::Debug for RapierBackend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RapierBackend")
            .field("settings", &self.scene.settings)
            .finish_non_exhaustive()
    }
}

impl Backend for RapierBackend {
    fn name(&self) -> &'static str {
        NAME
    }

    fn support(&self, ability: Ability) -> Support {
        use Ability::*;
        match ability {
            KinematicBodies | Damping => Support::Engine,
            FixedJoints | BallJoints | HingeJoints | SliderJoints => Support::Engine,
            JointMotors | Sleep | SpatialIndex | Threads | Snapshots => Support::Engine,
            Spheres | Cuboids | Capsules | Planes | LockedAxes | Restitution => Support::Shared,
            GyroscopicMotion | Conveyors | DistanceJoints | SixAxisJoints => Support::Shared,
            JointLimits | JointSprings | JointReactions | Loading | ExactSaves => Support::Shared,
            Cylinders | RollingResistance | OneWayColliders | TriangleMaterials => Support::Adapter,
            Cones | TaperedCapsules | ConvexHulls => Support::Adapter,
            Meshes | Heightfields | Bullets | WheelJoints | JointFriction => Support::Adapter,
            LargeWorlds | TerrainEditing | MachineJoints => Support::Adapter,
            StaticFriction | AxialFriction | SoftContacts => Support::Adapter,
            ContactRules | Dominance => Support::Adapter,
            _ => Support::Missing,
        }
    }

    fn insert_body(&mut self, body: BodyIndex, spec: &BodySpec, state: &BodyState) {
        self.insert_body_f64(body, spec, &(*state).into());
    }

    fn insert_body_f64(&mut self, body: BodyIndex, spec: &BodySpec, state: &DBodyState) {
        bodies::insert(&mut self.scene, body, spec, state);
    }

    fn update_body(&mut self, body: BodyIndex, spec: &BodySpec) {
        bodies::update(&mut self.scene, body, spec);
        joints::rebuild_attached(&mut self.scene, body);
    }

    fn remove_body(&mut self, body: BodyIndex) {
        self.pipeline.forced_sleep.cancel(body);
        bodies::remove(&mut self.scene, body);
    }

    fn set_pose(&mut self, body: BodyIndex, pose: Pose) {
        self.set_pose_f64(body, pose.into());
    }

    fn set_pose_f64(&mut self, body: BodyIndex, pose: DPose) {
        bodies::set_pose(&mut self.scene, body, pose);
    }

    fn set_velocity(&mut self, body: BodyIndex, velocity: Velocity) {
        bodies::set_velocity(&mut self.scene, body, velocity);
    }

    fn wake(&mut self, body: BodyIndex) {
        self.pipeline.forced_sleep.cancel(body);
        self.scene.world.wake_up(self.scene.body_handles[body], true);
    }

    fn insert_collider(&mut self, collider: ColliderIndex, spec: &ColliderSpec) {
        let handle = colliders::insert(&mut self.scene, collider, spec);
        self.pipeline.contact_events.insert(&self.scene, handle);
    }

    fn set_terrain(&mut self, collider: ColliderIndex, shape: &Shape) {
        colliders::set_terrain(&mut self.scene, collider, shape);
        self.pipeline.forced_sleep.keep_sleepers();
    }

    fn set_material(&mut self, collider: ColliderIndex, material: Material) {
        colliders::set_material(&mut self.scene, collider, material);
    }

    fn set_rule(&mut self, rule: &Rule) {
        self.scene.rules.set(rule);
    }

    fn remove_collider(&mut self, collider: ColliderIndex) {
        self.pipeline.contact_events.remove(&mut self.scene, collider);
        colliders::remove(&mut self.scene, collider);
    }

    /// Rapier searches a body's colliders from the first, so that is the one to remove.
    fn remove_fixed_colliders(&mut self, colliders: &[ColliderIndex]) {
        let (world, handles) = (&self.scene.world, &self.scene.collider_handles);
        self.scene
            .pieces
            .write()
            .remove_all(colliders.iter().map(|&it| world.colliders[handles[it]].shape()));
        let body_of =
            |&it: &ColliderIndex| self.scene.colliders[self.scene.collider_handles[it]].body;
        for body in Vec::from_iter(colliders.iter().map(body_of)) {
            let first = self.scene.world.bodies[body].colliders()[0];
            self.remove_collider(self.scene.colliders[first].index);
        }
    }

    fn insert_joint(&mut self, joint: JointIndex, spec: &JointSpec) {
        joints::insert(&mut self.scene, joint, spec);
    }

    fn update_joint(&mut self, joint: JointIndex, spec: &JointSpec) {
        joints::edit(&mut self.scene, joint, spec);
    }

    fn set_machine(&mut self, joint: JointIndex, spec: &MachineSpec) {
        self.scene.machines.set(joint, spec);
    }

    fn remove_joint(&mut self, joint: JointIndex) {
        joints::remove(&mut self.scene, joint);
    }

    fn joint_reaction(&self, joint: JointIndex) -> Wrench {
        let of_machine = self.scene.machines.get(joint).map(|machine| machine.reaction);
        of_machine.unwrap_or_else(|| workarounds::reactions::of_joint(&self.scene, joint))
    }

    fn step(&mut self, step: &Step<'_>, report: &mut Report) -> Result<(), Error> {
        self.pipeline.step(&mut self.scene, step, report)
    }

    fn duplicate(&self) -> Result<Box<dyn Backend>, Error> {
        Ok(Box::new(snapshot::duplicate(self)))
    }

    fn copy_from(&mut self, other: &dyn Backend) -> bool {
        other.downcast_ref().map(|other| snapshot::copy_from(self, other)).is_some()
    }

    #[cfg(feature = "serde")]
    fn export(&self) -> Option<Vec<u8>> {
        snapshot::export(self)
    }

    #[cfg(feature = "serde")]
    fn import(&mut self, state: &[u8]) -> Result<(), Error> {
        snapshot::import(self, state)
    }

    fn blank(&self, settings: &Settings) -> Result<Box<dyn Backend>, Error> {
        Ok(Box::new(Self::new(settings)?))
    }

    fn put_to_sleep(&mut self, bodies: &[BodyIndex]) {
        bodies.iter().for_each(|&body| self.pipeline.forced_sleep.begin(&mut self.scene, body));
    }

    fn contact_points(&self, pair: Pair, points: &mut Vec<ContactPoint>) {
        self.contact_points_f64(pair, DVec3::ZERO, points);
    }

    fn contact_points_f64(&self, pair: Pair, origin: DVec3, points: &mut Vec<ContactPoint>) {
        contacts::read_points(&self.scene, pair, origin, points);
    }

    fn colliders_in(&self, bounds: &Aabb, visit: &mut dyn FnMut(ColliderIndex)) {
        queries::overlapping(&self.scene, &origin::bounds_in_engine(&self.scene, bounds), visit);
    }

    fn colliders_along(&self, sweep: &Sweep, visit: &mut dyn FnMut(ColliderIndex) -> f32) {
        queries::along(&self.scene, &sweep.at(-self.scene.origin), visit);
    }
}
