//! One character's step. First it drifts: with its ground, by gravity and from knocks, while all
//! else moves too. Then it walks, climbs or swims, among things as the step leaves them.

use glam::Vec3;
use physics_core::limits::MAX_SPEED;
use physics_core::{Aabb, DPose, Pose, SLEEP_SPEED, math};

use super::move_and_slide::{MAX_DEPENETRATIONS, Mover, Plane};
use super::nearby::{MIN_MOVE, NearbyColliders, bounds_of, end_pose, travel_of};
use super::pushing::{self, Effects, Pusher};
use super::swimming::Immersion;
use super::{CharacterRecord, arrival, climbing, collisions};
use crate::BodyId;
use crate::types::Handle;
use crate::types::Hit;
use crate::world::{BodyRecord, Gait, Store};

/// Bodies are looked for at least this much farther off, as they may come nearer, in m.
pub const MIN_APPROACH: f32 = 0.25;
/// A light body that it stands on can speed it up by this much, in m/s²...
const MAX_RIDE_ACCELERATION: f32 = 10.0;
/// ...with a force of at most its own mass times this. So a mat on a ship carries it, and a bead
/// that rolls under its feet does not.
const MAX_PASSED_ACCELERATION: f32 = 500.0;

/// Takes on the velocity of the ground. A light body does not carry the character at once.
pub fn follow_ground(character: &mut CharacterRecord, store: &Store, effects: &mut Effects) {
    let body = &store.bodies[character.body.dense()];
    let is_teleported = character.is_teleported(store);
    if is_teleported && character.support().is_some() {
        character.ride = Vec3::ZERO;
    }
    for support in [&mut character.ground, &mut character.hold] {
        *support = support.filter(|it| {
            let exists = store.colliders.get(it.collider).is_some();
            !is_teleported && exists && store.bodies[it.body.dense()].enabled
        });
    }
    let Some(support) = character.support() else { return };
    let platform = &store.bodies[support.body.dense()];
    // A small thing moves the character as the spot that it stands on moves.
    let point = support.point.lerp(body.state.pose.position, turning_share(platform, body).into());
    let end = end_pose(platform, store.dt);
    let travel = end.map_or(Vec3::ZERO, |end| travel_of(platform, &end, point));
    let belt = store.conveyor_velocity(&support);
    let (velocity, mut lag) = (travel / store.dt + belt, Vec3::ZERO);
    if platform.is_dynamic() {
        pushing::drag_on(
            body,
            platform,
            point,
            character.ride - belt - platform.velocity_at(point),
            effects,
        );
        let [mass, load] = [platform, body].map(|it| it.spec.mass.mass);
        let grip = MAX_RIDE_ACCELERATION.min(MAX_PASSED_ACCELERATION * mass / load);
        lag = (character.ride - velocity) * (load / (mass + load));
        lag -= lag.clamp_length_max(grip * store.dt);
    }
    character.ride = (velocity + lag).clamp_length_max(0.5 * MAX_SPEED);
}

/// Returns where the character gets to, and how it moved.
pub fn take(
    character: &mut CharacterRecord,
    store: &Store,
    effects: &mut Effects,
) -> (DPose, Gait) {
    let (def, body) = (character.def.clone(), &store.bodies[character.body.dense()]);
    let turned = character.input.rotation.take();
    let origin = body.state.pose.position;
    let start = Pose::new(Vec3::ZERO, turned.unwrap_or(body.state.pose.rotation));
    let (up, stood_on) = (start.transform_vector(Vec3::Y), character.ground);
    let bounds = bounds_of(store, body, &start);
    let water = character.input.water.map(|water| {
        let water = water.moved(character.input.water_origin - origin, store.gravity);
        Immersion::new(&water, store, &bounds)
    });

    let spin = ground_turn(character, store).project_onto_normalized(up);
    let braking = bear_on_ground(character, store, up, effects);
    let is_afloat = water.is_some_and(|it| it.floats()) && character.hold.is_none();
    character.ground = character.ground.filter(|_| !is_afloat);
    let motion = accelerate(character, store, water) + catch_up(character, store, up);
    character.swimming = character.support().is_none() && water.is_some_and(|it| it.swims());
    let level = character.input.walk.reject_from_normalized(up);
    let walk = match water {
        _ if character.hold.is_some() => character.input.walk,
        Some(water) if character.swimming => water.stroke(character.input.walk, store.dt),
        _ => level,
    };

    let run = (level + character.knockback).length() * store.dt;
    let drop = def.step_height.max(run * libm::tanf(def.max_slope));
    let reach = walk.length() * store.dt + motion.length() + 2.0 * def.skin + character.approach;
    let margin = Vec3::splat(reach) + up.abs() * drop;
    let bounds = Aabb::new(bounds.min - margin, bounds.max + margin);
    let mut mover =
        Mover::new(NearbyColliders::gather(store, body, &bounds, store.dt), &def, start);
    mover.frame_travel = character.ride * store.dt;

    let knocked = character.knockback.length_squared();
    let is_shoved = drift(character, &mut mover, (motion, walk), !is_afloat, effects);
    let drifted = mover.pose.position - start.position;
    // What pushes it along must not find it lagging behind.
    let is_pushed = !effects.contacts.is_empty() && character.knockback.length_squared() > knocked;
    let base = if is_pushed { drifted } else { mover.frame_travel };
    if spin != Vec3::ZERO {
        mover.pose.rotation = math::normalize(math::multiply(math::rotation(spin), start.rotation));
    }
    let is_unturned = mover.pose.rotation == body.state.pose.rotation;
    let was_clear = character.is_clear && is_unturned && !store.is_edited(body.id);
    mover.make_way();
    let rounds = mover.depenetrate(was_clear, character.ground.map(|it| it.body));
    let was_crushed = character.crushed;
    (character.is_clear, character.crushed) = (rounds == 0, rounds == MAX_DEPENETRATIONS);

    let before_walking = mover.pose.position;
    let mut pusher = Pusher::new(character, store, level, braking);
    let mut push = |mover: &mut Mover<'_>, way| pusher.clear_way(mover, way, effects);
    if character.hold.is_some() {
        climbing::climb(character, &mut mover, walk * store.dt, drop);
    } else if character.swimming {
        push(&mut mover, walk * store.dt);
        mover.slide(walk * store.dt, 0.0, false);
    } else {
        mover.walk(walk * store.dt, character.ground.as_ref(), push);
        mover.nearby.heed_unless_overlapping(&mover.pose);
        character.ground = character.ground.and_then(|_| mover.snap_to_ground(drop));
    }
    if was_crushed || character.crushed {
        // Casts do not stop it at a surface that it is stuck through.
        let way = mover.nearby.within_walls(&start, mover.pose.position - start.position);
        mover.pose.position = start.position + way;
    }
    climbing::grip(character, &mover);
    character.pace = pusher.pace();
    pushing::brace(character, store, -pusher.impulse, effects);
    if character.support().is_some() || character.crushed {
        character.air_velocity = Vec3::ZERO;
    }

    keep_new_hits(&mut mover, stood_on, character.ground);
    character.hits.clear();
    character.hits.extend(mover.hits.iter().map(|hit| hit.seen_from(store.origin)));
    character.skip = arrival::skip(&mover, body, start, base);
    let stride = (mover.pose.position - before_walking).reject_from_normalized(up) / store.dt;
    (
        DPose::at(origin, mover.pose),
        Gait { drift: character.drift(), stride, shove: is_shoved.then(|| drifted / store.dt) },
    )
}

/// How much farther its ground went in the last step than its velocity foretold. On a car in a
/// curve, that would add up to a creep.
fn catch_up(character: &mut CharacterRecord, store: &Store, up: Vec3) -> Vec3 {
    let (body, last) = (&store.bodies[character.body.dense()], character.forecast.take());
    let platform = character.support().map(|it| &store.bodies[it.body.dense()]);
    let platform = platform.filter(|it| it.is_dynamic() && turning_share(it, body) == 1.0);
    let Some((platform, end)) = platform.and_then(|it| Some((it, end_pose(it, store.dt)?))) else {
        return Vec3::ZERO;
    };
    let spot = platform.state.pose.inverse_transform_point(body.state.pose.position);
    character.forecast = Some((platform.id, spot, end.transform_point(spot)));
    let last = last.filter(|it| it.0 == platform.id && !store.is_edited(platform.id));
    let error = last.map_or(Vec3::ZERO, |(_, spot, expected)| {
        (platform.state.pose.transform_point(spot) - expected).as_vec3()
    });
    error.reject_from_normalized(up).clamp_length_max(MAX_RIDE_ACCELERATION * store.dt * store.dt)
}

/// How much of its turning `platform` passes on: all if it is as heavy as the character.
fn turning_share(platform: &BodyRecord, character: &BodyRecord) -> f32 {
    let [mass, load] = [platform, character].map(|body| body.spec.mass.mass);
    if platform.is_dynamic() { (mass / load).min(1.0) } else { 1.0 }
}

/// How far its ground turns it in this step.
fn ground_turn(character: &CharacterRecord, store: &Store) -> Vec3 {
    let turn = character.support().and_then(|support| {
        let [platform, body] = [support.body, character.body].map(|it| &store.bodies[it.dense()]);
        let (from, to) = (platform.state.pose.rotation, end_pose(platform, store.dt)?.rotation);
        let share = turning_share(platform, body);
        (from != to).then(|| math::turn(math::multiply(to, from.conjugate())) * share)
    });
    turn.unwrap_or_default()
}

/// Weighs on its ground, jumps from it or brakes on it. Returns the impulse of the braking.
fn bear_on_ground(
    character: &mut CharacterRecord,
    store: &Store,
    up: Vec3,
    effects: &mut Effects,
) -> f32 {
    let launch = character.input.launch.take();
    if let Some(support) = character.support() {
        let takeoff = if character.input.jumps { launch.unwrap_or_default().dot(up) } else { 0.0 };
        pushing::weigh_on(character, store, (&support, takeoff), effects);
        let is_restless = launch.is_some()
            || !character.hits.is_empty()
            || (character.input.walk + character.knockback).length() >= SLEEP_SPEED;
        effects.pushes.iter_mut().for_each(|weight| weight.wakes = is_restless);
    }
    character.input.jumps = false;
    if let Some(launch) = launch {
        (character.air_velocity, character.ground, character.hold) = (launch, None, None);
    }
    if character.support().is_none() || character.knockback == Vec3::ZERO {
        return 0.0;
    }
    // It resists with its whole strength if it walks against the knock.
    let body = &store.bodies[character.body.dense()];
    let (mass, (way, speed)) = (body.spec.mass.mass, character.knockback.normalize_and_length());
    let resists = character.input.walk.dot(way) < 0.0;
    // One that is held up does not brake against a push that takes it where it wants to go.
    if body.gait.as_ref().is_some_and(|it| (character.input.walk - it.stride).dot(way) > speed) {
        return 0.0;
    }
    let strength = if resists { character.def.push_force / mass } else { 0.0 };
    let slowing =
        character.knockback.clamp_length_max(character.def.braking.max(strength) * store.dt);
    character.knockback -= slowing;
    pushing::brace(character, store, slowing * mass, effects);
    slowing.length() * mass
}

/// Applies gravity and the water's drag off the ground, and returns its drift in this step.
fn accelerate(character: &mut CharacterRecord, store: &Store, water: Option<Immersion>) -> Vec3 {
    let before = character.drift();
    if character.support().is_none() {
        let body = &store.bodies[character.body.dense()];
        let gravity = store.gravity * body.spec.gravity_scale;
        let velocity =
            character.air_velocity + gravity * (store.dt * water.map_or(1.0, |it| it.weight()));
        character.air_velocity = velocity.clamp_length_max(0.5 * MAX_SPEED);
        water.inspect(|water| water.drag(character, store.dt));
        character.fall_speed = character.drift().dot(pushing::down(store, body));
    }
    before.midpoint(character.drift()) * store.dt
}

/// Moves by `motion` while all else moves too, and takes the hits on the way. Returns whether
/// something shoved it.
fn drift(
    character: &mut CharacterRecord,
    mover: &mut Mover<'_>,
    (motion, walk): (Vec3, Vec3),
    lands: bool,
    effects: &mut Effects,
) -> bool {
    let store = mover.nearby.store;
    if !character.def.immovable {
        let change = collisions::resolve_ahead(character, mover, (motion, walk), effects);
        character.knock(store, change);
    }
    let is_airborne = character.support().is_none();
    let landing = mover.slide(motion, 1.0, is_airborne && lands);
    let carried =
        |ground: Hit| Hit { point: ground.point + mover.frame_travel.as_dvec3(), ..ground };
    character.ground = character.ground.map(carried).or(landing);
    let shoves = |it: &Plane| {
        it.advance - motion.dot(it.normal).max(mover.frame_travel.dot(it.normal)) > MIN_MOVE
    };
    // A character that only walks into the room which this one has left does not count.
    let is_forced = |it: &&Plane| {
        store.bodies[it.body.dense()].gait.as_ref().is_none_or(|it| it.shove.is_some())
    };
    let is_shoved = mover.planes.iter().filter(is_forced).any(shoves);
    // Another character that it has hit makes room in its own turn.
    let is_spared =
        |body: BodyId| store.bodies[body.dense()].is_pushable() && !character.def.immovable;
    mover.planes.retain(|plane| !is_spared(plane.body));
    if mover.planes.is_empty() {
        return is_shoved;
    }
    let (before, dt) = (character.drift(), store.dt);
    // A wall takes from each part of the velocity no more than that part brought to it.
    let slow = |part: &mut Vec3| {
        for plane in mover.planes.iter().filter(|plane| !mover.is_floor(plane.normal)) {
            let closing = plane.advance / dt - before.dot(plane.normal);
            *part += plane.normal * closing.min(-part.dot(plane.normal)).max(0.0);
        }
    };
    slow(&mut character.knockback);
    character.knockback = character.knockback.reject_from_normalized(mover.up);
    if is_airborne {
        slow(&mut character.ride);
        let change = mover.clipped(before * dt, 1.0) / dt - character.drift();
        character.air_velocity =
            (character.air_velocity + change).clamp_length_max(0.5 * MAX_SPEED);
    }
    is_shoved
}

/// Keeps what the character ran into or landed on. Standing on the same thing is no hit.
fn keep_new_hits(mover: &mut Mover<'_>, before: Option<Hit>, after: Option<Hit>) {
    let mut hits = std::mem::take(&mut mover.hits);
    hits.extend(after.filter(|it| before.is_none_or(|old| old.body != it.body)));
    hits.retain(|hit| {
        !mover.is_floor(hit.normal) || before.is_none_or(|it| it.collider != hit.collider)
    });
    hits.dedup_by(|one, other| {
        one.collider == other.collider && one.normal.dot(other.normal) > 0.99
    });
    mover.hits = hits;
}
