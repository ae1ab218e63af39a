//! The native engine of `physics-api`. Games enable that crate's feature `native`, and never name
//! this one.
//!
//! `world/` holds the state. `step.rs` lists the stages of a step, and each stage is a module that
//! borrows the world. `simd/` and `parallel/` serve both, and `tuning.rs` has the constants.
//!
//! Unsafe code only lets threads share a loop, and write to different elements of one table. See
//! `parallel/`.

#![cfg_attr(not(test), deny(clippy::disallowed_methods))]

mod broad_phase;
mod ccd;
mod containment;
#[allow(unsafe_code)]
mod finalize;
#[allow(unsafe_code)]
mod narrow_phase;
#[allow(unsafe_code)]
mod parallel;
mod predict;
mod simd;
#[allow(unsafe_code)]
mod solver;
mod step;
#[cfg(test)]
mod tests;
mod tuning;
mod world;

use std::fmt;

use fearless_simd::Level;
use glam::DVec3;
#[cfg(feature = "serde")]
use physics_core::stored;
use physics_core::{
    Aabb, Ability, Backend, BodyIndex, BodySpec, BodyState, ColliderIndex, ColliderSpec,
    ContactPoint, DBodyState, DPose, Error, JointIndex, JointSpec, MachineSpec, Material, Pair,
    Pose, Report, Rule, Settings, Shape, Step, Support, Sweep, Velocity, Wrench,
};

use parallel::{WorkerPool, Workers};
use step::Pipeline;
use world::World;

const NAME: &str = "native";

/// Our own engine.
pub struct NativeBackend {
    settings: Settings,
    level: Level,
    pool: WorkerPool,
    world: World,
    pipeline: Pipeline,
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

    /// The same on this instruction set, for the test that all give the same bits.
    #[doc(hidden)]
    pub fn at_level(settings: &Settings, level: Level) -> Result<Self, Error> {
        let pool = WorkerPool::new(settings.threads).map_err(|error| Error::engine(NAME, error))?;
        let (world, pipeline) = (World::default(), Pipeline::new(level));
        Ok(Self { settings: *settings, level, pool, world, pipeline })
    }
}

impl Clone for NativeBackend {
    fn clone(&self) -> Self {
        let (pool, world, pipeline) =
            (self.pool.clone(), self.world.clone(), Pipeline::new(self.level));
        Self { pool, world, pipeline, ..*self }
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

    fn support(&self, _: Ability) -> Support {
        Support::Engine
    }

    fn insert_body(&mut self, body: BodyIndex, spec: &BodySpec, state: &BodyState) {
        self.insert_body_f64(body, spec, &(*state).into());
    }

    fn insert_body_f64(&mut self, body: BodyIndex, spec: &BodySpec, state: &DBodyState) {
        self.world.insert_body(body, spec, state);
    }

    fn update_body(&mut self, body: BodyIndex, spec: &BodySpec) {
        self.world.update_body(body, spec);
    }

    fn remove_body(&mut self, body: BodyIndex) {
        self.world.remove_body(body);
    }

    fn set_pose(&mut self, body: BodyIndex, pose: Pose) {
        self.set_pose_f64(body, pose.into());
    }

    fn set_pose_f64(&mut self, body: BodyIndex, pose: DPose) {
        self.world.set_pose(body, pose);
    }

    fn set_velocity(&mut self, body: BodyIndex, velocity: Velocity) {
        self.world.set_velocity(body, velocity);
    }

    fn wake(&mut self, body: BodyIndex) {
        self.world.graph.islands.wake(body);
    }

    fn insert_collider(&mut self, collider: ColliderIndex, spec: &ColliderSpec) {
        self.world.insert_collider(collider, spec);
    }

    fn insert_fixed_colliders(
        &mut self,
        colliders: &[ColliderIndex],
        spec: &dyn Fn(usize) -> ColliderSpec,
    ) {
        self.world.insert_fixed_colliders(colliders, spec);
    }

    fn set_terrain(&mut self, collider: ColliderIndex, shape: &Shape) {
        self.world.set_terrain(collider, shape);
    }

    fn set_material(&mut self, collider: ColliderIndex, material: Material) {
        self.world.colliders[collider].spec.material = material;
        self.world.pairs.invalidate(&self.world.colliders[collider]);
    }

    fn set_rule(&mut self, rule: &Rule) {
        self.world.rules.set(rule);
    }

    fn remove_collider(&mut self, collider: ColliderIndex) {
        self.world.remove_collider(collider);
    }

    fn remove_fixed_colliders(&mut self, colliders: &[ColliderIndex]) {
        self.world.remove_fixed_colliders(colliders);
    }

    fn insert_joint(&mut self, joint: JointIndex, spec: &JointSpec) {
        self.world.insert_joint(joint, spec);
    }

    fn update_joint(&mut self, joint: JointIndex, spec: &JointSpec) {
        self.world.joints.update(joint, spec, &mut self.world.bodies, &mut self.world.graph);
    }

    fn set_machine(&mut self, joint: JointIndex, spec: &MachineSpec) {
        self.world.joints.set_machine(joint, spec);
    }

    fn remove_joint(&mut self, joint: JointIndex) {
        self.world.remove_joint(joint);
    }

    fn joint_reaction(&self, joint: JointIndex) -> Wrench {
        self.world.joints.all[joint].wrench()
    }

    fn step(&mut self, step: &Step<'_>, report: &mut Report) -> Result<(), Error> {
        let needs_workers = self.pipeline.needs_workers(&self.world);
        let scope = if needs_workers { self.pool.scope(step.executor) } else { None };
        self.pipeline.step(&mut self.world, step, &self.settings, report, Workers(scope.as_ref()));
        Ok(())
    }

    fn duplicate(&self) -> Result<Box<dyn Backend>, Error> {
        Ok(Box::new(self.clone()))
    }

    fn copy_from(&mut self, other: &dyn Backend) -> bool {
        let Some(other) = other.downcast_ref::<Self>() else { return false };
        self.settings = other.settings.with_threads(self.settings.threads);
        self.world.clone_from(&other.world);
        true
    }

    #[cfg(feature = "serde")]
    fn export(&self) -> Option<Vec<u8>> {
        Some(stored::encode(&self.world))
    }

    #[cfg(feature = "serde")]
    fn import(&mut self, state: &[u8]) -> Result<(), Error> {
        self.world = stored::decode(state)?;
        self.world.validate().ok_or_else(|| stored::invalid_state("its parts do not agree"))
    }

    fn blank(&self, settings: &Settings) -> Result<Box<dyn Backend>, Error> {
        Ok(Box::new(Self::new(settings)?))
    }

    fn put_to_sleep(&mut self, bodies: &[BodyIndex]) {
        self.world.put_to_sleep(bodies);
    }

    fn contact_points(&self, pair: Pair, points: &mut Vec<ContactPoint>) {
        self.contact_points_f64(pair, DVec3::ZERO, points);
    }

    fn contact_points_f64(&self, pair: Pair, origin: DVec3, points: &mut Vec<ContactPoint>) {
        self.world.contact_points(pair, origin, points);
    }

    fn colliders_in(&self, bounds: &Aabb, visit: &mut dyn FnMut(ColliderIndex)) {
        self.world.proxies.trees.overlapping(bounds, visit);
    }

    fn movable_colliders_in(&self, bounds: &Aabb, visit: &mut dyn FnMut(ColliderIndex)) {
        self.world.proxies.trees.movable.overlapping(bounds, visit);
    }

    fn colliders_along(&self, sweep: &Sweep, visit: &mut dyn FnMut(ColliderIndex) -> f32) {
        self.world.proxies.trees.along(sweep, visit);
    }
}
