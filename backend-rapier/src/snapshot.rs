//! Copying a world.

use rapier3d::prelude::PhysicsWorld;

use crate::RapierBackend;
use crate::scene::Scene;
use crate::workarounds::dispatcher::Dispatcher;

/// Rapier's pipelines hold only scratch memory, and are made anew.
pub fn duplicate(RapierBackend { scene, pipeline }: &RapierBackend) -> RapierBackend {
    let mut world = PhysicsWorld {
        gravity: scene.world.gravity,
        integration_parameters: scene.world.integration_parameters,
        islands: scene.world.islands.clone(),
        broad_phase: scene.world.broad_phase.clone(),
        narrow_phase: scene.world.narrow_phase.clone(),
        bodies: scene.world.bodies.clone(),
        colliders: scene.world.colliders.clone(),
        impulse_joints: scene.world.impulse_joints.clone(),
        ccd_solver: scene.world.ccd_solver.clone(),
        ..Default::default()
    };
    let mut pipeline = pipeline.clone();
    let pieces = scene.pieces.duplicate();
    pipeline.predictions = Dispatcher::install(&mut world, &pieces);
    let scene = Scene {
        world,
        pieces,
        body_handles: scene.body_handles.clone(),
        fellow_travellers: scene.fellow_travellers.clone(),
        collider_handles: scene.collider_handles.clone(),
        bodies: scene.bodies.clone(),
        colliders: scene.colliders.clone(),
        joints: scene.joints.clone(),
        shapes: scene.shapes.clone(),
        joint_filter: scene.joint_filter.clone(),
        one_way: scene.one_way.clone(),
        awake: scene.awake.clone(),
        mass_changed: scene.mass_changed.clone(),
        teleported: scene.teleported.clone(),
        ..*scene
    };
    RapierBackend { scene, pipeline }
}
