//! The energy of a passive island.
//!
//! - **Rapier** closes a joint that its passes have left open, and that does work. A light link between
//!   heavy ones is opened again in each step, and so drives its mechanism ever faster. It also bounces
//!   each point by itself, which can return more than a hit brought.
//! - **The contract** has no energy come from nowhere.
//! - **The adapter** keeps the books of each island with joints or lively hits that nothing drives, and
//!   slows one that has gained more than any integrator's oscillation.

use physics_core::fallback::energy::{BodyStep, Boundary, IslandStep, may_drive};
use physics_core::glam::{Quat, Vec3};
use physics_core::{DBodyState, DPose, Face, Machine, Step, Velocity};
use rapier3d::prelude::{ContactPair, RigidBody, RigidBodyHandle, RigidBodyVelocity};
use rustc_hash::FxHashSet;

use super::speculative::{ContactMode, free_acceleration};
use crate::scene::Scene;

/// Runs after all else has moved the bodies, while their records still tell how the step began.
pub fn limit_gains(scene: &mut Scene, step: &Step<'_>) {
    let active = scene.world.islands.active_bodies();
    let seeds = Vec::from_iter(active.filter(|&body| may_gain(scene, body)));
    if seeds.is_empty() {
        return;
    }
    let loaded = FxHashSet::from_iter(step.loads.iter().map(|it| scene.body_handles[it.body]));
    let (mut seen, mut island) = (FxHashSet::default(), Island::default());
    for seed in seeds {
        if seen.insert(seed) {
            island.gather(scene, seed, &mut seen);
            let is_driven = island.is_driven
                || island.boundary.does_work
                || island.bodies.iter().any(|it| loaded.contains(it));
            let surplus = if is_driven { 0.0 } else { island.limit_gain(scene, step) };
            island.bodies.iter().for_each(|&body| scene.bodies[body].surplus = surplus);
        }
    }
}

fn may_gain(scene: &Scene, body: RigidBodyHandle) -> bool {
    let is_lively = |pair: &ContactPair| {
        let specs = || [pair.collider1, pair.collider2].map(|side| &scene.colliders[side].spec);
        pair.has_any_active_contact()
            && scene.is_live(pair)
            && scene.rules.bounces(specs()[0], specs()[1])
    };
    let record = &scene.bodies[body];
    let is_jointed = !record.joints.is_empty();
    (is_jointed || record.contact_mode != ContactMode::Reused)
        && scene.is_dynamic(body)
        && (is_jointed || scene.pairs_of(body).any(is_lively))
}

/// The dynamic bodies that have acted on each other in the step.
#[derive(Default)]
struct Island {
    bodies: Vec<RigidBodyHandle>,
    boundary: Boundary,
    /// Whether anything but gravity and that boundary may have done work on it.
    is_driven: bool,
}

impl Island {
    fn gather(
        &mut self,
        scene: &Scene,
        seed: RigidBodyHandle,
        seen: &mut FxHashSet<RigidBodyHandle>,
    ) {
        self.bodies.clear();
        self.bodies.push(seed);
        (self.boundary, self.is_driven) = Default::default();
        let mut next = 0;
        while let Some(&body) = self.bodies.get(next) {
            next += 1;
            if !scene.bodies[body].spec.locked_axes.is_empty() {
                self.boundary.add(Velocity::ZERO);
            }
            for &index in &scene.bodies[body].joints {
                let joint = &scene.joints[index];
                let machine = scene.machines.get(index).map(|it| &it.spec);
                self.is_driven |= joint.is_torn || may_drive(&joint.spec, machine);
                if machine.is_some_and(|it| matches!(it.machine, Machine::Pulley { .. })) {
                    self.boundary.add(Velocity::ZERO);
                }
                joint.sides.into_iter().for_each(|side| self.add(scene, side, seen));
            }
            for pair in scene.pairs_of(body) {
                let sides = [pair.collider1, pair.collider2];
                let has_joints = scene.contact_joints.get(sides).is_some();
                if (has_joints || pair.has_any_active_contact()) && scene.is_live(pair) {
                    self.is_driven |= may_do_work(scene, pair);
                    sides
                        .into_iter()
                        .for_each(|it| self.add(scene, scene.colliders[it].body, seen));
                }
            }
        }
    }

    fn add(&mut self, scene: &Scene, body: RigidBodyHandle, seen: &mut FxHashSet<RigidBodyHandle>) {
        if scene.is_dynamic(body) {
            self.bodies.extend(seen.insert(body).then_some(body));
        } else {
            self.boundary.add(scene.velocity(body));
        }
    }

    /// Takes back what is too much, and returns the surplus that is left.
    fn limit_gain(&self, scene: &mut Scene, step: &Step<'_>) -> f32 {
        let surpluses = self.bodies.iter().map(|&body| scene.bodies[body].surplus);
        let mut surplus = surpluses.fold(f32::MIN, f32::max);
        let bodies = self.bodies.iter().map(|&body| step_of(scene, body, step));
        let island = IslandStep { bodies, boundary: self.boundary.velocity, dt: step.dt };
        if let Some(slowdown) = island.limit_gain(&mut surplus) {
            for &handle in &self.bodies {
                let body = &mut scene.world.bodies[handle];
                let Velocity { linear, angular } = slowdown.apply(velocity_of(body));
                body.set_vels(RigidBodyVelocity { linvel: linear, angvel: angular }, false);
            }
        }
        surplus
    }
}

fn step_of(scene: &Scene, handle: RigidBodyHandle, step: &Step<'_>) -> BodyStep {
    let (record, body) = (&scene.bodies[handle], &scene.world.bodies[handle]);
    let start = DPose::new(record.position - scene.origin, record.rotation);
    let states = [(start, record.velocity), (scene.pose(handle).into(), velocity_of(body))];
    let states = states.map(|(pose, velocity)| DBodyState { pose, velocity });
    let mut taken = BodyStep::new(&record.spec, states, free_acceleration(body, step.gravity));
    // Positions are half a substep ahead of velocities. Without this, a flight would lose energy,
    // and the bounce that ends it would seem to gain as much.
    let substep = step.dt / scene.world.integration_parameters.num_solver_iterations as f32;
    taken.translation -= ((body.linvel() - record.velocity.linear) * (0.5 * substep)).as_dvec3();
    taken
}

fn velocity_of(body: &RigidBody) -> Velocity {
    Velocity { linear: body.linvel(), angular: body.angvel() }
}

/// Whether one collider dominates the other, or any of their materials makes a conveyor or a spring.
fn may_do_work(scene: &Scene, pair: &ContactPair) -> bool {
    let [one, other] = [pair.collider1, pair.collider2].map(|side| &scene.colliders[side]);
    let count = one.spec.palette.len().max(other.spec.palette.len()).max(1);
    let mut surfaces = (0..count).map(|index| {
        scene.rules.mix([one, other].map(|it| Face::new(&it.spec, Quat::IDENTITY, index as u8)))
    });
    one.dominates(other)
        || other.dominates(one)
        || surfaces.any(|surface| surface.belt_velocity != Vec3::ZERO || surface.is_soft())
}
