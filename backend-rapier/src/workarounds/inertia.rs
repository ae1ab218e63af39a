//! The inertia of small bodies.
//!
//! - **Rapier** adds each offset collider's mass after a change to a body, even a mass of zero, and
//!   diagonalises the sum anew. Below about 10⁻⁵ kg·m² it then takes X for the lightest axis.
//! - **The contract** has mass properties right at once after any change.
//! - **The adapter** lets Rapier do that in a step of no length, and then restores the inertia.

use std::mem::take;

use physics_core::Error;
use rapier3d::prelude::{ColliderSet, RigidBodyHandle};

use super::locked_axes::mass_properties;
use super::threads::Threads;
use crate::scene::Scene;
use crate::tuning::INERTIA_TOLERANCE;

pub fn restore(scene: &mut Scene, threads: &mut Threads) -> Result<(), Error> {
    let mut spoiled = take(&mut scene.mass_changed);
    spoiled.sort_unstable_by_key(|body| body.into_raw_parts());
    spoiled.dedup();
    spoiled.retain(|&body| scene.world.bodies.contains(body) && loses_inertia(scene, body));
    if spoiled.is_empty() {
        return Ok(());
    }
    let mut world = take(&mut scene.world);
    scene.world = threads.run(move || {
        let dt = take(&mut world.integration_parameters.dt);
        world.step();
        world.integration_parameters.dt = dt;
        world
    })?;
    for body in spoiled {
        scene.world.bodies[body].recompute_mass_properties_from_colliders(&ColliderSet::new());
    }
    // That step has made new bodies active, and swept no bounds.
    scene.awake.clear();
    scene.world.islands.active_bodies().for_each(|body| scene.bodies[body].has_stale_bounds = true);
    Ok(())
}

fn loses_inertia(scene: &mut Scene, handle: RigidBodyHandle) -> bool {
    if !scene.is_dynamic(handle) {
        return false;
    }
    let (record, body) = (&scene.bodies[handle], &mut scene.world.bodies[handle]);
    body.recompute_mass_properties_from_colliders(&scene.world.colliders);
    let given = mass_properties(&record.spec, record.placed_rotation);
    let [given, kept] = [given, body.mass_properties().local_mprops]
        .map(|mass| mass.reconstruct_inverse_inertia_matrix());
    let trace = given.x_axis.x + given.y_axis.y + given.z_axis.z;
    !kept.abs_diff_eq(given, INERTIA_TOLERANCE * trace)
}
