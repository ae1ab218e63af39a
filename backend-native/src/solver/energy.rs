//! The energy of an island with joints, against which the errors of its step are weighed.

use glam::{DVec3, Quat, Vec3};
use physics_core::math;

use super::Scene;
use super::bodies::Member;
use super::layout::IslandEntry;
use super::tables::SharedTables;
use crate::bodies::Body;

/// Any motion counts as at least this fast, in m/s.
const LEAST_SPEED: f64 = 0.05;
/// The share of the kinetic energy that rounding may change in a step.
const ROUNDING: f64 = 1e-5;

/// In J.
#[derive(Clone, Copy, Default)]
pub struct Energy {
    /// What it has to move with: its kinetic energy, and what gravity gives over its joints' arms.
    /// The drift of a free island does not count.
    pub scale: f32,
    /// What its contacts and joints added in the step.
    pub gain: f32,
}

impl IslandEntry {
    /// After the substeps, and before anything is stored.
    pub fn energy(
        &self,
        members: &[Member],
        scene: &Scene<'_>,
        tables: &SharedTables<'_>,
    ) -> Energy {
        let (mut mass, mut momentum, mut before, mut gain, mut potential) =
            (0.0, DVec3::ZERO, 0.0, 0.0, 0.0);
        for slot in self.slots.clone() {
            let Member::Awake(body) = members[slot] else { continue };
            let body = scene.bodies.get(body);
            let (own_mass, velocity) = (f64::from(body.spec.mass.mass), body.state.velocity);
            let axes = math::multiply(body.state.pose.rotation, body.spec.mass.principal_axes);
            let [linear, angular] = tables.velocities.get(slot).map(|row| row.xyz());
            let [shift, turn] = tables.displacements.get(slot).map(|row| row.xyz());
            let new_axes = math::multiply(Quat::from_array(tables.turns.get(slot).0), axes);
            let acceleration = tables.responses.get(slot).acceleration.xyz();

            let kinetic = kinetic_energy(body, axes, velocity.linear, velocity.angular);
            let work = own_mass * acceleration.as_dvec3().dot(shift.as_dvec3())
                + f64::from(body.torque.dot(turn));
            gain += kinetic_energy(body, new_axes, linear, angular) - kinetic - work;
            potential +=
                own_mass * f64::from(acceleration.length() * body.lever.max(body.spec.reach));
            (mass, momentum, before) = (
                mass + own_mass,
                momentum + own_mass * velocity.linear.as_dvec3(),
                before + kinetic,
            );
        }
        let drift = if self.is_anchored { 0.0 } else { 0.5 * momentum.length_squared() / mass };
        let scale =
            before - drift + gain.max(0.0) + potential + 0.5 * mass * LEAST_SPEED * LEAST_SPEED;
        Energy { scale: scale as f32, gain: (gain - ROUNDING * before) as f32 }
    }
}

fn kinetic_energy(body: &Body, axes: Quat, linear: Vec3, angular: Vec3) -> f64 {
    let spin = math::rotate(axes.conjugate(), angular);
    0.5 * (f64::from(body.spec.mass.mass) * linear.as_dvec3().length_squared()
        + f64::from(spin.dot(spin * body.moments())))
}
