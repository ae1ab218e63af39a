//! Adding, changing and removing bodies and characters.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::{Mat3, Vec3};
use physics_api::{
    AnyWorld, Body as _, BodyDef, BodyKind, BodyMut, Character as _, CharacterDef, Error, Pose,
    World as _,
};

use super::colliders::Wanted;
use super::{Setter, motion};
use crate::PhysicsWorld;
use crate::components::*;
use crate::hierarchy::is_body;
use crate::links::{BodyLink, CharacterLink};
use crate::problems::Subject;
use crate::stretch::Stretcher;
use crate::tracked::Tracked;

pub(super) const SUBJECT: Subject = "body";

/// Removes the bodies whose entities are no longer such, and forgets those that are gone already.
pub(super) fn remove_unwanted(ecs: &World, physics: &mut PhysicsWorld, entities: &[Entity]) {
    let PhysicsWorld { world, links, .. } = physics;
    let mut unwanted = Vec::new();
    for entity in entities {
        let Some(link) = links.bodies.get(entity) else { continue };
        let is_wanted = ecs.get_entity(*entity).is_ok_and(|view| {
            is_body(ecs, view) && view.contains::<CharacterController>() == link.character.is_some()
        });
        let exists = world.body(link.id).is_ok();
        if !(is_wanted && exists) {
            unwanted.extend(exists.then_some(link.id));
            links.bodies.remove(entity);
        }
    }
    if !unwanted.is_empty() {
        // It fails only if the engine has, which the step reports.
        _ = world.remove_bodies(&unwanted);
    }
}

/// Adds or changes the body of `entity`, if it should have one. Returns whether it is new.
pub(super) fn update(
    ecs: &mut World,
    physics: &mut PhysicsWorld,
    stretcher: &mut Stretcher,
    colliders: &Wanted,
    entity: Entity,
) -> Result<bool, Error> {
    let was_kinematic = physics.body(entity).is_ok_and(|body| body.kind() == BodyKind::Kinematic);
    let is_new = match ecs.get_entity(entity).ok().filter(|&view| is_body(ecs, view)) {
        Some(view) => add_or_change(view, physics, stretcher, colliders)?,
        None => false,
    };
    // A body that was driven by its `Transform` has a velocity that its components never showed.
    if let Ok(body) = physics.body(entity)
        && (is_new || was_kinematic && body.kind() == BodyKind::Dynamic)
        && let Some(mut tracked) = ecs.get_mut::<Tracked>(entity)
    {
        tracked.velocities = [body.linear_velocity(), body.angular_velocity()];
    }
    physics.problems.note(Some(entity), SUBJECT, Ok(()));
    Ok(is_new)
}

fn add_or_change(
    entity: EntityRef,
    physics: &mut PhysicsWorld,
    stretcher: &mut Stretcher,
    colliders: &Wanted,
) -> Result<bool, Error> {
    let (def, world) = (definition(entity), &mut physics.world);
    let character = entity.get::<CharacterController>().map(|controller| {
        let stretch = entity.get::<Tracked>().map_or(Mat3::IDENTITY, |tracked| tracked.stretch);
        (character_definition(entity, controller), stretch)
    });
    let mut replaced = None;
    if let Some(link) = physics.links.bodies.get_mut(&entity.id()) {
        change(&mut world.body_mut(link.id)?, &mut link.def, &def)?;
        if let (Some(link), Some((def, stretch))) = (&mut link.character, &character)
            && (&link.def, &link.stretch) != (def, stretch)
        {
            world.character_mut(link.id)?.set_def(stretched(def, *stretch, stretcher)?)?;
            (link.def, link.stretch) = (def.clone(), *stretch);
        }
        if link.def == def {
            return Ok(false);
        }
        // What still differs has no setter.
        replaced = Some(link.id);
    } else if def.kind == BodyKind::Dynamic && colliders.is_incomplete(entity.id()) {
        physics.held_back.push(entity.id());
        return Ok(false);
    }

    let link = match character {
        Some((character, stretch)) => {
            add_character(world, motion::pose(entity), def, character, stretch, stretcher)?
        }
        None => add(entity, physics, def, colliders)?,
    };
    physics.links.body_entities.insert(link.id, entity.id());
    physics.links.bodies.insert(entity.id(), link);
    replaced.map_or(Ok(()), |old| physics.world.remove_body(old)).map(|()| true)
}

/// Adds a body together with its colliders. Adding those afterwards would move its centre of mass,
/// and so change its velocity.
fn add(
    entity: EntityRef,
    physics: &mut PhysicsWorld,
    def: BodyDef,
    colliders: &Wanted,
) -> Result<BodyLink, Error> {
    let mut bare = def.clone().pose(motion::pose(entity));
    if def.kind != BodyKind::Fixed {
        [bare.linear_velocity, bare.angular_velocity] =
            motion::velocities(entity).map(Option::unwrap_or_default);
    }
    let id = match physics.world.add_body(bare.clone().colliders(colliders.parts_of(entity.id()))) {
        Ok(id) => {
            colliders.link_parts_of(physics, entity.id(), id, def.colliders.len());
            id
        }
        // If a collider is at fault, that shows when they are added one by one.
        Err(_) => physics.world.add_body(bare)?,
    };
    Ok(BodyLink { id, def, character: None })
}

fn add_character(
    world: &mut AnyWorld,
    pose: Pose,
    def: BodyDef,
    character: CharacterDef,
    stretch: Mat3,
    stretcher: &mut Stretcher,
) -> Result<BodyLink, Error> {
    let placed = stretched(&character, stretch, stretcher)?.position(pose.position);
    let id = world.add_character(placed.rotation(pose.rotation))?;
    let body = world.character(id)?.body();
    if !def.enabled {
        world.body_mut(body)?.set_enabled(false);
    }
    let character = Some(Box::new(CharacterLink { id, def: character, stretch }));
    Ok(BodyLink { id: body, def, character })
}

fn change(body: &mut BodyMut, old: &mut BodyDef, new: &BodyDef) -> Result<(), Error> {
    let mut setter = Setter::default();
    setter.set(&mut old.kind, &new.kind, |it| body.set_kind(it));
    setter.set(&mut old.mass, &new.mass, |it| body.set_mass_def(it));
    setter.set(&mut old.linear_damping, &new.linear_damping, |it| body.set_linear_damping(it));
    setter.set(&mut old.angular_damping, &new.angular_damping, |it| body.set_angular_damping(it));
    setter.set(&mut old.gravity_scale, &new.gravity_scale, |it| body.set_gravity_scale(it));
    setter.set(&mut old.locked_axes, &new.locked_axes, |it| body.set_locked_axes(it));
    setter.set(&mut old.can_sleep, &new.can_sleep, |it| body.set_can_sleep(it));
    setter.set(&mut old.bullet, &new.bullet, |it| body.set_bullet(it));
    setter.assign(&mut old.enabled, &new.enabled, |it| body.set_enabled(it));
    setter.assign(&mut old.user_data, &new.user_data, |it| body.set_user_data(it));
    // It only says how a body starts.
    old.asleep = new.asleep;
    setter.finish()
}

/// The settings of the body of `entity`, at the origin and at rest.
fn definition(entity: EntityRef) -> BodyDef {
    let is_enabled = !entity.contains::<RigidBodyDisabled>() && !entity.contains::<Disabled>();
    if entity.contains::<CharacterController>() {
        return BodyDef::kinematic().enabled(is_enabled);
    }
    let template = entity.get::<BodyTemplate>().map_or_else(BodyDef::fixed, |it| it.0.clone());
    let mut def =
        template.pose(Pose::IDENTITY).linear_velocity(Vec3::ZERO).angular_velocity(Vec3::ZERO);
    def.kind = entity.get::<RigidBody>().map_or(BodyKind::Fixed, |&kind| kind.into());
    def.mass.mass = entity.get::<Mass>().map(|it| it.0).or(def.mass.mass);
    def.mass.center = entity.get::<CenterOfMass>().map(|it| it.0).or(def.mass.center);
    def.mass.inertia = entity.get::<AngularInertia>().map(|it| it.0).or(def.mass.inertia);
    def.linear_damping = entity.get::<LinearDamping>().map_or(def.linear_damping, |it| it.0);
    def.angular_damping = entity.get::<AngularDamping>().map_or(def.angular_damping, |it| it.0);
    def.gravity_scale = entity.get::<GravityScale>().map_or(def.gravity_scale, |it| it.0);
    def.locked_axes = entity.get::<LockedAxes>().map_or(def.locked_axes, |&it| it.into());
    def.can_sleep &= !entity.contains::<SleepingDisabled>();
    def.bullet |= entity.contains::<Bullet>();
    def.enabled &= is_enabled;
    def
}

fn character_definition(entity: EntityRef, controller: &CharacterController) -> CharacterDef {
    let mut def = controller.0.clone();
    def.mass = entity.get::<Mass>().map_or(def.mass, |mass| mass.0);
    match entity.get::<CollisionLayers>() {
        Some(&layers) => def.filter(layers.into()),
        None => def,
    }
}

fn stretched(
    def: &CharacterDef,
    stretch: Mat3,
    stretcher: &mut Stretcher,
) -> Result<CharacterDef, Error> {
    let mut def = def.clone();
    def.colliders = stretcher.parts(&def.colliders, stretch)?;
    def.crouched = stretcher.parts(&def.crouched, stretch)?;
    Ok(def)
}
