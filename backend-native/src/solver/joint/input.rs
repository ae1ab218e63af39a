//! What a joint bundle is built from.

use glam::{Quat, Vec3};
use physics_core::{DPose, Freedom, JointIndex};

use crate::simd::MAX_LANES;
use crate::solver::view::WorldView;
use crate::tuning::LOCKED_COMPLIANCE;
use crate::world::joints::Joint;

/// One axis of the joint in each lane.
pub type Freedoms<'a> = [&'a Freedom; MAX_LANES];

/// A joint with its bodies as the step finds them.
#[derive(Clone, Copy)]
pub struct JointInput<'a> {
    pub joint: &'a Joint,
    /// Each body's centre of mass and rotation.
    pub centers: [DPose; 2],
    /// From each centre of mass to the joint, in that body's axes.
    pub local_arms: [Vec3; 2],
    /// What is added to the inverse effective mass of its linear and of its angular rows.
    pub compliance: [f32; 2],
}

impl<'a> JointInput<'a> {
    #[inline]
    pub fn new(index: u32, world: &'a WorldView<'_>) -> Self {
        let joint = world.joints.get(JointIndex(index));
        let mut input = Self {
            joint,
            centers: [DPose::new(joint.world_position, Quat::IDENTITY); 2],
            local_arms: joint.frames.map(|frame| frame.position),
            compliance: [0.0; 2],
        };
        for (side, body) in joint.bodies.iter().enumerate() {
            if let Some(body) = body.map(|body| world.bodies.get(body)) {
                input.centers[side] = DPose::new(body.center, body.state.pose.rotation);
                input.local_arms[side] -= body.spec.mass.center;
                if body.is_dynamic() && !body.spec.locked_axes.is_empty() {
                    let compliance = LOCKED_COMPLIANCE / body.spec.mass.mass;
                    let arm = input.local_arms[side].length() + body.spec.bounding_radius;
                    input.compliance = [
                        input.compliance[0] + compliance,
                        input.compliance[1] + compliance / (arm * arm),
                    ];
                }
            }
        }
        input
    }
}
