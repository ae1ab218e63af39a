//! The Rapier backend of `physics-api`. Games enable that crate's feature `rapier` and never name
//! this one.
//!
//! Rapier finds the contacts, solves them with the joints, and puts islands to sleep. This crate
//! translates, and mends the places where Rapier's meaning differs from the contract's.

#![forbid(unsafe_code)]

mod abilities;
mod bodies;
mod bullets;
mod colliders;
mod contacts;
mod convert;
mod course;
mod dispatcher;
mod gyroscopic;
mod hook;
mod inertia;
mod joints;
mod locks;
mod manifolds;
mod one_way;
mod overlaps;
mod pace;
mod queries;
mod rolling;
mod shapes;
mod snapshot;
mod spin;
mod step;
mod substeps;
mod surface;
mod threads;
mod touches;
mod tuning;
mod twin;

use physics_core::{
    Aabb, Ability, Backend, BodyIndex, BodySpec, BodyState, ColliderIndex, ColliderSpec,
    ContactPoint, Error, JointIndex, JointSpec, Material, Pair, Pose, Report, Settings, Slots,
    Step, Support, Sweep, Velocity, Wrench,
};
use rapier3d::prelude::{ColliderHandle, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle};

use crate::bodies::BodyRecord;
use crate::colliders::ColliderRecord;
use crate::convert::ByHandle;
use crate::course::Courses;
use crate::dispatcher::Dispatcher;
use crate::joints::JointRecord;
use crate::one_way::Passages;
use crate::overlaps::Overlaps;
use crate::rolling::Rolling;
use crate::shapes::Shapes;
use crate::threads::Threads;
use crate::touches::Touches;

const NAME: &str = "rapier";

/// A world in Rapier.
pub struct RapierBackend {
    world: PhysicsWorld,
    settings: Settings,
    threads: Threads,
    /// The fixed body that stands for the world in joints.
    ground: RigidBodyHandle,
    body_handles: Slots<BodyIndex, RigidBodyHandle>,
    collider_handles: Slots<ColliderIndex, ColliderHandle>,
    bodies: ByHandle<BodyRecord>,
    colliders: ByHandle<ColliderRecord>,
    /// Of the dynamic colliders.
    touches: ByHandle<Touches>,
    joints: Slots<JointIndex, JointRecord>,
    /// The bodies that go into the step awake. Between steps, only those that Rapier does not yet
    /// count as active.
    awake: Vec<RigidBodyHandle>,
    /// Those that were loaded asleep, until the next step.
    lulled: Vec<RigidBodyHandle>,
    /// Those whose [`inertia`] Rapier will sum up anew in the next step.
    reweighed: Vec<RigidBodyHandle>,
    /// The awake bullets, and the bodies that turn far.
    bullets: Vec<RigidBodyHandle>,
    /// The number of the present or last step.
    step_number: u64,
    /// A running mean of the steps' lengths, in s.
    usual_dt: Option<f32>,
    shapes: Shapes,
    courses: Courses,
    passages: Passages,
    overlaps: Overlaps,
    rolling: Rolling,
    /// The round colliders whose spin is hidden from Rapier during the present step.
    spinning: Vec<ColliderHandle>,
}

impl RapierBackend {
    /// An empty world.
    ///
    /// # Errors
    ///
    /// If the threads that `settings` asks for cannot be started.
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        let mut world =
            PhysicsWorld { integration_parameters: tuning::parameters(), ..Default::default() };
        let courses = Courses::default();
        world.narrow_phase.set_query_dispatcher(Dispatcher { courses: courses.clone() });
        Ok(Self {
            ground: world.insert_body(RigidBodyBuilder::fixed()),
            world,
            settings: *settings,
            threads: Threads::new(settings.threads)?,
            body_handles: Slots::default(),
            collider_handles: Slots::default(),
            bodies: ByHandle::default(),
            colliders: ByHandle::default(),
            touches: ByHandle::default(),
            joints: Slots::default(),
            awake: Vec::new(),
            lulled: Vec::new(),
            reweighed: Vec::new(),
            bullets: Vec::new(),
            step_number: 0,
            usual_dt: None,
            shapes: Shapes::default(),
            courses,
            passages: Passages::default(),
            overlaps: Overlaps::default(),
            rolling: Rolling::default(),
            spinning: Vec::new(),
        })
    }
}

impl std::fmt::Debug for RapierBackend {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("RapierBackend")
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}

impl Backend for RapierBackend {
    fn name(&self) -> &'static str {
        NAME
    }

    fn support(&self, ability: Ability) -> Support {
        abilities::support(ability)
    }

    fn insert_body(&mut self, body: BodyIndex, spec: &BodySpec, state: &BodyState) {
        self.create_body(body, spec, state);
    }

    fn update_body(&mut self, body: BodyIndex, spec: &BodySpec) {
        self.configure_body(self.body_handles[body], spec);
        self.refit_joints(self.body_handles[body]);
    }

    fn remove_body(&mut self, body: BodyIndex) {
        self.destroy_body(body);
    }

    fn set_pose(&mut self, body: BodyIndex, pose: Pose) {
        self.place_body(self.body_handles[body], pose);
    }

    fn set_velocity(&mut self, body: BodyIndex, velocity: Velocity) {
        self.drive_body(self.body_handles[body], velocity);
    }

    fn wake(&mut self, body: BodyIndex) {
        self.world.wake_up(self.body_handles[body], true);
    }

    fn insert_collider(&mut self, collider: ColliderIndex, spec: &ColliderSpec) {
        self.create_collider(collider, spec);
    }

    fn set_material(&mut self, collider: ColliderIndex, material: Material) {
        self.coat_collider(self.collider_handles[collider], material);
    }

    fn remove_collider(&mut self, collider: ColliderIndex) {
        self.destroy_collider(collider);
    }

    fn insert_joint(&mut self, joint: JointIndex, spec: &JointSpec) {
        self.create_joint(joint, spec);
    }

    fn update_joint(&mut self, joint: JointIndex, spec: &JointSpec) {
        self.configure_joint(joint, spec);
    }

    fn remove_joint(&mut self, joint: JointIndex) {
        self.destroy_joint(joint);
    }

    fn joint_reaction(&self, joint: JointIndex) -> Wrench {
        self.reaction(joint)
    }

    fn step(&mut self, step: &Step<'_>, report: &mut Report) -> Result<(), Error> {
        self.advance(step, report)
    }

    fn duplicate(&self) -> Result<Box<dyn Backend>, Error> {
        Ok(Box::new(self.copy()))
    }

    fn blank(&self, settings: &Settings) -> Result<Box<dyn Backend>, Error> {
        Ok(Box::new(Self::new(settings)?))
    }

    fn put_to_sleep(&mut self, bodies: &[BodyIndex]) {
        bodies.iter().for_each(|&body| self.lull(self.body_handles[body]));
    }

    fn contact_points(&self, pair: Pair, points: &mut Vec<ContactPoint>) {
        self.read_points(pair, points);
    }

    fn colliders_in(&self, bounds: &Aabb, visit: &mut dyn FnMut(ColliderIndex)) {
        self.search_bounds(bounds, visit);
    }

    fn colliders_along(&self, sweep: &Sweep, visit: &mut dyn FnMut(ColliderIndex) -> f32) {
        self.search_sweep(sweep, visit);
    }
}
