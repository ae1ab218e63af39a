//! The native engine of `physics-api`. Games enable that crate's feature `native`, and never name
//! this one.
//!
//! `step.rs` lists the stages of a step, and each stage is a module of that name.

mod abilities;
mod articulation;
mod bodies;
mod broad_phase;
mod colliders;
mod colouring;
mod contacts;
mod encounter;
mod following;
mod joints;
mod lanes;
mod narrow_phase;
mod patch;
mod patches;
mod queries;
#[allow(unsafe_code)]
mod shared;
mod solver;
mod step;
mod sweep;
#[cfg(test)]
mod tests;
mod tuning;
mod workers;

use std::fmt;

use fearless_simd::Level;
use physics_core::{
    Aabb, Ability, Backend, BodyIndex, BodySpec, BodyState, ColliderIndex, ColliderSpec,
    ContactPoint, Error, Islands, JointIndex, JointSpec, Material, Pair, Pose, Report, Settings,
    Slots, Step, Support, Sweep, Velocity, Wrench,
};

use bodies::Bodies;
use broad_phase::BroadPhase;
use colliders::Collider;
use colouring::Edge;
use contacts::Contacts;
use joints::Joints;
use patches::Patches;
use shared::Crew;
use solver::Solver;

const NAME: &str = "native";

/// Our own engine.
#[derive(Clone)]
pub struct NativeBackend {
    settings: Settings,
    crew: Option<Crew>,
    bodies: Bodies,
    colliders: Slots<ColliderIndex, Collider>,
    contacts: Contacts,
    patches: Patches,
    joints: Joints,
    islands: Islands<Edge>,
    broad_phase: BroadPhase,
    solver: Solver,
}

impl NativeBackend {
    /// An empty world that uses the widest SIMD instructions of this processor.
    ///
    /// # Errors
    ///
    /// If its threads cannot be started.
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        Self::at_level(settings, Level::new())
    }

    fn at_level(settings: &Settings, level: Level) -> Result<Self, Error> {
        Ok(Self {
            settings: *settings,
            crew: Crew::new(settings.threads)?,
            bodies: Bodies::default(),
            colliders: Slots::default(),
            contacts: Contacts::default(),
            patches: Patches::default(),
            joints: Joints::default(),
            islands: Islands::default(),
            broad_phase: BroadPhase::default(),
            solver: Solver::new(level),
        })
    }
}

impl fmt::Debug for NativeBackend {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("NativeBackend")
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}

impl Backend for NativeBackend {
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
        self.change_body(body, spec);
    }

    fn remove_body(&mut self, body: BodyIndex) {
        self.drop_body(body);
    }

    fn set_pose(&mut self, body: BodyIndex, pose: Pose) {
        self.teleport(body, pose);
    }

    fn set_velocity(&mut self, body: BodyIndex, velocity: Velocity) {
        self.launch(body, velocity);
    }

    fn wake(&mut self, body: BodyIndex) {
        self.islands.wake(body);
    }

    fn insert_collider(&mut self, collider: ColliderIndex, spec: &ColliderSpec) {
        self.add_collider(collider, spec);
    }

    fn set_material(&mut self, collider: ColliderIndex, material: Material) {
        self.colliders[collider].spec.material = material;
        self.expire_contacts(collider);
    }

    fn remove_collider(&mut self, collider: ColliderIndex) {
        self.drop_collider(collider);
    }

    fn insert_joint(&mut self, joint: JointIndex, spec: &JointSpec) {
        self.add_joint(joint, spec);
    }

    fn update_joint(&mut self, joint: JointIndex, spec: &JointSpec) {
        self.change_joint(joint, spec);
    }

    fn remove_joint(&mut self, joint: JointIndex) {
        self.drop_joint(joint);
    }

    fn joint_reaction(&self, joint: JointIndex) -> Wrench {
        self.joints.all[joint].wrench()
    }

    fn step(&mut self, step: &Step<'_>, report: &mut Report) -> Result<(), Error> {
        self.run_step(step, report);
        Ok(())
    }

    fn duplicate(&self) -> Result<Box<dyn Backend>, Error> {
        Ok(Box::new(self.clone()))
    }

    fn blank(&self, settings: &Settings) -> Result<Box<dyn Backend>, Error> {
        Ok(Box::new(Self::new(settings)?))
    }

    fn put_to_sleep(&mut self, bodies: &[BodyIndex]) {
        self.islands.lull(bodies, &mut self.bodies.fell_asleep);
        self.still_sleepers();
    }

    fn contact_points(&self, pair: Pair, points: &mut Vec<ContactPoint>) {
        self.points_of(pair, points);
    }

    fn colliders_in(&self, bounds: &Aabb, visit: &mut dyn FnMut(ColliderIndex)) {
        queries::colliders_in(&self.broad_phase, bounds, visit);
    }

    fn colliders_along(&self, sweep: &Sweep, visit: &mut dyn FnMut(ColliderIndex) -> f32) {
        queries::colliders_along(&self.broad_phase, sweep, visit);
    }
}
