//! The kinematic character controller.
//!
//! Before each step a character finds by shape casts where it can get to, and its kinematic body is
//! driven there. So it moves the same on every engine.

mod def;
mod move_and_slide;
mod nearby;

use std::sync::Arc;

use glam::{Quat, Vec3};
use physics_core::collide::{Placed, collide};
use physics_core::limits::MAX_SPEED;
use physics_core::{BodyKind, Error, Pose, SLEEP_SPEED, math};

pub use def::CharacterDef;

use super::{Attached, System};
use crate::types::{Handle, check};
use crate::world::hash::StateHash;
use crate::world::{FrontEnd, Store, bodies, colliders};
use crate::{BodyDef, BodyId, CharacterId, ColliderDef, ColliderId, QueryHit};
use nearby::NearbyColliders;

/// The most that a character's weight accelerates what it stands on, in m/s². Without a bound, a
/// pebble would shoot out from under it.
const MAX_GROUND_ACCELERATION: f32 = 100.0;

#[derive(Clone)]
pub(crate) struct CharacterRecord {
    pub id: CharacterId,
    pub body: BodyId,
    pub def: Arc<CharacterDef>,
    /// The colliders that crouching changes.
    pub colliders: Vec<ColliderId>,
    pub input: Input,
    /// The velocity from jumping and falling, which is added to its walking. On the ground it is
    /// zero.
    pub air_velocity: Vec3,
    pub crouching: bool,
    pub crushed: bool,
    pub ground: Option<QueryHit>,
    pub hits: Vec<QueryHit>,
    /// Where its last step ended. If it is elsewhere, the game has teleported it.
    pub last_position: Vec3,
    /// Whether it is known to overlap nothing that is fixed.
    pub is_clear: bool,
}

/// What the game asks of a character. `launch` and `rotation` hold for the next step alone.
#[derive(Clone, Copy, Default)]
pub(crate) struct Input {
    pub walk: Vec3,
    pub crouch: bool,
    pub launch: Option<Vec3>,
    pub rotation: Option<Quat>,
}

impl CharacterRecord {
    /// Its ground, unless it has been teleported since it found that ground.
    pub fn ground(&self, store: &Store) -> Option<QueryHit> {
        let position = store.bodies[self.body.dense()].state.pose.position;
        self.ground.filter(|_| self.last_position == position)
    }

    pub fn jump(&mut self, store: &Store, speed: f32) -> Result<(), Error> {
        check::range("speed", speed, 0.0, MAX_SPEED)?;
        if self.ground(store).is_some() {
            let rotation = store.bodies[self.body.dense()].state.pose.rotation;
            self.input.launch = Some(math::rotate(rotation, Vec3::Y * speed));
        }
        Ok(())
    }

    fn step(&mut self, front: &mut FrontEnd) {
        let index = self.body.dense();
        let body = &front.store.bodies[index];
        if !body.enabled || body.spec.kind != BodyKind::Kinematic {
            (self.ground, self.air_velocity, self.is_clear) = (None, Vec3::ZERO, false);
            self.hits.clear();
            return;
        }
        self.crouch_or_stand(front);
        let target = move_and_slide::step(self, &front.store);
        self.last_position = target.position;
        self.push_bodies(front);
        front.kinematics.drive_to(&mut front.store, &front.contacts, index, target);
    }

    fn crouch_or_stand(&mut self, front: &mut FrontEnd) {
        if self.crouching == self.input.crouch || self.def.crouched.is_empty() {
            return;
        }
        let wanted = if self.input.crouch { &self.def.crouched } else { &self.def.colliders };
        let body = &front.store.bodies[self.body.dense()];
        let fits = |new: &ColliderDef| {
            let placed = Placed { shape: &new.shape, pose: body.state.pose * new.pose() };
            let nearby = NearbyColliders::gather(&front.store, body, &placed.bounds());
            let mut solids = nearby.passing(new.filter).filter(|it| it.one_way.is_none());
            new.sensor
                || solids.all(|other| collide(&other.placed, &placed, 0.0).separation > -1e-3)
        };
        if !self.input.crouch && !wanted.iter().all(fits) {
            return;
        }
        for (&collider, new) in self.colliders.iter().zip(wanted) {
            if front.store.colliders.get(collider).is_some() {
                // Both sets of shapes were checked when the character was added.
                let _ = colliders::edit(front, collider.dense(), |def| {
                    (def.shape, def.position) = (new.shape.clone(), new.position);
                    def.rotation = new.rotation;
                });
            }
        }
        self.crouching = self.input.crouch;
    }

    /// Puts its weight on its ground, and brings what it walked into up to its own speed.
    fn push_bodies(&self, FrontEnd { store, forces, .. }: &mut FrontEnd) {
        let body = &store.bodies[self.body.dense()];
        let gravity = store.gravity * body.spec.gravity_scale;
        let up = body.state.pose.transform_vector(Vec3::Y);
        if let Some(ground) = self.ground.filter(|it| store.bodies[it.body.dense()].is_dynamic()) {
            let most = store.bodies[ground.body.dense()].spec.mass.mass * MAX_GROUND_ACCELERATION;
            let weight = (gravity * self.def.mass).clamp_length_max(most);
            forces.add_at(store, ground.body.dense(), weight, ground.point);
            if !self.hits.is_empty() || self.input.walk.length() >= SLEEP_SPEED {
                store.wake(ground.body.dense());
            }
        }
        let mut impulse_left = self.def.push_force * store.dt;
        for hit in self.hits.iter().filter(|hit| self.ground.is_none_or(|it| it.body != hit.body)) {
            let other = &store.bodies[hit.body.dense()];
            let direction = -hit.normal.reject_from_normalized(up).normalize_or_zero();
            let lag = (self.input.walk - other.state.velocity.linear).dot(direction);
            if other.is_dynamic() && lag > 0.0 {
                // Level with its centre of mass, so that a crate slides and does not topple.
                let point = hit.point + up * (other.center() - hit.point).dot(up);
                let turning = other.state.velocity.angular.cross(point - other.center());
                let needed =
                    (lag - turning.dot(direction)) / other.inverse_effective_mass(point, direction);
                let impulse = needed.max(0.0).min(impulse_left);
                impulse_left -= impulse;
                forces.add_at(store, hit.body.dense(), direction * (impulse / store.dt), point);
                store.wake(hit.body.dense());
            }
        }
    }
}

pub(crate) type Characters = Attached<CharacterId, CharacterRecord>;

impl Characters {
    pub fn add(&mut self, front: &mut FrontEnd, def: CharacterDef) -> Result<CharacterId, Error> {
        self.records.check_room(1)?;
        let def = def.checked()?;
        for crouched in &def.crouched {
            drop(colliders::checked(&front.store, crouched.clone())?);
        }
        let body = BodyDef::kinematic().colliders(def.colliders.clone()).user_data(def.user_data);
        let body =
            bodies::add(front, body.pose(Pose::new(def.position, def.rotation)).mass(def.mass))?;
        Ok(self.attach(body, |id| CharacterRecord {
            id,
            body,
            last_position: def.position,
            def: Arc::new(def),
            colliders: front.store.bodies[body.dense()].colliders.to_vec(),
            input: Input::default(),
            air_velocity: Vec3::ZERO,
            crouching: false,
            crushed: false,
            ground: None,
            hits: Vec::new(),
            is_clear: false,
        }))
    }

    /// Adds a character from a save, and checks all of it.
    pub fn load(&mut self, store: &Store, mut saved: CharacterRecord) -> Result<(), Error> {
        let body = store.bodies[store.bodies.resolve(saved.body)?].id;
        let def = Arc::new(CharacterDef::clone(&saved.def).checked()?);
        let Input { walk, launch, rotation, .. } = &mut saved.input;
        for velocity in [*walk, launch.unwrap_or_default(), saved.air_velocity] {
            check::vector("character's velocity", velocity, MAX_SPEED)?;
        }
        *rotation = rotation.map(|it| check::rotation("rotation", it)).transpose()?;
        let ground = super::checked_ground(store, saved.ground)?;
        self.attach(body, |id| CharacterRecord { id, body, def, ground, ..saved });
        Ok(())
    }

    /// Launches the character whose body has been given a `velocity`. The body itself goes where
    /// the character takes it.
    pub fn launch_with(&mut self, body: BodyId, velocity: Vec3) {
        for id in smallvec::SmallVec::<[_; 1]>::from_iter(self.on(body)) {
            self.records[id.dense()].input.launch = Some(velocity);
        }
    }
}

impl System for Characters {
    fn name(&self) -> &'static str {
        "characters"
    }

    fn before_step(&mut self, front: &mut FrontEnd) {
        self.records.iter_mut().for_each(|character| character.step(front));
    }

    fn remove_body(&mut self, body: BodyId) {
        self.detach_all(body);
    }

    fn hash(&self, hash: &mut StateHash) {
        for character in self.records.iter() {
            hash.numbers(character.air_velocity.to_array());
            hash.words([character.crouching, character.ground.is_some()].map(u32::from));
        }
    }
}
