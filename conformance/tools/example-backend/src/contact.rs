//! One contact point, solved by sequential impulses.

use physics_api::backend::collide::Manifold;
use physics_api::backend::{BodyIndex, ColliderSpec, ContactPoint, LinkId, Slots};
use physics_api::glam::Vec3;

use crate::Body;

/// Baumgarte stabilisation: the fraction of the penetration that a step removes.
const BAUMGARTE: f32 = 0.2;
/// The greatest speed at which penetration is removed, in m/s. In a pile these speeds add up.
const MAX_PUSH_OUT: f32 = 0.4;

#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub bodies: [BodyIndex; 2],
    pub point: ContactPoint,
    pub link: LinkId,
    pub touches: bool,
    /// The lever arm from each body's centre of mass to the point.
    arms: [Vec3; 2],
    friction: f32,
    restitution: f32,
}

impl Contact {
    /// A speculative contact. The `manifold` was found with the second body moved by
    /// `displacement`, to the time of impact.
    pub fn new(
        sides: [(&ColliderSpec, &Body); 2],
        manifold: &Manifold,
        displacement: Vec3,
        link: LinkId,
        touches: bool,
    ) -> Self {
        let [(first, one), (second, other)] = sides;
        let (normal, found) = (manifold.normal, manifold.points[0]);
        let to_surface = normal * (0.5 * found.separation);
        let arms = [
            found.position - to_surface - one.center(),
            found.position + to_surface - other.center() - displacement,
        ];
        let mut point =
            ContactPoint::new(found.position, normal, found.separation - displacement.dot(normal));
        let approach = one.state.velocity.at(arms[0]) - other.state.velocity.at(arms[1]);
        point.approach_speed = approach.dot(normal).max(0.0);
        Self {
            bodies: [first.body, second.body],
            point,
            link,
            touches,
            arms,
            friction: first.material.friction_with(&second.material),
            restitution: first.material.restitution_with(&second.material),
        }
    }

    /// One Gauss-Seidel iteration: updates the accumulated force, and applies the change to the
    /// bodies.
    pub fn solve(&mut self, bodies: &mut Slots<BodyIndex, Body>, dt: f32, bounce_threshold: f32) {
        let ContactPoint { normal, separation, approach_speed, force, .. } = self.point;
        let [one, other] =
            [0, 1].map(|side| bodies[self.bodies[side]].state.velocity.at(self.arms[side]));
        let (normal_speed, tangent_velocity) =
            ((other - one).dot(normal), (other - one).reject_from_normalized(normal));

        let bounces =
            self.restitution > 0.0 && approach_speed > bounce_threshold.max(separation / dt);
        let target_speed = match separation {
            _ if bounces => self.restitution * approach_speed,
            0.0.. => -separation / dt,
            _ => (-BAUMGARTE * separation / dt).min(MAX_PUSH_OUT),
        };
        let normal_force = (force.dot(normal)
            + (target_speed - normal_speed) * self.effective_mass(bodies, normal) / dt)
            .max(0.0);
        let friction_change = tangent_velocity.try_normalize().map_or(Vec3::ZERO, |along| {
            tangent_velocity * (self.effective_mass(bodies, along) / dt)
        });
        let friction_force = (force.reject_from_normalized(normal) - friction_change)
            .clamp_length_max(self.friction * normal_force);

        self.point.force = normal * normal_force + friction_force;
        for (side, sign) in [(0, -1.0), (1, 1.0)] {
            let impulse = (self.point.force - force) * (sign * dt);
            bodies[self.bodies[side]].apply_impulse(impulse, self.arms[side].cross(impulse));
            bodies[self.bodies[side]].initial_velocity = None;
        }
    }

    /// The effective mass along the unit vector `direction`.
    fn effective_mass(&self, bodies: &Slots<BodyIndex, Body>, direction: Vec3) -> f32 {
        let inverse_mass_of = |side: usize| {
            let (Body { spec, state, .. }, lever) =
                (&bodies[self.bodies[side]], self.arms[side].cross(direction));
            direction.dot(spec.inverse_mass() * direction)
                + lever.dot(spec.inverse_inertia(state.pose.rotation) * lever)
        };
        1.0 / (inverse_mass_of(0) + inverse_mass_of(1))
    }
}
