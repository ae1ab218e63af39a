//! Bringing the components into line with the world.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;
use physics_api::{Body as _, BodyId, BodyKind, BodyRef, Character as _, Pose, World as _};

use crate::events::Events;
use crate::hierarchy::{descend, lineage, local_transform, parent_placement};
use crate::interpolation::{self, Interpolation};
use crate::placement::Placement;
use crate::tracked::Tracked;
use crate::{
    AngularVelocity, LinearVelocity, NoTransformInterpolation, PhysicsWorld, Wheel, origin,
    problems,
};

type Outputs<'a> = (
    &'a mut Tracked,
    &'a mut Transform,
    Option<&'a mut LinearVelocity>,
    Option<&'a mut AngularVelocity>,
    Has<NoTransformInterpolation>,
);

#[derive(Resource)]
pub(crate) struct Queries {
    outputs: QueryState<Outputs<'static>, Allow<Disabled>>,
    wheels: QueryState<(Entity, &'static Wheel)>,
}

impl FromWorld for Queries {
    fn from_world(ecs: &mut World) -> Self {
        Self { outputs: ecs.query_filtered(), wheels: ecs.query() }
    }
}

/// Writes what the step did, and sends its events.
pub(crate) fn write_back(ecs: &mut World) {
    origin::follow(ecs);
    let mut moving = interpolation::take_moving(ecs);
    let events = ecs.resource_scope(|ecs, mut physics: Mut<PhysicsWorld>| {
        std::mem::take(&mut physics.has_stepped).then(|| {
            write(ecs, &mut physics, Some(&mut moving), |ecs, writer| {
                let world = &writer.physics.world;
                writer.bodies(ecs, world.moved_bodies());
                // A character that has just stopped has not moved.
                let characters = world.characters().filter_map(|it| world.body(it.body()).ok());
                characters.for_each(|body| writer.velocities(ecs, body));
                writer.wheels(ecs);
            });
            Events::gather(&mut physics)
        })
    });
    ecs.resource_mut::<Interpolation>().set_moving(moving);
    problems::publish(ecs);
    events.unwrap_or_default().send(ecs);
}

/// Writes what the game's own calls did, such as teleports.
pub(crate) fn follow_calls(ecs: &mut World, physics: &mut PhysicsWorld) {
    let borrowed = std::mem::take(&mut physics.borrowed);
    if borrowed.is_empty() {
        return;
    }
    write(ecs, physics, None, |ecs, writer| {
        let world = &writer.physics.world;
        let bodies = borrowed.iter().filter_map(|&(id, pose)| Some((world.body(id).ok()?, pose)));
        bodies.clone().for_each(|(body, _)| writer.velocities(ecs, body));
        writer.bodies(ecs, bodies.filter(|(body, old)| body.pose() != *old).map(|(body, _)| body));
    });
}

pub(crate) fn all_bodies(ecs: &mut World, physics: &mut PhysicsWorld) {
    physics.borrowed.clear();
    write(ecs, physics, None, |ecs, writer| writer.bodies(ecs, writer.physics.world.bodies()));
}

/// Runs a `job`, and then takes the disabled bodies along with their parents.
fn write(
    ecs: &mut World,
    physics: &mut PhysicsWorld,
    moving: Option<&mut Vec<Entity>>,
    job: impl FnOnce(&mut World, &mut Writer),
) {
    let carried = ecs.resource_scope(|ecs, mut queries: Mut<Queries>| {
        let mut writer = Writer { physics, queries: &mut queries, moving, carried: Vec::new() };
        job(ecs, &mut writer);
        writer.carried
    });
    for (body, pose) in carried {
        // A bad `Transform` has been reported, and leaves the body where it was.
        _ = physics.world.body_mut(body).and_then(|mut body| body.set_pose(pose));
    }
}

struct Writer<'a> {
    physics: &'a PhysicsWorld,
    queries: &'a mut Queries,
    /// Gathers the entities to interpolate. Without it, they jump.
    moving: Option<&'a mut Vec<Entity>>,
    /// The disabled bodies below those that have moved, and where that takes them.
    carried: Vec<(BodyId, Pose)>,
}

impl<'a> Writer<'a> {
    fn bodies(&mut self, ecs: &mut World, bodies: impl Iterator<Item = BodyRef<'a>>) {
        let (links, mut outputs) = (&self.physics.links, self.queries.outputs.query_mut(&mut *ecs));
        let (mut children, mut carriers) = (Vec::new(), Vec::new());
        for body in bodies {
            let Some(entity) = links.body_entities.get(body.id()) else { continue };
            let Ok((mut tracked, mut transform, linear, angular, jumps)) = outputs.get_mut(entity)
            else {
                continue;
            };
            if body.kind() == BodyKind::Dynamic {
                write_velocities(&mut tracked, linear, angular, body);
            }
            if tracked.has_nested_bodies {
                carriers.push(entity);
            }
            if tracked.parent.is_some() {
                children.push((entity, false));
            } else {
                let moving = self.moving.as_deref_mut().filter(|_| !jumps);
                write_pose(entity, &mut tracked, &mut transform, body.pose(), moving);
            }
        }

        // A body below one that has moved stays where it is, so its local pose changes. One
        // that the game has disabled goes along.
        for carrier in carriers {
            descend(ecs, carrier, |entity| {
                let Some(tracked) = entity.get::<Tracked>() else { return false };
                let link = links.bodies.get(&entity.id()).filter(|_| tracked.is_body);
                children.extend(link.map(|link| (entity.id(), !link.def.enabled)));
                tracked.has_nested_bodies
            });
        }
        children.sort_by_cached_key(|&child| (lineage(ecs, child.0).count(), child));
        children.dedup_by_key(|child| child.0);
        for (child, is_carried) in children {
            match self.physics.body(child) {
                Ok(body) if is_carried => self.carry(ecs, child, body.id()),
                Ok(body) => self.child(ecs, child, body.pose()),
                Err(_) => {}
            }
        }
    }

    fn carry(&mut self, ecs: &mut World, entity: Entity, body: BodyId) {
        let Some(parent) = parent_placement(ecs, entity) else { return };
        self.carried.push((body, parent.child(&local_transform(ecs.entity(entity))).pose));
        if let Some(known) =
            ecs.get_mut::<Tracked>(entity).and_then(|it| it.into_inner().parent.as_mut())
        {
            **known = parent;
        }
    }

    /// Puts an entity with a parent at `pose` in the world. Its ancestors must have been written.
    fn child(&mut self, ecs: &mut World, entity: Entity, pose: Pose) {
        let parent = parent_placement(ecs, entity).unwrap_or(Placement::IDENTITY);
        let Ok((mut tracked, mut transform, .., jumps)) = self.queries.outputs.get_mut(ecs, entity)
        else {
            return;
        };
        // Even a flat parent's motion must not be taken for the game's edit later.
        if let Some(known) = &mut tracked.parent {
            **known = parent;
        }
        if let Some(local) = parent.local(pose) {
            let moving = self.moving.as_deref_mut().filter(|_| !jumps);
            write_pose(entity, &mut tracked, &mut transform, local, moving);
        }
    }

    /// The velocities of other kinematic bodies are the game's orders, and are not written.
    fn velocities(&mut self, ecs: &mut World, body: BodyRef) {
        let links = &self.physics.links;
        if let Some(entity) = links.body_entities.get(body.id())
            && let Some(link) = links.bodies.get(&entity)
            && (body.kind() == BodyKind::Dynamic || link.character.is_some())
            && let Ok((mut tracked, _, linear, angular, _)) =
                self.queries.outputs.get_mut(ecs, entity)
        {
            write_velocities(&mut tracked, linear, angular, body);
        }
    }

    fn wheels(&mut self, ecs: &mut World) {
        let PhysicsWorld { world, links, .. } = self.physics;
        let poses = self.queries.wheels.iter(ecs).filter_map(|(entity, wheel)| {
            let link = lineage(ecs, entity).skip(1).find_map(|it| links.vehicles.get(&it.id()))?;
            Some((entity, world.vehicle(link.id).ok()?.wheel_poses().nth(wheel.0)?))
        });
        for (entity, pose) in Vec::from_iter(poses) {
            self.child(ecs, entity, pose);
        }
    }
}

#[inline(always)]
fn write_pose(
    entity: Entity,
    tracked: &mut Tracked,
    transform: &mut Mut<Transform>,
    pose: Pose,
    moving: Option<&mut Vec<Entity>>,
) {
    let has_moved = tracked.advance(pose, transform);
    match moving {
        Some(moving) if has_moved => moving.push(entity),
        _ => tracked.previous = pose,
    }
}

/// Leaves a velocity alone if the game's edit of it still waits.
#[inline(always)]
fn write_velocities(
    tracked: &mut Tracked,
    linear: Option<Mut<LinearVelocity>>,
    angular: Option<Mut<AngularVelocity>>,
    body: BodyRef,
) {
    let write = |component: Option<Mut<Vec3>>, seen: &mut Vec3, velocity| {
        if component.as_deref().is_none_or(|it| it == seen) {
            component.into_iter().for_each(|mut it| _ = it.set_if_neq(velocity));
            *seen = velocity;
        }
    };
    let [seen_linear, seen_angular] = &mut tracked.velocities;
    write(linear.map(|it| it.map_unchanged(|it| &mut it.0)), seen_linear, body.linear_velocity());
    let angular = angular.map(|it| it.map_unchanged(|it| &mut it.0));
    write(angular, seen_angular, body.angular_velocity());
}
