//! The hits that can be seen coming, because two bodies will meet if they fly straight.

use std::collections::BTreeSet;

use glam::{DVec3, Vec3};
use physics_core::{ColliderIndex, ContactPoint, Pair};

use super::let_through;
use crate::ColliderId;
use crate::types::Handle;
use crate::world::sweep::{self, Forecast};
use crate::world::{BodyRecord, FrontEnd, Region, Store, motion};

/// Resolves the hits of the coming step, in the order in which they will happen.
pub fn resolve(front: &mut FrontEnd) {
    let Some(&(weakest, _)) = front.yielding.colliders.first() else { return };
    let pairs = candidates(&front.store, f32::from_bits(weakest)).into_iter();
    let mut hits =
        Vec::from_iter(pairs.filter_map(|it| Some((forecast(&front.store, it)?.time, it))));
    hits.sort_by(|one, other| one.0.total_cmp(&other.0));
    for (_, sides) in hits {
        // An earlier hit may have slowed either.
        if let Some(hit) = forecast(&front.store, sides)
            && !is_shielded(&front.store, sides, hit.time)
        {
            break_through(front, sides, &hit);
        }
    }
}

/// The colliders that can give way, each with one that may strike it harder than the `weakest` bears.
fn candidates(store: &Store, weakest: f32) -> BTreeSet<[ColliderIndex; 2]> {
    let moved = store.moved.iter().filter_map(|&id| store.bodies.get(id));
    let bodies = moved.chain(store.edited().map(|index| &store.bodies[index]));
    let speed = |body: &BodyRecord| body.state.velocity.linear.length();
    let bodies = Vec::from_iter(bodies.filter(|body| body.enabled && speed(body) > 0.0));
    let farthest = bodies.iter().map(|body| speed(body)).fold(0.0, f32::max) * store.dt;
    let mut found = BTreeSet::new();
    for body in bodies {
        let is_hard = body.is_dynamic() && body.spec.mass.mass * speed(body) > weakest;
        for own in body.colliders.iter().map(|id| id.dense()) {
            let is_weak = |side: ColliderIndex| store.colliders[side].def.gives_way_above.is_some();
            if is_hard {
                store.backend.colliders_in(&path(store, own).rounded(), &mut |other| {
                    found.extend(is_weak(other).then_some([other, own]));
                });
            }
            // What moves is not on the path of its striker yet, and so looks for that itself.
            if is_weak(own) {
                store.backend.movable_colliders_in(
                    &path(store, own).grown(farthest).rounded(),
                    &mut |other| {
                        found.extend(store.body_of(other).is_dynamic().then_some([own, other]));
                    },
                );
            }
        }
    }
    found
}

/// What a collider passes through in the step.
fn path(store: &Store, collider: ColliderIndex) -> Region {
    sweep::path(store, collider, store.body_of(collider).state.velocity.linear)
}

/// How the second collider will hit the first in this step, if it will.
fn forecast(store: &Store, sides: [ColliderIndex; 2]) -> Option<Forecast> {
    let [struck, striker] = sides.map(|side| store.body_of(side).state.velocity.linear);
    sweep::forecast(store, sides, striker - struck)
}

/// Whether the striker hits something else before this `time`.
fn is_shielded(store: &Store, [weak, own]: [ColliderIndex; 2], time: f32) -> bool {
    store.any_in(path(store, own), |other| {
        other != weak && forecast(store, [other, own]).is_some_and(|hit| hit.time < time)
    })
}

/// Has the first collider give way to the second, if it cannot stop that one's body.
fn break_through(front: &mut FrontEnd, sides @ [weak, own]: [ColliderIndex; 2], hit: &Forecast) {
    let (store, normal) = (&front.store, hit.normal);
    let (bodies, most) =
        (sides.map(|it| store.body_of(it)), store.colliders[weak].def.gives_way_above);
    let is_pushed = [0, 1]
        .map(|at| bodies[at].is_dynamic() && !bodies[at].spec.dominates(&bodies[1 - at].spec));
    let pushed = || (0..2).filter(move |&at| is_pushed[at]);
    let points = line_of_action(bodies, is_pushed, hit);
    let inverse_mass: f32 =
        pushed().map(|at| bodies[at].inverse_effective_mass(points[at], normal)).sum();
    let speed = (bodies[0].velocity_at(points[0]) - bodies[1].velocity_at(points[1])).dot(normal);
    // Only the engine knows whether a one-way collider blocks.
    let is_one_way = sides.iter().any(|&side| store.colliders[side].def.one_way.is_some());
    let Some(most) =
        most.filter(|most| !is_one_way && inverse_mass > 0.0 && speed > most * inverse_mass)
    else {
        return;
    };

    let (pair, mut contact) = (Pair::new(weak, own), ContactPoint::new(Vec3::ZERO, normal, 0.0));
    (contact.force, contact.approach_speed) = (normal * (most / store.dt), speed);
    let point = hit.points[0] + (bodies[0].state.velocity.linear * hit.time).as_dvec3();
    front
        .contacts
        .add_point(pair, (if pair.first() == weak { contact } else { contact.flipped() }, point));
    for at in pushed() {
        strike_later(front, sides[at], normal * [-most, most][at], (points[at], hit.time));
    }
    front.yielding.foreseen.push(sides);
    let_through(front, sides);
}

/// The point on each body at which the impulse acts. The corner that touches first says little, as the
/// rest of a body follows it through. So a striker is slowed at its centre of mass, as far as what it
/// strikes is too heavy to be spun by that.
fn line_of_action(bodies: [&BodyRecord; 2], is_pushed: [bool; 2], hit: &Forecast) -> [DVec3; 2] {
    let [struck, striker] = [0, 1].map(|at| f32::from(is_pushed[at]) / bodies[at].spec.mass.mass);
    let weight = if is_pushed[0] { striker / (struck + striker) } else { 1.0 };
    let offset = -bodies[1].arm_to(hit.points[1]) * weight;
    hit.points.map(|point| point + offset.as_dvec3())
}

/// Gives the body of a `collider` an impulse that is due only at `time`. A body in free flight is
/// moved so that it ends the step where it should, which also keeps the angular momentum.
fn strike_later(
    front: &mut FrontEnd,
    collider: ColliderIndex,
    impulse: Vec3,
    (point, time): (DVec3, f32),
) {
    let body = front.store.body_of(collider);
    let (index, before) = (body.id.dense(), body.state.velocity.linear);
    let touches = |id: &ColliderId| front.contacts.touching.partners(id.dense()).next().is_some();
    let is_free = body.joints.is_empty() && !body.colliders.iter().any(touches);
    // It eases the hit, and so is refused only for a body that is at the speed limit.
    let _ = motion::apply_impulse(front, index, impulse, Some(point));
    let state = front.store.bodies[index].state;
    if is_free {
        motion::place(front, index, state.pose.moved((before - state.velocity.linear) * time));
    }
}
