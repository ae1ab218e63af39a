//! Copying a world, and reading one back from a file.

#[cfg(feature = "serde")]
use physics_core::{Error, stored};
use rapier3d::prelude::PhysicsWorld;

use crate::RapierBackend;
use crate::workarounds::dispatcher::Dispatcher;
#[cfg(feature = "serde")]
use crate::workarounds::saving;

pub fn duplicate(RapierBackend { scene, pipeline }: &RapierBackend) -> RapierBackend {
    let mut copy = RapierBackend { scene: scene.clone(), pipeline: pipeline.clone() };
    connect(&mut copy);
    copy
}

pub fn copy_from(own: &mut RapierBackend, other: &RapierBackend) {
    let (settings, threads) = (own.scene.settings, own.pipeline.threads.clone());
    own.scene.clone_from(&other.scene);
    own.pipeline.clone_from(&other.pipeline);
    own.scene.settings = other.scene.settings.with_threads(settings.threads);
    own.pipeline.threads = threads;
    connect(own);
}

#[cfg(feature = "serde")]
pub fn export(RapierBackend { scene, pipeline }: &RapierBackend) -> Option<Vec<u8>> {
    let mut scene = scene.clone();
    saving::forget_removed(&mut scene.world).ok()?;
    Some(stored::encode(&(scene, pipeline)))
}

#[cfg(feature = "serde")]
pub fn import(own: &mut RapierBackend, state: &[u8]) -> Result<(), Error> {
    let (settings, threads) = (own.scene.settings, own.pipeline.threads.clone());
    (own.scene, own.pipeline) = stored::decode(state)?;
    (own.scene.settings, own.pipeline.threads) = (settings, threads);
    saving::restore_shapes(&mut own.scene, &mut own.pipeline.threads)?;
    let scene = &own.scene;
    for (index, &handle) in scene.collider_handles.iter() {
        let (record, shape) = (&scene.colliders[handle], scene.world.colliders[handle].shape());
        scene.pieces.write().note_address(index, shape, &record.spec, !record.dynamic);
    }
    connect(own);
    Ok(())
}

/// Rapier's pipelines hold only scratch memory, and are made anew.
pub fn copy_world(world: &PhysicsWorld) -> PhysicsWorld {
    PhysicsWorld {
        gravity: world.gravity,
        integration_parameters: world.integration_parameters,
        islands: world.islands.clone(),
        broad_phase: world.broad_phase.clone(),
        narrow_phase: world.narrow_phase.clone(),
        bodies: world.bodies.clone(),
        colliders: world.colliders.clone(),
        impulse_joints: world.impulse_joints.clone(),
        ccd_solver: world.ccd_solver.clone(),
        ..Default::default()
    }
}

/// A copy's dispatcher must read the copy's tables.
fn connect(RapierBackend { scene, pipeline }: &mut RapierBackend) {
    pipeline.predictions = Dispatcher::install(&mut scene.world, &scene.pieces);
}
