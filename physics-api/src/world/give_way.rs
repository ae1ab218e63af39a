//! Colliders that give way above an impulse.
//!
//! No engine can be told to stop pushing in mid-hit. So a hit that can be seen coming is resolved here
//! before the step: the collider takes what it bears, and the engine never meets it. Any other hit is
//! the engine's, and after the step its island gets back the velocity that it should not have lost.

use std::collections::{BTreeMap, BTreeSet};

use educe::Educe;
use glam::{Quat, Vec3};
use physics_core::{
    Aabb, BodyIndex, ColliderIndex, ContactPoint, Face, Pair, Ray, Report, Reused, RuleSide,
    Velocity,
};

use super::queries::{Query, ShapeCast};
use super::{BodyRecord, ColliderRecord, FrontEnd, Store, contacts, motion, rules, sleep};
use crate::types::{Handle, Hit};
use crate::{ColliderDef, ContactEventKind, Ignore, Impact};

#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Yielding {
    /// The colliders that the backend has and that can give way, each after the bits of the impulse
    /// that it bears. So the weakest is first.
    colliders: Reused<BTreeSet<(u32, ColliderIndex)>>,
    /// Those that have given way ahead of the step that is under way, each with what struck it.
    #[cfg_attr(feature = "save", serde(skip))]
    foreseen: Vec<[ColliderIndex; 2]>,
    /// The velocities with which bodies began that step.
    #[cfg_attr(feature = "save", serde(skip))]
    start_velocities: Vec<(BodyIndex, Velocity)>,
}

impl Yielding {
    pub fn insert(&mut self, index: ColliderIndex, def: &ColliderDef) {
        self.colliders.extend(def.gives_way_above.map(|most| (most.abs().to_bits(), index)));
    }

    pub fn remove(&mut self, index: ColliderIndex, def: &ColliderDef) {
        def.gives_way_above.map(|most| self.colliders.remove(&(most.abs().to_bits(), index)));
    }

    /// Call it before the step's motions are written back.
    pub fn note_start_velocities(&mut self, store: &Store, report: &Report) {
        self.start_velocities.clear();
        let motions = if self.colliders.is_empty() { &[][..] } else { &report.motions };
        self.start_velocities
            .extend(motions.iter().map(|it| (it.body, store.bodies[it.body].state.velocity)));
    }
}

/// Resolves the hits that the bodies in flight will make in the coming step.
pub(super) fn resolve_ahead(front: &mut FrontEnd) {
    let Some(&(weakest, _)) = front.yielding.colliders.first() else { return };
    let store = &front.store;
    let bodies = store.moved.iter().filter_map(|&id| store.bodies.get(id));
    let bodies = bodies.chain(store.edited().map(|index| &store.bodies[index]));
    let is_hard = |body: &&BodyRecord| {
        body.is_simulated()
            && body.spec.mass.mass * body.state.velocity.linear.length() > f32::from_bits(weakest)
    };
    for index in BTreeSet::from_iter(bodies.filter(is_hard).map(|body| body.id.dense())) {
        while let Some((own, hit)) = next_hit(front, index)
            && break_through(front, own, &hit)
        {}
    }
}

/// The first thing in the way of a body in this step, if any of that can give way, and the body's
/// collider that hits it.
fn next_hit(front: &FrontEnd, index: BodyIndex) -> Option<(ColliderIndex, Hit)> {
    let (store, body) = (&front.store, &front.store.bodies[index]);
    let (direction, distance) = (body.state.velocity.linear * store.dt).normalize_and_length();
    let (mut is_any_near, center) = (false, body.center());
    let ball = Aabb::around(Vec3::ZERO, Vec3::splat(body.spec.bounding_radius));
    store.backend.colliders_in(&ball.swept(direction * distance).at(center), &mut |other| {
        is_any_near |= store.colliders[other].def.gives_way_above.is_some();
    });
    let colliders = body.colliders.iter().map(|id| &store.colliders[id.dense()]);
    let hits = colliders.filter(|own| is_any_near && !own.def.sensor).filter_map(|own| {
        let (pose, path) =
            (store.pose_of(own), Ray::new(Vec3::ZERO, direction).max_distance(distance));
        let meets = |other: &ColliderRecord| {
            let pair = Pair::new(own.id.dense(), other.id.dense());
            store.may_meet(pair) && !store.joint_forbids(store.bodies_of(pair))
        };
        let cast = ShapeCast::checked(&own.def.shape, pose.rotation, path).ok()?;
        let hit = Query::solids(front, pose.position, meets).first_hit(&cast)?;
        Some((own.id.dense(), hit.at(pose.position)))
    });
    hits.min_by(|(_, one), (_, other)| one.distance.total_cmp(&other.distance))
}

/// Has the collider of `hit` give way to the collider `own`, if it cannot stop that one's body.
fn break_through(front: &mut FrontEnd, own: ColliderIndex, hit: &Hit) -> bool {
    let (store, weak) = (&front.store, hit.collider.dense());
    let Some(most) = store.colliders[weak].def.gives_way_above else { return false };
    let [struck, striker] = [weak, own].map(|side| store.body_of(side));
    // The point as the striker has it now, before it has covered the distance.
    let point =
        hit.point - (striker.state.velocity.linear.normalize_or_zero() * hit.distance).as_dvec3();
    let speed = (struck.velocity_at(hit.point) - striker.velocity_at(point)).dot(hit.normal);
    let pushed = [(struck, striker, hit.point, -1.0), (striker, struck, point, 1.0)].map(
        |(body, other, at, sign)| (!body.spec.dominates(&other.spec)).then_some((body, at, sign)),
    );
    let inverse_mass: f32 = pushed
        .iter()
        .flatten()
        .map(|(body, at, _)| body.inverse_effective_mass(*at, hit.normal))
        .sum();
    let is_one_way = [weak, own].iter().any(|&side| store.colliders[side].def.one_way.is_some());
    if is_one_way || inverse_mass == 0.0 || speed <= most * inverse_mass {
        return false;
    }
    let pushes = pushed
        .map(|side| side.map(|(body, at, sign)| (body.id.dense(), at, hit.normal * (most * sign))));
    let (pair, mut contact) =
        (Pair::new(weak, own), ContactPoint::new(Vec3::ZERO, hit.normal, 0.0));
    (contact.force, contact.approach_speed) = (hit.normal * (most / store.dt), speed);
    front.contacts.add_point(
        pair,
        (if pair.first() == weak { contact } else { contact.flipped() }, hit.point),
    );
    for (body, at, impulse) in pushes.into_iter().flatten() {
        // It slows the hit, and so is refused only for a body that is at the speed limit.
        let _ = motion::apply_impulse(front, body, impulse, Some(at));
    }
    front.yielding.foreseen.push([weak, own]);
    let_through(front, [weak, own]);
    true
}

/// A collider that the engine has had bear too much from one body.
struct Overload {
    /// It, and the other collider that pressed hardest.
    sides: [ColliderIndex; 2],
    pairs: Vec<Pair>,
    /// What it bears, and what the engine gave it.
    impulses: [f32; 2],
}

/// Reports the foreseen hits, and corrects the engine's. Call it once the contacts are up to date.
pub(super) fn correct_engine(front: &mut FrontEnd) {
    while let Some(sides) = front.yielding.foreseen.pop() {
        report(front, sides);
    }
    if front.yielding.colliders.is_empty() {
        return;
    }
    let mut overloads = find_overloads(front);
    if !overloads.is_empty() {
        front.yielding.start_velocities.sort_unstable_by_key(|&(body, _)| body);
    }
    while let Some(first) = overloads.first() {
        let striker = |overload: &Overload| front.store.colliders[overload.sides[1]].body.dense();
        let island = sleep::island_of(front, striker(first));
        let (ours, rest): (Vec<_>, Vec<_>) =
            overloads.into_iter().partition(|it| island.contains(&striker(it)));
        let [borne, given] = [0, 1].map(|at| ours.iter().map(|it| it.impulses[at]).sum::<f32>());
        island.into_iter().for_each(|body| refund(front, body, borne / given));
        for Overload { sides, pairs, impulses } in &ours {
            pairs.iter().for_each(|&it| {
                front.contacts.scale_force(&mut front.store, it, impulses[0] / impulses[1])
            });
            report(front, *sides);
        }
        ours.iter().for_each(|overload| let_through(front, overload.sides));
        overloads = rest;
    }
}

fn find_overloads(front: &mut FrontEnd) -> Vec<Overload> {
    let FrontEnd { store, contacts, yielding, .. } = front;
    // Either list has every pair that matters, so the shorter is searched.
    let starts = if yielding.colliders.len() < store.moved.len() {
        Vec::from_iter(yielding.colliders.iter().map(|&(_, collider)| collider))
    } else {
        let ids = store.moved.iter().flat_map(|body| &store.bodies[body.dense()].colliders);
        Vec::from_iter(ids.map(|id| id.dense()))
    };
    let pairs = starts
        .into_iter()
        .flat_map(|own| contacts.touching.partners(own).flat_map(move |it| [[own, it], [it, own]]));
    let pairs = BTreeSet::from_iter(pairs.filter(|&[weak, own]| {
        let striker = store.body_of(own);
        store.colliders[weak].def.gives_way_above.is_some()
            && striker.is_simulated()
            && store.has_moved(striker.id)
            && store.may_meet(Pair::new(weak, own))
    }));
    let mut loads = BTreeMap::<_, Vec<_>>::new();
    for [weak, own] in pairs {
        let impact = contacts.impact(store, Pair::new(weak, own));
        loads.entry((weak, store.colliders[own].body)).or_default().push((own, impact));
    }
    let overloads = loads.into_iter().filter_map(|((weak, _), hits)| {
        let most = store.colliders[weak].def.gives_way_above?;
        let to_stop: f32 = hits
            .iter()
            .map(|(own, it)| it.impulse / (1.0 + restitution(store, [weak, *own], it)))
            .sum();
        let &(hardest, _) =
            hits.iter().max_by(|one, other| one.1.impulse.total_cmp(&other.1.impulse))?;
        (to_stop > most).then(|| Overload {
            sides: [weak, hardest],
            pairs: hits.iter().map(|&(own, _)| Pair::new(weak, own)).collect(),
            impulses: [most, hits.iter().map(|(_, impact)| impact.impulse).sum()],
        })
    });
    overloads.collect()
}

/// The restitution that the engine has applied in an `impact`.
fn restitution(store: &Store, sides: [ColliderIndex; 2], impact: &Impact) -> f32 {
    if impact.approach_speed < store.backend.settings.bounce_threshold {
        return 0.0;
    }
    let specs = sides.map(|side| store.colliders[side].spec());
    let faces = specs
        .each_ref()
        .map(|it| Face::new(it, Quat::IDENTITY, impact.material_index.unwrap_or(0)));
    store.rules.mix(faces).restitution
}

/// Leaves a body only a `share` of what the step's contacts and joints did to its velocity. The
/// result lies between two velocities that its joints allowed, so it tears nothing.
fn refund(front: &mut FrontEnd, index: BodyIndex, share: f32) {
    let starts = &front.yielding.start_velocities;
    let Ok(at) = starts.binary_search_by_key(&index, |&(body, _)| body) else { return };
    let (store, start) = (&front.store, starts[at].1);
    let fall = store.gravity * (store.bodies[index].spec.gravity_scale * store.dt);
    // It is refused only for a body that falls past the speed limit.
    let _ = motion::set_velocity(front, index, |end| Velocity {
        linear: (start.linear + fall).lerp(end.linear, share),
        angular: start.angular.lerp(end.angular, share),
    });
}

fn report(FrontEnd { store, contacts, .. }: &mut FrontEnd, [weak, own]: [ColliderIndex; 2]) {
    let pair = Pair::new(weak, own);
    if contacts.touching.contains(pair) {
        let kind =
            ContactEventKind::GaveWay(contacts.impact(store, pair), store.colliders[weak].id);
        contacts::report(store, pair, kind);
    }
}

fn let_through(front: &mut FrontEnd, [weak, own]: [ColliderIndex; 2]) {
    let striker = RuleSide::Body(front.store.colliders[own].body.dense());
    rules::change_ignore(front, [striker, RuleSide::Collider(weak)], Ignore::UntilParted);
}
