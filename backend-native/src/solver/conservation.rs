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

use glam::{DMat3, DVec3, Quat, Vec3};
use physics_core::math;

use super::island::BatchIsland;
use super::tables::SharedTables;
use super::view::WorldView;
use crate::tuning::{MAX_GAIN, MAX_RESTORED};
use crate::world::bodies::Body;

/// The fraction of the angular momentum or the energy that rounding may change in a step.
const ROUNDING: f64 = 1e-5;
/// The least moment of inertia of an island, as a fraction of their sum. A straight chain has next
/// to none about its length.
const MIN_INERTIA_RATIO: f64 = 1e-3;

/// Sums over the bodies of an island, about a point near them.
#[derive(Default)]
struct Totals {
    mass: f64,
    first_moment: DVec3,
    momentum: DVec3,
    angular_momentum: DVec3,
    energy: f64,
    /// The diagonal, and the elements yz, zx and xy.
    inertia: [DVec3; 2],
}

impl Totals {
    fn add(&mut self, body: &Body, position: DVec3, rotation: Quat, [linear, angular]: [Vec3; 2]) {
        let (mass, moments) = (f64::from(body.spec.mass.mass), body.moments());
        let axes = math::multiply(rotation, body.spec.mass.principal_axes);
        self.add_point(mass, position, linear.as_dvec3());
        for (axis, moment) in Vec3::AXES.into_iter().zip(moments.as_dvec3().to_array()) {
            let axis = math::rotate(axes, axis).as_dvec3();
            let spin = axis.dot(angular.as_dvec3());
            self.angular_momentum += axis * (moment * spin);
            self.energy += 0.5 * moment * spin * spin;
            self.add_outer(axis, moment);
        }
    }

    fn add_point(&mut self, mass: f64, position: DVec3, velocity: DVec3) {
        self.mass += mass;
        self.first_moment += mass * position;
        self.momentum += mass * velocity;
        self.angular_momentum += mass * position.cross(velocity);
        self.energy += 0.5 * mass * velocity.length_squared();
        self.inertia[0] += mass * position.length_squared();
        self.add_outer(position, -mass);
    }

    fn add_outer(&mut self, vector: DVec3, weight: f64) {
        let DVec3 { x, y, z } = vector;
        self.inertia[0] += weight * vector * vector;
        self.inertia[1] += weight * DVec3::new(y * z, z * x, x * y);
    }

    /// Moves the sums to the frame of the centre of mass. Returns that centre's position and
    /// velocity.
    fn center(&mut self) -> [DVec3; 2] {
        let [position, velocity] = [self.first_moment, self.momentum].map(|sum| sum / self.mass);
        self.add_point(-self.mass, position, velocity);
        [position, velocity]
    }

    /// The angular velocity at which the island, as a rigid body, has this `angular_momentum`.
    fn spin(&self, angular_momentum: DVec3) -> DVec3 {
        let [diagonal, DVec3 { x: yz, y: zx, z: xy }] = self.inertia;
        let DVec3 { x, y, z } = diagonal + MIN_INERTIA_RATIO * diagonal.element_sum();
        DMat3::from_cols_array(&[x, xy, zx, xy, y, yz, zx, yz, z]).inverse() * angular_momentum
    }
}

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
pub fn conserve(island: &BatchIsland, world: &WorldView<'_>, tables: &SharedTables<'_>) {
    let bodies = island.bodies(world, tables);
    let Some((_, first)) = bodies.clone().next() else { return };
    let start = |body: &Body| body.center - first.center;
    let end = |slot, body| start(body) + tables.displacements.get(slot)[0].xyz().as_dvec3();
    let (mut before, mut after) = (Totals::default(), Totals::default());
    for (slot, body) in bodies.clone() {
        let (rotation, velocity) = (body.state.pose.rotation, body.state.velocity);
        before.add(body, start(body), rotation, [velocity.linear, velocity.angular]);
        let rotated = math::multiply(Quat::from_array(tables.rotations.get(slot).0), rotation);
        let velocity = tables.velocities.get(slot).map(|row| row.xyz());
        after.add(body, end(slot, body), math::normalize(rotated), velocity);
    }
    let ([_, start_velocity], [center, end_velocity]) = (before.center(), after.center());
    let fall = first.acceleration(world.step.gravity) * tables.timing.dt;
    let target_velocity = start_velocity + fall.as_dvec3();
    let [(target_spin, target_rest), (spin, rest)] = [&before, &after].map(|totals| {
        let spin = after.spin(totals.angular_momentum);
        (spin, totals.energy - 0.5 * spin.dot(totals.angular_momentum))
    });
    let mut scale = 1.0;
    if island.requests.is_passive_mechanism() && rest > ROUNDING * after.energy {
        let restored =
            if island.requests.has_limits { 0.0 } else { MAX_RESTORED * tables.timing.dt };
        scale = (target_rest / rest)
            .clamp(f64::from(1.0 - 4.0 * MAX_GAIN), f64::from(1.0 + restored))
            .sqrt();
    }
    let lost = before.angular_momentum.distance(after.angular_momentum);
    let has_slipped =
        end_velocity.distance(target_velocity) > 0.02 * ROUNDING * end_velocity.length();
    if scale == 1.0 && !has_slipped && lost <= ROUNDING * before.angular_momentum.length() {
        return;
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
