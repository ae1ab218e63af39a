//! The review of a pair's contacts, after Rapier has found them and before it solves them.

use physics_core::Pose;
use physics_core::collide::{Placed, Regions, meet};
use physics_core::contact::impact_speed;
use physics_core::glam::{BVec3, Vec3};
use rapier3d::pipeline::ModifiableManifold;
use rapier3d::prelude::{
    ColliderHandle, ColliderSet, ContactModificationContext, PairFilterContext, PhysicsHooks,
    RigidBody, RigidBodySet, SolverContact, SolverFlags,
};

use crate::colliders::ColliderRecord;
use crate::convert::{ByHandle, from_pose};
use crate::course::{Course, fall};
use crate::one_way::{Passage, Passages, is_solid};
use crate::overlaps::Overlaps;
use crate::surface::coat;
use crate::tuning::{
    MAX_CONFINEMENT, MISS_DISTANCE, PREDICTION_DISTANCE, SQUARE_HIT_TOLERANCE, TRAPPED_GAP,
};

/// What the review needs to know of the world and the step.
pub(crate) struct Hook {
    pub colliders: ByHandle<ColliderRecord>,
    pub passages: Passages,
    pub overlaps: Overlaps,
    pub dt: f32,
    /// The length of a substep, in s.
    pub substep: f32,
    pub gravity: Vec3,
    pub bounce_threshold: f32,
}

struct Side<'a> {
    record: &'a ColliderRecord,
    pose: Pose,
    body: &'a RigidBody,
}

impl<'a> Side<'a> {
    fn posed(&self) -> (&'a ColliderRecord, Pose) {
        (self.record, self.pose)
    }
}

/// How a point of contact closes, if nothing but gravity acts.
#[derive(Clone, Copy)]
struct Approach {
    gap: f32,
    speed: f32,
    acceleration: f32,
}

impl PhysicsHooks for Hook {
    /// Rapier asks before it finds a pair's contacts, and again before it sweeps the pair.
    fn filter_contact_pair(&self, context: &PairFilterContext<'_>) -> Option<SolverFlags> {
        let pair = [context.collider1, context.collider2];
        let passage = self.passages.settle(pair, |blocked| {
            let sides = self.sides(pair, context.bodies, context.colliders);
            let regions = self.meeting(&sides, PREDICTION_DISTANCE);
            Passage::through(sides.each_ref().map(Side::posed), &regions, blocked)
        });
        (passage != Passage::Passing).then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, context: &mut ContactModificationContext<'_>) {
        let pair = [context.collider1, context.collider2];
        let sides = self.sides(pair, context.bodies, context.colliders);
        let Some(contacts) = context.rigid_mut() else { return };
        self.review(pair, &sides, contacts);
        if sides.iter().all(|side| side.record.hidden_overlaps > 0) {
            let hidden = self.overlaps.hidden_depth(pair);
            let overlapping = contacts.solver_contacts.iter_mut().filter(|it| it.dist < 0.0);
            overlapping.for_each(|contact| contact.dist = (contact.dist + hidden).min(0.0));
        }
        flatten_into_plane(&sides, contacts.solver_contacts);
        spare_trapped_points(&sides, *contacts.normal, contacts.solver_contacts);
    }
}

impl Hook {
    fn review(
        &self,
        pair: [ColliderHandle; 2],
        sides: &[Side<'_>; 2],
        contacts: &mut ModifiableManifold<'_>,
    ) {
        if self.lets_pass(pair, sides, contacts) {
            contacts.solver_contacts.clear();
        }
        let restitution = coat(sides.each_ref().map(Side::posed), contacts);
        aim_across_gaps(sides, *contacts.normal, contacts.solver_contacts);
        let pushed = contacts.manifold.points.iter().any(|point| point.data.impulse > 0.0);
        if pushed && restitution == 0.0 {
            return;
        }

        let approaches = contacts
            .solver_contacts
            .iter()
            .map(|contact| self.approach(sides, contact, *contacts.normal));
        let last_gap = |approach: &Approach| self.gap_after(approach, self.dt);
        let Some(leading) =
            approaches.min_by(|one, other| last_gap(one).total_cmp(&last_gap(other)))
        else {
            return;
        };
        *contacts.restitution = self.effective_restitution(restitution, &leading);
        if !pushed && (self.hits_in_next_step(&leading) || self.passes_by(sides, &leading)) {
            contacts.solver_contacts.clear();
        } else if !pushed && last_gap(&leading) < 0.0 {
            self.center_square_hit(sides, *contacts.normal, contacts.solver_contacts);
        }
    }

    fn sides<'a>(
        &'a self,
        pair: [ColliderHandle; 2],
        bodies: &'a RigidBodySet,
        colliders: &ColliderSet,
    ) -> [Side<'a>; 2] {
        pair.map(|handle| {
            let record = &self.colliders[handle];
            Side {
                record,
                pose: from_pose(colliders[handle].position()),
                body: &bodies[record.body],
            }
        })
    }

    /// Where the two come within `margin` of each other in this step.
    fn meeting(&self, sides: &[Side<'_>; 2], margin: f32) -> Regions {
        let placed =
            sides.each_ref().map(|side| Placed { shape: &side.record.spec.shape, pose: side.pose });
        let [one, other] =
            [0, 1].map(|side| Course::of(sides[side].body, &placed[side], self.gravity, self.dt));
        meet(&placed[0], &placed[1], other.travel - one.travel, margin + one.swing + other.swing)
    }

    /// Whether these are contacts with the open side of a one-way collider.
    fn lets_pass(
        &self,
        pair: [ColliderHandle; 2],
        sides: &[Side<'_>; 2],
        contacts: &ModifiableManifold<'_>,
    ) -> bool {
        sides.iter().any(|side| side.record.spec.one_way.is_some()) && {
            let gaps = contacts.solver_contacts.iter().map(|contact| contact.dist);
            let (gap, blocked) =
                (gaps.fold(f32::MAX, f32::min), self.passages.get(pair) == Passage::Blocked);
            !is_solid(sides.each_ref().map(Side::posed), *contacts.normal, gap, blocked)
        }
    }

    fn approach(&self, sides: &[Side<'_>; 2], contact: &SolverContact, normal: Vec3) -> Approach {
        let velocity = sides[0].body.velocity_at_point(contact.anchor1)
            - sides[1].body.velocity_at_point(contact.anchor2);
        Approach {
            gap: contact.dist,
            speed: velocity.dot(normal),
            acceleration: (fall(sides[0].body, self.gravity) - fall(sides[1].body, self.gravity))
                .dot(normal),
        }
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
        approach.gap > MISS_DISTANCE
            && self.gap_after(approach, self.dt) <= 0.0
            && self.meeting(sides, MISS_DISTANCE).is_empty()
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

/// Rapier pushes both bodies midway between their two points. Across a wide gap that is far from
/// either, and friction would spin them wildly. This moves it to the one that will give way.
fn aim_across_gaps(sides: &[Side<'_>; 2], normal: Vec3, contacts: &mut [SolverContact]) {
    for contact in contacts.iter_mut().filter(|contact| contact.dist > PREDICTION_DISTANCE) {
        let [first, second] = sides
            .each_ref()
            .map(|side| side.body.mass_properties().effective_inv_mass.max_element());
        let share = if second > 0.0 { second / (first + second) } else { 0.0 };
        let (place, half_gap) =
            (contact.anchor1.lerp(contact.anchor2, share), normal * (0.5 * contact.dist));
        (contact.anchor1, contact.anchor2) = (place - half_gap, place + half_gap);
    }
}

/// A push beside the plane of a [confined](crate::locks) body would make it lean, and friction would
/// be spent on holding it up. The push moves it just the same from within that plane.
fn flatten_into_plane(sides: &[Side<'_>; 2], contacts: &mut [SolverContact]) {
    let moving = sides.iter().filter(|side| side.record.dynamic);
    let idle = moving.clone().fold(BVec3::TRUE, |idle, side| idle & side.record.idle_axes);
    let centers = moving.map(|side| side.body.center_of_mass());
    let Some(center) = centers.reduce(Vec3::midpoint).filter(|_| idle.any()) else { return };
    for contact in contacts {
        let shift =
            Vec3::select(idle, center - contact.anchor1.midpoint(contact.anchor2), Vec3::ZERO);
        (contact.anchor1, contact.anchor2) = (contact.anchor1 + shift, contact.anchor2 + shift);
    }
}

/// Where locked axes leave no way out of an overlap, Rapier pushes on whatever lever rounding
/// gives it, and spins the body away. Such a point is put out of the solver's reach.
fn spare_trapped_points(sides: &[Side<'_>; 2], normal: Vec3, contacts: &mut [SolverContact]) {
    let masses = sides.iter().filter(|side| side.record.dynamic);
    let masses = masses.map(|side| side.body.mass_properties());
    let least =
        masses.clone().map(|mass| mass.local_mprops.inv_mass).sum::<f32>() / MAX_CONFINEMENT;
    let sliding: f32 =
        masses.clone().map(|mass| mass.effective_inv_mass.dot(normal * normal)).sum();
    for contact in contacts.iter_mut().filter(|_| sliding < least) {
        let turning = masses.clone().map(|mass| {
            let lever = (contact.anchor1 - mass.world_com).cross(normal);
            lever.dot(mass.effective_world_inv_inertia * lever)
        });
        if sliding + turning.sum::<f32>() < least {
            contact.dist = TRAPPED_GAP;
        }
    }
}
