//! Adding, changing and removing colliders.

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::Mat3;
use physics_api::{
    AnyWorld, BodyId, ColliderDef, ColliderId, ColliderMut, Error, Pose, World as _,
};

use super::Setter;
use crate::components::*;
use crate::hierarchy::{lineage, owner, place, up_to_body};
use crate::links::{ColliderLink, Links, StretchedCollider};
use crate::placement::Placement;
use crate::problems::Subject;
use crate::stretch::Stretcher;
use crate::tracked::Tracked;
use crate::{AwaitingColliders, PhysicsWorld};

const SUBJECT: Subject = "collider";

/// The colliders that the changed entities should have.
#[derive(Default)]
pub(super) struct Wanted {
    /// In order.
    colliders: Vec<WantedCollider>,
    /// For each body's entity, the places of its colliders in that list.
    by_owner: EntityHashMap<Vec<usize>>,
    /// The bodies with a collider whose mesh has not loaded.
    incomplete: EntityHashSet,
}

struct WantedCollider {
    entity: Entity,
    owner: Entity,
    /// Its shape, and its parts as the world takes them.
    made: Result<(StretchedCollider, Vec<ColliderDef>), Error>,
}

impl Wanted {
    pub fn find(
        ecs: &World,
        physics: &PhysicsWorld,
        stretcher: &mut Stretcher,
        entities: &[Entity],
    ) -> Self {
        let mut wanted = Self::default();
        for view in entities.iter().filter_map(|&entity| ecs.get_entity(entity).ok()) {
            let (entity, owner) = (view.id(), owner(ecs, view.id()));
            if view.contains::<AwaitingColliders>() && takes_part(ecs, view, owner) {
                wanted.incomplete.insert(owner);
            }
            if let Some(collider) = view.get::<Collider>().filter(|_| takes_part(ecs, view, owner))
            {
                let made = make(ecs, &physics.links, stretcher, entity, owner, collider);
                wanted.by_owner.entry(owner).or_default().push(wanted.colliders.len());
                wanted.colliders.push(WantedCollider { entity, owner, made });
            }
        }
        wanted
    }

    pub fn is_incomplete(&self, owner: Entity) -> bool {
        self.incomplete.contains(&owner)
    }

    /// Removes those colliders of `entities` that are not wanted on the body that they are on.
    pub fn remove_others(&self, physics: &mut PhysicsWorld, entities: &[Entity]) {
        let PhysicsWorld { world, links, problems, .. } = physics;
        // Both lists are in the same order.
        let mut wanted = self.colliders.iter().peekable();
        for &entity in entities {
            let owner = wanted.next_if(|it| it.entity == entity).map(|it| it.owner);
            if owner.is_none() {
                problems.note(Some(entity), SUBJECT, Ok(()));
            }
            if links.colliders.get(&entity).is_some_and(|link| Some(link.owner) != owner)
                && let Some(link) = links.colliders.remove(&entity)
            {
                remove(world, &link.parts);
            }
        }
    }

    /// What a new body of `owner` starts with.
    pub fn parts_of(&self, owner: Entity) -> impl Iterator<Item = ColliderDef> {
        self.made_for(owner).flat_map(|(_, (_, parts))| parts).cloned()
    }

    /// Links those parts, which come after so many `others` among the colliders of `body`.
    pub fn link_parts_of(
        &self,
        PhysicsWorld { world, links, .. }: &mut PhysicsWorld,
        owner: Entity,
        body: BodyId,
        others: usize,
    ) {
        let Ok(body) = world.body(body) else { return };
        let mut ids = body.colliders().iter().skip(others);
        for (entity, (shape, parts)) in self.made_for(owner) {
            let parts = parts.iter().zip(&mut ids).map(|(part, &id)| (id, part.clone())).collect();
            link(links, entity, ColliderLink { owner, shape: shape.clone(), parts });
        }
    }

    pub fn update(&self, physics: &mut PhysicsWorld) {
        for WantedCollider { entity, owner, made } in &self.colliders {
            let outcome = match made {
                Ok((shape, parts)) => update(physics, *entity, *owner, shape, parts),
                Err(error) => Err(error.clone()),
            };
            physics.problems.note(Some(*entity), SUBJECT, outcome);
        }
    }

    fn made_for(
        &self,
        owner: Entity,
    ) -> impl Iterator<Item = (Entity, &(StretchedCollider, Vec<ColliderDef>))> {
        let own = self.by_owner.get(&owner).into_iter().flatten().map(|&at| &self.colliders[at]);
        own.filter_map(|collider| Some((collider.entity, collider.made.as_ref().ok()?)))
    }
}

fn takes_part(ecs: &World, entity: EntityRef, owner: Entity) -> bool {
    // On a body's own entity, `Disabled` takes out the whole body.
    let is_disabled = entity.contains::<ColliderDisabled>()
        || entity.contains::<Disabled>() && entity.id() != owner;
    !is_disabled && !up_to_body(ecs, entity.id()).any(|it| it.contains::<Wheel>())
}

/// Stretches `collider`, places it on its body, and lays the other components over it.
fn make(
    ecs: &World,
    links: &Links,
    stretcher: &mut Stretcher,
    entity: Entity,
    owner: Entity,
    collider: &Collider,
) -> Result<(StretchedCollider, Vec<ColliderDef>), Error> {
    let body_stretch = ecs.get::<Tracked>(owner).map_or(Mat3::IDENTITY, |body| body.stretch);
    let chain = Vec::from_iter(lineage(ecs, entity).take_while(|it| it.id() != owner));
    let Placement { pose, stretch } = place(Placement::stretched(body_stretch), &chain);

    let known = links.colliders.get(&entity).map(|link| &link.shape);
    let result = match known.filter(|it| it.stretch == stretch && it.source.is_clone_of(collider)) {
        Some(known) => known.result.clone(),
        None if stretch == Mat3::IDENTITY => collider.clone(),
        None => Collider::from_iter(stretcher.parts(collider.parts(), stretch)?),
    };
    let sources = Vec::from_iter(up_to_body(ecs, entity));
    let parts = Vec::from_iter(result.parts().iter().map(|part| {
        let pose = pose * Pose::new(part.position, part.rotation);
        with_components(part.clone().position(pose.position).rotation(pose.rotation), &sources)
    }));
    Ok((StretchedCollider { source: collider.clone(), stretch, result }, parts))
}

/// Lays the components of `sources` over `def`. The first is the collider's own entity, and wins.
fn with_components(mut def: ColliderDef, sources: &[EntityRef]) -> ColliderDef {
    for source in sources.iter().rev() {
        if let Some(material) = source.get::<PhysicsMaterial>() {
            def.material.clone_from(material);
        }
        let material = &mut def.material;
        material.friction = source.get::<Friction>().map_or(material.friction, |it| it.0);
        material.restitution = source.get::<Restitution>().map_or(material.restitution, |it| it.0);
        def.density = source.get::<ColliderDensity>().map_or(def.density, |it| it.0);
        def.filter = source.get::<CollisionLayers>().map_or(def.filter, |&it| it.into());
        def.hit_threshold = source.get::<HitThreshold>().map(|it| it.0).or(def.hit_threshold);
    }
    def.sensor |= sources.first().is_some_and(EntityRef::contains::<Sensor>);
    def
}

fn update(
    PhysicsWorld { world, links, .. }: &mut PhysicsWorld,
    entity: Entity,
    owner: Entity,
    shape: &StretchedCollider,
    wanted: &[ColliderDef],
) -> Result<(), Error> {
    // It is tried again when its body comes.
    let Some(body) = links.bodies.get(&owner).map(|link| link.id) else { return Ok(()) };
    if let Some(link) = links.colliders.get_mut(&entity)
        && link.parts.len() == wanted.len()
    {
        let mut pairs = link.parts.iter_mut().zip(wanted);
        if pairs
            .all(|((id, old), new)| world.collider_mut(*id).is_ok_and(|it| change(it, old, new)))
        {
            link.shape.clone_from(shape);
            return Ok(());
        }
    }

    // The old parts go last, so that they stay if a new one is refused.
    let mut parts = Vec::new();
    for part in wanted {
        match world.add_collider(body, part.clone()) {
            Ok(id) => parts.push((id, part.clone())),
            Err(error) => {
                remove(world, &parts);
                return Err(error);
            }
        }
    }
    if let Some(old) = link(links, entity, ColliderLink { owner, shape: shape.clone(), parts }) {
        remove(world, &old.parts);
    }
    Ok(())
}

/// Sets what has a setter, and returns whether that was all.
fn change(mut collider: ColliderMut, old: &mut ColliderDef, new: &ColliderDef) -> bool {
    let (mut setter, mut pose) = (Setter::default(), Pose::new(old.position, old.rotation));
    setter.set(&mut old.shape, &new.shape, |it| collider.set_shape(it));
    setter.set(&mut pose, &Pose::new(new.position, new.rotation), |it| collider.set_local_pose(it));
    (old.position, old.rotation) = (pose.position, pose.rotation);
    setter.set(&mut old.density, &new.density, |it| collider.set_density(it));
    setter.set(&mut old.material, &new.material, |it| collider.set_material(it));
    setter.set(&mut old.filter, &new.filter, |it| collider.set_filter(it));
    setter.set(&mut old.one_way, &new.one_way, |it| collider.set_one_way(it));
    setter.set(&mut old.sensor, &new.sensor, |it| collider.set_sensor(it));
    setter.set(&mut old.hit_threshold, &new.hit_threshold, |it| collider.set_hit_threshold(it));
    setter.assign(&mut old.user_data, &new.user_data, |it| collider.set_user_data(it));
    old == new
}

/// Returns the link that it replaces.
fn link(links: &mut Links, entity: Entity, link: ColliderLink) -> Option<ColliderLink> {
    link.parts.iter().for_each(|&(id, _)| links.collider_entities.insert(id, entity));
    links.colliders.insert(entity, link)
}

fn remove(world: &mut AnyWorld, parts: &[(ColliderId, ColliderDef)]) {
    // They may have gone with their body.
    parts.iter().for_each(|&(id, _)| _ = world.remove_collider(id));
}
