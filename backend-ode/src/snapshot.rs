//! Copying a world. No state hides in ODE, so its own objects are made anew.

use physics_core::{Error, Slots};

use crate::engine::Engine;
use crate::scene::Scene;

pub fn duplicate(scene: &Scene) -> Result<Scene, Error> {
    let mut colliders = Slots::default();
    for (index, collider) in scene.colliders.iter() {
        colliders.insert(index, collider.copy()?);
    }
    Ok(Scene {
        settings: scene.settings,
        engine: Engine::new()?,
        colliders,
        bodies: scene.bodies.clone(),
        joints: scene.joints.clone(),
        joint_filter: scene.joint_filter.clone(),
        contacts: scene.contacts.clone(),
        trees: scene.trees.clone(),
        islands: scene.islands.clone(),
        moving_kinematics: scene.moving_kinematics.clone(),
        updated_contacts: scene.updated_contacts.clone(),
        clock: scene.clock.clone(),
        failure: scene.failure.clone(),
    })
}
