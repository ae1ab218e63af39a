//! Keeps the momentum, the angular momentum and the energy of an isolated island.
//!
//! Impulses keep the angular momentum. A [position correction](super::correction) does not, since it
//! moves bodies without changing their velocities, and neither does a contact whose arms end a
//! little apart. The energy of a tumbling mechanism drifts by a little in each step, and so does its
//! momentum by rounding.
//!
//! So the velocities are split into a rigid motion, which has all of the momentum, and the rest. The
//! first is given the momenta that the step began with, and the second is scaled to the
//! energy. No contact or joint resists either change. This is a projection method (Hairer, Lubich
//! and Wanner, "Geometric Numerical Integration", 2006, IV.4).

use glam::{DVec3, Quat, Vec3};
use physics_core::fallback::totals::Totals;
use physics_core::{Velocity, math};

use super::island::BatchIsland;
use super::tables::SharedTables;
use super::view::WorldView;
use crate::tuning::MAX_RESTORED;
use crate::world::bodies::Body;

/// The fraction of the angular momentum or the energy that rounding may change in a step.
const ROUNDING: f64 = 1e-5;
/// The fraction of the energy that may be left for later steps to make up.
const MAX_SHORTFALL: f64 = 0.5;

/// Whether the island has several bodies, and nothing outside acts on them but one gravity. A body
/// that dominates another feels no reaction, which is as good as a force from outside.
pub fn is_isolated(island: &BatchIsland, world: &WorldView<'_>, tables: &SharedTables<'_>) -> bool {
    if island.boundary.velocity.is_some() || island.slots.len() == 1 {
        return false;
    }
    let mut bodies = island.bodies(world, tables);
    let Some((_, Body { spec: first, .. })) = bodies.clone().next() else { return false };
    bodies.all(|(_, it)| {
        falls_freely(it, first.gravity_scale) && it.spec.dominance == first.dominance
    })
}

/// Corrects the velocities of an isolated island. Call it after the position correction, and before
/// anything is stored.
pub fn conserve(island: &mut BatchIsland, world: &WorldView<'_>, tables: &SharedTables<'_>) {
    let bodies = island.bodies(world, tables);
    let Some((_, first)) = bodies.clone().next() else { return };
    let start = |body: &Body| body.center - first.center;
    let end = |slot, body| start(body) + tables.displacements.get(slot)[0].xyz().as_dvec3();
    let (mut before, mut after) = (Totals::default(), Totals::default());
    for (slot, body) in bodies.clone() {
        let (rotation, velocity) = (body.state.pose.rotation, body.state.velocity);
        let mass = (&body.spec.mass, body.moments());
        before.add(mass, (start(body), rotation), velocity);
        let rotated = math::multiply(Quat::from_array(tables.rotations.get(slot).0), rotation);
        let [linear, angular] = tables.velocities.get(slot).map(|row| row.xyz());
        after.add(mass, (end(slot, body), math::normalize(rotated)), Velocity { linear, angular });
    }
    let ([_, start_velocity], [center, end_velocity]) = (before.center(), after.center());
    let fall = first.acceleration(world.step.gravity) * tables.timing.dt;
    let target_velocity = start_velocity + fall.as_dvec3();
    let inertia = after.rigid_inertia();
    let spin = inertia.inverse() * after.angular_momentum;
    let target_spin = spin + after.missing_spin(before.angular_momentum);
    let [rigid, target_rigid] = [spin, target_spin].map(|spin| 0.5 * spin.dot(inertia * spin));
    let rest = after.energy - rigid;
    let mut scale = 1.0;
    if island.requests.is_conserved() && before.energy > 0.0 {
        let (carried, has_limits) = (island.attempt.carried, island.requests.has_limits);
        let shortfall = if carried.is_jerked { 0.0 } else { f64::from(carried.shortfall) };
        let target = before.energy / (1.0 - shortfall);
        let max_added = match (has_limits, carried.is_jerked) {
            (true, _) => 0.0,
            (false, true) => f64::from(MAX_RESTORED * tables.timing.dt) * rest,
            // In a rigid assembly the rest is noise, which must not take up a whole shortfall.
            (false, false) => rest + (before.energy - after.energy).max(0.0),
        };
        if rest > ROUNDING * after.energy {
            scale = ((target - target_rigid) / rest).clamp(0.0, 1.0 + max_added / rest).sqrt();
        }
        let max_shortfall = if has_limits || carried.is_jerked { 0.0 } else { MAX_SHORTFALL };
        let shortfall = 1.0 - (target_rigid + scale * scale * rest) / target;
        island.next.shortfall = shortfall.max(-MAX_SHORTFALL).min(max_shortfall) as f32;
    }
    let lost = before.angular_momentum.distance(after.angular_momentum);
    let has_slipped =
        end_velocity.distance(target_velocity) > 0.02 * ROUNDING * end_velocity.length();
    if scale == 1.0 && !has_slipped && lost <= ROUNDING * before.angular_momentum.length() {
        return;
    }
    if !island.requests.is_conserved() && rest > ROUNDING * after.energy {
        // The rest pays for any energy that the angular momentum brings.
        scale = ((after.energy - target_rigid) / rest).clamp(0.0, 1.0).sqrt();
    }
    for (slot, body) in bodies {
        let arm = end(slot, body) - center;
        let rigid = |linear: DVec3, spin: DVec3| [linear + spin.cross(arm), spin];
        let (old, new) = (rigid(end_velocity, spin), rigid(target_velocity, target_spin));
        // SAFETY: the batch's own thread runs this between parallel loops.
        let mut rows = unsafe { tables.velocities.get_mut(slot) };
        let velocity = |at: usize| new[at] + scale * (rows[at].xyz().as_dvec3() - old[at]);
        *rows = [0, 1].map(|at| velocity(at).as_vec3().into());
    }
}

/// Whether nothing acts on `body` but gravity, at this `gravity_scale`.
fn falls_freely(body: &Body, gravity_scale: f32) -> bool {
    let spec = &body.spec;
    [body.force, body.torque] == [Vec3::ZERO; 2]
        && [spec.linear_damping, spec.angular_damping] == [0.0; 2]
        && spec.gravity_scale == gravity_scale
        && spec.locked_axes.is_empty()
}
