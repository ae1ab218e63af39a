//! The energy of an island, against which the errors of its step are weighed.

use glam::Quat;
use physics_core::fallback::energy::{BodyStep, IslandStep};
use physics_core::{Velocity, math};

use super::island::BatchIsland;
use super::tables::SharedTables;
use super::view::WorldView;
use crate::tuning::STALE_TURN;

/// Whether the island's step is worth measuring. Contacts add energy only in an impact, or on a body that
/// turns far from where their points were found. In a large island, that is lost in the sum.
pub fn may_gain(island: &BatchIsland, tables: &SharedTables<'_>) -> bool {
    let turns_far =
        |slot| tables.displacements.get(slot)[1].xyz().length_squared() > STALE_TURN * STALE_TURN;
    let has_contacts =
        island.boundary.velocity.is_some() || island.attempt.size as usize > island.slots.len();
    let is_violent =
        || island.impacts.passes > 0 || has_contacts && island.slots.clone().any(turns_far);
    island.requests.has_joints || island.solves_inelastic_impacts() && is_violent()
}

/// Call it after the substeps, and before anything is stored.
pub fn measure(island: &mut BatchIsland, world: &WorldView<'_>, tables: &SharedTables<'_>) {
    // A locked axis holds a body to the world, as a joint would.
    if island.bodies(world, tables).any(|(_, body)| body.spec.locked_axes.translation().any()) {
        island.boundary.add(Velocity::ZERO);
        island.requests.is_driven |= island.boundary.does_work;
    }
    island.requests.energy = step_of(island, world, tables).balance();
}

/// Takes back the energy that the island gained even in its last attempt at the step.
pub fn take_back(island: &BatchIsland, world: &WorldView<'_>, tables: &SharedTables<'_>) {
    let slowdown = step_of(island, world, tables).slowdown(island.excess_energy);
    for (slot, _) in island.bodies(world, tables) {
        let Velocity { linear, angular } = slowdown.apply(velocity_in(slot, tables));
        // SAFETY: the batch's own thread runs this between parallel loops.
        *unsafe { tables.velocities.get_mut(slot) } = [linear.into(), angular.into()];
    }
}

fn step_of<'a>(
    island: &BatchIsland,
    world: &'a WorldView<'a>,
    tables: &'a SharedTables<'a>,
) -> IslandStep<impl Iterator<Item = BodyStep> + Clone + use<'a>> {
    let bodies = island.bodies(world, tables).map(|(slot, body)| {
        let axes = math::multiply(body.state.pose.rotation, body.spec.mass.principal_axes);
        let [translation, angles] = tables.displacements.get(slot).map(|row| row.xyz());
        BodyStep {
            mass: body.spec.mass.mass,
            moments: body.moments(),
            axes: [axes, math::multiply(Quat::from_array(tables.rotations.get(slot).0), axes)],
            velocities: [body.state.velocity, velocity_in(slot, tables)],
            translation: translation.as_dvec3(),
            acceleration: tables.masses.get(slot).acceleration.xyz(),
            torque_work: body.torque.dot(angles),
            size: body.joint_arm.max(body.spec.bounding_radius),
        }
    });
    IslandStep { bodies, boundary: island.boundary.velocity, dt: tables.timing.dt }
}

fn velocity_in(slot: usize, tables: &SharedTables<'_>) -> Velocity {
    let [linear, angular] = tables.velocities.get(slot).map(|row| row.xyz());
    Velocity { linear, angular }
}
