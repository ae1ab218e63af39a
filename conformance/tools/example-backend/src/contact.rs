//! One point of contact, solved by impulses.

use physics_api::backend::collide::Manifold;
use physics_api::backend::{BodyIndex, ColliderSpec, ContactPoint, LinkId, Slots};
use physics_api::glam::Vec3;

use crate::Body;

/// The share of an overlap that a step removes.
const RECOVERY: f32 = 0.2;
/// The fastest that it is removed, in m/s. In a crowd these speeds add up.
const MAX_RECOVERY: f32 = 0.4;

#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub bodies: [BodyIndex; 2],
    pub point: ContactPoint,
    pub link: LinkId,
    pub touches: bool,
    /// From each centre of mass.
    arms: [Vec3; 2],
    friction: f32,
    restitution: f32,
}

impl Contact {
    /// The `manifold` is that of the second side after an `advance`.
    pub fn new(
        sides: [(&ColliderSpec, &Body); 2],
        manifold: &Manifold,
        advance: Vec3,
        link: LinkId,
        touches: bool,
    ) -> Self {
        let [(first, one), (second, other)] = sides;
        let (normal, found) = (manifold.normal, manifold.points[0]);
        let to_surface = normal * (0.5 * found.separation);
        let arms = [
            found.position - to_surface - one.center(),
            found.position + to_surface - other.center() - advance,
        ];
        let mut point =
            ContactPoint::new(found.position, normal, found.separation - advance.dot(normal));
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

    /// Corrects its force, and gives the bodies the difference.
    pub fn solve(&mut self, bodies: &mut Slots<BodyIndex, Body>, dt: f32, bounce_threshold: f32) {
        let ContactPoint { normal, separation, approach_speed, force, .. } = self.point;
        let [one, other] =
            [0, 1].map(|side| bodies[self.bodies[side]].state.velocity.at(self.arms[side]));
        let (parting, slip) =
            ((other - one).dot(normal), (other - one).reject_from_normalized(normal));

        let bounces =
            self.restitution > 0.0 && approach_speed > bounce_threshold.max(separation / dt);
        let least_parting = match separation {
            _ if bounces => self.restitution * approach_speed,
            0.0.. => -separation / dt,
            _ => (-RECOVERY * separation / dt).min(MAX_RECOVERY),
        };
        let push = (force.dot(normal) + (least_parting - parting) * self.mass(bodies, normal) / dt)
            .max(0.0);
        let grip =
            slip.try_normalize().map_or(Vec3::ZERO, |along| slip * (self.mass(bodies, along) / dt));
        let drag =
            (force.reject_from_normalized(normal) - grip).clamp_length_max(self.friction * push);

        self.point.force = normal * push + drag;
        for (side, sign) in [(0, -1.0), (1, 1.0)] {
            let impulse = (self.point.force - force) * (sign * dt);
            bodies[self.bodies[side]].push(impulse, self.arms[side].cross(impulse));
            bodies[self.bodies[side]].launch = None;
        }
    }

    /// The mass that an impulse along the unit vector `direction` meets.
    fn mass(&self, bodies: &Slots<BodyIndex, Body>, direction: Vec3) -> f32 {
        let mobility = |side: usize| {
            let (Body { spec, state, .. }, lever) =
                (&bodies[self.bodies[side]], self.arms[side].cross(direction));
            direction.dot(spec.inverse_mass() * direction)
                + lever.dot(spec.inverse_inertia(state.pose.rotation) * lever)
        };
        1.0 / (mobility(0) + mobility(1))
    }
}
