//! The ODE backend of `physics-api`. Games turn on that crate's `ode` feature and never name this one.
//!
//! ODE finds where shapes overlap, and its QuickStep solves every contact and joint and moves every
//! dynamic body. The adapter keeps the world's state and hands ODE one awake island at a time. It
//! takes from `physics-core` what ODE lacks: sleep by islands, a tree for pairs and queries, and
//! contacts that are yet to happen.

mod abilities;
mod bodies;
mod colliders;
mod contacts;
mod convert;
mod encounter;
mod engine;
mod island;
mod joints;
mod mending;
mod motion;
mod points;
mod queries;
mod snapshot;
mod solve;
mod step;
mod substeps;
mod surface;
mod tuning;

use std::collections::BTreeSet;
use std::fmt;

use physics_core::{
    Aabb, Ability, Backend, BodyIndex, BodySpec, BodyState, ColliderIndex, ColliderSpec,
    ContactPoint, Error, Islands, JointIndex, JointSpec, Material, Pair, Pose, Report, Settings,
    Slots, Step, Support, Sweep, Velocity, Wrench,
};

use crate::bodies::Body;
use crate::colliders::Collider;
use crate::contacts::{Contact, ContactIndex};
use crate::engine::Engine;
use crate::joints::Joint;
use crate::queries::Trees;
use crate::step::Clock;

const NAME: &str = "ode";

/// A world that the Open Dynamics Engine steps.
pub struct OdeBackend {
    settings: Settings,
    engine: Engine,
    bodies: Slots<BodyIndex, Body>,
    colliders: Slots<ColliderIndex, Collider>,
    joints: Slots<JointIndex, Joint>,
    contacts: Slots<ContactIndex, Contact>,
    trees: Trees,
    islands: Islands<()>,
    /// The kinematic bodies that have a velocity.
    driven: BTreeSet<BodyIndex>,
    /// The contacts that this step has looked at.
    seen: Vec<ContactIndex>,
    clock: Clock,
    /// What went wrong outside a step, for the next one to report.
    failure: Option<Error>,
}

impl OdeBackend {
    /// An empty world. It steps on one thread, whatever the `settings` ask for.
    ///
    /// # Errors
    ///
    /// [`Error::Engine`] if ODE cannot start.
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        Ok(Self {
            settings: *settings,
            engine: Engine::new()?,
            bodies: Slots::default(),
            colliders: Slots::default(),
            joints: Slots::default(),
            contacts: Slots::default(),
            trees: Trees::default(),
            islands: Islands::default(),
            driven: BTreeSet::new(),
            seen: Vec::new(),
            clock: Clock::default(),
            failure: None,
        })
    }
}

impl fmt::Debug for OdeBackend {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("OdeBackend")
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}

impl Backend for OdeBackend {
    fn name(&self) -> &'static str {
        NAME
    }

    fn support(&self, ability: Ability) -> Support {
        abilities::support(ability)
    }

    fn insert_body(&mut self, body: BodyIndex, spec: &BodySpec, state: &BodyState) {
        self.add_body(body, spec, state);
    }

    fn update_body(&mut self, body: BodyIndex, spec: &BodySpec) {
        self.bodies[body].set_spec(spec);
    }

    fn remove_body(&mut self, body: BodyIndex) {
        self.drop_body(body);
    }

    fn set_pose(&mut self, body: BodyIndex, pose: Pose) {
        self.place_body(body, pose);
    }

    fn set_velocity(&mut self, body: BodyIndex, velocity: Velocity) {
        self.drive(body, velocity);
    }

    fn wake(&mut self, body: BodyIndex) {
        self.islands.wake(body);
    }

    fn insert_collider(&mut self, collider: ColliderIndex, spec: &ColliderSpec) {
        self.add_collider(collider, spec);
    }

    fn set_material(&mut self, collider: ColliderIndex, material: Material) {
        self.colliders[collider].spec.material = material;
    }

    fn remove_collider(&mut self, collider: ColliderIndex) {
        self.drop_collider(collider);
    }

    fn insert_joint(&mut self, joint: JointIndex, spec: &JointSpec) {
        self.add_joint(joint, spec);
    }

    fn update_joint(&mut self, joint: JointIndex, spec: &JointSpec) {
        self.joints[joint].spec = *spec;
    }

    fn remove_joint(&mut self, joint: JointIndex) {
        self.drop_joint(joint);
    }

    fn joint_reaction(&self, joint: JointIndex) -> Wrench {
        self.joints[joint].reaction
    }

    fn step(&mut self, step: &Step<'_>, report: &mut Report) -> Result<(), Error> {
        self.take_step(step, report)
    }

    fn duplicate(&self) -> Result<Box<dyn Backend>, Error> {
        Ok(Box::new(self.copy()?))
    }

    fn blank(&self, settings: &Settings) -> Result<Box<dyn Backend>, Error> {
        Ok(Box::new(Self::new(settings)?))
    }

    fn put_to_sleep(&mut self, bodies: &[BodyIndex]) {
        self.islands.lull(bodies, &mut Vec::new());
    }

    fn contact_points(&self, pair: Pair, points: &mut Vec<ContactPoint>) {
        if let Some(&contact) = self.colliders[pair.first()].contacts.get(&pair.second()) {
            points.extend(&self.contacts[contact].record);
        }
    }

    fn colliders_in(&self, bounds: &Aabb, visit: &mut dyn FnMut(ColliderIndex)) {
        self.trees.overlapping(bounds, visit);
    }

    fn colliders_along(&self, sweep: &Sweep, visit: &mut dyn FnMut(ColliderIndex) -> f32) {
        self.trees.along(sweep, visit);
    }
}
