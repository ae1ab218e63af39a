//! Impacts, and the hook that edits a pair's contacts between Rapier's narrow phase and its solver.
//!
//! - **Rapier** treats a speculative contact as an endless plane, starts to brake a substep early,
//!   solves a landing point by point, and bounces from the speed at the start of the step.
//! - **The contract** has no contact in a near miss, a hit's whole impulse in one step, and a bounce
//!   from the speed at the surface, above a threshold.
//! - **The adapter** drops, moves and rescales Rapier's solver contacts to match.

use physics_core::collide::{Placed, Regions, predict_regions};
use physics_core::contact::impact_speed;
use physics_core::fallback::one_way::{OneWaySide, OneWayState, is_solid};
use physics_core::fallback::precession;
use physics_core::glam::Vec3;
use physics_core::query::closest_point;
use physics_core::{ContactRules, math};
use rapier3d::pipeline::ModifiableManifold;
use rapier3d::prelude::{
    ColliderHandle, ColliderSet, ContactModificationContext, PairFilterContext, PhysicsHooks,
    RigidBodySet, SolverContact, SolverFlags,
};

use super::floors::Floors;
use super::one_way::OneWayPairs;
use super::overlaps::Overlaps;
use super::seams::SharedPieces;
use super::speculative::{free_acceleration, predict_motion};
use super::{locked_axes, materials, rocking};
use crate::colliders::Collider;
use crate::contacts::Side;
use crate::convert::ByHandle;
use crate::tuning::{FLAT_LANDING_TOLERANCE, HOOK_SPEED, MISS_DISTANCE, PREDICTION_DISTANCE};

/// What the hook needs to know of the world and the step.
pub struct ContactHook {
    pub colliders: ByHandle<Collider>,
    pub one_way: OneWayPairs,
    pub rules: ContactRules,
    pub overlaps: Overlaps,
    pub pieces: SharedPieces,
    pub floors: Floors,
    pub dt: f32,
    /// The length of a substep, in s.
    pub substep: f32,
    pub gravity: Vec3,
    pub bounce_threshold: f32,
}

/// How a contact point closes, if nothing but gravity acts.
struct Approach {
    separation: f32,
    speed: f32,
    acceleration: f32,
}

impl PhysicsHooks for ContactHook {
    fn filter_contact_pair(&self, context: &PairFilterContext<'_>) -> Option<SolverFlags> {
        let pair = [context.collider1, context.collider2];
        let [one, other] = pair.map(|side| &self.colliders[side].spec);
        if self.rules.ignores(one, other) {
            return None;
        }
        if one.one_way.or(other.one_way).is_none() {
            return Some(SolverFlags::default());
        }
        let state = self.one_way.update(pair, |last| {
            let sides = self.sides(pair, context.bodies, context.colliders);
            last.next(one_way_sides(&sides), &self.predict(&sides, Vec3::ZERO, PREDICTION_DISTANCE))
        });
        (state != OneWayState::Passing).then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, context: &mut ContactModificationContext<'_>) {
        let pair = [context.collider1, context.collider2];
        let sides = self.sides(pair, context.bodies, context.colliders);
        let skin: f32 = pair.iter().map(|&side| context.colliders[side].contact_skin()).sum();
        let Some(contacts) = context.rigid_mut() else { return };
        if skin > 0.0 {
            self.take_off_skin(&sides, contacts, skin);
        }
        let separation =
            || contacts.solver_contacts.iter().map(|it| it.dist).fold(f32::MAX, f32::min);
        let is_passing = sides.iter().any(|side| side.record.spec.one_way.is_some()) && {
            let blocked = self.one_way.get(pair) == OneWayState::Blocked;
            !is_solid(one_way_sides(&sides), *contacts.normal, separation(), blocked)
        };
        if is_passing || Collider::is_crushed(sides.map(|side| side.record), separation) {
            contacts.solver_contacts.clear();
        }
        move_speculative_anchors(&sides, *contacts.normal, contacts.solver_contacts);
        precess_anchors(&sides, *contacts.normal, contacts.solver_contacts, 0.5 * self.dt);
        rocking::shift_anchors(
            &sides,
            *contacts.normal,
            contacts.solver_contacts,
            [self.dt, self.substep],
        );
        let restitution = materials::apply(&self.rules, &sides, contacts, self.dt);
        self.correct_impact(pair, &sides, contacts, restitution);
        if sides.iter().all(|side| side.record.hidden_overlaps > 0) {
            self.overlaps.hide_depth(pair, contacts.solver_contacts);
        }
        locked_axes::project_onto_plane(&sides, contacts.solver_contacts);
        locked_axes::disable_trapped_points(&sides, *contacts.normal, contacts.solver_contacts);
    }
}

impl ContactHook {
    fn sides<'a>(
        &'a self,
        pair: [ColliderHandle; 2],
        bodies: &'a RigidBodySet,
        colliders: &ColliderSet,
    ) -> [Side<'a>; 2] {
        pair.map(|handle| Side::new(&self.colliders[handle], &colliders[handle], bodies))
    }

    /// Leaves the contacts that Rapier would have made without a `skin`.
    fn take_off_skin(
        &self,
        sides: &[Side<'_>; 2],
        contacts: &mut ModifiableManifold<'_>,
        skin: f32,
    ) {
        let normal = *contacts.normal;
        contacts.solver_contacts.retain_mut(|contact| {
            contact.dist += skin;
            let speed = self.approach(sides, contact, normal).speed.max(0.0);
            contact.dist - speed * self.dt < PREDICTION_DISTANCE
        });
    }

    /// The manifolds where the two come within `margin` of each other in this step, if the second
    /// moves by an `extra` translation.
    fn predict(&self, sides: &[Side<'_>; 2], extra: Vec3, margin: f32) -> Regions {
        let placed = sides.map(|side| Placed { shape: &side.record.spec.shape, pose: side.pose });
        let [one, other] =
            [0, 1].map(|it| predict_motion(sides[it].body, &placed[it], self.gravity, self.dt));
        let margin = margin + one.angular_bound + other.angular_bound;
        predict_regions(
            placed.each_ref(),
            [&[]; 2],
            other.translation - one.translation + extra,
            margin,
        )
    }

    fn correct_impact(
        &self,
        pair: [ColliderHandle; 2],
        sides: &[Side<'_>; 2],
        contacts: &mut ModifiableManifold<'_>,
        restitution: f32,
    ) {
        let pushed = contacts.manifold.points.iter().any(|point| point.data.impulse > 0.0);
        if pushed && restitution == 0.0 {
            return;
        }
        let normal = *contacts.normal;
        let approaches = contacts.solver_contacts.iter().map(|it| self.approach(sides, it, normal));
        let at_end = |approach: &Approach| self.separation_after(approach, self.dt);
        let Some(first) = approaches.min_by(|a, b| at_end(a).total_cmp(&at_end(b))) else { return };
        *contacts.restitution = self.effective_restitution(restitution, &first);
        // The manifold on a floor may lie on other pieces than this pair's.
        let misses = || !self.floors.contains(pair) && self.is_near_miss(sides, normal, &first);
        if !pushed && (self.hits_in_next_step(&first) || misses()) {
            contacts.solver_contacts.clear();
        } else if !pushed && at_end(&first) < 0.0 && first.speed > HOOK_SPEED {
            self.center_flat_landing(sides, normal, contacts.solver_contacts);
        }
    }

    fn approach(&self, sides: &[Side<'_>; 2], contact: &SolverContact, normal: Vec3) -> Approach {
        let velocity = sides[0].body.velocity_at_point(contact.anchor1)
            - sides[1].body.velocity_at_point(contact.anchor2);
        let [one, other] = sides.map(|side| free_acceleration(side.body, self.gravity));
        let (speed, acceleration) = (velocity.dot(normal), (one - other).dot(normal));
        Approach { separation: contact.dist, speed, acceleration }
    }

    /// In a time `t`, semi-implicit Euler substeps of length `h` cover `v t + a t (t + h) / 2`.
    fn separation_after(&self, approach: &Approach, time: f32) -> f32 {
        let mean_speed = approach.speed + 0.5 * approach.acceleration * (time + self.substep);
        approach.separation - time * mean_speed
    }

    /// Rapier starts to brake a substep before an impact. At the end of a step, that would split the
    /// impulse between two steps, or bounce the body off thin air.
    fn hits_in_next_step(&self, approach: &Approach) -> bool {
        self.separation_after(approach, self.dt) > 0.0
            && self.separation_after(approach, self.dt + self.substep) < 0.0
    }

    /// Whether a body crosses a speculative contact's plane and misses the collider: a ghost collision.
    fn is_near_miss(&self, sides: &[Side<'_>; 2], normal: Vec3, approach: &Approach) -> bool {
        // A corner may need both the body's fall and its spin to arrive.
        let by_spin =
            approach.speed - (sides[0].body.linvel() - sides[1].body.linvel()).dot(normal);
        approach.separation > MISS_DISTANCE
            && self.separation_after(approach, self.dt) <= 0.0
            && self.predict(sides, normal * (-by_spin.max(0.0) * self.dt), MISS_DISTANCE).is_empty()
    }

    /// Solved point by point, a body that lands flat leaves spinning or skips aside. So the first
    /// point moves to the middle, where it takes the whole impact.
    fn center_flat_landing(
        &self,
        sides: &[Side<'_>; 2],
        normal: Vec3,
        contacts: &mut [SolverContact],
    ) {
        let [first, _, ..] = *contacts else { return };
        let at_end = |it| self.separation_after(&self.approach(sides, it, normal), self.dt);
        let is_level = contacts.iter().all(|it| {
            (it.dist - first.dist).abs().max((at_end(it) - at_end(&first)).abs())
                < FLAT_LANDING_TOLERANCE
        });
        // Not the mean of the points, because Rapier may give one twice.
        let anchors = contacts.iter().map(|contact| contact.anchor1);
        let least = anchors.clone().fold(first.anchor1, Vec3::min);
        let middle = least.midpoint(anchors.fold(first.anchor1, Vec3::max));
        let is_centered = sides.iter().filter(|side| side.record.dynamic).all(|side| {
            (side.body.center_of_mass() - middle).cross(normal).length() < FLAT_LANDING_TOLERANCE
        });
        let middle = is_level.then(|| {
            if is_centered { Some(middle) } else { self.under_center(sides, normal, &first) }
        });
        if let Some(middle) = middle.flatten() {
            (contacts[0].anchor1, contacts[0].anchor2) = (middle, middle + normal * first.dist);
        }
    }

    /// The point level with `contact` that is under a body's centre of mass, if the body will meet
    /// a piece there. On a floor of tiles, no one manifold has its middle there.
    fn under_center(
        &self,
        sides: &[Side<'_>; 2],
        normal: Vec3,
        contact: &SolverContact,
    ) -> Option<Vec3> {
        let (own, down) = match sides.map(|side| side.record.dynamic) {
            [false, _] => (&sides[1], -normal),
            [_, false] => (&sides[0], normal),
            _ => return None,
        };
        let center = own.body.center_of_mass();
        let placed = Placed { shape: &own.record.spec.shape, pose: own.pose };
        let under = center + (contact.anchor1 - center).project_onto_normalized(normal);
        let level = under + normal * (0.5 * contact.dist);
        // For a wide separation, both anchors have been moved to the body.
        let lowest = if contact.dist > PREDICTION_DISTANCE {
            level
        } else {
            level - down * (0.5 * contact.dist)
        };
        closest_point(lowest, FLAT_LANDING_TOLERANCE, &placed)?;
        let velocity = own.body.linvel();
        let landing = lowest + velocity * (contact.dist / velocity.dot(down));
        self.pieces.read().is_near(landing, PREDICTION_DISTANCE).then_some(under)
    }

    /// The coefficient that, applied to the speed at the start of the step as Rapier does, gives
    /// back `restitution` of the speed at the surface.
    fn effective_restitution(&self, restitution: f32, approach: &Approach) -> f32 {
        // Positions follow a speed that is half a substep's acceleration ahead of the velocity.
        let lead = 0.5 * approach.acceleration * self.substep;
        let impact =
            impact_speed(approach.speed + lead, approach.acceleration, approach.separation);
        if approach.speed <= 0.0 || impact < self.bounce_threshold {
            return 0.0;
        }
        (restitution * (impact + lead) / approach.speed).max(0.0)
    }
}

fn one_way_sides(sides: &[Side<'_>; 2]) -> [OneWaySide; 2] {
    sides.map(|side| (side.record.spec.one_way, side.pose.rotation))
}

/// Moves the anchors that touch to where a body's [precession] takes them in this `time`.
fn precess_anchors(sides: &[Side<'_>; 2], normal: Vec3, contacts: &mut [SolverContact], time: f32) {
    let mut pairs = [[sides[1], sides[0]], *sides].into_iter().filter(|it| it[0].record.dynamic);
    let found = pairs.find_map(|[own, other]| {
        let placed = Placed { shape: &own.record.spec.shape, pose: own.pose };
        let spin = own.body.angvel() - other.body.angvel();
        let turn = precession::contact_turn(&placed, spin, normal, time)?;
        Some((own.body.center_of_mass(), math::rotation(turn)))
    });
    let Some((center, turn)) = found else { return };
    let touching = contacts.iter_mut().filter(|contact| contact.dist <= PREDICTION_DISTANCE);
    for anchor in touching.flat_map(|it| [&mut it.anchor1, &mut it.anchor2]) {
        *anchor = center + math::rotate(turn, *anchor - center);
    }
}

/// Rapier applies an impulse midway between the two anchors. Ahead of an impact that is far from
/// either body, and would spin them wildly. This moves it towards the lighter body.
fn move_speculative_anchors(sides: &[Side<'_>; 2], normal: Vec3, contacts: &mut [SolverContact]) {
    for contact in contacts.iter_mut().filter(|contact| contact.dist > 0.0) {
        let [first, second] =
            sides.map(|it| it.body.mass_properties().effective_inv_mass.max_element());
        let weight = if second > 0.0 { second / (first + second) } else { 0.0 };
        let mut apart = contact.anchor2 - contact.anchor1;
        if contact.dist <= PREDICTION_DISTANCE {
            // A grazing hit is still far ahead, along the surface.
            apart = apart.reject_from_normalized(normal);
        }
        let middle = contact.anchor1.midpoint(contact.anchor2) + apart * (weight - 0.5);
        let half_separation = normal * (0.5 * contact.dist);
        (contact.anchor1, contact.anchor2) = (middle - half_separation, middle + half_separation);
    }
}
