//! Walking up and down the tree of entities.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use crate::placement::Placement;
use crate::tracked::Tracked;
use crate::{CharacterController, Collider, RigidBody};

/// `entity`, its parent, and so on. A cycle, which Bevy does not prevent, is cut short.
pub(crate) fn lineage(ecs: &World, entity: Entity) -> impl Iterator<Item = EntityRef<'_>> {
    let parent = |child: &EntityRef| ecs.get_entity(child.get::<ChildOf>()?.parent()).ok();
    // Brent's method: a cycle comes back to the entity that was noted at the last power of two.
    let (mut noted, mut count) = (None, 0_usize);
    std::iter::successors(ecs.get_entity(entity).ok(), parent).take_while(move |next| {
        let is_new = noted != Some(next.id());
        count += 1;
        if count.is_power_of_two() {
            noted = Some(next.id());
        }
        is_new
    })
}

/// Visits the entities below `root`, parents first. It goes below those for which `visit` is true.
pub(crate) fn descend(ecs: &World, root: Entity, mut visit: impl FnMut(EntityRef) -> bool) {
    let children = |entity| ecs.get::<Children>(entity).map_or(&[][..], |children| children);
    let mut stack = Vec::from_iter(children(root).iter().rev().copied());
    while let Some(entity) = stack.pop() {
        if entity != root && ecs.get_entity(entity).is_ok_and(&mut visit) {
            stack.extend(children(entity).iter().rev());
        }
    }
}

fn gathers_colliders(entity: &EntityRef) -> bool {
    entity.contains::<RigidBody>() || entity.contains::<CharacterController>()
}

/// The entity whose body a collider on `entity` belongs to. Without one above, it has its own.
pub(crate) fn owner(ecs: &World, entity: Entity) -> Entity {
    lineage(ecs, entity).find(gathers_colliders).map_or(entity, |body| body.id())
}

pub(crate) fn is_body(ecs: &World, entity: EntityRef) -> bool {
    gathers_colliders(&entity)
        || entity.contains::<Collider>() && owner(ecs, entity.id()) == entity.id()
}

/// The entities whose settings a collider on `entity` inherits, nearest first and up to its body.
pub(crate) fn up_to_body(ecs: &World, entity: Entity) -> impl Iterator<Item = EntityRef<'_>> {
    let mut is_past_body = false;
    lineage(ecs, entity)
        .take_while(move |next| !std::mem::replace(&mut is_past_body, gathers_colliders(next)))
}

/// The `Transform` of `entity`, without interpolation.
pub(crate) fn local_transform(entity: EntityRef) -> Transform {
    match (entity.get::<Transform>(), entity.get::<Tracked>()) {
        (Some(transform), Some(tracked)) => tracked.uninterpolated(transform),
        (transform, _) => transform.copied().unwrap_or_default(),
    }
}

/// Where the first of `chain` is. Each is a child of the next, and the last of what is at `base`.
pub(crate) fn place(base: Placement, chain: &[EntityRef]) -> Placement {
    chain.iter().rev().fold(base, |parent, &child| parent.child(&local_transform(child)))
}

/// Where the parent of `entity` is now, if it has one. `GlobalTransform` would be a frame old.
pub(crate) fn parent_placement(ecs: &World, entity: Entity) -> Option<Placement> {
    let ancestors = Vec::from_iter(lineage(ecs, entity).skip(1));
    (!ancestors.is_empty()).then(|| place(Placement::IDENTITY, &ancestors))
}
