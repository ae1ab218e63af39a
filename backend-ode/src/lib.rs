//! The ODE backend of `physics-api`. Games turn on that crate's `ode` feature and never name this one.
//!
//! ODE finds where shapes overlap, and its QuickStep solves every contact and joint and moves every
//! dynamic body. The adapter keeps the world's state and hands ODE one awake island at a time. It
//! takes from `physics-core` what ODE lacks: sleep by islands, a tree for pairs and queries, and
//! speculative contacts. `workarounds/` has a file for each thing that ODE does otherwise than the
//! contract.

mod bodies;
mod clock;
mod colliders;
mod contacts;
mod convert;
mod engine;
mod island;
mod joints;
mod queries;
mod scene;
mod snapshot;
mod solve;
mod step;
mod tuning;
mod workarounds;

use std::fmt;

use physics_core::glam::DVec3;
#[cfg(feature = "serde")]
use physics_core::stored;
use physics_core::{
    Aabb, Ability, Backend, BodyIndex, BodySpec, BodyState, ColliderIndex, ColliderSpec,
    ContactPoint, DBodyState, DPose, Error, JointIndex, JointSpec, MachineSpec, Material, Pair,
    Pose, Report, Rule, Settings, Shape, Step, Support, Sweep, Velocity, Wrench,
};

use crate::scene::Scene;

const NAME: &str = "ode";

/// A world that the Open Dynamics Engine steps.
pub struct OdeBackend {
    scene: Scene,
}

impl OdeBackend {
    /// An empty world. It steps on one thread, whatever the `settings` ask for.
    ///
    /// # Errors
    ///
    /// [`Error::Engine`] if ODE cannot start.
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        Ok(Self { scene: Scene::new(settings)? })
    }
}

impl fmt::Debug for OdeBackend {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("OdeBackend")
            .field("settings", &self.scene.settings)
            .finish_non_exhaustive()
    }
}

impl Backend for OdeBackend {
    fn name(&self) -> &'static str {
        NAME
    }

    fn support(&self, ability: Ability) -> Support {
        use Ability::*;
        match ability {
            KinematicBodies | RollingResistance | Conveyors => Support::Engine,
            JointMotors | JointFriction | JointReactions => Support::Engine,
            Spheres | Cuboids | Capsules | Cylinders | Planes => Support::Shared,
            FixedJoints | BallJoints | HingeJoints | JointLimits | JointSprings => Support::Shared,
            ConvexHulls | Meshes | Heightfields | Snapshots | Loading => Support::Adapter,
            Cones | TaperedCapsules => Support::Adapter,
            OneWayColliders | TriangleMaterials | Bullets => Support::Adapter,
            SliderJoints | DistanceJoints | WheelJoints | SixAxisJoints => Support::Adapter,
            GyroscopicMotion | Damping | LockedAxes | Restitution => Support::Adapter,
            Sleep | SpatialIndex | ExactSaves | TerrainEditing | MachineJoints => Support::Adapter,
            LargeWorlds => Support::Shared,
            AxialFriction => Support::Engine,
            SoftContacts => Support::Shared,
            StaticFriction | ContactRules | Dominance => Support::Adapter,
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
        self.scene.bodies[body].set_spec(spec);
    }

    fn remove_body(&mut self, body: BodyIndex) {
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
        self.scene.islands.wake(body);
    }

    fn insert_collider(&mut self, collider: ColliderIndex, spec: &ColliderSpec) {
        colliders::insert(&mut self.scene, collider, spec);
    }

    fn set_terrain(&mut self, collider: ColliderIndex, shape: &Shape) {
        self.scene.colliders[collider].spec.shape = shape.clone();
        colliders::fit_proxy(&mut self.scene, collider, 0.0);
    }

    fn set_material(&mut self, collider: ColliderIndex, material: Material) {
        self.scene.colliders[collider].spec.material = material;
    }

    fn set_rule(&mut self, rule: &Rule) {
        self.scene.rules.set(rule);
    }

    fn remove_collider(&mut self, collider: ColliderIndex) {
        colliders::remove(&mut self.scene, collider);
    }

    fn insert_joint(&mut self, joint: JointIndex, spec: &JointSpec) {
        joints::insert(&mut self.scene, joint, spec);
    }

    fn update_joint(&mut self, joint: JointIndex, spec: &JointSpec) {
        joints::update(&mut self.scene, joint, spec);
    }

    fn set_machine(&mut self, joint: JointIndex, spec: &MachineSpec) {
        self.scene.machines.set(joint, spec);
    }

    fn remove_joint(&mut self, joint: JointIndex) {
        joints::remove(&mut self.scene, joint);
    }

    fn joint_reaction(&self, joint: JointIndex) -> Wrench {
        self.scene.machines.get(joint).map_or(self.scene.joints[joint].reaction, |it| it.reaction)
    }

    fn step(&mut self, step: &Step<'_>, report: &mut Report) -> Result<(), Error> {
        step::run(&mut self.scene, step, report)
    }

    fn duplicate(&self) -> Result<Box<dyn Backend>, Error> {
        Ok(Box::new(Self { scene: self.scene.clone() }))
    }

    fn copy_from(&mut self, other: &dyn Backend) -> bool {
        other.downcast_ref::<Self>().map(|other| self.scene.clone_from(&other.scene)).is_some()
    }

    #[cfg(feature = "serde")]
    fn export(&self) -> Option<Vec<u8>> {
        Some(stored::encode(&self.scene))
    }

    #[cfg(feature = "serde")]
    fn import(&mut self, state: &[u8]) -> Result<(), Error> {
        self.scene = Scene { settings: self.scene.settings, ..stored::decode(state)? };
        Ok(())
    }

    fn blank(&self, settings: &Settings) -> Result<Box<dyn Backend>, Error> {
        Ok(Box::new(Self::new(settings)?))
    }

    fn put_to_sleep(&mut self, bodies: &[BodyIndex]) {
        self.scene.islands.put_to_sleep(bodies, &mut Vec::new());
    }

    fn contact_points(&self, pair: Pair, points: &mut Vec<ContactPoint>) {
        self.contact_points_f64(pair, DVec3::ZERO, points);
    }

    fn contact_points_f64(&self, pair: Pair, origin: DVec3, points: &mut Vec<ContactPoint>) {
        if let Some(&contact) = self.scene.colliders[pair.first()].contacts.get(&pair.second()) {
            points.extend(self.scene.contacts[contact].recorded_points(origin));
        }
    }

    fn colliders_in(&self, bounds: &Aabb, visit: &mut dyn FnMut(ColliderIndex)) {
        queries::overlapping(&self.scene, bounds, visit);
    }

    fn colliders_along(&self, sweep: &Sweep, visit: &mut dyn FnMut(ColliderIndex) -> f32) {
        queries::along(&self.scene, sweep, visit);
    }
}
