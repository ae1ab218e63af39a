//! The energy of a passive mechanism.
//!
//! - **Rapier** closes a joint that its passes have left open, and that does work. A light link between
//!   heavy ones is opened again in each step, and so drives its mechanism ever faster.
//! - **The contract** has no energy come from nowhere.
//! - **The adapter** keeps the books of each island with joints that nothing drives, and slows one
//!   that has gained more than any integrator's oscillation.

use physics_core::glam::{DVec3, Quat, Vec3};
use physics_core::{BodySpec, Face, Machine, SLEEP_SPEED, Step, Velocity, math};
use rapier3d::prelude::{ContactPair, RigidBodyHandle, RigidBodyVelocity};
use rustc_hash::FxHashSet;

use super::speculative::free_acceleration;
use crate::scene::Scene;
use crate::tuning::{MAX_SURPLUS, MIN_SURPLUS};

/// Runs after all else has moved the bodies, while their records still tell how the step began.
pub fn limit_gains(scene: &mut Scene, step: &Step<'_>) {
    let active = scene.world.islands.active_bodies();
    let seeds = Vec::from_iter(active.filter(|&body| !scene.bodies[body].joints.is_empty()));
    if seeds.is_empty() {
        return;
    }
    let loaded = FxHashSet::from_iter(step.loads.iter().map(|it| scene.body_handles[it.body]));
    let (mut seen, mut island) = (FxHashSet::default(), Island::default());
    for seed in seeds {
        if seen.insert(seed) {
            island.gather(scene, seed, &mut seen);
            let is_driven = island.is_driven || island.bodies.iter().any(|it| loaded.contains(it));
            let surplus = if is_driven { 0.0 } else { island.limit_gain(scene, step) };
            island.bodies.iter().for_each(|&body| scene.bodies[body].surplus = surplus);
        }
    }
}

/// The dynamic bodies that have acted on each other in the step.
#[derive(Default)]
struct Island {
    bodies: Vec<RigidBodyHandle>,
    /// Whether something that stands still holds or touches it.
    is_held: bool,
    /// Whether anything but gravity may have done work on it.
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
        (self.is_held, self.is_driven) = (false, false);
        let mut next = 0;
        while let Some(&body) = self.bodies.get(next) {
            next += 1;
            self.is_held |= !scene.bodies[body].spec.locked_axes.is_empty();
            for &index in &scene.bodies[body].joints {
                let joint = &scene.joints[index];
                let machine = scene.machines.get(index).map(|it| &it.spec);
                let mut freedoms = joint
                    .spec
                    .freedoms
                    .iter()
                    .chain(machine.iter().flat_map(|it| it.joint.freedoms.iter()));
                self.is_driven |= joint.is_torn
                    || freedoms.any(|(_, it)| it.motor.is_some() || it.limits != it.hard_limits());
                self.is_held |=
                    machine.is_some_and(|it| matches!(it.machine, Machine::Pulley { .. }));
                joint.sides.into_iter().for_each(|side| self.add(scene, side, seen));
            }
            let colliders = scene.world.bodies[body].colliders().iter();
            for pair in colliders.flat_map(|&own| scene.world.narrow_phase.contact_pairs_with(own))
            {
                let sides = [pair.collider1, pair.collider2];
                let has_joints = scene.contact_joints.get(sides).is_some();
                if (has_joints || pair.has_any_active_contact()) && scene.is_live(pair) {
                    self.is_driven |= has_joints || may_convey(scene, pair);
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
            self.is_held = true;
            self.is_driven |= scene.is_moving_kinematic(body);
        }
    }

    /// Takes back what is too much, and returns the surplus that is left.
    fn limit_gain(&self, scene: &mut Scene, step: &Step<'_>) -> f32 {
        // A common velocity would hide a gain.
        let start_frame = self.frame(scene, |body| scene.bodies[body].velocity.linear);
        let end_frame = self.frame(scene, |body| scene.world.bodies[body].linvel());
        let (mut gain, mut scale, mut internal, mut carried) = (0.0, 0.0, 0.0, f32::MIN);
        for &handle in &self.bodies {
            let (record, body) = (&scene.bodies[handle], &scene.world.bodies[handle]);
            let (spec, pose) = (&record.spec, scene.pose(handle));
            let velocity = Velocity { linear: body.linvel(), angular: body.angvel() };
            let start = record.position - scene.origin
                + math::rotate(record.rotation, spec.mass.center).as_dvec3();
            let travel = pose.transform_point(spec.mass.center).as_dvec3()
                - start
                - start_frame * f64::from(step.dt);
            let weight = free_acceleration(body, step.gravity) * spec.mass.mass;
            let before = kinetic_energy(spec, record.rotation, record.velocity, start_frame);
            gain += kinetic_energy(spec, pose.rotation, velocity, start_frame)
                - before
                - weight.as_dvec3().dot(travel);
            internal += kinetic_energy(spec, pose.rotation, velocity, end_frame);
            let least = 0.5 * spec.mass.mass * SLEEP_SPEED * SLEEP_SPEED;
            scale += before + f64::from(weight.length() * spec.bounding_radius + least);
            carried = carried.max(record.surplus);
        }
        let surplus = carried + (gain / scale) as f32;
        if surplus > MAX_SURPLUS && internal > 0.0 {
            let excess = f64::from(surplus - MAX_SURPLUS) * scale;
            self.slow(scene, end_frame.as_vec3(), (1.0 - excess / internal).max(0.0).sqrt() as f32);
        }
        if surplus.is_nan() { 0.0 } else { surplus.clamp(MIN_SURPLUS, MAX_SURPLUS) }
    }

    /// The velocity of what holds it, or else of its centre of mass.
    fn frame(&self, scene: &Scene, velocity: impl Fn(RigidBodyHandle) -> Vec3) -> DVec3 {
        if self.is_held {
            return DVec3::ZERO;
        }
        let mass = |body: RigidBodyHandle| f64::from(scene.bodies[body].spec.mass.mass);
        let momentum: DVec3 =
            self.bodies.iter().map(|&it| velocity(it).as_dvec3() * mass(it)).sum();
        momentum / self.bodies.iter().map(|&it| mass(it)).sum::<f64>()
    }

    /// No joint or contact resists all velocities being scaled alike.
    fn slow(&self, scene: &mut Scene, frame: Vec3, factor: f32) {
        for &handle in &self.bodies {
            let body = &mut scene.world.bodies[handle];
            let linvel = frame + (body.linvel() - frame) * factor;
            body.set_vels(RigidBodyVelocity { linvel, angvel: body.angvel() * factor }, false);
        }
    }
}

/// Whether any material of the two colliders makes their contact a conveyor.
fn may_convey(scene: &Scene, pair: &ContactPair) -> bool {
    let specs = [pair.collider1, pair.collider2].map(|side| &scene.colliders[side].spec);
    let count = specs[0].palette.len().max(specs[1].palette.len()).max(1);
    (0..count).any(|index| {
        let faces = specs.map(|spec| Face::new(spec, Quat::IDENTITY, index as u8));
        scene.rules.mix(faces).belt_velocity != Vec3::ZERO
    })
}

fn kinetic_energy(spec: &BodySpec, rotation: Quat, velocity: Velocity, frame: DVec3) -> f64 {
    let axes = math::multiply(rotation, spec.mass.principal_axes);
    let spin = math::rotate(axes.conjugate(), velocity.angular).as_dvec3();
    let linear = f64::from(spec.mass.mass) * velocity.linear.as_dvec3().distance_squared(frame);
    0.5 * (linear + spin.dot(spin * spec.mass.principal_inertia.as_dvec3()))
}
