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

/// In J.
#[derive(Clone, Copy, Default)]
pub struct Energy {
    /// What it has to move with: its kinetic energy, and what gravity gives over its joints' arms.
    /// Its drift does not count.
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
        let bodies = self.slots.clone().filter_map(|slot| members[slot].dynamic(slot, scene));
        let (mut mass, mut momentum) = (0.0, DVec3::ZERO);
        for (_, body) in bodies.clone() {
            mass += f64::from(body.spec.mass.mass);
            momentum += f64::from(body.spec.mass.mass) * body.state.velocity.linear.as_dvec3();
        }
        // It is seen from what holds it, or else from its centre of mass. A drift would hide a gain.
        let drift = self.anchors.velocity.map_or(momentum / mass, Vec3::as_dvec3);
        let (mut before, mut gain, mut potential) = (0.0, 0.0, 0.0);
        for (slot, body) in bodies {
            let (own_mass, velocity) = (f64::from(body.spec.mass.mass), body.state.velocity);
            let axes = math::multiply(body.state.pose.rotation, body.spec.mass.principal_axes);
            let [linear, angular] = tables.velocities.get(slot).map(|row| row.xyz());
            let [shift, turn] = tables.displacements.get(slot).map(|row| row.xyz());
            let new_axes = math::multiply(Quat::from_array(tables.turns.get(slot).0), axes);
            let acceleration = tables.responses.get(slot).acceleration.xyz();

            let shift = shift.as_dvec3() - drift * f64::from(tables.timing.dt);
            let work =
                own_mass * acceleration.as_dvec3().dot(shift) + f64::from(body.torque.dot(turn));
            let kinetic =
                kinetic_energy(body, axes, velocity.linear.as_dvec3() - drift, velocity.angular);
            gain +=
                kinetic_energy(body, new_axes, linear.as_dvec3() - drift, angular) - kinetic - work;
            potential +=
                own_mass * f64::from(acceleration.length() * body.lever.max(body.spec.reach));
            before += kinetic;
        }
        let scale = before + gain.max(0.0) + potential + 0.5 * mass * LEAST_SPEED * LEAST_SPEED;
        Energy { scale: scale as f32, gain: gain as f32 }
    }
}

fn kinetic_energy(body: &Body, axes: Quat, linear: DVec3, angular: Vec3) -> f64 {
    let spin = math::rotate(axes.conjugate(), angular);
    0.5 * (f64::from(body.spec.mass.mass) * linear.length_squared()
        + f64::from(spin.dot(spin * body.moments())))
}
