//! A joint's reaction, from the impulses that Rapier keeps of the last substep.
//!
//! Rapier makes the row of each lock and limit orthogonal to the locks before it, and stores the
//! impulses of those changed rows. So this goes through the same rows in the same order.

use physics_core::glam::Vec3;
use physics_core::{JointAxis, JointIndex, Mobility, Pose, Stance, Wrench, math};
use rapier3d::prelude::ImpulseJoint;

use super::parts::bit;
use crate::RapierBackend;
use crate::convert::from_pose;

impl RapierBackend {
    /// Right for a steady load. It misses a blow, unless that fell in the last substep.
    pub(super) fn reaction_by_impulses(&self, index: JointIndex) -> Wrench {
        self.last_impulse(index) * self.substep(index).recip()
    }

    /// On the second body, in the last substep.
    pub(super) fn last_impulse(&self, index: JointIndex) -> Wrench {
        let parts = self.joints[index].parts.iter();
        parts
            .filter_map(|&part| self.world.impulse_joints.get(part))
            .map(|part| impulse_on_first(part, self.poses(index), self.mobility(index)))
            .fold(Wrench::ZERO, |sum, impulse| sum - impulse)
    }
}

fn impulse_on_first(part: &ImpulseJoint, poses: [Pose; 2], mut mobility: Mobility) -> Wrench {
    let data = &part.data;
    let frames =
        [poses[0] * from_pose(&data.local_frame1), poses[1] * from_pose(&data.local_frame2)];
    let stance = Stance::new(frames, 0.0);
    let row = |number: usize, local: Vec3| {
        Wrench::along(JointAxis::ALL[number], math::rotate(frames[0].rotation, local))
    };
    let plain = |number: usize| row(number, Vec3::AXES[number % 3]);

    let mut total = Wrench::ZERO;
    let turn = frames[1].relative_to(&frames[0]).rotation;
    for number in (3..6).chain(0..3).filter(|&number| data.locked_axes.contains(bit(number))) {
        // A lock on turning holds a component of the quaternion between the frames.
        let axis = Vec3::AXES[number % 3];
        let slope = (axis * turn.w + turn.xyz().cross(axis)) * 0.5_f32.copysign(turn.w);
        let lock = if number < 3 { plain(number) } else { row(number, slope) };
        total = total + mobility.lock(lock) * part.impulses[number];
    }
    for number in (0..6).filter(|&number| !data.locked_axes.contains(bit(number))) {
        let row = match data.coupled_axes.contains(bit(number)) {
            true => stance.effort(if number < 3 { JointAxis::Distance } else { JointAxis::Swing }),
            false => plain(number),
        };
        if data.motor_axes.contains(bit(number)) {
            total = total + row * data.motors[number].impulse;
        }
        if data.limit_axes.contains(bit(number)) {
            total = total + mobility.held(row) * data.limits[number].impulse;
        }
    }
    total
}
