//! The game's edits of `Transform` and the velocities.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_math::{BVec3, Vec3};
use bevy_transform::components::Transform;
use physics_api::{Body as _, BodyKind, Pose, World as _};

use super::Noted;
use crate::hierarchy::{is_body, lineage, local_transform, parent_placement};
use crate::interpolation::Interpolation;
use crate::placement::Placement;
use crate::tracked::{Edits, Tracked};
use crate::{AngularVelocity, LinearVelocity, PhysicsWorld, step};

/// The relative error of a pose that has been composed through a few ancestors.
const ROUNDING: f32 = 4e-6;

/// The game has moved a body, or one of its ancestors.
#[derive(Clone, Copy)]
pub(super) struct Move {
    /// The parts of its pose in the world that have changed.
    edits: Edits,
    target: Pose,
    /// Its local pose before.
    start: Pose,
    /// Whether the edit was made in a fixed tick. A game that edits in every frame needs no
    /// interpolation, and would build on poses that lag.
    is_in_tick: bool,
}

/// Accepts the `Transform`s of `entities`, and returns the moves of those that are bodies.
pub(super) fn accept_edits(
    ecs: &mut World,
    entities: impl Iterator<Item = Entity>,
) -> EntityHashMap<Move> {
    entities.filter_map(|entity| Some((entity, accept(ecs, entity)?))).collect()
}

fn accept(ecs: &mut World, entity: Entity) -> Option<Move> {
    let view = ecs.get_entity(entity).ok()?;
    let (transform, is_body) = (view.get_ref::<Transform>()?, is_body(ecs, view));
    let is_in_tick = ecs
        .resource::<Interpolation>()
        .is_in_loop(transform.last_changed(), ecs.read_change_tick());
    let (transform, local) = (*transform, local_transform(view));
    let parent = is_body.then(|| parent_placement(ecs, entity)).flatten();

    let mut tracked = ecs.get_mut::<Tracked>(entity)?;
    let (start, was_body) = (tracked.current, std::mem::replace(&mut tracked.is_body, is_body));
    let mut edits = tracked.accept(&transform);
    if !was_body || tracked.parent.as_deref() != parent.as_ref() {
        (edits, tracked.parent) = (Edits::ALL, parent.map(Box::new));
    }
    let placement = parent.map_or_else(|| Placement::from(&local), |it| it.child(&local));
    if edits.any() {
        tracked.stretch = placement.stretch;
    }
    if is_body && parent.is_some() {
        for ancestor in Vec::from_iter(lineage(ecs, entity).skip(1).map(|it| it.id())) {
            if let Some(mut tracked) = ecs.get_mut::<Tracked>(ancestor) {
                tracked.has_nested_bodies = true;
            }
        }
    }
    let has_moved = is_body && (edits.translation.any() || edits.rotation);
    has_moved.then_some(Move { edits, target: placement.pose, start, is_in_tick })
}

/// Where a new body starts.
pub(super) fn pose(entity: EntityRef) -> Pose {
    let local = local_transform(entity);
    match entity.get::<Tracked>().and_then(|tracked| tracked.parent.as_deref()) {
        Some(parent) => parent.child(&local).pose,
        None => Placement::from(&local).pose,
    }
}

/// Whether setting the `Transform` of `entity` drives its body there.
fn is_driven(ecs: &World, physics: &PhysicsWorld, entity: Entity) -> bool {
    physics.body(entity).is_ok_and(|body| body.kind() == BodyKind::Kinematic && body.is_enabled())
        && physics.character(entity).is_err()
        && ecs.get::<Tracked>(entity).is_some_and(|it| it.velocities == [Vec3::ZERO; 2])
        && step::length(ecs).is_some()
}

/// What is left of the move of `entity` without that of a driven platform above it. Contact carries
/// a dynamic body or a character, which would otherwise be moved twice.
pub(super) fn own_move(
    ecs: &World,
    physics: &PhysicsWorld,
    moves: &EntityHashMap<Move>,
    entity: Entity,
) -> Option<Move> {
    let mut own = *moves.get(&entity)?;
    let body = physics.body(entity).ok()?;
    let mut above = lineage(ecs, entity).skip(1).map(|it| it.id());
    if let Some(platform) = above.find(|&it| moves.contains_key(&it) && is_driven(ecs, physics, it))
        && body.is_enabled()
        && (body.kind() == BodyKind::Dynamic || physics.character(entity).is_ok())
    {
        let relative = own.target.relative_to(&moves[&platform].target);
        own.target = physics.body(platform).ok()?.pose() * relative;
        let Pose { position, rotation } = own.target.relative_to(&body.pose());
        let reach = 1.0 + own.target.position.length() + relative.position.length();
        let is_in_place = position.length() <= ROUNDING * reach;
        let is_aligned = rotation.xyz().length() <= ROUNDING;
        (own.edits.translation, own.edits.rotation) = (BVec3::splat(!is_in_place), !is_aligned);
    }
    (own.edits.translation.any() || own.edits.rotation).then_some(own)
}

/// A body that was not enabled before this tick is teleported, or it would sweep in from afar.
pub(super) fn update_pose(
    ecs: &mut World,
    physics: &mut PhysicsWorld,
    entity: Entity,
    to: &Move,
    was_enabled: bool,
) {
    let is_driven = was_enabled && is_driven(ecs, physics, entity);
    if to.edits.translation.any() && step::length(ecs).is_some() {
        // A teleport takes the ground away that a character jumps from.
        let jumped = ecs.get_mut(entity).map(|mut input| step::jump(physics, entity, &mut input));
        jumped
            .and_then(Result::err)
            .inspect(|it| physics.problems.note(Some(entity), "input", Err(it.clone())));
    }
    let PhysicsWorld { world, links, problems, .. } = physics;
    let Some(link) = links.bodies.get(&entity) else { return };
    let Ok(mut body) = world.body_mut(link.id) else { return };
    let turning = link.character.as_ref().filter(|_| !to.edits.translation.any());
    let outcome = if let Some(character) = turning {
        // A teleport would take its ground away.
        world.character_mut(character.id).and_then(|mut it| it.set_rotation(to.target.rotation))
    } else if is_driven {
        body.move_to(to.target)
    } else {
        let outcome = match to.edits {
            Edits { translation: BVec3::FALSE, .. } => body.set_rotation(to.target.rotation),
            Edits { rotation: false, .. } => body.set_position(to.target.position),
            _ => body.set_pose(to.target),
        };
        // This brings back a body that has left the world's bounds.
        outcome.inspect(|()| {
            if link.def.enabled && !body.is_enabled() {
                body.set_enabled(true);
            }
        })
    };

    let (mut view, mut put_back) = (ecs.entity_mut(entity), None);
    if let Ok((mut tracked, mut transform)) =
        view.get_components_mut::<(&mut Tracked, &mut Transform)>()
        && to.start.position.is_finite()
    {
        if outcome.is_err() {
            put_back = (tracked.current != to.start).then_some((tracked.order, entity));
            tracked.reset(to.start, &mut transform);
        } else if to.is_in_tick && (is_driven || turning.is_some()) {
            (tracked.previous, tracked.has_target) = (to.start, true);
        }
    }
    ecs.resource_mut::<Noted>().0.extend(put_back);
    problems.note(Some(entity), "transform", outcome);
}

/// The velocities in the components of `entity`.
pub(super) fn velocities(entity: EntityRef) -> [Option<Vec3>; 2] {
    [entity.get::<LinearVelocity>().map(|it| it.0), entity.get::<AngularVelocity>().map(|it| it.0)]
}

/// What impulses have added to a dynamic body's velocities since its components were written.
pub(super) fn pushed(ecs: &World, physics: &PhysicsWorld, entity: Entity) -> Option<[Vec3; 2]> {
    let body = physics.world.body(physics.links.bodies.get(&entity)?.id).ok()?;
    let [linear, angular] = ecs.get::<Tracked>(entity)?.velocities;
    (body.kind() == BodyKind::Dynamic && linear.is_finite())
        .then(|| [body.linear_velocity() - linear, body.angular_velocity() - angular])
}

/// Applies edited velocities. What was `pushed` is kept, or a game that sets a velocity in every tick
/// would lose each impulse.
pub(super) fn update_velocities(
    ecs: &mut World,
    physics: &mut PhysicsWorld,
    entity: Entity,
    pushed: Option<[Vec3; 2]>,
) {
    let PhysicsWorld { world, links, problems, .. } = physics;
    let Some(mut body) = links.bodies.get(&entity).and_then(|it| world.body_mut(it.id).ok()) else {
        return;
    };
    let Ok(mut view) = ecs.get_entity_mut(entity) else { return };
    let Ok((mut tracked, linear, angular)) = view.get_components_mut::<(
        &mut Tracked,
        Option<&mut LinearVelocity>,
        Option<&mut AngularVelocity>,
    )>() else {
        return;
    };
    let components = [
        linear.map(|it| it.map_unchanged(|it| &mut it.0)),
        angular.map(|it| it.map_unchanged(|it| &mut it.0)),
    ];
    for (at, component) in components.into_iter().enumerate() {
        let seen = &mut tracked.velocities[at];
        if body.kind() == BodyKind::Fixed {
            // It has lost its velocity. One that the game sets counts as an edit once it can move.
            let lost = std::mem::take(seen);
            if let Some(mut stale) = component.filter(|it| **it == lost) {
                stale.set_if_neq(Vec3::ZERO);
            }
            continue;
        }
        let Some(mut edited) = component.filter(|it| **it != *seen) else { continue };
        let velocity = pushed.map_or(*edited, |pushed| *edited + pushed[at]);
        let (subject, outcome) = match at {
            0 => ("linear velocity", body.set_linear_velocity(velocity)),
            _ => ("angular velocity", body.set_angular_velocity(velocity)),
        };
        match outcome {
            Ok(()) => *seen = *edited,
            Err(_) => *edited = *seen,
        }
        problems.note(Some(entity), subject, outcome);
    }
}
