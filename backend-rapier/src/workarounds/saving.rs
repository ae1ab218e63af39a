//! Reading back a world that serde has written.
//!
//! - **Rapier** reads a [wrapped shape](super::shape_wrapper) as the shape inside it, and takes any
//!   call that puts the wrapper back for a change of shape.
//! - **The contract** has a loaded world go on bit for bit.
//! - **The adapter** puts the wrappers back, and then the colliders' flags of change as they were.
//!   Between steps a wrapped collider has the flag for its shape, or only that for being listed as
//!   modified, or none.

use std::mem::replace;

use physics_core::Error;
use physics_core::stored::encode;
use rapier3d::prelude::{
    Collider, ColliderBuilder, ColliderHandle, ColliderSet, CollisionPipeline, PhysicsWorld,
    RigidBodyBuilder, SharedShape,
};

use super::shape_wrapper::ShapeWrapper;
use super::threads::Threads;
use crate::scene::Scene;
use crate::shapes;

/// Drops the removed colliders from the list of modified ones. A loaded world cannot list them, and
/// equal worlds must give equal bytes.
pub fn forget_removed(world: &mut PhysicsWorld) -> Result<(), Error> {
    let mut scratch = PhysicsWorld::default();
    let ball = scratch.colliders.insert(ColliderBuilder::ball(1.0));
    let unflagged = unflagged_copy(&scratch, &[], &mut Threads::default())?;
    let modified = world.colliders.take_modified();
    list_as_modified(&mut world.colliders, &modified, &unflagged[ball]);
    Ok(())
}

pub fn restore_shapes(scene: &mut Scene, threads: &mut Threads) -> Result<(), Error> {
    let handles = scene.collider_handles.iter().map(|(_, &handle)| handle);
    let wrapped = Vec::from_iter(handles.filter_map(|handle| {
        let shape = shapes::convert(&scene.colliders[handle].spec.shape);
        shape.as_shape::<ShapeWrapper>().is_some().then_some((handle, shape))
    }));
    let Some(&(any, _)) = wrapped.first() else { return Ok(()) };
    let unflagged = unflagged_copy(&scene.world, &wrapped, threads)?;
    let colliders = &mut scene.world.colliders;

    let modified = colliders.take_modified();
    for (handle, shape) in wrapped {
        let collider = &mut colliders[handle];
        if has_shape_flag(collider) {
            collider.set_shape(shape);
        } else {
            *collider = unflagged[handle].clone();
        }
    }
    list_as_modified(colliders, &modified, &unflagged[any]);
    Ok(())
}

/// The flags are private, but serde shows them.
fn has_shape_flag(collider: &Collider) -> bool {
    let mut flagged = collider.clone();
    flagged.set_shape(collider.shared_shape().clone());
    encode(&flagged) == encode(collider)
}

/// The colliders with their `shapes`, after a step that clears their flags. It is taken on bodies
/// that are fixed and own nothing, so it moves and collides nothing.
fn unflagged_copy(
    world: &PhysicsWorld,
    shapes: &[(ColliderHandle, SharedShape)],
    threads: &mut Threads,
) -> Result<ColliderSet, Error> {
    let (mut bodies, mut colliders) = (world.bodies.clone(), world.colliders.clone());
    bodies.iter_mut().for_each(|(_, body)| *body = RigidBodyBuilder::fixed().build());
    colliders.take_removed();
    shapes.iter().for_each(|(handle, shape)| colliders[*handle].set_shape(shape.clone()));
    threads.run(move || {
        let (mut islands, mut broad, mut narrow) = Default::default();
        CollisionPipeline::new().step(
            0.0,
            &mut islands,
            &mut broad,
            &mut narrow,
            &mut bodies,
            &mut colliders,
            &(),
            &(),
        );
        colliders
    })
}

/// Makes `handles` the list of modified colliders. Rapier flags and lists a collider when it is
/// borrowed mutably, unless it has that flag already.
fn list_as_modified(colliders: &mut ColliderSet, handles: &[ColliderHandle], unflagged: &Collider) {
    let live = Vec::from_iter(handles.iter().copied().filter(|&it| colliders.contains(it)));
    live.iter().for_each(|&handle| _ = colliders.get_mut(handle));
    colliders.take_modified();
    for handle in live {
        let own = replace(&mut colliders[handle], unflagged.clone());
        colliders[handle] = own;
    }
}
