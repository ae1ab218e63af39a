//! Which entities may differ from the world.

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use super::bodies;
use crate::components::*;
use crate::hierarchy::{descend, lineage, owner};
use crate::tracked::Tracked;
use crate::watcher::Watcher;
use crate::{AwaitingColliders, PhysicsWorld};

/// The components that only come and go, or that Bevy keeps immutable.
type Markers = (
    (AwaitingColliders, ChildOf, Disabled),
    (Bullet, RigidBodyDisabled, SleepingDisabled),
    (ColliderDisabled, Sensor, Wheel),
    (JointBroken, JointDisabled),
);

/// Defines `Settings`, the components that can also be changed in place, and a watcher of them.
macro_rules! settings {
    ($(($($component:ty),*),)*) => {
        type Settings = ($(($($component),*),)*);

        fn watch_settings(watcher: &mut Watcher, ecs: &mut World) {
            $($(watcher.watch::<$component>(ecs);)*)*
        }
    };
}

settings! {
    (RigidBody, BodyTemplate, GravityScale, LinearDamping, AngularDamping, LockedAxes),
    (Mass, CenterOfMass, AngularInertia),
    (Collider, ColliderDensity, CollisionLayers, HitThreshold),
    (PhysicsMaterial, Friction, Restitution),
    (Joint, CharacterController, Vehicle),
}

/// An entity to compare with the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Change {
    pub order: u64,
    pub entity: Entity,
    /// Whether it is a body of which only the pose and the velocities can differ.
    pub is_motion_only: bool,
}

/// Entities that no watcher would find, each with its order, as it may be gone by now.
#[derive(Resource, Default)]
pub(crate) struct Noted(pub Vec<(u64, Entity)>);

#[derive(Resource)]
struct Watchers {
    settings: Watcher,
    motion: Watcher,
}

pub(crate) fn start_watching(ecs: &mut World) {
    let (mut settings, mut motion) = (Watcher::default(), Watcher::default());
    watch_settings(&mut settings, ecs);
    motion.watch_if::<Transform, ()>(ecs, |new, tracked| tracked.edits(new).any());
    motion.watch_if::<LinearVelocity, ()>(ecs, |new, old| new.0 != old.velocities[0]);
    motion.watch_if::<AngularVelocity, ()>(ecs, |new, old| new.0 != old.velocities[1]);
    ecs.insert_resource(Watchers { settings, motion });
    ecs.init_resource::<Noted>();
    // `RemovedComponents` would lose what happens in frames without a fixed tick.
    ecs.add_observer(note::<Insert<Markers>>);
    ecs.add_observer(note::<Remove<(Markers, Settings, Tracked)>>);
}

fn note<Pattern: EventPattern<Event: EntityEvent>>(
    event: On<Pattern>,
    tracked: Query<&Tracked, Allow<Disabled>>,
    mut noted: ResMut<Noted>,
) {
    let entity = event.event().event_target();
    noted.0.extend(tracked.get(entity).map(|tracked| (tracked.order, entity)));
}

/// All that has changed since the last call, and all that depends on it, in order and each once.
pub(super) fn collect(ecs: &mut World, physics: &mut PhysicsWorld) -> Vec<Change> {
    let (changed, moved) = ecs.resource_scope(|ecs, mut watchers: Mut<Watchers>| {
        (watchers.settings.changed(ecs), watchers.motion.changed(ecs))
    });
    let order = |ecs: &World, entity| Some((ecs.get::<Tracked>(entity)?.order, entity));
    // Such a body has been refused, in whole or in part, or is held back.
    let is_unsettled = |body: &Entity| {
        !physics.links.bodies.contains_key(body) || physics.problems.has(*body, bodies::SUBJECT)
    };
    let (only_moved, moved): (Vec<_>, Vec<_>) =
        moved.into_iter().partition(|it| !is_unsettled(it) && moves_rigidly(ecs.entity(*it)));
    let mut roots = std::mem::take(&mut ecs.resource_mut::<Noted>().0);
    roots.extend(changed.into_iter().chain(moved).filter_map(|entity| order(ecs, entity)));
    roots.sort_unstable();
    roots.dedup();
    // No order may depend on which unchanged entities are among the roots, as all are after a restore.
    roots.iter().for_each(|&(_, entity)| track(ecs, entity));
    roots.iter().for_each(|&(_, entity)| track_ancestors(ecs, entity));

    // An unsettled body may now be possible, through one of its colliders.
    let owners = roots.iter().flat_map(|&(_, entity)| {
        let former = physics.links.colliders.get(&entity).map(|link| link.owner);
        former.into_iter().chain([owner(ecs, entity)]).filter(move |&body| body != entity)
    });
    let mut owners = Vec::from_iter(owners.filter(is_unsettled));
    // What a body waits for may have left it, and then no longer names it.
    if !roots.is_empty() {
        owners.append(&mut physics.held_back);
    }

    let (mut orders, mut expanded) = (EntityHashMap::new(), EntityHashSet::new());
    roots.extend(owners.into_iter().filter_map(|body| order(ecs, body)));
    roots.iter().for_each(|&(order, root)| _ = orders.entry(root).or_insert(order));
    for (_, root) in roots {
        if expanded.insert(root) {
            descend(ecs, root, |entity| {
                let Some(tracked) = entity.get::<Tracked>() else { return false };
                orders.entry(entity.id()).or_insert(tracked.order);
                expanded.insert(entity.id())
            });
        }
    }

    let change = |(order, entity), is_motion_only| Change { order, entity, is_motion_only };
    let mut changes = Vec::from_iter(orders.iter().map(|(&it, &order)| change((order, it), false)));
    let rest = only_moved.into_iter().filter(|entity| !orders.contains_key(entity));
    changes.extend(rest.filter_map(|entity| order(ecs, entity)).map(|it| change(it, true)));
    changes.sort_unstable();
    changes.dedup();
    changes
}

/// Whether the edits of a body's `Transform` leave its colliders, and all other bodies, as they are.
fn moves_rigidly(body: EntityRef) -> bool {
    body.get::<Tracked>().zip(body.get()).is_some_and(|(tracked, transform)| {
        let edits = tracked.edits(transform);
        let keeps_shape = !edits.scale && tracked.parent.as_ref().is_none_or(|it| it.is_even());
        !edits.any() || keeps_shape && !tracked.has_nested_bodies
    })
}

/// Has the ancestors of `entity` watched too, since moving them moves it. One that is watched
/// already sees to those above it.
fn track_ancestors(ecs: &mut World, entity: Entity) {
    let untracked = lineage(ecs, entity).skip(1).take_while(|it| !it.contains::<Tracked>());
    Vec::from_iter(untracked.map(|it| it.id())).into_iter().for_each(|it| track(ecs, it));
}

fn track(ecs: &mut World, entity: Entity) {
    let Ok(mut entity) = ecs.get_entity_mut(entity) else { return };
    if !entity.contains::<Tracked>() {
        let mut tracked = Tracked::default();
        if let Some(transform) = entity.get::<Transform>() {
            tracked.accept(transform);
        }
        entity.insert(tracked);
    }
}
