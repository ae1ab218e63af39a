//! The game's changes to joints, which Rapier gets at the start of the next step.
//!
//! Rapier queues what such a change does to its islands, and leaves that queue out when it is
//! serialised. So it must be empty whenever the game can save.

use std::mem::take;

use physics_core::JointIndex;
use rapier3d::prelude::{ImpulseJointHandle, RigidBodyHandle};

use crate::scene::Scene;

#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct JointEdits {
    pub removed_parts: Vec<ImpulseJointHandle>,
    /// The removed bodies that some of those parts are still attached to.
    pub removed_bodies: Vec<RigidBodyHandle>,
    /// The joints to build. Some may have been removed, or be listed twice.
    pub stale: Vec<JointIndex>,
}

pub fn apply(scene: &mut Scene) {
    let JointEdits { removed_parts, removed_bodies, stale } = take(&mut scene.joint_edits);
    removed_parts.into_iter().for_each(|part| _ = scene.world.impulse_joints.remove(part, false));
    removed_bodies.into_iter().for_each(|body| _ = scene.world.remove_body(body));
    for index in stale {
        if scene.joints.get_mut(index).is_some_and(|joint| take(&mut joint.is_stale)) {
            super::rebuild(scene, index);
        }
    }
}
