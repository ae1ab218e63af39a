//! Caps on the speed of a body. No engine is told of them.

use std::collections::BTreeSet;

use glam::Vec3;
use physics_core::{BodyIndex, Reused, Velocity};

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

/// Holds back as much of gravity and the game's forces as would take a body past its cap in the
/// coming step, so that it does not travel faster either.
pub(super) fn limit_forces(FrontEnd { store, capped, forces, .. }: &mut FrontEnd) {
    for &index in capped.iter() {
        let body = &store.bodies[index];
        let mass = body.spec.mass.mass;
        let force = forces.on(body).force + store.gravity * (body.spec.gravity_scale * mass);
        if let Some(free @ Velocity { linear, .. }) =
            motion::velocity_after(body, force * store.dt, Vec3::ZERO)
            && !body.asleep
        {
            let excess = linear - body.spec.capped(free).linear;
            forces.add(store, index, excess * (-mass / store.dt), Vec3::ZERO);
        }
    }
}

/// Cuts down what contacts, joints and torques have added in the step.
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
