//! The reactions of joints, and breaking those that are overloaded.

use glam::Vec3;
use physics_core::{Ability, Error, JointIndex, Wrench};

use crate::types::Handle;
use crate::world::{FrontEnd, JointRecord, Store};
use crate::{JointEvent, JointEventKind};

pub fn reaction(store: &Store, joint: &JointRecord) -> Result<Wrench, Error> {
    store.backend.check_working()?;
    store.backend.require(true, Ability::JointReactions)?;
    Ok(if joint.active { backend_reaction(store, joint) } else { Wrench::ZERO })
}

/// The joint stays until [`remove_broken`], which runs when the step's contacts have been read.
pub(super) fn report_if_overloaded(store: &mut Store, index: JointIndex) {
    let joint = &store.joints[index];
    if !(joint.active && joint.is_breakable()) {
        return;
    }
    let reaction = backend_reaction(store, joint);
    let mut loads = [reaction.force, reaction.torque].into_iter().zip(joint.strength);
    if loads.any(|(load, most)| most.is_some_and(|most| load.length() > most)) {
        store.events.pending.joints.push(JointEvent {
            kind: JointEventKind::Broke,
            joint: joint.id,
            attachments: joint.attachments,
            user_data: joint.user_data,
            reaction,
        });
    }
}

pub fn remove_broken(front: &mut FrontEnd) {
    for at in 0..front.store.events.pending.joints.len() {
        let index = front.store.events.pending.joints[at].joint.dense();
        super::deactivate(front, index);
        super::detach(&mut front.store, index);
    }
}

fn backend_reaction(store: &Store, joint: &JointRecord) -> Wrench {
    let mut reaction = store.backend.joint_reaction(joint.id.dense());
    if joint.frame_offset != Vec3::ZERO {
        let [_, frame] = super::world_frames(store, joint);
        reaction.torque += frame.transform_vector(joint.frame_offset).cross(reaction.force);
    }
    // A body that diverges can spoil the engine's sums for the joints near it.
    if (reaction.force + reaction.torque).is_finite() { reaction } else { Wrench::ZERO }
}
