//! What is done for joints after a step: counting turns, and breaking. Only joints that need either
//! are looked at, and only if they moved.

use physics_core::{Ability, Error, JointIndex, Wrench};

use super::{FrontEnd, JointRecord};
use crate::handle::Handle;
use crate::{JointEvent, JointEventKind};

impl JointRecord {
    fn is_breakable(&self) -> bool {
        self.strength != [None; 2]
    }
}

impl FrontEnd {
    pub fn reaction(&self, joint: &JointRecord) -> Result<Wrench, Error> {
        self.check_working()?;
        self.require(true, Ability::JointReactions)?;
        Ok(if joint.active { self.finite_reaction(joint.id.dense()) } else { Wrench::ZERO })
    }

    /// A body that diverges can spoil the engine's sums for the joints near it.
    fn finite_reaction(&self, index: JointIndex) -> Wrench {
        let (joint, mut reaction) = (&self.joints[index], self.backend.joint_reaction(index));
        if joint.shift != glam::Vec3::ZERO {
            let frame = self.sides(joint.bodies)[1].pose * joint.frames[1];
            reaction.torque += frame.transform_vector(joint.shift).cross(reaction.force);
        }
        if (reaction.force + reaction.torque).is_finite() { reaction } else { Wrench::ZERO }
    }

    /// Marks the bodies of a joint that needs watching.
    pub(super) fn note_watch(&mut self, index: JointIndex) {
        let joint = &self.joints[index];
        for body in joint.bodies.into_iter().flatten() {
            self.bodies[body].joints_watched |= joint.turns.counted || joint.is_breakable();
        }
    }

    pub(super) fn watch_joints(&mut self) {
        let mut moved = std::mem::take(&mut self.scratch.jointed);
        moved.sort_unstable();
        for &body in &moved {
            for place in 0..self.bodies[body.dense()].joints.len() {
                let index = self.bodies[body.dense()].joints[place].dense();
                let mut sides =
                    self.joints[index].attachments.iter().filter_map(|side| side.body());
                if sides.find(|side| moved.binary_search(side).is_ok()) == Some(body) {
                    self.watch_joint(index);
                }
            }
        }
        self.scratch.jointed = moved;
    }

    /// Removes the joints that the step overloaded.
    pub(super) fn break_joints(&mut self) {
        for place in 0..self.pending.joints.len() {
            let index = self.pending.joints[place].joint.dense();
            self.withdraw_joint(index);
            self.detach_joint(index);
        }
    }

    fn watch_joint(&mut self, index: JointIndex) {
        let joint = &self.joints[index];
        if joint.active && joint.is_breakable() {
            let reaction = self.finite_reaction(index);
            let mut loads = [reaction.force, reaction.torque].into_iter().zip(joint.strength);
            if loads.any(|(load, most)| most.is_some_and(|most| load.length() > most)) {
                self.pending.joints.push(JointEvent {
                    kind: JointEventKind::Broke,
                    joint: joint.id,
                    attachments: joint.attachments,
                    user_data: joint.user_data,
                    reaction,
                });
            }
        }
        if joint.turns.counted {
            self.count_turns(index);
        }
    }
}
