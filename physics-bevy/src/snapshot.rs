//! Rolling back.

use std::fmt;

use bevy_ecs::entity::MapEntities;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_time::Time;
use bevy_transform::components::Transform;
use physics_api::{Error, Snapshot, World as _};

use crate::links::Links;
use crate::sync::{self, Noted};
use crate::tracked::Tracked;
use crate::{AngularVelocity, JointBroken, LinearVelocity, Physics, PhysicsWorld, interpolation};

/// All the state of the simulation, as one value that can be kept as a resource.
///
/// It holds the [`PhysicsWorld`] and the components that a step writes: `Transform`, the velocities
/// and [`JointBroken`]. Entities and their other components are the game's to roll back. Whatever
/// still differs after a restore counts as a new edit.
#[derive(Resource, Clone)]
#[doc(alias = "rollback")]
pub struct PhysicsSnapshot {
    world: Snapshot,
    links: Links,
    entities: Vec<SavedEntity>,
    clock: Time<Physics>,
}

#[derive(Clone)]
struct SavedEntity {
    entity: Entity,
    tracked: Tracked,
    transform: Transform,
    linear: Option<LinearVelocity>,
    angular: Option<AngularVelocity>,
    is_broken: bool,
}

impl PhysicsSnapshot {
    /// Copies the state. It first applies the changes that wait for the next step, so peers that
    /// must agree take their snapshots at the same points.
    ///
    /// # Errors
    ///
    /// If the engine has failed.
    pub fn take(ecs: &mut World) -> Result<Self, Error> {
        sync::prepare(ecs);
        let mut query = ecs.query_filtered::<(EntityRef, &Tracked), Allow<Disabled>>();
        let entities = query.iter(ecs).map(|(entity, tracked)| {
            let (mut tracked, mut transform) =
                (tracked.clone(), entity.get().copied().unwrap_or_default());
            tracked.stop_interpolating(&mut transform);
            SavedEntity {
                entity: entity.id(),
                tracked,
                transform,
                linear: entity.get().copied(),
                angular: entity.get().copied(),
                is_broken: entity.contains::<JointBroken>(),
            }
        });
        let physics = ecs.resource::<PhysicsWorld>();
        Ok(Self {
            world: physics.world.snapshot()?,
            links: physics.links.clone(),
            entities: entities.collect(),
            clock: *ecs.resource(),
        })
    }

    /// Goes back to the state. The same inputs then give the same bits and events again.
    ///
    /// If the game has spawned entities anew in the place of despawned ones, call
    /// [`map_entities`](MapEntities::map_entities) first.
    ///
    /// # Errors
    ///
    /// If it is from another app or engine. Nothing has changed then.
    pub fn restore(&self, ecs: &mut World) -> Result<(), Error> {
        let physics = ecs.resource_mut::<PhysicsWorld>().into_inner();
        physics.world.restore(&self.world)?;
        physics.links.clone_from(&self.links);
        physics.borrowed.clear();
        (physics.origin, physics.has_stepped) = (physics.world.origin(), false);
        interpolation::take_moving(ecs);
        // Whether it is paused is not part of the state.
        let mut clock = ecs.resource_mut::<Time<Physics>>();
        let controls = *clock.context();
        *clock = self.clock;
        *clock.context_mut() = controls;

        self.entities.iter().for_each(|saved| saved.restore(ecs));
        // Any entity of then or of now may differ from the restored world.
        let mut noted =
            Vec::from_iter(self.entities.iter().map(|it| (it.tracked.order, it.entity)));
        let mut query = ecs.query_filtered::<(Entity, &Tracked), Allow<Disabled>>();
        noted.extend(query.iter(ecs).map(|(entity, tracked)| (tracked.order, entity)));
        ecs.resource_mut::<Noted>().0 = noted;
        Ok(())
    }
}

impl SavedEntity {
    fn restore(&self, ecs: &mut World) {
        let Ok(mut entity) = ecs.get_entity_mut(self.entity) else { return };
        if let Some(mut transform) = entity.get_mut::<Transform>() {
            transform.set_if_neq(self.transform);
        }
        if let Some((mut linear, saved)) = entity.get_mut::<LinearVelocity>().zip(self.linear) {
            linear.set_if_neq(saved);
        }
        if let Some((mut angular, saved)) = entity.get_mut::<AngularVelocity>().zip(self.angular) {
            angular.set_if_neq(saved);
        }
        if let Some(mut tracked) = entity.get_mut::<Tracked>() {
            tracked.clone_from(&self.tracked);
        }
        match (entity.contains::<JointBroken>(), self.is_broken) {
            (false, true) => _ = entity.insert(JointBroken),
            (true, false) => _ = entity.remove::<JointBroken>(),
            _ => {}
        }
    }
}

impl MapEntities for PhysicsSnapshot {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.links.map_entities(mapper);
        self.entities.iter_mut().for_each(|saved| saved.entity.map_entities(mapper));
    }
}

impl fmt::Debug for PhysicsSnapshot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("PhysicsSnapshot").field(&self.world).finish()
    }
}
