//! A character's state, and the game's calls on it.

use std::sync::Arc;

use educe::Educe;
use glam::{DVec3, Quat, Vec3};
use physics_core::collide::{Placed, collide};
use physics_core::limits::MAX_SPEED;
use physics_core::{Error, math};

use super::CharacterDef;
use super::nearby::NearbyColliders;
use crate::types::{Handle, Hit, check};
use crate::world::{FrontEnd, Store, bodies, colliders, reshaping};
use crate::{BodyId, Buoyancy, CharacterId, ColliderDef, ColliderId, QueryHit};

/// A knock lifts a character off its ground from this upward speed, in m/s.
const LIFT_OFF_SPEED: f32 = 0.5;

/// Its velocity is the sum of its walking, `ride`, `air_velocity` and `knockback`.
#[derive(Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct CharacterRecord {
    pub id: CharacterId,
    pub body: BodyId,
    pub def: Arc<CharacterDef>,
    /// The colliders that crouching changes.
    pub colliders: Vec<ColliderId>,
    pub input: Input,
    /// The velocity that its ground gives it. In the air it keeps the last.
    pub ride: Vec3,
    /// The velocity from jumping and falling. On the ground it is zero.
    pub air_velocity: Vec3,
    /// The level velocity from hits, which its feet brake.
    pub knockback: Vec3,
    /// The part of its walking velocity that has momentum.
    pub pace: Vec3,
    /// The speed at which its mass sinks onto what it stands on.
    pub fall_speed: f32,
    pub crouching: bool,
    pub crushed: bool,
    pub swimming: bool,
    pub ground: Option<Hit>,
    /// What it climbs on.
    pub hold: Option<Hit>,
    /// What it has hit, as the game sees it.
    pub hits: Vec<QueryHit>,
    /// Where its last step ended. If it is elsewhere, the game has teleported it.
    pub last_position: DVec3,
    /// Whether it is known to overlap nothing that is fixed.
    pub is_clear: bool,
    /// The farthest that a body may come at it from in the step that is under way.
    pub approach: f32,
    /// The part of that step's way that the engine does not take it.
    pub skip: Vec3,
    /// A spot of its dynamic ground, in that body's space, and where it expected that spot to go.
    pub forecast: Option<(BodyId, Vec3, DVec3)>,
}

/// What the game asks of a character. `launch`, `jumps` and `rotation` hold for the next step alone.
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Input {
    pub walk: Vec3,
    pub crouch: bool,
    pub climb: bool,
    pub water: Option<Buoyancy>,
    /// The game's origin when it set the water.
    pub water_origin: DVec3,
    pub launch: Option<Vec3>,
    /// Whether the launch pushes off from its ground.
    pub jumps: bool,
    pub rotation: Option<Quat>,
}

impl CharacterRecord {
    /// Its ground, unless it has been teleported since it found that ground.
    pub fn ground(&self, store: &Store) -> Option<Hit> {
        self.ground.filter(|_| !self.is_teleported(store))
    }

    /// Likewise, what it climbs on.
    pub fn hold(&self, store: &Store) -> Option<Hit> {
        self.hold.filter(|_| !self.is_teleported(store))
    }

    pub fn can_jump(&self, store: &Store) -> bool {
        (self.support().is_some() || self.swimming) && !self.is_teleported(store)
    }

    pub fn jump(&mut self, store: &Store, speed: f32) -> Result<(), Error> {
        check::range("speed", speed, 0.0, MAX_SPEED)?;
        if self.can_jump(store) {
            let rotation = store.bodies[self.body.dense()].state.pose.rotation;
            self.input.launch = Some(math::rotate(rotation, Vec3::Y * speed));
            self.input.jumps = true;
        }
        Ok(())
    }

    /// Adds `change` to its velocity. On the ground, a slight rise or any fall is lost.
    pub fn knock(&mut self, store: &Store, change: Vec3) {
        let up = store.bodies[self.body.dense()].state.pose.transform_vector(Vec3::Y);
        let rise = change.dot(up);
        self.knockback = (self.knockback + (change - up * rise)).clamp_length_max(0.5 * MAX_SPEED);
        if rise > LIFT_OFF_SPEED {
            (self.ground, self.hold) = (None, None);
        }
        if self.support().is_none() {
            self.air_velocity = (self.air_velocity + up * rise).clamp_length_max(0.5 * MAX_SPEED);
        }
    }

    /// Replaces its settings and its colliders, or changes nothing.
    pub fn set_def(&mut self, front: &mut FrontEnd, def: CharacterDef) -> Result<(), Error> {
        let def = def.checked_for(&front.store)?;
        let mut own = self.colliders.clone();
        own.retain(|&id| front.store.colliders.get(id).is_some());
        front.store.colliders.check_room(def.colliders.len().saturating_sub(own.len()))?;

        let index = self.body.dense();
        bodies::edit(front, index, |_, mass| mass.mass = Some(def.mass))?;
        self.crouching &= !def.crouched.is_empty();
        for (place, mut new) in def.colliders.iter().cloned().enumerate() {
            if self.crouching {
                reshape(&mut new, &def.crouched[place]);
            }
            match own.get(place) {
                Some(id) => colliders::edit(front, id.dense(), |old| *old = new)?,
                None => own.push(colliders::add(front, self.body, new)?),
            }
        }
        own.drain(def.colliders.len()..).try_for_each(|id| colliders::remove(front, id))?;
        let body = &mut front.store.bodies[index];
        (body.user_data, body.gait) = (def.user_data, def.gait());
        (self.colliders, self.def) = (own, Arc::new(def));
        Ok(())
    }

    /// What carries it.
    pub(super) fn support(&self) -> Option<Hit> {
        self.hold.or(self.ground)
    }

    /// Its velocity without walking.
    pub(super) fn drift(&self) -> Vec3 {
        self.ride + self.air_velocity + self.knockback
    }

    pub(super) fn is_teleported(&self, store: &Store) -> bool {
        self.last_position != store.bodies[self.body.dense()].state.pose.position
    }

    /// Forgets its motion, while its body is disabled or of another kind.
    pub(super) fn suspend(&mut self) {
        [self.ride, self.air_velocity, self.knockback, self.pace] = [Vec3::ZERO; 4];
        (self.ground, self.hold, self.swimming, self.is_clear) = (None, None, false, false);
        self.hits.clear();
    }

    pub(super) fn crouch_or_stand(&mut self, front: &mut FrontEnd) {
        if self.crouching == self.input.crouch || self.def.crouched.is_empty() {
            return;
        }
        let wanted = if self.input.crouch { &self.def.crouched } else { &self.def.colliders };
        let body = &front.store.bodies[self.body.dense()];
        let fits = |new: &ColliderDef| {
            let placed =
                Placed { shape: &new.shape, pose: body.state.pose.centered() * new.pose() };
            let nearby = NearbyColliders::gather(&front.store, body, &placed.bounds(), 0.0);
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
                let _ = colliders::edit(front, collider.dense(), |def| reshape(def, new));
            }
        }
        reshaping::finish(front, self.body.dense());
        self.crouching = self.input.crouch;
    }
}

fn reshape(collider: &mut ColliderDef, form: &ColliderDef) {
    collider.shape = form.shape.clone();
    (collider.position, collider.rotation) = (form.position, form.rotation);
}
