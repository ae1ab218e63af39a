//! Balls that spin fast.
//!
//! Through a step, Rapier fixes each point of contact to its body. On a ball that rolls fast the
//! point turns away from the ground, so the ball sinks in and loses speed. But a uniform ball is
//! the same however it is turned. So Rapier steps it without its spin, and with a surface that
//! moves like a conveyor belt instead; afterwards the spin and the turn are put back.

use physics_core::glam::Vec3;
use physics_core::{Geometry, Pose, math};
use rapier3d::prelude::{ColliderHandle, RigidBodyHandle};

use crate::RapierBackend;
use crate::convert::{from_pose, to_pose};
use crate::pace::Pace;
use crate::tuning::{MAX_VISIBLE_TURN, UNIFORM_BALL_TOLERANCE};

impl RapierBackend {
    pub(crate) fn hide_spin(&mut self, handle: RigidBodyHandle, dt: f32) {
        let record = &self.bodies[handle];
        let spin = record.velocity.angular;
        if record.pace > Pace::Calm
            && spin.length() * dt > MAX_VISIBLE_TURN
            && let Some(ball) = self.uniform_ball(handle)
        {
            let body = &mut self.world.bodies[handle];
            body.set_angvel(Vec3::ZERO, false);
            body.wake_up(true);
            self.colliders[ball].hidden_spin = spin;
            self.spinning.push(ball);
        }
    }

    pub(crate) fn restore_spins(&mut self, dt: f32) {
        for ball in self.spinning.drain(..) {
            let record = &mut self.colliders[ball];
            let spin = std::mem::take(&mut record.hidden_spin);
            let (spec, body) =
                (&self.bodies[record.body].spec, &mut self.world.bodies[record.body]);
            let pose = from_pose(body.position());
            let rotation =
                math::normalize(math::multiply(math::rotation(spin * dt), pose.rotation));
            let center = spec.mass.center;
            let swing = math::rotate(pose.rotation, center) - math::rotate(rotation, center);
            body.set_position(to_pose(&Pose::new(pose.position + swing, rotation)), false);
            body.set_angvel(body.angvel() + spin * libm::expf(-spec.angular_damping * dt), false);
        }
    }

    /// The collider of a dynamic body that is one ball about its centre of mass, with the same
    /// moment about every axis and no joint.
    fn uniform_ball(&self, handle: RigidBodyHandle) -> Option<ColliderHandle> {
        let &[ball] = self.world.bodies[handle].colliders() else { return None };
        let (record, mass) = (&self.colliders[ball], &self.bodies[handle].spec.mass);
        let inertia = mass.principal_inertia;
        let uniform = record.dynamic
            && matches!(record.shape.geometry(), Geometry::Sphere { .. })
            && record.pose.position.distance(mass.center)
                <= UNIFORM_BALL_TOLERANCE * record.radius()
            && inertia.max_element() <= (1.0 + UNIFORM_BALL_TOLERANCE) * inertia.min_element()
            && self.world.impulse_joints.attached_joints(handle).next().is_none();
        uniform.then_some(ball)
    }
}
