//! Characters: kinematic bodies that find their own way through what is around them.
//!
//! Before each step a character works out by casts where it can get to, and its body is driven
//! there. So it moves the same on every engine.

mod def;
mod stride;
mod surroundings;

use std::sync::Arc;

use glam::{Quat, Vec3};
use physics_core::collide::{Placed, collide};
use physics_core::limits::MAX_SPEED;
use physics_core::{BodyKind, Error, Pose, SLEEP_SPEED, math};

pub use def::CharacterDef;

use crate::front::{Fitting, FrontEnd};
use crate::handle::Handle;
use crate::{BodyDef, BodyId, CharacterId, ColliderDef, ColliderId, QueryHit, check};
use stride::Stride;
use surroundings::Surroundings;

/// The most that a character's weight accelerates what it stands on, in m/s². A pebble would
/// shoot out from under it.
const MAX_TREAD: f32 = 100.0;

#[derive(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct CharacterRecord {
    pub id: CharacterId,
    pub body: BodyId,
    pub def: Arc<CharacterDef>,
    /// The colliders that crouching changes.
    parts: Vec<ColliderId>,
    pub wish: Wish,
    /// The velocity that it has besides its walking: none on the ground.
    pub flight: Vec3,
    pub crouching: bool,
    pub crushed: bool,
    pub ground: Option<QueryHit>,
    pub hits: Vec<QueryHit>,
    /// Where its last step ended. If it is elsewhere, the game has teleported it.
    arrival: Vec3,
    /// Whether it is known to overlap nothing that is fixed.
    clear: bool,
}

/// What the game wants of a character.
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Wish {
    pub walk: Vec3,
    pub crouch: bool,
    /// For the next step alone.
    pub launch: Option<Vec3>,
    pub rotation: Option<Quat>,
}

impl CharacterRecord {
    /// Its ground, if it is still at the `position` where it found that.
    pub fn footing(&self, position: Vec3) -> Option<QueryHit> {
        self.ground.filter(|_| self.arrival == position)
    }

    fn advance(&mut self, front: &mut FrontEnd) {
        let index = self.body.dense();
        let body = &front.bodies[index];
        if !body.enabled || body.spec.kind != BodyKind::Kinematic {
            (self.ground, self.flight, self.clear) = (None, Vec3::ZERO, false);
            self.hits.clear();
            return;
        }
        self.change_posture(front);
        let target = Stride::take(self, front);
        self.arrival = target.position;
        self.push(front);
        front.drive_now(index, target);
    }

    fn change_posture(&mut self, front: &mut FrontEnd) {
        if self.crouching == self.wish.crouch || self.def.crouched.is_empty() {
            return;
        }
        let forms = if self.wish.crouch { &self.def.crouched } else { &self.def.colliders };
        let body = &front.bodies[self.body.dense()];
        let fits = |form: &ColliderDef| {
            let placed = Placed { shape: &form.shape, pose: body.state.pose * form.pose() };
            let around = Surroundings::gather(front, body, &placed.bounds());
            let mut solids = around.met_by(form.filter).filter(|it| it.one_way.is_none());
            form.sensor || solids.all(|other| collide(&other.placed, &placed, 0.0).gap > -1e-3)
        };
        if !self.wish.crouch && !forms.iter().all(fits) {
            return;
        }
        for (&part, form) in self.parts.iter().zip(forms) {
            if front.colliders.get(part).is_some() {
                // The forms were checked when the character was added.
                let _ = front.edit_collider(part.dense(), |def| {
                    (def.shape, def.position) = (form.shape.clone(), form.position);
                    def.rotation = form.rotation;
                });
            }
        }
        self.crouching = self.wish.crouch;
    }

    /// Weighs on its ground, and brings what it walked into up to its own speed.
    fn push(&self, front: &mut FrontEnd) {
        let body = &front.bodies[self.body.dense()];
        let (gravity, up) =
            (front.gravity * body.spec.gravity_scale, body.state.pose.transform_vector(Vec3::Y));
        if let Some(ground) = self.ground.filter(|it| front.bodies[it.body.dense()].is_dynamic()) {
            let most = front.bodies[ground.body.dense()].spec.mass.mass * MAX_TREAD;
            let weight = (gravity * self.def.mass).clamp_length_max(most);
            front.press(ground.body.dense(), weight, ground.point);
            if !self.hits.is_empty() || self.wish.walk.length() >= SLEEP_SPEED {
                front.wake(ground.body.dense());
            }
        }
        let mut effort = self.def.push_force * front.dt;
        for hit in self.hits.iter().filter(|hit| self.ground.is_none_or(|it| it.body != hit.body)) {
            let other = &front.bodies[hit.body.dense()];
            let direction = -hit.normal.reject_from_normalized(up).normalize_or_zero();
            let lag = (self.wish.walk - other.state.velocity.linear).dot(direction);
            if other.is_dynamic() && lag > 0.0 {
                // Level with its centre of mass, so that a crate slides and does not topple.
                let point = hit.point + up * (other.center() - hit.point).dot(up);
                let lag =
                    lag - other.state.velocity.angular.cross(point - other.center()).dot(direction);
                let impulse = (lag / other.mobility(point, direction)).max(0.0).min(effort);
                effort -= impulse;
                front.press(hit.body.dense(), direction * (impulse / front.dt), point);
                front.wake(hit.body.dense());
            }
        }
    }
}

impl FrontEnd {
    /// Takes over a character that was saved, and trusts none of it.
    pub fn adopt_character(&mut self, mut saved: CharacterRecord) -> Result<(), Error> {
        let body = &self.bodies[self.bodies.resolve(saved.body)?];
        let def = Arc::new(CharacterDef::clone(&saved.def).checked()?);
        let Wish { walk, launch, rotation, .. } = &mut saved.wish;
        for velocity in [*walk, launch.unwrap_or_default(), saved.flight] {
            check::vector("character's velocity", velocity, MAX_SPEED)?;
        }
        *rotation = rotation.map(|it| check::rotation("rotation", it)).transpose()?;
        let (body, ground) = (body.id, self.adopt_hit(saved.ground)?);
        let id = self.characters.add(|id| CharacterRecord { id, body, def, ground, ..saved });
        self.fittings.add(body, Fitting::Character(id));
        Ok(())
    }

    pub fn add_character(&mut self, def: CharacterDef) -> Result<CharacterId, Error> {
        self.characters.check_room(1)?;
        let def = def.checked()?;
        def.crouched.iter().try_for_each(|form| self.check_collider(form.clone()).map(drop))?;
        let body = BodyDef::kinematic().colliders(def.colliders.clone()).user_data(def.user_data);
        let body =
            self.add_body(body.pose(Pose::new(def.position, def.rotation)).mass(def.mass))?;
        let id = self.characters.add(|id| CharacterRecord {
            id,
            body,
            arrival: def.position,
            def: Arc::new(def),
            parts: self.bodies[body.dense()].colliders.to_vec(),
            wish: Wish::default(),
            flight: Vec3::ZERO,
            crouching: false,
            crushed: false,
            ground: None,
            hits: Vec::new(),
            clear: false,
        });
        self.fittings.add(body, Fitting::Character(id));
        Ok(id)
    }

    pub fn remove_character(&mut self, id: CharacterId) -> Result<(), Error> {
        self.remove_body(self.characters[self.characters.resolve(id)?].body)
    }

    pub fn set_walk(&mut self, index: usize, velocity: Vec3) -> Result<(), Error> {
        self.characters[index].wish.walk = check::vector("velocity", velocity, MAX_SPEED)?;
        Ok(())
    }

    pub fn launch(&mut self, index: usize, velocity: Vec3) -> Result<(), Error> {
        self.characters[index].wish.launch = Some(check::vector("velocity", velocity, MAX_SPEED)?);
        Ok(())
    }

    /// A character's body goes where the character takes it, whatever its own velocity.
    pub fn launch_owner(&mut self, body: BodyId, velocity: Vec3) {
        for fitting in self.fittings.of(body) {
            if let Fitting::Character(id) = fitting {
                self.characters[id.dense()].wish.launch = Some(velocity);
            }
        }
    }

    pub fn jump(&mut self, index: usize, speed: f32) -> Result<(), Error> {
        check::range("speed", speed, 0.0, MAX_SPEED)?;
        let character = &mut self.characters[index];
        let Pose { position, rotation } = self.bodies[character.body.dense()].state.pose;
        if character.footing(position).is_some() {
            character.wish.launch = Some(math::rotate(rotation, Vec3::Y * speed));
        }
        Ok(())
    }

    pub fn turn_character(&mut self, index: usize, rotation: Quat) -> Result<(), Error> {
        self.characters[index].wish.rotation = Some(check::rotation("rotation", rotation)?);
        Ok(())
    }

    pub(crate) fn move_characters(&mut self) {
        let mut characters = self.characters.take();
        characters.iter_mut().for_each(|character| character.advance(self));
        self.characters = characters;
    }
}
