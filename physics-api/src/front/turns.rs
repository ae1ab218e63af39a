//! Reading how a joint stands, and counting its whole turns.

use std::f32::consts::PI;

use glam::Vec3;
use physics_core::{BodyIndex, BodyState, JointAxis, JointIndex, Stance};

use super::joint_spec::turning_axis;
use super::{FrontEnd, JointRecord};
use crate::handle::Handle;

/// Hard limits that span no more than this, in radians, leave so wide a gap between their stops
/// that the angle is simply the one nearest to their middle.
const NARROW_SPAN: f32 = 1.25 * PI;
/// How far an angle may stray before the backend is told anew what it is near, in radians.
const MAX_STRAY: f32 = 1.0;
/// How far past a hard stop a step may leave an angle, in radians.
const OVERSHOOT: f32 = 0.1;

#[derive(Clone, Copy, Default)]
pub(super) struct Turns {
    /// Whether they are counted. If not, `angle` stays as it is.
    pub counted: bool,
    /// What the angle is within half a turn of.
    pub angle: f32,
    /// Whether a limit or a spring makes them matter to the backend.
    matter: bool,
    /// What the backend takes the angle to be near.
    pub near: f32,
}

impl JointRecord {
    /// The axis whose position is its angle.
    pub fn angle_axis(&self) -> JointAxis {
        JointAxis::ANGULAR[turning_axis(self.freedoms())]
    }
}

impl FrontEnd {
    /// The states of a joint's two sides.
    pub fn sides(&self, bodies: [Option<BodyIndex>; 2]) -> [BodyState; 2] {
        bodies.map(|body| body.map_or(BodyState::default(), |body| self.bodies[body].state))
    }

    pub fn joint_position(&self, joint: &JointRecord, axis: JointAxis) -> f32 {
        let (stance, axis) = self.stance(joint, axis, joint.turns.angle);
        stance.position(axis)
    }

    pub fn joint_speed(&self, joint: &JointRecord, axis: JointAxis) -> f32 {
        let (stance, axis) = self.stance(joint, axis, 0.0);
        let centers =
            joint.bodies.map(|body| body.map_or(Vec3::ZERO, |body| self.bodies[body].center()));
        stance.speed(axis, self.sides(joint.bodies).map(|state| state.velocity), centers)
    }

    /// Notes the angle after a step. Its speed tells how many whole turns lie since the last.
    pub(super) fn count_turns(&mut self, index: JointIndex) {
        let joint = &self.joints[index];
        let turned = self.joint_speed(joint, joint.angle_axis()) * self.dt;
        let angle = self.angle_near(joint, joint.turns.angle + turned);
        let turns = &mut self.joints[index].turns;
        turns.angle = angle;
        if turns.matter && (angle - turns.near).abs() > MAX_STRAY {
            turns.near = angle;
            self.send_joint(index);
        }
    }

    /// For a joint that is new, changed or teleported. If it is outside its limits, whole turns are
    /// dropped or added to bring it nearest to them.
    pub(super) fn restart_turns(&mut self, index: JointIndex) {
        let joint = &self.joints[index];
        let freedom = joint.freedoms()[joint.angle_axis()];
        let matter =
            freedom.limits.is_some() || freedom.motor.is_some_and(|motor| motor.seeks_target());
        let swings = JointAxis::ANGULAR.iter().all(|&axis| !joint.freedoms()[axis].is_locked());
        let narrow =
            freedom.hard_limits().filter(|limits| limits.upper - limits.lower <= NARROW_SPAN);
        let counted = narrow.is_none() && (matter || !swings);

        let mut angle = narrow.map_or(0.0, |limits| limits.middle());
        if counted {
            angle = self.angle_near(joint, joint.turns.angle);
            if let Some(limits) = freedom.hard_limits() {
                let reach = (0.5 * (limits.upper - limits.lower) - PI).max(0.0);
                let near = limits.middle() + (angle - limits.middle()).clamp(-reach, reach);
                // A stop that it has only just passed is still the one that holds it.
                if !(limits.lower - OVERSHOOT..=limits.upper + OVERSHOOT).contains(&angle) {
                    angle = self.angle_near(joint, near);
                }
            }
        }
        self.joints[index].turns = Turns { counted, angle, matter, near: angle };
    }

    /// For a body that was put somewhere, and so did not turn to get there.
    pub(super) fn restart_turns_on(&mut self, body: BodyIndex) {
        for place in 0..self.bodies[body].joints.len() {
            let joint = self.bodies[body].joints[place].dense();
            if self.joints[joint].turns.counted {
                self.restart_turns(joint);
                self.send_joint(joint);
            }
        }
    }

    fn angle_near(&self, joint: &JointRecord, near: f32) -> f32 {
        let (stance, axis) = self.stance(joint, joint.angle_axis(), near);
        stance.position(axis)
    }

    /// The stance in which `axis` is measured, and what it is called there.
    fn stance(&self, joint: &JointRecord, axis: JointAxis, near: f32) -> (Stance, JointAxis) {
        let (mut frames, mut axis) = (joint.frames, axis);
        let shift = turning_axis(joint.freedoms());
        if shift > 0
            && let Some(place) = JointAxis::ANGULAR.iter().position(|&other| other == axis)
        {
            frames = joint.freedoms().shifted(frames, shift).1;
            axis = JointAxis::ANGULAR[(place + 3 - shift) % 3];
        }
        let states = self.sides(joint.bodies);
        (Stance::new([0, 1].map(|side| states[side].pose * frames[side]), near), axis)
    }
}
