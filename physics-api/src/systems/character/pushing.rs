//! What a character does to the bodies that it walks into, and to those that it stands on.
//!
//! It walks at the speed that it is told, at once. But its momentum counts only as far as its push
//! force has had time to build it up, so it never gives a body more than a person could.

use glam::{DVec3, Vec3};
use physics_core::{ContactPoint, Pair};
use smallvec::SmallVec;

use super::CharacterRecord;
use super::move_and_slide::Mover;
use super::nearby::{Impact, NearbyColliders, Obstacle, Path, bounds_of};
use crate::BodyId;
use crate::types::Handle;
use crate::types::Hit;
use crate::world::{BodyRecord, Store};

/// A body that comes at a character faster than this has been thrown, in m/s.
const THROWN_SPEED: f32 = 0.5;
/// The feet drive what they stand on to at most this speed, in m/s. Without a bound, a pebble would
/// shoot out from under them.
const MAX_FOOT_SPEED: f32 = 1.6;
/// A surface stops a body that is pushed at it if their directions have at least this cosine.
const STOPPING_COSINE: f32 = 0.3;
/// How many bodies in a row are searched for one that cannot give way.
const MAX_ROW: usize = 3;

/// What one character does to other bodies in a step.
#[derive(Default)]
pub struct Effects {
    pub pushes: SmallVec<[Push; 2]>,
    /// The hits that it has resolved in place of the engine.
    pub contacts: SmallVec<[(Pair, (ContactPoint, DVec3)); 1]>,
    /// The engine's hits that it has corrected, with the share of the force that remains.
    pub corrections: SmallVec<[(Pair, f32); 1]>,
}

pub struct Push {
    pub body: BodyId,
    pub point: DVec3,
    /// The impulse that acts at once.
    pub sudden: Vec3,
    /// The impulse that is spread over the step. Friction or a floor can hold a body against it.
    pub steady: Vec3,
    pub wakes: bool,
}

/// The speed that a unit impulse gives a dynamic body or another character at `point`.
pub fn inverse_mass(body: &BodyRecord, point: DVec3, direction: Vec3) -> f32 {
    if body.is_pushable() {
        body.spec.mass.mass.recip()
    } else {
        body.inverse_effective_mass(point, direction)
    }
}

pub fn can_be_pushed(obstacle: &Obstacle<'_>) -> bool {
    obstacle.body.is_dynamic() || obstacle.body.is_pushable()
}

/// Whether a body comes flying. If it is light, the engine resolves that hit, at its time and with
/// its spin.
pub fn is_thrown(mover: &Mover<'_>, impact: &Impact<'_>) -> bool {
    let (obstacle, dt) = (&mover.nearby.obstacles[impact.obstacle], mover.nearby.store.dt);
    let approach = (obstacle.travel - mover.frame_travel).dot(impact.hit.normal) / dt;
    obstacle.body.is_dynamic() && approach > THROWN_SPEED && !mover.is_floor(impact.hit.normal)
}

/// Whether something stops `body` from going in `direction`, within a `fraction` of its `travel`.
pub fn is_obstructed(
    store: &Store,
    [body, character]: [&BodyRecord; 2],
    (travel, fraction): (Vec3, f32),
    direction: Vec3,
    place_in_row: usize,
) -> bool {
    let bounds = bounds_of(store, body, &body.state.pose.centered()).swept(travel).grown(1e-3);
    let nearby = NearbyColliders::gather(store, body, &bounds, store.dt);
    let path = Path { start: body.state.pose.centered(), motion: travel, time: 1.0, skin: 0.0 };
    let stops = |other: &BodyRecord| {
        !other.is_dynamic()
            || other.spec.mass.mass > 2.0 * body.spec.mass.mass
            || place_in_row + 1 < MAX_ROW
                && is_obstructed(
                    store,
                    [other, character],
                    (travel, fraction),
                    direction,
                    place_in_row + 1,
                )
    };
    nearby.impacts(&path, |other| other.body.id != character.id).iter().any(|impact| {
        impact.fraction < fraction
            && impact.hit.normal.dot(direction) < -STOPPING_COSINE
            && stops(nearby.obstacles[impact.obstacle].body)
    })
}

/// Notes that an obstacle has gained a `speed` in `direction`, and returns whether the character
/// can count on that to make room. Another character moves only in its own turn.
pub fn make_room(
    mover: &mut Mover<'_>,
    (character, obstacle): (&BodyRecord, usize),
    direction: Vec3,
    speed: f32,
) -> bool {
    let (store, Obstacle { body, travel, .. }) =
        (mover.nearby.store, &mover.nearby.obstacles[obstacle]);
    let (body, offset) = (*body, direction * (speed * store.dt));
    let travel = *travel + offset;
    let recedes = (travel - mover.frame_travel).dot(direction) > 0.0;
    let gives_way = body.is_dynamic()
        && speed > 0.0
        && !(recedes && is_obstructed(store, [body, character], (travel, 1.0), direction, 0));
    mover.nearby.speed_up(body.id, direction * speed, if gives_way { offset } else { Vec3::ZERO });
    gives_way
}

/// A character's strength for one step.
pub struct Pusher<'a> {
    body: &'a BodyRecord,
    ground: Option<BodyId>,
    /// Its velocity without walking.
    drift: Vec3,
    walk: Vec3,
    /// The part of its walking speed that has momentum.
    pace: f32,
    /// What is left of the impulse that its push force gives in this step.
    impulse_left: f32,
    pushed: SmallVec<[BodyId; 4]>,
    /// The sum of its pushes.
    pub impulse: Vec3,
}

impl<'a> Pusher<'a> {
    /// `braking` is the impulse that its feet have spent in this step already.
    pub fn new(character: &CharacterRecord, store: &'a Store, walk: Vec3, braking: f32) -> Self {
        Self {
            body: &store.bodies[character.body.dense()],
            ground: character.support().map(|it| it.body),
            drift: character.drift(),
            walk,
            pace: character.pace.dot(walk.normalize_or_zero()).max(0.0).min(walk.length()),
            impulse_left: (character.def.push_force * store.dt - braking).max(0.0),
            pushed: SmallVec::new(),
            impulse: Vec3::ZERO,
        }
    }

    /// Brings what is in the way of `motion` up to its own speed, as far as it can. Returns whether
    /// anything gave way.
    pub fn clear_way(
        &mut self,
        mover: &mut Mover<'_>,
        motion: Vec3,
        effects: &mut Effects,
    ) -> bool {
        let is_new = |it: &Obstacle<'_>| {
            can_be_pushed(it)
                && Some(it.body.id) != self.ground
                && !self.pushed.contains(&it.body.id)
        };
        let mut gave_way = false;
        for impact in mover.nearby.impacts(&mover.path(motion, 0.0), is_new) {
            let other = mover.nearby.obstacles[impact.obstacle].body;
            if other.spec.mass.mass < self.body.spec.mass.mass && is_thrown(mover, &impact) {
                mover.nearby.ignore(impact.hit.body, true);
                gave_way = true;
            } else if !mover.is_floor(impact.hit.normal) {
                self.pushed.push(impact.hit.body);
                gave_way |= self.push(mover, &impact, effects);
            }
        }
        gave_way
    }

    /// Its pace after this step, in which the force that it did not need has sped it up.
    pub fn pace(&self) -> Vec3 {
        let pace = self.pace + self.impulse_left / self.body.spec.mass.mass;
        self.walk.clamp_length_max(pace)
    }

    fn push(&mut self, mover: &mut Mover<'_>, impact: &Impact<'_>, effects: &mut Effects) -> bool {
        let (store, obstacle) = (mover.nearby.store, &mover.nearby.obstacles[impact.obstacle]);
        let (other, mass) = (obstacle.body, self.body.spec.mass.mass);
        let direction = mover.inward(impact.hit.normal);
        // Level with its centre of mass, so that a crate slides and does not topple.
        let touched = impact.hit.point - obstacle.travel.as_dvec3();
        let point = touched - (mover.up * other.arm_to(touched).dot(mover.up)).as_dvec3();
        let inverse_mass = inverse_mass(other, point, direction);
        let oncoming = other.gait.as_ref().map_or(0.0, |it| it.stride.dot(direction).min(0.0));
        let lead = (obstacle.velocity_at(point + obstacle.travel.as_dvec3(), direction)
            - self.drift)
            .dot(direction)
            + oncoming;
        let lag = self.walk.dot(direction) - lead;
        if lag <= 0.0 || inverse_mass == 0.0 {
            return false;
        }
        let cosine = self.walk.normalize_or_zero().dot(direction);
        let bump = (self.pace * cosine - lead.max(0.0)).max(0.0) / (inverse_mass + mass.recip());
        // A little more than is needed, so that the character does not catch up within the step.
        let lag = lag + store.gravity.length() * store.dt;
        let shove = (lag / inverse_mass - bump).max(0.0).min(self.impulse_left);
        self.pace -= bump * cosine / mass;
        self.impulse_left -= shove;
        self.impulse += direction * (bump + shove);

        let steady = shove.min(store.gravity.length() * store.dt / inverse_mass);
        let sudden = bump + shove - steady;
        let speed = (sudden + 0.5 * steady) * inverse_mass;
        let gives_way = make_room(mover, (self.body, impact.obstacle), direction, speed);
        let sudden = if gives_way { sudden } else { 0.0 };
        let [sudden, steady] = [sudden, bump + shove - sudden].map(|it| direction * it);
        effects.pushes.push(Push { body: other.id, point, sudden, steady, wakes: true });
        gives_way
    }
}

/// Puts the character's weight and inertia on its `support`, with the impulse of a jump at
/// `takeoff` m/s.
///
/// The character sinks at a speed of its own, and collides with the support in each step. On a body
/// that lies on something, that speed grows until the impulse is its weight. With a body that
/// falls, it falls and weighs nothing.
pub fn weigh_on(
    character: &mut CharacterRecord,
    store: &Store,
    (support, takeoff): (&Hit, f32),
    effects: &mut Effects,
) {
    let [body, ground] = [character.body, support.body].map(|it| &store.bodies[it.dense()]);
    let gravity = store.gravity * body.spec.gravity_scale;
    let down = down(store, body);
    if !ground.is_dynamic() {
        character.fall_speed = character.ride.dot(down);
        return;
    }
    let (mass, ground_speed) = (body.spec.mass.mass, ground.velocity_at(support.point).dot(down));
    let fall_speed = character.fall_speed + gravity.length() * store.dt;
    let inverse_mass = ground.inverse_effective_mass(support.point, down);
    let impulse = (fall_speed - ground_speed + takeoff).max(0.0) / (inverse_mass + mass.recip());
    character.fall_speed = (fall_speed - impulse / mass).min(ground_speed + MAX_FOOT_SPEED);
    effects.pushes.push(Push {
        body: ground.id,
        point: support.point,
        sudden: Vec3::ZERO,
        steady: down * impulse,
        wakes: false,
    });
}

/// Drags the ground along, as the feet take on its velocity and so lose their `slip` on it.
pub fn drag_on(
    body: &BodyRecord,
    ground: &BodyRecord,
    point: DVec3,
    slip: Vec3,
    effects: &mut Effects,
) {
    let slip = slip.reject_from_normalized(body.state.pose.transform_vector(Vec3::Y));
    let inverse_mass = ground.inverse_effective_mass(point, slip.normalize_or_zero());
    let steady = slip / (inverse_mass + body.spec.mass.mass.recip());
    effects.pushes.push(Push { body: ground.id, point, sudden: Vec3::ZERO, steady, wakes: false });
}

/// The way that a character's weight acts.
pub fn down(store: &Store, body: &BodyRecord) -> Vec3 {
    let gravity = store.gravity * body.spec.gravity_scale;
    gravity.normalize_or(body.state.pose.transform_vector(Vec3::NEG_Y))
}

/// Passes the reaction of a push or of braking through the feet to a dynamic ground.
pub fn brace(character: &CharacterRecord, store: &Store, impulse: Vec3, effects: &mut Effects) {
    let Some(support) = character.support().filter(|_| impulse != Vec3::ZERO) else { return };
    let (ground, direction) = (&store.bodies[support.body.dense()], impulse.normalize_or_zero());
    if ground.is_dynamic() {
        let slip = (ground.velocity_at(support.point) - character.ride).dot(direction);
        let inverse_mass = ground.inverse_effective_mass(support.point, direction);
        let most = (MAX_FOOT_SPEED - slip.max(0.0)).max(0.0) / inverse_mass.max(f32::MIN_POSITIVE);
        effects.pushes.push(Push {
            body: ground.id,
            point: support.point,
            sudden: Vec3::ZERO,
            steady: direction * impulse.length().min(most),
            wakes: false,
        });
    }
}
