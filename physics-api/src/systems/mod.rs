//! Systems: what acts on bodies from above the front end, through forces and kinematic targets.
//!
//! They never touch a solver, so they behave the same on every engine.

pub(crate) mod action;
mod attached;
pub(crate) mod character;
pub(crate) mod vehicle;

use glam::{DVec3, Vec3};
use physics_core::{BodyIndex, Error, Stopwatch, limits};

pub(crate) use attached::Attached;

use crate::types::{Hit, WorldTag, check};
use crate::world::hash::StateHash;
use crate::world::terrain::{Footing, StandingWheel};
use crate::world::{BodyRecord, FrontEnd, Store, motion, sleep, splitting};
use crate::{BodyId, ColliderId, Explosion};

trait System {
    /// Its stage in a [profile](crate::World::profile).
    fn name(&self) -> &'static str;

    /// Acts for the step that the backend is about to take.
    fn before_step(&mut self, front: &mut FrontEnd);

    /// Corrects what the backend did, before the game sees it.
    fn after_step(&mut self, _: &mut FrontEnd) {}

    /// Drops what it has on a body that is gone.
    fn remove_body(&mut self, body: BodyId);

    /// Notes that colliders have moved to other bodies.
    fn follow_colliders(&mut self, _: &Store) {}

    /// Notes that the game's origin has moved, so that all points seem to have moved by `offset`.
    fn shift(&mut self, _: &Store, _offset: DVec3) {}

    /// Adds the state that it carries from step to step.
    fn hash(&self, _: &mut StateHash) {}
}

macro_rules! systems {
    ($($name:ident: $system:ty,)*) => {
        #[derive(educe::Educe)]
        #[educe(Clone)]
        #[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
        pub(crate) struct Systems {
            $(pub $name: $system,)*
        }

        impl Systems {
            pub fn new(tag: WorldTag) -> Self {
                Self { $($name: <$system>::new(tag),)* }
            }

            fn each(&self) -> impl DoubleEndedIterator<Item = &dyn System> {
                [$(&self.$name as &dyn System),*].into_iter()
            }

            fn each_mut(&mut self) -> impl Iterator<Item = &mut dyn System> {
                [$(&mut self.$name as &mut dyn System),*].into_iter()
            }
        }
    };
}

// In the order in which they act. Vehicles come last, because their solver needs all other forces
// on the chassis.
systems! {
    actions: action::Actions,
    characters: character::Characters,
    vehicles: vehicle::Vehicles,
}

impl Footing for Systems {
    fn stands(&self, body: &BodyRecord) -> bool {
        body.is_dynamic() || self.characters.on(body.id).next().is_some()
    }

    fn wheels(&self, store: &Store) -> Vec<StandingWheel> {
        self.vehicles.records.iter().flat_map(|it| it.standing_wheels(store)).collect()
    }
}

impl Systems {
    pub fn before_step(&mut self, front: &mut FrontEnd, stopwatch: &mut Stopwatch) {
        for system in self.each_mut() {
            system.before_step(front);
            stopwatch.lap(system.name());
        }
    }

    pub fn after_step(&mut self, front: &mut FrontEnd) {
        self.each_mut().for_each(|system| system.after_step(front));
    }

    /// Moves the game's origin, and the points that are kept for the game to read.
    pub fn set_origin(&mut self, store: &mut Store, origin: DVec3) {
        let offset = std::mem::replace(&mut store.origin, origin) - origin;
        store.events.published.shift(offset);
        store.events.pending.shift(offset);
        self.each_mut().for_each(|system| system.shift(store, offset));
    }

    /// Puts a body to sleep with its island.
    pub fn put_to_sleep(&mut self, front: &mut FrontEnd, body: BodyIndex) {
        for body in sleep::put_to_sleep(front, body) {
            self.vehicles.park(front, front.store.bodies[body].id);
        }
    }

    /// Strikes a dynamic body or a character. Without a `point`, that is at its centre of mass.
    pub fn apply_impulse(
        &mut self,
        front: &mut FrontEnd,
        body: BodyIndex,
        impulse: Vec3,
        point: Option<DVec3>,
    ) -> Result<(), Error> {
        motion::apply_impulse(front, body, impulse, point)?;
        self.characters.apply_impulse(&front.store, front.store.bodies[body].id, impulse);
        Ok(())
    }

    pub fn explode(&mut self, front: &mut FrontEnd, blast: Explosion) -> Result<(), Error> {
        for (body, impulse, point) in blast.impulses(front)? {
            // It is refused only for a body that is near the speed limit already.
            let _ = self.apply_impulse(front, body, impulse, Some(point));
        }
        Ok(())
    }

    /// Splits a body. What stands on a collider that moves stands on its new body.
    pub fn split(
        &mut self,
        front: &mut FrontEnd,
        body: BodyId,
        pieces: &[Vec<ColliderId>],
    ) -> Result<Vec<BodyId>, Error> {
        front.store.bodies.resolve(body)?;
        if self.characters.on(body).next().is_some() {
            return Err(Error::invalid("body", body, "one that is not a character's"));
        }
        let new = splitting::split(front, body, pieces)?;
        self.each_mut().for_each(|system| system.follow_colliders(&front.store));
        Ok(new)
    }

    pub fn remove_body(&mut self, body: BodyId) {
        self.each_mut().for_each(|system| system.remove_body(body));
    }

    pub fn hash(&self, hash: &mut StateHash) {
        self.each().rev().for_each(|system| system.hash(hash));
    }
}

/// Makes `ground` name the body that has its collider now.
fn follow_collider(store: &Store, ground: &mut Hit) {
    ground.body = store.colliders.get(ground.collider).map_or(ground.body, |it| it.body);
}

/// Checks the ground that a loaded wheel or character stood on, and drops it if its collider is gone.
fn checked_ground(store: &Store, hit: Option<Hit>) -> Result<Option<Hit>, Error> {
    let Some((hit, collider)) = hit.and_then(|it| Some((it, store.colliders.get(it.collider)?)))
    else {
        return Ok(None);
    };
    check::vector("ground.point", hit.point.as_vec3(), limits::MAX_FORCE)?;
    check::vector("ground.normal", hit.normal, 1.001)?;
    check::material(hit.material)?;
    Ok(Some(Hit { body: collider.body, collider: collider.id, ..hit }))
}
