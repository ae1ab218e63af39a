//! Joints, and their limits and motors.

use physics_core::glam::DVec3;
use physics_core::{BodyIndex, JointIndex, JointKind, JointSpec, Limits, LinkId};

use crate::OdeBackend;
use crate::convert::{Frame, Twist};
use crate::engine::Seat;
use crate::solve::Span;
use crate::tuning::{ARRIVAL_GAP, JOINT_RECOVERY, MAX_TURN_BACK};

pub struct Joint {
    pub spec: JointSpec,
    link: LinkId,
}

impl OdeBackend {
    pub(crate) fn add_joint(&mut self, index: JointIndex, spec: &JointSpec) {
        spec.bodies.into_iter().flatten().for_each(|body| self.bodies[body].joints.push(index));
        self.joints.insert(index, Joint { spec: *spec, link: self.islands.link(spec.bodies, ()) });
    }

    pub(crate) fn drop_joint(&mut self, index: JointIndex) {
        let Joint { spec, link } = self.joints.remove(index);
        self.islands.unlink(link);
        for body in spec.bodies.into_iter().flatten() {
            self.bodies[body].joints.retain(|other| *other != index);
        }
    }

    /// Whether a joint between two bodies keeps them from colliding.
    pub(crate) fn joint_forbids(&self, bodies: [BodyIndex; 2]) -> bool {
        let [one, other] = bodies.map(|body| &self.bodies[body].joints);
        let fewer = if one.len() <= other.len() { one } else { other };
        fewer.iter().map(|&joint| &self.joints[joint].spec).any(|spec| {
            !spec.collide && bodies.iter().all(|&body| spec.bodies.contains(&Some(body)))
        })
    }

    /// Puts a joint into ODE.
    pub(crate) fn enter_joint(&mut self, index: JointIndex, span: Span) {
        let spec = self.joints[index].spec;
        if spec.bodies.into_iter().flatten().any(|body| self.bodies[body].has_run_away()) {
            return;
        }
        // ODE reverses a joint's signs when a side is the world, so the world gets a body too.
        let seats = spec.bodies.map(|body| match body {
            Some(body) => self.seat_of(body, span),
            None => self.engine.add_kinematic(Frame::default(), Twist::default()),
        });
        let bodies = spec.bodies.map(|body| body.map(|body| &self.bodies[body]));
        let frames = [0, 1].map(|side| {
            bodies[side].map_or(Frame::default(), |body| body.offset) * spec.frames[side].into()
        });
        match spec.kind {
            JointKind::Ball => self.engine.add_ball(seats, frames),
            JointKind::Hinge => {
                let origins = bodies.map(|body| {
                    body.map_or(Frame::default(), |body| body.frame_at(span.start) * body.offset)
                });
                self.engine.add_hinge(seats, frames);
                self.govern_hinge(&spec, seats, origins, span);
            }
            _ => self.engine.add_fixed(seats, frames),
        }
    }

    /// Adds a hinge's limits and motor as rows of their own. The hinge's built-in stops ignore
    /// angles past ±π and act only once passed, and its motor at a stop is a constant torque.
    fn govern_hinge(
        &mut self,
        spec: &JointSpec,
        [base, body]: [Seat; 2],
        origins: [Frame; 2],
        span: Span,
    ) {
        let axis = (origins[0] * spec.frames[0].into()).rotation * DVec3::X;
        let [back, ahead] = spec.limits.map_or([f64::INFINITY; 2], |limits| {
            let angle =
                spec.angle(origins.map(|origin| origin.rotation.as_quat()), limits.middle());
            room_within(limits, angle, span)
        });
        for (axis, room) in [(-axis, back), (axis, ahead)] {
            if room.is_finite() {
                self.engine.add_stop(body, base, axis, room);
            }
        }
        if let Some(motor) = spec.motor.filter(|_| !span.is_instant()) {
            // The solver cannot settle a fight between a strong motor and a stop.
            let turn = (f64::from(motor.speed) * span.duration).min(ahead).max(-back);
            self.engine.add_motor(
                body,
                Some(base),
                axis,
                turn / span.duration,
                motor.max_effort.into(),
            );
        }
    }
}

/// How far a hinge at `angle` may turn back and ahead in `span`. Past a limit this is negative.
fn room_within(limits: Limits, angle: f32, span: Span) -> [f64; 2] {
    [angle - limits.lower, limits.upper - angle].map(f64::from).map(|gap| {
        if span.is_instant() {
            if gap < ARRIVAL_GAP { 0.0 } else { f64::INFINITY }
        } else if gap < 0.0 {
            (gap * JOINT_RECOVERY).max(-MAX_TURN_BACK) * span.duration
        } else {
            gap
        }
    })
}
