//! Balls and wheels that spin fast.
//!
//! Through a step, Rapier fixes each point of contact to its body. On a ball that rolls fast the
//! point turns away from the ground, so the ball sinks in and loses speed. But a uniform ball is
//! the same however it is turned, and so is a cylinder or a capsule about its axis. So Rapier steps
//! it without that spin, and with a surface that moves like a conveyor belt instead; afterwards
//! the spin and the turn are put back.

use physics_core::glam::{Mat3, Vec3};
use physics_core::{BodySpec, Geometry, Pose, math};
use rapier3d::prelude::{ColliderHandle, RigidBodyHandle};

use crate::RapierBackend;
use crate::contacts::solved_points;
use crate::convert::{from_pose, to_pose};
use crate::pace::Pace;
use crate::tuning::{MAX_VISIBLE_TURN, MAX_WOBBLE, SYMMETRY_TOLERANCE};

impl RapierBackend {
    pub(crate) fn hide_spin(&mut self, handle: RigidBodyHandle, dt: f32) {
        let record = &self.bodies[handle];
        let spin = record.velocity.angular;
        if record.pace > Pace::Calm
            && spin.length() * dt > MAX_VISIBLE_TURN
            && let Some(round) = self.uniform_round(handle)
        {
            let hidden = match self.axle(round) {
                None => spin,
                Some(axle) if self.rolls_flat(round, axle, spin) => {
                    unlocked(&record.spec, spin.project_onto_normalized(axle))
                }
                Some(_) => return,
            };
            let body = &mut self.world.bodies[handle];
            body.set_angvel(spin - hidden, false);
            body.wake_up(true);
            self.colliders[round].hidden_spin = hidden;
            self.spinning.push(round);
        }
    }

    pub(crate) fn restore_spins(&mut self, dt: f32) {
        while let Some(round) = self.spinning.pop() {
            let hidden = std::mem::take(&mut self.colliders[round].hidden_spin);
            let (handle, axle) = (self.colliders[round].body, self.axle(round));
            let spin =
                axle.map_or(hidden, |axle| axle * hidden.length().copysign(hidden.dot(axle)));
            let (spec, body) = (&self.bodies[handle].spec, &mut self.world.bodies[handle]);
            let spin = unlocked(spec, spin);
            let pose = from_pose(body.position());
            let rotation =
                math::normalize(math::multiply(math::rotation(spin * dt), pose.rotation));
            let center = spec.mass.center;
            let swing = math::rotate(pose.rotation, center) - math::rotate(rotation, center);
            body.set_position(to_pose(&Pose::new(pose.position + swing, rotation)), false);
            body.set_angvel(body.angvel() + spin * libm::expf(-spec.angular_damping * dt), false);
        }
    }

    /// The collider of a dynamic body that is one round shape about its centre of mass, with its
    /// mass spread as evenly and no joint.
    fn uniform_round(&self, handle: RigidBodyHandle) -> Option<ColliderHandle> {
        let &[round] = self.world.bodies[handle].colliders() else { return None };
        let record = &self.colliders[round];
        let offset = record.spec.pose.position.distance(self.bodies[handle].spec.mass.center);
        let is_even = || {
            let inertia = self.own_inertia(round);
            let across = inertia.x_axis.x;
            let along = if self.axle(round).is_some() { inertia.y_axis.y } else { across };
            let even = Mat3::from_diagonal(Vec3::new(across, along, across));
            inertia.abs_diff_eq(even, SYMMETRY_TOLERANCE * across)
        };
        let uniform = record.dynamic
            && offset < SYMMETRY_TOLERANCE * record.rolling_radius()
            && is_even()
            && self.world.impulse_joints.attached_joints(handle).next().is_none();
        uniform.then_some(round)
    }

    /// The inertia of a collider's body, in the collider's axes.
    fn own_inertia(&self, collider: ColliderHandle) -> Mat3 {
        let record = &self.colliders[collider];
        let axes = Mat3::from_quat(record.spec.pose.rotation);
        axes.transpose() * self.bodies[record.body].spec.mass.inertia() * axes
    }

    /// The axis of a round collider in the world, unless it is a ball.
    fn axle(&self, round: ColliderHandle) -> Option<Vec3> {
        let is_ball =
            matches!(self.colliders[round].spec.shape.geometry(), Geometry::Sphere { .. });
        (!is_ball).then(|| math::rotate(self.placed(round).pose.rotation, Vec3::Y))
    }

    /// Whether a wheel lies on its side, or flies without wobbling. Otherwise Rapier needs its spin:
    /// a leaning coin stays up as a gyroscope does, and on an end a moving surface brakes nothing.
    fn rolls_flat(&self, wheel: ColliderHandle, axle: Vec3, spin: Vec3) -> bool {
        if self.touches[wheel].count() == 0 {
            return spin.cross(axle).length() < MAX_WOBBLE * spin.length();
        }
        let mut points = self.world.narrow_phase.contact_pairs_with(wheel).flat_map(solved_points);
        points.all(|(manifold, _)| manifold.data.normal.dot(axle).abs() < MAX_WOBBLE)
    }
}

/// Rounding tilts an axle off the one axis that locks leave it, and Rapier would keep that spin.
fn unlocked(spec: &BodySpec, spin: Vec3) -> Vec3 {
    Vec3::select(spec.locked_axes.rotation(), Vec3::ZERO, spin)
}
