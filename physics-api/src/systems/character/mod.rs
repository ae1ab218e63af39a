//! The character controller.
//!
//! Before each step a character finds by shape casts where it can get to, and its kinematic body is
//! driven there. Its mass is accounted for here too. So it moves the same on every engine.

mod arrival;
mod climbing;
mod collisions;
mod convoy;
mod def;
mod move_and_slide;
mod nearby;
mod projection;
mod pushing;
mod record;
mod step;
mod swimming;

use std::sync::Arc;

use glam::{DVec3, Vec3};
use physics_core::limits::MAX_SPEED;
use physics_core::{Aabb, BodyKind, Error, Pose, Velocity};

pub use def::CharacterDef;
pub(crate) use record::{CharacterRecord, Input};

use super::{Attached, System};
use crate::types::{Handle, check};
use crate::world::hash::StateHash;
use crate::world::{BodyRecord, FrontEnd, Store, bodies, motion};
use crate::{BodyDef, BodyId, CharacterId};
use pushing::{Effects, Push};
use step::MIN_APPROACH;

pub(crate) type Characters = Attached<CharacterId, CharacterRecord>;

impl Characters {
    pub fn add(&mut self, front: &mut FrontEnd, def: CharacterDef) -> Result<CharacterId, Error> {
        self.records.check_room(1)?;
        let def = def.checked_for(&front.store)?;
        let body = BodyDef::kinematic().colliders(def.colliders.clone()).user_data(def.user_data);
        let body =
            bodies::add(front, body.pose(Pose::new(def.position, def.rotation)).mass(def.mass))?;
        front.store.bodies[body.dense()].gait = def.gait();
        Ok(self.attach(body, |id| CharacterRecord {
            id,
            body,
            last_position: front.store.bodies[body.dense()].state.pose.position,
            def: Arc::new(def),
            colliders: front.store.bodies[body.dense()].colliders.to_vec(),
            input: Input::default(),
            ride: Vec3::ZERO,
            air_velocity: Vec3::ZERO,
            knockback: Vec3::ZERO,
            pace: Vec3::ZERO,
            fall_speed: 0.0,
            crouching: false,
            crushed: false,
            swimming: false,
            ground: None,
            hold: None,
            hits: Vec::new(),
            is_clear: false,
            approach: 0.0,
            skip: Vec3::ZERO,
            forecast: None,
        }))
    }

    /// Adds a character from a save, and checks all of it.
    pub fn load(&mut self, store: &mut Store, mut saved: CharacterRecord) -> Result<(), Error> {
        let body = store.bodies[store.bodies.resolve(saved.body)?].id;
        let def = Arc::new(CharacterDef::clone(&saved.def).checked()?);
        let Input { walk, launch, rotation, water, water_origin, .. } = &mut saved.input;
        let velocities = [saved.ride, saved.air_velocity, saved.knockback, saved.pace];
        for velocity in velocities.into_iter().chain([*walk, launch.unwrap_or_default()]) {
            check::vector("character's velocity", velocity, 2.0 * MAX_SPEED)?;
        }
        check::force("character's fall_speed", saved.fall_speed.abs())?;
        *rotation = rotation.map(|it| check::rotation("rotation", it)).transpose()?;
        *water = water.map(|it| it.checked()).transpose()?;
        check::anywhere("water_origin", *water_origin)?;
        let ground = super::checked_ground(store, saved.ground)?;
        let hold = super::checked_ground(store, saved.hold)?;
        store.bodies[body.dense()].gait = def.gait();
        self.attach(body, |id| CharacterRecord { id, body, def, ground, hold, ..saved });
        Ok(())
    }

    /// Launches the character whose body has been given a `velocity`. The body itself goes where
    /// the character takes it.
    pub fn launch_with(&mut self, store: &Store, body: BodyId, velocity: Vec3) {
        if let Some(character) = self.of(body) {
            (character.input.launch, character.input.jumps) = (Some(velocity), false);
            character.knockback = Vec3::ZERO;
            if character.ground(store).is_none() {
                character.ride = Vec3::ZERO;
            }
        }
    }

    /// Knocks back the character whose body this is, if any, unless it is immovable.
    pub fn apply_impulse(&mut self, store: &Store, body: BodyId, impulse: Vec3) {
        let record = &store.bodies[body.dense()];
        if record.is_pushable()
            && is_active(record)
            && let Some(character) = self.of(body)
        {
            let change = impulse.as_dvec3() / f64::from(record.spec.mass.mass);
            character.knock(store, change.clamp_length_max(MAX_SPEED.into()).as_vec3());
        }
    }

    fn of(&mut self, body: BodyId) -> Option<&mut CharacterRecord> {
        let id = self.on(body).next()?;
        Some(&mut self.records[id.dense()])
    }

    /// Gives each character's body the velocity of its drift or its last shove, so that those which
    /// take their step before it see where it is going.
    fn announce_drifts(&mut self, store: &mut Store) {
        for character in self.records.iter_mut() {
            let body = &mut store.bodies[character.body.dense()];
            character.approach = MIN_APPROACH;
            if is_active(body) {
                let mut linear = character.drift();
                if let Some(gait) = &mut body.gait {
                    (gait.drift, linear) = (linear, gait.shove.unwrap_or(linear));
                }
                body.state.velocity = Velocity { linear, angular: Vec3::ZERO };
            } else {
                character.suspend();
            }
        }
    }

    /// Widens the search of the characters that a fast body may reach, if it could move them.
    fn expect_fast_bodies(&mut self, FrontEnd { store, kinematics, .. }: &FrontEnd) {
        let bodies = self.records.iter().map(|it| &store.bodies[it.body.dense()]);
        let (lightest, fastest) = bodies.fold((f32::MAX, 0.0_f32), |(mass, speed), body| {
            (mass.min(body.spec.mass.mass), speed.max(body.state.velocity.linear.length()))
        });
        let moved = store.moved.iter().filter_map(|&id| store.bodies.get(id));
        let moved = moved.chain(store.edited().map(|index| &store.bodies[index]));
        let heavy = moved.filter(|body| body.is_simulated() && body.spec.mass.mass >= lightest);
        for body in heavy.chain(kinematics.driven().map(|index| &store.bodies[index])) {
            let travel = body.spec.fastest_speed(&body.state.velocity) * store.dt;
            if travel > MIN_APPROACH && !body.is_pushable() {
                let reach = body.spec.bounding_radius + travel + fastest * store.dt + MIN_APPROACH;
                let bounds = Aabb::around(Vec3::ZERO, Vec3::splat(reach));
                store.backend.movable_colliders_in(&bounds.at(body.center()), &mut |index| {
                    let collider = &store.colliders[index];
                    if store.body_of(index).spec.kind == BodyKind::Kinematic
                        && store.placed(collider, body.center()).bounds().overlaps(&bounds)
                        && let Some(character) = self.of(collider.body)
                    {
                        character.approach = character.approach.max(travel);
                    }
                });
            }
        }
    }

    /// Lets `act` work on each active character in turn, and applies what it does to others.
    fn each(
        &mut self,
        front: &mut FrontEnd,
        act: impl Fn(&mut CharacterRecord, &mut FrontEnd, &mut Effects),
    ) {
        for index in self.records.slots() {
            let Some(character) = self.records.at(index) else { continue };
            if is_active(&front.store.bodies[character.body.dense()]) {
                let mut effects = Effects::default();
                act(character, front, &mut effects);
                effects.pushes.into_iter().for_each(|push| self.apply(front, push));
                effects
                    .contacts
                    .into_iter()
                    .for_each(|(pair, it)| front.contacts.add_point(pair, it));
                for (pair, share) in effects.corrections {
                    front.contacts.scale_force(&mut front.store, pair, share);
                }
            }
        }
    }

    fn apply(&mut self, front: &mut FrontEnd, Push { body, point, sudden, steady, wakes }: Push) {
        self.apply_impulse(&front.store, body, sudden + steady);
        if let Some(gait) = &mut front.store.bodies[body.dense()].gait
            && let Some(character) = self.of(body)
        {
            gait.drift = character.drift();
        }
        // It is refused only for a body that is near a limit already.
        let _ = motion::apply_impulse(front, body.dense(), sudden, Some(point));
        let force = steady / front.store.dt;
        front.forces.add_at(&mut front.store, body.dense(), force, point);
        if wakes {
            front.store.wake(body.dense());
        }
    }
}

impl System for Characters {
    fn name(&self) -> &'static str {
        "characters"
    }

    fn before_step(&mut self, front: &mut FrontEnd) {
        if self.records.count() == 0 {
            return;
        }
        // One character may be the ground of another.
        self.announce_drifts(&mut front.store);
        self.each(front, |character, front, effects| {
            step::follow_ground(character, &front.store, effects)
        });
        self.announce_drifts(&mut front.store);
        self.expect_fast_bodies(front);
        self.each(front, |character, front, effects| {
            character.crouch_or_stand(front);
            let (target, gait) = step::take(character, &front.store, effects);
            character.last_position = target.position;
            let index = character.body.dense();
            front.store.bodies[index].gait.iter_mut().for_each(|old| **old = gait);
            front.kinematics.drive_to(&mut front.store, &front.contacts, index, target);
            if character.skip != Vec3::ZERO {
                let mut velocity = front.store.bodies[index].state.velocity;
                velocity.linear =
                    (velocity.linear - character.skip / front.store.dt).clamp_length_max(MAX_SPEED);
                front.store.backend.set_velocity(index, velocity);
            }
        });
    }

    fn after_step(&mut self, front: &mut FrontEnd) {
        self.each(front, |character, front, effects| {
            arrival::settle(character, front);
            if !character.def.immovable {
                collisions::correct_engine(character, front, effects);
            }
        });
    }

    fn shift(&mut self, _: &Store, offset: DVec3) {
        for hit in self.records.iter_mut().flat_map(|character| &mut character.hits) {
            *hit = hit.at(offset).seen_from(DVec3::ZERO);
        }
    }

    fn follow_colliders(&mut self, store: &Store) {
        let supports = self.records.iter_mut().flat_map(|it| [&mut it.ground, &mut it.hold]);
        supports.flatten().for_each(|ground| super::follow_collider(store, ground));
    }

    fn remove_body(&mut self, body: BodyId) {
        self.detach_all(body);
    }

    fn hash(&self, hash: &mut StateHash) {
        for it in self.records.iter() {
            let velocities = [it.ride, it.air_velocity, it.knockback, it.pace];
            hash.numbers(velocities.iter().flat_map(Vec3::to_array).chain([it.fall_speed]));
            hash.words([it.crouching, it.ground.is_some(), it.hold.is_some()].map(u32::from));
        }
    }
}

fn is_active(body: &BodyRecord) -> bool {
    body.enabled && body.spec.kind == BodyKind::Kinematic
}
