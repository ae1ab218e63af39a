//! Constraint forces from a balance of momentum, for an engine that does not sum its impulses.

use glam::{Quat, Vec3};

use crate::{BodySpec, Velocity, Wrench, math};

/// The greatest `damping · dt` that is used. Its exponential is still finite.
pub const MAX_DAMPING_EXPONENT: f32 = 60.0;

/// What a step did to a body's momentum.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MomentumRecord {
    /// At the start and at the end of the step.
    pub velocities: [Velocity; 2],
    /// The force and torque that the game applied.
    pub load: Wrench,
}

impl MomentumRecord {
    /// The mean load of joints and contacts on a body that ended the step at `rotation`, about its
    /// centre of mass: the change in momentum that gravity, damping and the game do not explain.
    pub fn constraint_load(
        &self,
        body: &BodySpec,
        rotation: Quat,
        gravity: Vec3,
        dt: f32,
    ) -> Wrench {
        let ([start, end], mass) = (self.velocities, &body.mass);
        let undamped = |rate: f32| libm::expf((rate * dt).min(MAX_DAMPING_EXPONENT));
        let acceleration = (end.linear * undamped(body.linear_damping) - start.linear) / dt;

        let momentum = |rotation, spin: Vec3| {
            let axes = math::multiply(rotation, mass.principal_axes);
            math::rotate(axes, mass.principal_inertia * math::rotate(axes.conjugate(), spin))
        };
        let back = math::rotation(start.angular.midpoint(end.angular) * -dt);
        let gained = momentum(rotation, end.angular * undamped(body.angular_damping))
            - momentum(math::multiply(back, rotation), start.angular);
        let force = (acceleration - gravity * body.gravity_scale) * mass.mass;
        Wrench { force, torque: gained / dt } - self.load
    }
}
