//! Gears, racks, pulleys and paths, which [core's fallback](physics_core::fallback::machines)
//! solves around Rapier's step. To Rapier, such a joint only links two bodies.

use std::collections::BTreeMap;
use std::mem::take;

use physics_core::fallback::machines::{Correction, Host, Interval, Touch};
use physics_core::glam::Vec3;
use physics_core::{
    BodyIndex, BodySpec, DBodyState, DPose, Face, JointIndex, JointSpec, Load, Pose, SLEEP_SPEED,
    Step, Velocity, Wrench, math,
};
use rapier3d::prelude::{ColliderHandle, RigidBodyHandle, RigidBodyVelocity};

use crate::contacts::{solved_points, witness_points};
use crate::convert::{from_pose, to_pose};
use crate::queries;
use crate::scene::Scene;
use crate::tuning::MAX_GEAR_TURN;

/// A scene, and the game's forces in this step.
struct Loaded<'a>(&'a Scene, BTreeMap<BodyIndex, Wrench>);

impl Host for Loaded<'_> {
    fn body(&self, body: BodyIndex) -> (&BodySpec, DBodyState) {
        body_of(self.0, body)
    }

    fn load(&self, body: BodyIndex) -> Wrench {
        self.1.get(&body).copied().unwrap_or_default()
    }

    fn joints_of(&self, body: BodyIndex) -> &[JointIndex] {
        &self.0.bodies[self.0.body_handles[body]].joints
    }

    fn joint(&self, joint: JointIndex) -> &JointSpec {
        &self.0.joints[joint].spec
    }

    fn touches(&self, body: BodyIndex, visit: &mut dyn FnMut(Touch)) {
        let scene = self.0;
        let colliders = scene.world.bodies[scene.body_handles[body]].colliders().iter();
        let pairs = colliders.flat_map(|&own| scene.world.narrow_phase.contact_pairs_with(own));
        for pair in pairs.filter(|pair| pair.has_any_active_contact() && scene.is_live(pair)) {
            let bodies = [pair.collider1, pair.collider2].map(|side| scene.colliders[side].body);
            let faces = [pair.collider1, pair.collider2].map(|side| {
                Face::new(&scene.colliders[side].spec, scene.placed(side).pose.rotation, 0)
            });
            let surface = scene.rules.mix(faces);
            for (manifold, point) in solved_points(pair).filter(|_| !surface.is_soft()) {
                let [first, second] = witness_points(scene, pair, manifold, point);
                let ahead = first + manifold.data.normal;
                let first = carried(scene, pair.collider1, first);
                let second = carried(scene, pair.collider2, second);
                let normal = (carried(scene, pair.collider1, ahead) - first).normalize();
                visit(Touch {
                    bodies: bodies.map(|body| BodyIndex(scene.bodies[body].slot)),
                    position: scene.origin + first.midpoint(second).as_dvec3(),
                    normal: normal.as_dvec3(),
                    separation: (second - first).dot(normal).into(),
                    belt_velocity: surface.belt_velocity,
                    friction: manifold.data.friction,
                    load: point.data.impulse / scene.last_dt(bodies),
                });
            }
        }
    }
}

/// Where a `point` of a collider is now. Rapier's colliders follow a projection only in its next step.
fn carried(scene: &Scene, handle: ColliderHandle, point: Vec3) -> Vec3 {
    let collider = &scene.world.colliders[handle];
    let Some((body, local)) = collider.parent().zip(collider.position_wrt_parent()) else {
        return point;
    };
    let on_body = local * collider.position().inverse_transform_point(point);
    scene.world.bodies[body].position() * on_body
}

/// The awake machines, and their forces in the coming step.
pub fn predict(scene: &mut Scene, step: &Step<'_>) -> (Vec<JointIndex>, Vec<Load>) {
    let joints = awake(scene);
    if joints.is_empty() {
        return Default::default();
    }
    let mut machines = take(&mut scene.machines);
    joints.iter().for_each(|&joint| machines.clear_reaction(joint));
    let loads = step.loads.iter().map(|load| (load.body, Wrench::new(load.force, load.torque)));
    let host = Loaded(scene, loads.collect());
    let forces = machines.predict(&host, &joints, |body| interval(scene, body, step));
    scene.machines = machines;
    (joints, forces.into_iter().map(|(body, it)| Load::new(body, it.force, it.torque)).collect())
}

/// Closes the machines after the step: those that were `predicted`, and those that it woke. What
/// that takes is added to the step's `loads`, or it would count as the other joints' reactions.
pub fn project(
    scene: &mut Scene,
    step: &Step<'_>,
    predicted: &[JointIndex],
    loads: &mut Vec<Load>,
) {
    let joints = awake(scene);
    if joints.is_empty() && predicted.is_empty() {
        return;
    }
    let mut machines = take(&mut scene.machines);
    let woken = joints.iter().filter(|joint| predicted.binary_search(joint).is_err());
    woken.for_each(|&joint| machines.clear_reaction(joint));
    let host = Loaded(scene, BTreeMap::new());
    for correction in machines.project(&host, &joints, |body| interval(scene, body, step)) {
        apply(scene, &correction, step.dt);
        loads.push(Load::new(correction.body, correction.load.force, correction.load.torque));
    }
    machines.finish(&Loaded(scene, BTreeMap::new()), &joints);
    scene.machines = machines;
}

/// The substeps in 1/60 s that a joint needs, if it is a machine.
pub fn motion_rate(scene: &Scene, joint: JointIndex) -> f32 {
    let Some(machine) = scene.machines.get(joint) else { return 0.0 };
    let spins = scene.joints[joint].dynamic_sides().map(|it| scene.velocity(it).angular.length());
    let for_spin = spins.fold(0.0, f32::max) / (60.0 * MAX_GEAR_TURN);
    machine.motion_rate(|body| body_of(scene, body)).max(for_spin)
}

fn awake(scene: &Scene) -> Vec<JointIndex> {
    let is_awake = |body: RigidBodyHandle| !scene.world.bodies[body].is_sleeping();
    scene.machines.joints().filter(|&it| scene.joints[it].dynamic_sides().any(is_awake)).collect()
}

fn apply(scene: &mut Scene, correction: &Correction, dt: f32) {
    let handle = scene.body_handles[correction.body];
    let (spec, body) = (&scene.bodies[handle].spec, &mut scene.world.bodies[handle]);
    let [linear, angular] = correction.velocity.map(|it| it.as_vec3());
    body.set_vels(RigidBodyVelocity::new(linear, angular), false);

    let [linear, angular] = correction.displacement.map(|it| it.as_vec3());
    let is_moving = spec.fastest_speed(&Velocity { linear, angular }) > SLEEP_SPEED * dt;
    // Any move wakes a body that touches something, so the drift of a resting one waits to add up.
    if !is_moving && body.activation().time_since_can_sleep > 0.0 {
        return;
    }
    let pose = from_pose(body.position());
    let rotation = math::normalize(math::multiply(math::rotation(angular), pose.rotation));
    let offset = pose.transform_vector(spec.mass.center) - math::rotate(rotation, spec.mass.center);
    body.set_position(to_pose(&Pose::new(pose.position + (linear + offset), rotation)), is_moving);
    queries::update_bounds(scene, handle, Vec3::ZERO);
}

fn body_of(scene: &Scene, body: BodyIndex) -> (&BodySpec, DBodyState) {
    let handle = scene.body_handles[body];
    let (record, body) = (&scene.bodies[handle], &scene.world.bodies[handle]);
    let velocity = Velocity { linear: body.linvel(), angular: body.angvel() };
    (&record.spec, DBodyState { pose: DPose::at(scene.origin, scene.pose(handle)), velocity })
}

/// The step, as the island of `body` takes it.
fn interval(scene: &Scene, body: BodyIndex, step: &Step<'_>) -> Interval {
    let extra = scene.world.bodies[scene.body_handles[body]].additional_solver_iterations();
    let substeps = scene.world.integration_parameters.num_solver_iterations + extra;
    let duration = f64::from(step.dt);
    Interval {
        duration,
        substep: duration / substeps as f64,
        step: duration,
        gravity: step.gravity,
    }
}
