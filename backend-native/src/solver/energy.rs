//! The energy of an island with joints, against which the errors of its step are weighed.

use glam::{DVec3, Quat, Vec3};
use physics_core::math;

use super::island::{BatchIsland, Energy};
use super::tables::SharedTables;
use super::view::WorldView;
use crate::world::bodies::Body;

/// Any motion counts as at least this fast, in m/s.
const MIN_SPEED: f64 = 0.05;

/// Measures the island's energy and its gain in this step. Call it after the substeps, and before
/// anything is stored.
pub fn measure(island: &BatchIsland, world: &WorldView<'_>, tables: &SharedTables<'_>) -> Energy {
    let bodies = island.bodies(world, tables);
    let (mut mass, mut momentum) = (0.0, DVec3::ZERO);
    for (_, body) in bodies.clone() {
        mass += f64::from(body.spec.mass.mass);
        momentum += f64::from(body.spec.mass.mass) * body.state.velocity.linear.as_dvec3();
    }
    // The frame is that of what holds the island, or else of its centre of mass. A common
    // velocity would hide a gain.
    let frame_velocity = island.boundary.velocity.map_or(momentum / mass, Vec3::as_dvec3);
    let (mut before, mut gain, mut potential) = (0.0, 0.0, 0.0);
    for (slot, body) in bodies {
        let (own_mass, velocity) = (f64::from(body.spec.mass.mass), body.state.velocity);
        let axes = math::multiply(body.state.pose.rotation, body.spec.mass.principal_axes);
        let [linear, angular] = tables.velocities.get(slot).map(|row| row.xyz());
        let [translation, angles] = tables.displacements.get(slot).map(|row| row.xyz());
        let new_axes = math::multiply(Quat::from_array(tables.rotations.get(slot).0), axes);
        let acceleration = tables.masses.get(slot).acceleration.xyz();

        let translation = translation.as_dvec3() - frame_velocity * f64::from(tables.timing.dt);
        let work = own_mass * acceleration.as_dvec3().dot(translation)
            + f64::from(body.torque.dot(angles));
        let old_linear = velocity.linear.as_dvec3() - frame_velocity;
        let kinetic = kinetic_energy(body, axes, old_linear, velocity.angular);
        gain += kinetic_energy(body, new_axes, linear.as_dvec3() - frame_velocity, angular)
            - kinetic
            - work;
        potential += own_mass
            * f64::from(acceleration.length() * body.joint_arm.max(body.spec.bounding_radius));
        before += kinetic;
    }
    let scale = before + gain.max(0.0) + potential + 0.5 * mass * MIN_SPEED * MIN_SPEED;
    Energy { scale: scale as f32, gain: gain as f32 }
}

fn kinetic_energy(body: &Body, axes: Quat, linear: DVec3, angular: Vec3) -> f64 {
    let spin = math::rotate(axes.conjugate(), angular);
    0.5 * (f64::from(body.spec.mass.mass) * linear.length_squared()
        + f64::from(spin.dot(spin * body.moments())))
}
