//! Collisions of a character with bodies that move, in which each keeps its mass.
//!
//! To the engine a character is kinematic, and so infinitely heavy. A hit that can be seen coming is
//! therefore resolved here before the step, and the engine never meets it. Any other is the
//! engine's, and after the step the body is given back the impulse that it should not have lost.

use glam::{DVec3, Vec3};
use physics_core::{ContactPoint, Material, Pair};
use smallvec::SmallVec;

use super::CharacterRecord;
use super::convoy::Convoy;
use super::move_and_slide::Mover;
use super::nearby::{Impact, NearbyColliders, Path, bounds_of};
use super::projection::{self, Row};
use super::pushing::{self, Effects, Push, can_be_pushed, inverse_mass};
use crate::types::Handle;
use crate::world::{FrontEnd, Store};
use crate::{BodyId, Contact};

/// The friction of a character's feet under a load from above.
const FOOT_FRICTION: f32 = 0.6;
/// A body that presses on a character gives it at most this much more speed in a step, in m/s.
const PRESSING_SPEED: f32 = 1.5;
/// Any body that is within this many skins of a character is resolved ahead of the engine.
const NEAR: f32 = 3.0;
/// The most walls that hold a character against a hit.
const MAX_WALLS: usize = 3;

type Rows = SmallVec<[Row; 4]>;

/// Resolves the hits on the character's way, as it drifts by `motion` and then walks at `walk`.
/// Returns the change of its velocity.
pub fn resolve_ahead(
    character: &CharacterRecord,
    mover: &mut Mover<'_>,
    (motion, walk): (Vec3, Vec3),
    effects: &mut Effects,
) -> Vec3 {
    let store = mover.nearby.store;
    let body = &store.bodies[character.body.dense()];
    let mass = body.spec.mass.mass;
    let (mut rows, mut hits) = (Rows::new(), SmallVec::<[_; 2]>::new());
    // Its drift lags behind a light floor that has just landed, but cannot take it into that.
    let held = character.support().map_or(Vec3::ZERO, |floor| {
        let surface = store.bodies[floor.body.dense()].velocity_at(floor.point);
        floor.normal * (surface - character.drift()).dot(floor.normal).max(0.0)
    });
    for impact in mover.nearby.impacts(&mover.path(motion, 1.0), can_be_pushed) {
        let (obstacle, normal) = (&mover.nearby.obstacles[impact.obstacle], impact.hit.normal);
        let (other, way) = (obstacle.body, (obstacle.travel, impact.fraction));
        let is_stopped_first =
            || other.is_dynamic() && pushing::is_obstructed(store, [other, body], way, normal, 0);
        let point = impact.hit.point - obstacle.travel.as_dvec3();
        let convoy = Convoy::new(store, [other, body], point, normal);
        let is_far = impact.hit.distance > NEAR * character.def.skin;
        if is_far
            && (pushing::is_thrown(mover, &impact) && convoy.mass() < mass || is_stopped_first())
        {
            mover.nearby.ignore(other.id, true);
            continue;
        }
        // Walking into a body is a push, which is resolved later. Walking away eases the hit.
        let own_speed = (character.drift() + held).dot(normal) + walk.dot(normal).max(0.0);
        let approach = obstacle.velocity_at(impact.hit.point, -normal).dot(normal) - own_speed;
        if approach > 0.0 && mover.as_ground(&impact.hit).is_none() {
            let least = approach
                + rebound(store, [&impact.hit.material, &impact.part.def.material], approach);
            rows.push(Row { normal, least, compliance: mass * convoy.inverse_mass() });
            hits.push((impact, convoy, approach));
        }
    }
    if hits.is_empty() {
        return Vec3::ZERO;
    }

    let change = solve(character, store, &rows, effects);
    for (row, (impact, convoy, approach)) in rows.iter().zip(hits) {
        let push = row.push(change);
        let impulse = row.normal * (mass * push);
        pushing::make_room(mover, (body, impact.obstacle), -row.normal, push * row.compliance);
        convoy.strike(-impulse, f32::MAX, effects);
        if push > 0.0 && store.bodies[impact.hit.body.dense()].is_dynamic() {
            effects.contacts.push(contact(&impact, impulse / store.dt, approach));
        }
    }
    change.as_vec3()
}

/// Corrects the engine's hits on the character in the step that has just been solved.
pub fn correct_engine(character: &mut CharacterRecord, front: &FrontEnd, effects: &mut Effects) {
    let (store, dt) = (&front.store, front.store.dt);
    let body = &store.bodies[character.body.dense()];
    let contacts = front.contacts.solved_on(store, body);
    let contacts = contacts.filter(|it| {
        it.force().dot(it.normal()) > 0.0 && !store.bodies[it.first.body.dense()].yields_to(body)
    });
    let contacts = SmallVec::<[Contact; 1]>::from_iter(contacts);
    if contacts.is_empty() {
        return;
    }
    let mass = body.spec.mass.mass;
    let (mut rows, convoys): (Rows, SmallVec<[_; 1]>) =
        contacts.iter().map(|it| engine_hit(store, it)).unzip();
    let mut hitters = SmallVec::<[BodyId; 4]>::from_iter(contacts.iter().map(|it| it.first.body));

    // Walls hold it, and what it is knocked into shares the hit.
    let (start, reach) = (body.state.pose.centered(), 2.0 * character.def.skin);
    let nearby =
        NearbyColliders::gather(store, body, &bounds_of(store, body, &start).grown(reach), 0.0);
    let mut bystanders = SmallVec::<[Impact<'_>; 2]>::new();
    for _ in 0..MAX_WALLS {
        let change = solve(character, store, &rows, &mut Effects::default()).as_vec3();
        let path = Path {
            start,
            motion: change.normalize_or_zero() * reach,
            time: 0.0,
            skin: 0.5 * reach,
        };
        let Some(&impact) = nearby.impacts(&path, |it| !hitters.contains(&it.body.id)).first()
        else {
            break;
        };
        let (obstacle, hit) = (&nearby.obstacles[impact.obstacle], impact.hit);
        let approach = (obstacle.velocity_at(hit.point, -hit.normal) - body.state.velocity.linear)
            .dot(hit.normal);
        let compliance = mass * inverse_mass(obstacle.body, hit.point, hit.normal);
        rows.push(Row { normal: hit.normal, least: approach.min(0.0), compliance });
        if can_be_pushed(obstacle) {
            hitters.push(hit.body);
        }
        bystanders.push(impact);
    }

    let change = solve(character, store, &rows, effects);
    for (row, Impact { hit, .. }) in rows[contacts.len()..].iter().zip(&bystanders) {
        let (sudden, steady) = (hit.normal * (-mass * row.push(change)), Vec3::ZERO);
        effects.pushes.push(Push { body: hit.body, point: hit.point, sudden, steady, wakes: true });
    }
    let mut friction = Vec3::ZERO;
    for ((row, contact), convoy) in rows.iter().zip(&contacts).zip(&convoys) {
        let (impulse, share) = (contact.force() * dt, row.push(change) / row.push(DVec3::ZERO));
        friction += impulse.reject_from_normalized(row.normal) * share;
        if (1.0 - share).abs() > 1e-4 {
            convoy.strike(impulse * (1.0 - share), row.least, effects);
            let pair = Pair::new(contact.first.collider.dense(), contact.second.collider.dense());
            effects.corrections.push((pair, share));
        }
    }
    if change != DVec3::ZERO {
        character.knock(store, change.as_vec3() + friction / mass);
    }
}

/// A hit that the engine has resolved, as it was before that.
fn engine_hit<'a>(store: &'a Store, contact: &Contact) -> (Row, Convoy<'a>) {
    let sides = [contact.first, contact.second];
    let [other, own] = sides.map(|it| &store.bodies[it.body.dense()]);
    let materials = sides.map(|it| &store.colliders[it.collider.dense()].def.material);
    let crate::Impact { point, normal, approach_speed, impulse, .. } = contact.impact(store.dt);
    let convoy =
        Convoy::new(store, [other, own], own.state.pose.position + point.as_dvec3(), normal);
    // An impulse that its mass does not explain came from a motor or a lever.
    let most = approach_speed + rebound(store, materials, approach_speed) + PRESSING_SPEED;
    let least = (impulse * convoy.inverse_mass()).min(most).max(1e-6);
    (Row { normal, least, compliance: own.spec.mass.mass * least / impulse }, convoy)
}

fn rebound(store: &Store, [one, other]: [&Material; 2], approach: f32) -> f32 {
    let bounces = approach >= store.backend.settings.bounce_threshold;
    if bounces { approach * one.restitution_with(other) } else { 0.0 }
}

/// The change of the character's velocity. Its feet hold it against a gentle or a steep push.
fn solve(character: &CharacterRecord, store: &Store, rows: &[Row], effects: &mut Effects) -> DVec3 {
    let body = &store.bodies[character.body.dense()];
    if character.support().is_none() {
        return projection::solve(rows);
    }
    let up = body.state.pose.transform_vector(Vec3::Y);
    let total = |change: DVec3| rows.iter().map(|it| it.normal * it.push(change)).sum::<Vec3>();
    let (held, traction) = (total(DVec3::ZERO), character.def.braking * store.dt);
    let load = -held.dot(up);
    let stands = character.knockback == Vec3::ZERO
        && held.reject_from_normalized(up).length() + (-load).max(0.0)
            <= traction + FOOT_FRICTION * load.max(0.0);
    let change = if stands {
        DVec3::ZERO
    } else {
        projection::solve(&Rows::from_iter(rows.iter().copied().chain([Row::rigid(up, 0.0)])))
    };
    pushing::brace(
        character,
        store,
        (total(change) - change.as_vec3()) * body.spec.mass.mass,
        effects,
    );
    change
}

fn contact(impact: &Impact<'_>, force: Vec3, approach_speed: f32) -> (Pair, (ContactPoint, DVec3)) {
    let mut point = ContactPoint::new(Vec3::ZERO, impact.hit.normal, 0.0);
    (point.force, point.approach_speed) = (force, approach_speed);
    let pair = Pair::new(impact.hit.collider.dense(), impact.part.id.dense());
    let point = if pair.first() == impact.hit.collider.dense() { point } else { point.flipped() };
    (pair, (point, impact.hit.point))
}
