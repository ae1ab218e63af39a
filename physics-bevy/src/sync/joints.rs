//! Adding, changing and removing joints.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::DVec3;
use physics_api::{
    AnyWorld, Attachment, Error, Joint as _, JointDef, JointId, JointMut, JointPlacement, Pose,
    World as _,
};

use super::Setter;
use crate::hierarchy::is_body;
use crate::links::JointLink;
use crate::tracked::Tracked;
use crate::{Joint, JointBroken, JointDisabled, PhysicsWorld};

/// Updates the joints among `entities`, and those on the bodies that have been `added`.
pub(super) fn update_all(
    ecs: &World,
    physics: &mut PhysicsWorld,
    entities: &[Entity],
    added: &[Entity],
) {
    for &entity in entities {
        relink(physics, entity, ecs.get::<Joint>(entity));
    }
    let links = &physics.links;
    let waiting = added.iter().filter_map(|body| links.joints_on.get(body)).flatten();
    let joints = entities.iter().filter(|&entity| links.joints.contains_key(entity)).chain(waiting);
    let mut joints =
        Vec::from_iter(joints.filter_map(|&it| Some((ecs.get::<Tracked>(it)?.order, it))));
    joints.sort_unstable();
    joints.dedup();
    for (_, entity) in joints {
        let outcome = update(ecs, physics, ecs.entity(entity));
        physics.problems.note(Some(entity), "joint", outcome);
    }
}

/// Starts afresh if `entity` has gained or lost its joint, or that names other bodies.
fn relink(physics: &mut PhysicsWorld, entity: Entity, joint: Option<&Joint>) {
    let PhysicsWorld { world, links, problems, .. } = physics;
    if links.joints.get(&entity).map(|link| link.joint.bodies()) == joint.map(Joint::bodies) {
        return;
    }
    if let Some(old) = links.joints.remove(&entity) {
        problems.note(Some(entity), "joint", Ok(()));
        // It may have gone with one of its bodies.
        old.made.inspect(|&(id, _)| _ = world.remove_joint(id));
        for body in old.joint.bodies().into_iter().flatten() {
            let others = links.joints_on.entry(body).or_default();
            others.retain(|&other| other != entity);
            if others.is_empty() {
                links.joints_on.remove(&body);
            }
        }
    }
    if let Some(joint) = joint {
        links
            .joints
            .insert(entity, JointLink { joint: joint.clone(), origin: world.origin(), made: None });
        for body in joint.bodies().into_iter().flatten() {
            links.joints_on.entry(body).or_default().push(entity);
        }
    }
}

fn update(ecs: &World, physics: &mut PhysicsWorld, entity: EntityRef) -> Result<(), Error> {
    let PhysicsWorld { world, links, .. } = physics;
    let (Some(joint), Some(link)) = (entity.get::<Joint>(), links.joints.get_mut(&entity.id()))
    else {
        return Ok(());
    };
    let old = link.made.map(|(id, _)| id).filter(|&id| world.joint(id).is_ok());
    if entity.contains::<JointDisabled>()
        || entity.contains::<JointBroken>()
        || entity.contains::<Disabled>()
    {
        return old.map_or(Ok(()), |id| world.remove_joint(id));
    }
    if let Some(id) = old
        && change(world.joint_mut(id)?, &mut link.joint.def, &joint.def)
    {
        return Ok(());
    }

    let mut def = joint.def.clone();
    for (attachment, body) in def.attachments.iter_mut().zip(joint.bodies()) {
        *attachment = match body.map(|body| (body, links.bodies.get(&body))) {
            None => Attachment::World,
            Some((_, Some(link))) => link.id.into(),
            Some((body, None)) if ecs.get_entity(body).is_ok_and(|it| !is_body(ecs, it)) => {
                return Err(Error::invalid("body", body, "an entity with a `RigidBody`"));
            }
            // It is tried again when its body comes.
            Some((_, None)) => return Ok(()),
        };
    }
    // A point in the world counts only with the bodies as they first stood.
    let is_placed_anew = link.joint.def.placement != def.placement;
    if let Some((_, frames)) = link.made.filter(|_| !is_placed_anew)
        && !matches!(def.placement, JointPlacement::Frames(_))
    {
        def.placement = JointPlacement::Frames(frames);
    }
    let origin = if is_placed_anew { world.origin() } else { link.origin };
    let (id, frames) = add(world, def, origin)?;
    *link = JointLink { joint: joint.clone(), origin, made: Some((id, frames)) };
    links.joint_entities.insert(id, entity.id());
    old.map_or(Ok(()), |id| world.remove_joint(id))
}

/// Adds a joint whose points in the world are measured from `origin`. So are the frames returned.
fn add(world: &mut AnyWorld, def: JointDef, origin: DVec3) -> Result<(JointId, [Pose; 2]), Error> {
    let present = world.origin();
    if origin != present {
        world.set_origin(origin)?;
        let added = add(world, def, origin);
        return world.set_origin(present).and(added);
    }
    let id = world.add_joint(def)?;
    Ok((id, world.joint(id)?.local_frames()))
}

/// Sets what has a setter, and returns whether that was all.
fn change(mut joint: JointMut, old: &mut JointDef, new: &JointDef) -> bool {
    let mut setter = Setter::default();
    setter.set(&mut old.freedoms, &new.freedoms, |it| joint.set_freedoms(it));
    setter.set(&mut old.break_force, &new.break_force, |it| joint.set_break_force(it));
    setter.set(&mut old.break_torque, &new.break_torque, |it| joint.set_break_torque(it));
    setter.assign(&mut old.user_data, &new.user_data, |it| joint.set_user_data(it));
    old == new
}
