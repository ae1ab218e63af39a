//! Bringing the world into line with the components.
//!
//! [`changes`] lists the entities that may differ. Each stage then compares them with their
//! [links](crate::links), and tells the world only of real differences. So listing too many is
//! harmless, and it does not matter how an entity came to be as it is.

mod bodies;
mod changes;
mod colliders;
mod joints;
mod motion;
mod vehicles;

use bevy_ecs::prelude::*;
use physics_api::{Body as _, Error, World as _};

pub(crate) use changes::{Noted, start_watching};

use crate::stretch::Stretcher;
use crate::{Gravity, PhysicsWorld, origin, problems, write_back};

pub(crate) fn prepare(ecs: &mut World) {
    #[cfg(feature = "mesh")]
    crate::constructors::construct(ecs);
    origin::follow(ecs);
    ecs.resource_scope(|ecs, physics: Mut<PhysicsWorld>| {
        let physics = physics.into_inner();
        write_back::follow_calls(ecs, physics);
        update_gravity(ecs, physics);
        let changes = changes::collect(ecs, physics);
        if !changes.is_empty() {
            apply(ecs, physics, &changes);
        }
        // A refused `Transform` has been put back, and what is below it must follow.
        if !ecs.resource::<Noted>().0.is_empty() {
            let changes = changes::collect(ecs, physics);
            physics.problems.is_retrying = true;
            apply(ecs, physics, &changes);
            physics.problems.is_retrying = false;
        }
    });
    problems::publish(ecs);
}

fn apply(ecs: &mut World, physics: &mut PhysicsWorld, changes: &[changes::Change]) {
    let mut stretcher = Stretcher::default();
    let full = changes.iter().filter(|change| !change.is_motion_only);
    let entities = Vec::from_iter(full.map(|change| change.entity));

    let moves = motion::accept_edits(ecs, changes.iter().map(|change| change.entity));
    bodies::remove_unwanted(ecs, physics, &entities);
    let colliders = colliders::Wanted::find(ecs, physics, &mut stretcher, &entities);
    colliders.remove_others(physics, &entities);

    let (mut added, mut refused) = (Vec::new(), Vec::new());
    for &changes::Change { entity, is_motion_only, .. } in changes {
        let pushed = motion::pushed(ecs, physics, entity);
        let was_enabled = physics.body(entity).is_ok_and(|body| body.is_enabled());
        let mut is_new = false;
        if !is_motion_only {
            match bodies::update(ecs, physics, &mut stretcher, &colliders, entity) {
                Ok(was_added) => is_new = was_added,
                Err(_) => refused.push(entity),
            }
        }
        motion::update_velocities(ecs, physics, entity, pushed.filter(|_| !is_new));
        if is_new {
            added.push(entity);
        } else if let Some(edit) = motion::own_move(ecs, physics, &moves, entity) {
            motion::update_pose(ecs, physics, entity, &edit, was_enabled);
        }
    }
    colliders.update(physics);
    // A body can become dynamic only once its colliders are convex.
    for entity in refused {
        let outcome = bodies::update(ecs, physics, &mut stretcher, &colliders, entity);
        added.extend((outcome == Ok(true)).then_some(entity));
        motion::update_velocities(ecs, physics, entity, None);
        physics.problems.note(Some(entity), bodies::SUBJECT, outcome.map(drop));
    }

    entities.iter().for_each(|&entity| vehicles::update(ecs, physics, entity));
    joints::update_all(ecs, physics, &entities, &added);
    for &entity in entities.iter().filter(|&&entity| ecs.get_entity(entity).is_err()) {
        physics.problems.forget(entity);
    }
}

fn update_gravity(ecs: &mut World, PhysicsWorld { world, links, problems, .. }: &mut PhysicsWorld) {
    if let Some(mut gravity) = ecs.get_resource_mut::<Gravity>() {
        // The game may also set it through the API.
        if gravity.0 == links.gravity {
            links.gravity = world.gravity();
            gravity.set_if_neq(Gravity(links.gravity));
        }
        let mut setter = Setter::default();
        setter.set(&mut links.gravity, &gravity.0, |gravity| world.set_gravity(gravity));
        problems.note(None, "gravity", setter.finish());
    }
}

/// Sets the fields that differ, one by one, so that a bad value keeps no good one out.
#[derive(Default)]
struct Setter {
    first_error: Option<Error>,
}

impl Setter {
    fn set<T: Clone + PartialEq>(
        &mut self,
        applied: &mut T,
        wanted: &T,
        set: impl FnOnce(T) -> Result<(), Error>,
    ) {
        if applied != wanted {
            match set(wanted.clone()) {
                Ok(()) => applied.clone_from(wanted),
                Err(error) => _ = self.first_error.get_or_insert(error),
            }
        }
    }

    /// The same for a setter that cannot fail.
    fn assign<T: Clone + PartialEq>(&mut self, applied: &mut T, wanted: &T, set: impl FnOnce(T)) {
        self.set(applied, wanted, |value| {
            set(value);
            Ok(())
        });
    }

    fn finish(self) -> Result<(), Error> {
        self.first_error.map_or(Ok(()), Err)
    }
}
