//! Caps on the speed of a body. No engine is told of them.

use std::collections::BTreeSet;

use physics_core::{BodyIndex, Reused, math};

use super::{FrontEnd, motion};

/// The enabled dynamic bodies that have a cap.
pub(super) type Capped = Reused<BTreeSet<BodyIndex>>;

/// Notes a change to a body's settings, or to whether it is enabled.
pub(super) fn update(FrontEnd { store, capped, .. }: &mut FrontEnd, index: BodyIndex) {
    let body = &store.bodies[index];
    if body.is_simulated() && body.spec.max_speeds != [f32::INFINITY; 2] {
        capped.insert(index);
    } else {
        capped.remove(&index);
    }
}

/// Holds back as much of gravity and the game's forces and torques as would take a body past its cap in the
/// coming step, so that it does not travel faster either.
pub(super) fn limit_forces(FrontEnd { store, capped, forces, .. }: &mut FrontEnd) {
    for &index in capped.iter() {
        let body = &store.bodies[index];
        let mass = body.spec.mass.mass;
        let load = forces.on(body);
        let force = load.force + store.gravity * (body.spec.gravity_scale * mass);
        if let Some(free) = motion::velocity_after(body, force * store.dt, load.torque * store.dt)
            && !body.asleep
        {
            let (capped, rotation) = (body.spec.capped(free), body.state.pose.rotation);
            let spin = math::rotate(rotation.conjugate(), capped.angular - free.angular);
            let torque = math::rotate(rotation, body.spec.mass.inertia() * spin) / store.dt;
            forces.add(store, index, (capped.linear - free.linear) * (mass / store.dt), torque);
        }
    }
}

/// Cuts down what contacts and joints have added in the step.
pub(super) fn limit_velocities(FrontEnd { store, capped, .. }: &mut FrontEnd) {
    for &index in capped.iter() {
        let body = &store.bodies[index];
        let velocity = body.spec.capped(body.state.velocity);
        if velocity != body.state.velocity {
            store.bodies[index].state.velocity = velocity;
            store.backend.set_velocity(index, velocity);
        }
    }
}
