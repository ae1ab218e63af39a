//! Colliders from `Mesh` assets and spawned scenes, once those have loaded.

mod components;
mod shapes;

use bevy_app::prelude::*;
use bevy_asset::{AssetEvent, AssetId, AssetServer, Assets, LoadState};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;
use bevy_mesh::{Mesh, Mesh3d};
use bevy_platform::collections::HashMap;
use physics_api::Error;

pub use components::{
    ColliderConstructor, ColliderConstructorHierarchy, ColliderMesh, CollidersReady,
};

use crate::hierarchy::{descend, lineage};
use crate::tracked::Tracked;
use crate::watcher::Watcher;
use crate::{AwaitingColliders, Collider, PhysicsWorld};

/// The constructor that a hierarchy has given. It may replace that one, but none of the game's.
#[derive(Component, Clone)]
struct FromHierarchy(ColliderConstructor);

type Made = Result<Collider, Error>;

#[derive(Resource)]
struct Constructors {
    watcher: Watcher,
    asset_events: MessageCursor<AssetEvent<Mesh>>,
    /// What has been made of each mesh, for all its instances to share.
    made: HashMap<AssetId<Mesh>, Vec<(ColliderConstructor, Made)>>,
    /// The entities that wait for a mesh or a scene.
    waiting: Vec<Entity>,
}

pub(crate) fn register(app: &mut App) {
    let (ecs, mut watcher) = (app.world_mut(), Watcher::default());
    watcher.watch::<ColliderConstructor>(ecs);
    watcher.watch::<ColliderMesh>(ecs);
    watcher.watch::<ColliderConstructorHierarchy>(ecs);
    watcher.watch_if::<Mesh3d, With<ColliderConstructor>>(ecs, |_, _| true);
    watcher.watch_if::<Children, With<ColliderConstructorHierarchy>>(ecs, |_, _| true);
    let (asset_events, made, waiting) = Default::default();
    app.insert_resource(Constructors { watcher, asset_events, made, waiting })
        .add_observer(|event: On<Remove<ColliderMesh>>, mut state: ResMut<Constructors>| {
            state.waiting.push(event.event().event_target());
        })
        .add_message::<CollidersReady>()
        .register_type::<ColliderConstructor>()
        .register_type::<ColliderConstructorHierarchy>()
        .register_type::<ColliderMesh>()
        // Not every frame has a step, and the renderer may take a mesh's data at the end of this one.
        .add_systems(Last, construct);
}

pub(crate) fn construct(ecs: &mut World) {
    let ready = ecs.resource_scope(|ecs, mut state: Mut<Constructors>| state.run(ecs));
    for entity in ready {
        ecs.write_message(CollidersReady { entity });
        ecs.trigger(CollidersReady { entity });
        ecs.flush();
    }
}

impl Constructors {
    /// Returns the hierarchies that are done.
    fn run(&mut self, ecs: &mut World) -> Vec<Entity> {
        let mut due = std::mem::take(&mut self.waiting);
        due.extend(self.users_of_modified_meshes(ecs));
        due.extend(self.watcher.changed(ecs));
        due.sort_by_cached_key(|&entity| ecs.get::<Tracked>(entity).map(|tracked| tracked.order));
        due.dedup();

        let mut ready = Vec::new();
        for entity in due {
            let mut is_done = self.build(ecs, entity);
            if let Some(hierarchy) = ecs.get::<ColliderConstructorHierarchy>(entity).cloned() {
                is_done &= self.build_below(ecs, entity, &hierarchy);
                ready.extend(is_done.then_some(entity));
            }
            let Ok(mut view) = ecs.get_entity_mut(entity) else { continue };
            if is_done {
                view.remove::<AwaitingColliders>();
            } else {
                view.insert_if_new(AwaitingColliders);
                self.waiting.push(entity);
            }
        }
        ready
    }

    fn users_of_modified_meshes(&mut self, ecs: &mut World) -> Vec<Entity> {
        let Some(events) = ecs.get_resource() else { return Vec::new() };
        let mut modified = Vec::new();
        for event in self.asset_events.read(events) {
            match *event {
                AssetEvent::Modified { id } => modified.extend(self.made.remove(&id).map(|_| id)),
                AssetEvent::Removed { id } | AssetEvent::Unused { id } => _ = self.made.remove(&id),
                _ => {}
            }
        }
        if modified.is_empty() {
            return Vec::new();
        }
        let mut all =
            ecs.query_filtered::<EntityRef, (With<ColliderConstructor>, Allow<Disabled>)>();
        let users =
            all.iter(ecs).filter(|&it| mesh_of(it).is_some_and(|id| modified.contains(&id)));
        users.map(|user| user.id()).collect()
    }

    /// Runs the constructor of `entity`, if it has one. Returns false if that must wait.
    fn build(&mut self, ecs: &mut World, entity: Entity) -> bool {
        let Ok(view) = ecs.get_entity(entity) else { return true };
        let Some(&constructor) = view.get::<ColliderConstructor>() else { return true };
        let made = match mesh_of(view).filter(|_| constructor.needs_mesh()) {
            Some(mesh) => self.of_mesh(ecs, constructor, mesh),
            None => Some(constructor.build(None)),
        };
        let Some(made) = made else { return false };
        let outcome = made.map(|collider| {
            if !ecs.get::<Collider>(entity).is_some_and(|old| old.is_clone_of(&collider)) {
                ecs.entity_mut(entity).insert(collider);
            }
        });
        let mut physics = ecs.resource_mut::<PhysicsWorld>();
        physics.problems.note(Some(entity), "collider constructor", outcome);
        true
    }

    /// `None` while the mesh loads.
    fn of_mesh(
        &mut self,
        ecs: &World,
        constructor: ColliderConstructor,
        id: AssetId<Mesh>,
    ) -> Option<Made> {
        if let Some((_, made)) =
            self.made.get(&id).into_iter().flatten().find(|it| it.0 == constructor)
        {
            return Some(made.clone());
        }
        let Some(mesh) = ecs.get_resource::<Assets<Mesh>>().and_then(|meshes| meshes.get(id))
        else {
            let LoadState::Failed(cause) = ecs.get_resource::<AssetServer>()?.load_state(id) else {
                return None;
            };
            return Some(Err(Error::invalid("mesh", format_args!("absent ({cause})"), "loaded")));
        };
        let made = constructor.build(Some(mesh));
        self.made.entry(id).or_default().push((constructor, made.clone()));
        Some(made)
    }

    /// Gives out and runs the constructors of a hierarchy. Returns false if it must wait.
    fn build_below(
        &mut self,
        ecs: &mut World,
        root: Entity,
        hierarchy: &ColliderConstructorHierarchy,
    ) -> bool {
        let mut meshes = Vec::from_iter(ecs.get::<Mesh3d>(root).map(|_| root));
        descend(ecs, root, |entity| {
            let is_covered = !entity.contains::<ColliderConstructorHierarchy>();
            meshes.extend((is_covered && entity.contains::<Mesh3d>()).then_some(entity.id()));
            is_covered
        });
        let mut is_done = !meshes.is_empty();
        for mesh in meshes {
            let mut is_past_root = false;
            let named = lineage(ecs, mesh)
                .take_while(|it| !std::mem::replace(&mut is_past_root, it.id() == root))
                .find_map(|it| hierarchy.by_name.get(it.get::<Name>()?.as_str()));
            let wanted = *named.unwrap_or(&hierarchy.default_constructor);
            let Ok(mut view) = ecs.get_entity_mut(mesh) else { continue };
            let present = view.get::<ColliderConstructor>().copied();
            let has_own = match view.get::<FromHierarchy>() {
                Some(given) => present != Some(given.0),
                None => present.is_some() || view.contains::<Collider>(),
            };
            let is_replaced = !has_own && present != wanted;
            if is_replaced {
                match wanted {
                    Some(constructor) => view.insert((constructor, FromHierarchy(constructor))),
                    None => view.remove::<(Collider, ColliderConstructor, FromHierarchy)>(),
                };
            }
            if is_replaced || !view.contains::<Collider>() {
                is_done &= self.build(ecs, mesh);
            }
        }
        is_done
    }
}

fn mesh_of(entity: EntityRef) -> Option<AssetId<Mesh>> {
    let own = entity.get::<ColliderMesh>().map(|mesh| mesh.0.id());
    own.or_else(|| entity.get::<Mesh3d>().map(|mesh| mesh.0.id()))
}
