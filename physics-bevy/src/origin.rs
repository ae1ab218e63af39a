//! Shifting the `Transform`s when the world's origin moves.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::{DVec3, Vec3};
use bevy_transform::components::Transform;
use physics_api::{Pose, World as _};

use crate::hierarchy::{is_body, lineage, local_transform, parent_placement};
use crate::placement::Placement;
use crate::tracked::Tracked;
use crate::{PhysicsWorld, write_back};

/// A command that moves the world's origin to this exact position, and at once shifts the
/// `Transform` of each body and static collider. Shift the camera and all else with it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "floating_origin")]
pub struct SetOrigin(pub DVec3);

impl Command for SetOrigin {
    type Out = ();

    fn apply(self, ecs: &mut World) {
        let mut physics = ecs.resource_mut::<PhysicsWorld>();
        let outcome = physics.world.set_origin(self.0);
        physics.problems.note(None, "origin", outcome);
        follow(ecs);
    }
}

/// Catches up with the world's origin. Until now, every `Transform` has been measured from the old
/// one, also where the game has edited it.
pub(crate) fn follow(ecs: &mut World) {
    let physics = ecs.resource::<PhysicsWorld>();
    let (old, new) = (physics.origin, physics.world.origin());
    if old == new {
        return;
    }
    ecs.resource_scope(|ecs, mut physics: Mut<PhysicsWorld>| {
        physics.origin = new;
        let unapplied = unapplied_positions(ecs, &physics);
        write_back::all_bodies(ecs, &mut physics);
        for (entity, position) in unapplied {
            let parent = parent_placement(ecs, entity);
            let pose = Pose::from((position.as_dvec3() + old - new).as_vec3());
            let local = parent.map_or(Some(pose), |parent| parent.local(pose));
            if let Some((local, mut transform)) = local.zip(ecs.get_mut::<Transform>(entity)) {
                transform.translation = local.position;
            }
        }
    });
}

/// The bodies that the game has spawned or moved since the world was last told, each with its position.
/// Parents come first.
fn unapplied_positions(ecs: &mut World, physics: &PhysicsWorld) -> Vec<(Entity, Vec3)> {
    let mut query = ecs.query_filtered::<(EntityRef, &Tracked, &Transform), Allow<Disabled>>();
    let positions = query.iter(ecs).filter_map(|(view, tracked, transform)| {
        let is_new = !physics.links.bodies.contains_key(&view.id());
        ((is_new || tracked.edits(transform).translation.any()) && is_body(ecs, view)).then(|| {
            let parent = parent_placement(ecs, view.id()).unwrap_or(Placement::IDENTITY);
            (view.id(), parent.child(&local_transform(view)).pose.position)
        })
    });
    let mut positions = Vec::from_iter(positions);
    positions.sort_by_cached_key(|&(entity, _)| lineage(ecs, entity).count());
    positions
}
