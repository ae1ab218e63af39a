//! What a joint's load means for the next step.

use physics_core::JointIndex;

use super::JointBundle;
use crate::articulation::Role;
use crate::lanes::Simd;
use crate::solver::Scene;
use crate::solver::demand::Plea;
use crate::solver::softness::{Softness, give};
use crate::strain::Strain;
use crate::tuning::{JOINT_DAMPING_RATIO, JOINT_FREQUENCY, NOTICEABLE_STRAIN};

impl<S: Simd> JointBundle<S> {
    /// Asks for the substeps that it needs.
    #[inline(always)]
    pub fn ask(&self, scene: &Scene<'_>, substeps: usize) {
        let speed = self.anchors.response(&self.sides) * self.pivot.impulse;
        let mut speed = speed.dot(speed).sqrt();
        for line in self.rows.iter().flat_map(|rows| &rows.lines) {
            if !line.axis.is_angular() && line.role != Role::Drive {
                speed = speed.max(line.impulse.abs() * line.mass.to_mass());
            }
        }
        let (h, impulse) = (scene.step.dt / substeps as f32, self.total().linear);
        let Softness { rate, scale } = Softness::new(JOINT_FREQUENCY, JOINT_DAMPING_RATIO, h);
        let plea = Plea {
            give: give(speed, speed.constant(rate), speed.constant(scale)),
            burden: impulse.dot(impulse).sqrt() * self.sides.lightness() * (1.0 / h),
            swing: self.anchors.swing(self.is_pivoted()),
            lanes: self.taken,
        };
        plea.make(scene, substeps, |lane| scene.joints.get(JointIndex(self.indices[lane])).bodies);
    }

    /// Leaves the next step the forces to start from. Unlike impulses, they hold for any length.
    #[inline(always)]
    pub fn remember(&self, scene: &Scene<'_>, h: f32) {
        let rate = (-self.torn() + 1.0) * (1.0 / h);
        let forces = (self.pivot.impulse * rate).rows();
        for (lane, &index) in self.indices[..self.taken].iter().enumerate() {
            scene.joints.update(JointIndex(index), |joint| {
                joint.force = forces[lane];
                let (Some(rows), Some(parts)) = (&self.rows, &mut joint.articulation) else {
                    return;
                };
                for (constraint, line) in parts.constraints.iter_mut().zip(&rows.lines) {
                    constraint.effort = line.impulse.lane(lane) * rate.lane(lane);
                }
            });
        }
    }

    /// Tells of the bodies that are too light to bear their joint's load: see [`crate::strain`].
    #[inline(always)]
    pub(super) fn report_strains(&self, scene: &Scene<'_>, h: f32) {
        let impulse = self.total().linear;
        for (side, arm) in self.anchors.arms.iter().enumerate() {
            let inertia = (impulse.dot(impulse) * arm.dot(*arm)).sqrt() * h;
            let share = inertia * self.sides.0[side].inverse_inertia.diagonal.sum();
            if !share.above(share.constant(NOTICEABLE_STRAIN)).any() {
                continue;
            }
            for lane in (0..self.taken).filter(|&lane| share.lane(lane) > NOTICEABLE_STRAIN) {
                let joint = JointIndex(self.indices[lane]);
                if let Some(body) = scene.joints.get(joint).bodies[side] {
                    scene.strains.push(Strain { body, joint, inertia: inertia.lane(lane) });
                }
            }
        }
    }
}
