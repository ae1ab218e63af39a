//! The review of a pair's contacts, after Rapier has found them and before it solves them.

use physics_core::collide::{Placed, predict};
use physics_core::contact::impact_speed;
use physics_core::glam::Vec3;
use rapier3d::prelude::{
    Collider, ContactModificationContext, PhysicsHooks, RigidBody, SolverContact,
};

use crate::colliders::ColliderRecord;
use crate::convert::{ByHandle, from_pose};
use crate::tuning::{MISS_DISTANCE, SQUARE_HIT_TOLERANCE};

/// What the review needs to know of the world and the step.
pub(crate) struct Hook {
    pub colliders: ByHandle<ColliderRecord>,
    pub dt: f32,
    /// The length of a substep, in s.
    pub substep: f32,
    pub gravity: Vec3,
    pub bounce_threshold: f32,
}

struct Side<'a> {
    record: &'a ColliderRecord,
    collider: &'a Collider,
    body: &'a RigidBody,
}

/// How a point of contact closes, if nothing but gravity acts.
#[derive(Clone, Copy)]
struct Approach {
    gap: f32,
    speed: f32,
    acceleration: f32,
}

impl PhysicsHooks for Hook {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext<'_>) {
        let (bodies, colliders) = (context.bodies, context.colliders);
        let sides = [context.collider1, context.collider2].map(|handle| {
            let record = &self.colliders[handle];
            Side { record, collider: &colliders[handle], body: &bodies[record.body] }
        });
        let Some(contacts) = context.rigid_mut() else { return };
        let [first, second] = sides.each_ref().map(|side| &side.record.material);
        *contacts.friction = first.friction_with(second);
        carry_hidden_spins(&sides, *contacts.normal, contacts.solver_contacts);
        let restitution = first.restitution_with(second);
        let pushed = contacts.manifold.points.iter().any(|point| point.data.impulse > 0.0);
        if pushed && restitution == 0.0 {
            return;
        }

        let approaches = contacts
            .solver_contacts
            .iter()
            .map(|contact| self.approach(&sides, contact, *contacts.normal));
        let last_gap = |approach: &Approach| self.gap_after(approach, self.dt);
        let Some(leading) =
            approaches.min_by(|one, other| last_gap(one).total_cmp(&last_gap(other)))
        else {
            return;
        };
        *contacts.restitution = self.effective_restitution(restitution, &leading);
        if !pushed && (self.hits_in_next_step(&leading) || self.passes_by(&sides, &leading)) {
            contacts.solver_contacts.clear();
        } else if !pushed && last_gap(&leading) < 0.0 {
            self.center_square_hit(&sides, *contacts.normal, contacts.solver_contacts);
        }
    }
}

impl Hook {
    fn approach(&self, sides: &[Side<'_>; 2], contact: &SolverContact, normal: Vec3) -> Approach {
        let velocity = sides[0].body.velocity_at_point(contact.anchor1)
            - sides[1].body.velocity_at_point(contact.anchor2);
        Approach {
            gap: contact.dist,
            speed: velocity.dot(normal),
            acceleration: (self.fall(&sides[0]) - self.fall(&sides[1])).dot(normal),
        }
    }

    /// The acceleration that gravity gives one side.
    fn fall(&self, side: &Side<'_>) -> Vec3 {
        let free = side.body.mass_properties().effective_inv_mass.cmpgt(Vec3::ZERO);
        Vec3::select(free, self.gravity * side.body.gravity_scale(), Vec3::ZERO)
    }

    /// Each substep first gains speed and then moves, so in a time `t` those of length `h` cover
    /// `v t + a t (t + h) / 2`.
    fn gap_after(&self, approach: &Approach, time: f32) -> f32 {
        approach.gap - time * (approach.speed + 0.5 * approach.acceleration * (time + self.substep))
    }

    /// Rapier starts to brake a substep before a hit. If that falls at the end of a step, it would
    /// split the impulse between two steps, or bounce the body off thin air.
    fn hits_in_next_step(&self, approach: &Approach) -> bool {
        self.gap_after(approach, self.dt) > 0.0
            && self.gap_after(approach, self.dt + self.substep) < 0.0
    }

    /// Rapier takes a contact across a gap for an endless plane, and stops a body that would
    /// cross the plane and miss the collider.
    fn passes_by(&self, sides: &[Side<'_>; 2], approach: &Approach) -> bool {
        if approach.gap <= MISS_DISTANCE || self.gap_after(approach, self.dt) > 0.0 {
            return false;
        }
        let travel = |side: &Side<'_>| {
            (side.body.linvel() + self.fall(side) * 0.5 * (self.dt + self.substep)) * self.dt
        };
        let swing = |side: &Side<'_>| {
            let center =
                side.collider.position().inverse_transform_point(side.body.center_of_mass());
            side.record.shape.geometry().swing_about(center) * side.body.angvel().length() * self.dt
        };
        let [first, second] = sides.each_ref().map(|side| Placed {
            shape: &side.record.shape,
            pose: from_pose(side.collider.position()),
        });
        let margin = MISS_DISTANCE + swing(&sides[0]) + swing(&sides[1]);
        predict(&first, &second, travel(&sides[1]) - travel(&sides[0]), margin).0.points.is_empty()
    }

    /// Rapier takes a hit point by point, so a body that lands flat leaves spinning or skips
    /// aside. If it lands squarely, a first point in the middle takes the whole hit instead.
    fn center_square_hit(
        &self,
        sides: &[Side<'_>; 2],
        normal: Vec3,
        contacts: &mut [SolverContact],
    ) {
        let [first, _, ..] = *contacts else { return };
        let last_gap = |contact| self.gap_after(&self.approach(sides, contact, normal), self.dt);
        let at_once = contacts.iter().all(|contact| {
            (contact.dist - first.dist).abs().max((last_gap(contact) - last_gap(&first)).abs())
                < SQUARE_HIT_TOLERANCE
        });
        // Not their mean, because Rapier may give a point twice.
        let anchors = contacts.iter().map(|contact| contact.anchor1);
        let least = anchors.clone().fold(first.anchor1, Vec3::min);
        let middle = least.midpoint(anchors.fold(first.anchor1, Vec3::max));
        let square = sides.iter().filter(|side| side.record.dynamic).all(|side| {
            (side.body.center_of_mass() - middle).cross(normal).length() < SQUARE_HIT_TOLERANCE
        });
        if at_once && square {
            (contacts[0].anchor1, contacts[0].anchor2) = (middle, middle + normal * first.dist);
        }
    }

    /// Rapier gives back a share of the speed at the start of the step, however slow, so a bounce
    /// would lose what the body gains on its way to the surface. This is the share that gives
    /// back `restitution` of the speed at the surface.
    fn effective_restitution(&self, restitution: f32, approach: &Approach) -> f32 {
        // Positions follow a speed that is half a substep's gain ahead of the velocity.
        let lead = 0.5 * approach.acceleration * self.substep;
        let impact = impact_speed(approach.speed + lead, approach.acceleration, approach.gap);
        if approach.speed <= 0.0 || impact < self.bounce_threshold {
            return 0.0;
        }
        (restitution * (impact + lead) / approach.speed).max(0.0)
    }
}

/// Moves the surfaces as the [hidden spins](crate::spin) would.
fn carry_hidden_spins(sides: &[Side<'_>; 2], normal: Vec3, contacts: &mut [SolverContact]) {
    let [first, second] =
        sides.each_ref().map(|side| side.record.hidden_spin * side.record.radius());
    for contact in contacts {
        contact.tangent_velocity = (first + second).cross(normal);
    }
}
