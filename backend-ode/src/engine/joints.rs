//! ODE's joints for the game's: whole ones where they fit, and single rows for all the rest.

use std::ops::Range;

use ode_sys::*;
use physics_core::glam::DVec3;

use super::{Engine, EngineBody, padded, reals, vector};
use crate::convert::{Frame, Wrench};

/// A contact's normal that may close at this speed never pushes, in m/s.
const IDLE_SPEED: f64 = 1e12;

/// Where a row acts, in world axes. Its speed is the second body's relative to the first.
#[derive(Clone, Copy)]
pub enum RowAxis {
    /// About a unit vector.
    About(DVec3),
    /// Along a unit vector, at a point.
    Along(DVec3, DVec3),
}

impl RowAxis {
    pub fn reversed(self) -> Self {
        match self {
            Self::About(axis) => Self::About(-axis),
            Self::Along(direction, point) => Self::Along(-direction, point),
        }
    }
}

/// Names the joints that were added to the [`Engine`] for one of the game's, until it is reset.
pub struct FeedbackRange(Range<usize>);

impl Engine {
    /// Returns the range of the joints that `add` adds.
    pub fn with_feedback(&mut self, add: impl FnOnce(&mut Self)) -> FeedbackRange {
        let start = self.feedbacks.len();
        add(self);
        FeedbackRange(start..self.feedbacks.len())
    }

    /// The load that those joints put on their second body in the last solve, about its centre of mass.
    pub fn load(&self, feedbacks: &FeedbackRange) -> Wrench {
        let feedbacks = self.feedbacks[feedbacks.0.clone()].iter().map(|joint| &joint.feedback);
        Wrench {
            force: feedbacks.clone().map(|feedback| vector(feedback.f1)).sum(),
            torque: feedbacks.map(|feedback| vector(feedback.t1)).sum(),
        }
    }

    /// Holds the origins of a frame on each of two bodies together.
    pub fn add_ball(&mut self, in_ode: [EngineBody; 2], frames: [Frame; 2]) {
        let joint = self.assemble(dJointCreateBall, in_ode, frames);
        // SAFETY: the joint is a live ball joint.
        unsafe { dJointSetBallAnchor(joint, 0.0, 0.0, 0.0) };
    }

    /// Holds the origins and X axes of a frame on each of two bodies together.
    pub fn add_hinge(&mut self, in_ode: [EngineBody; 2], frames: [Frame; 2]) {
        let joint = self.assemble(dJointCreateHinge, in_ode, frames);
        // SAFETY: the joint is a live hinge.
        unsafe {
            dJointSetHingeAnchor(joint, 0.0, 0.0, 0.0);
            dJointSetHingeAxis(joint, 1.0, 0.0, 0.0);
        }
    }

    /// Holds `speed` on an axis with up to `max_force`, less `compliance` for each unit that it uses.
    /// A first body that is `None` stands still.
    ///
    /// ODE's linear motor cannot act at a point, so along an axis this is the friction of a contact.
    pub fn add_motor(
        &mut self,
        (base, body): (Option<EngineBody>, EngineBody),
        row_axis: RowAxis,
        speed: f64,
        compliance: f64,
        max_force: f64,
    ) {
        match row_axis {
            RowAxis::About(axis) => {
                let parameters =
                    [(dParamVel, speed), (dParamCFM, compliance), (dParamFMax, max_force)];
                self.add_angular_row(base, body, axis, &parameters.map(|(at, to)| (at as i32, to)));
            }
            RowAxis::Along(direction, point) => {
                let mut contact =
                    row_contact(direction.any_orthonormal_vector(), point, IDLE_SPEED);
                contact.fdir1 = padded(direction);
                let surface = &mut contact.surface;
                surface.mode |=
                    (dContactMu2 | dContactFDir1 | dContactMotion1 | dContactSlip1) as i32;
                [surface.mu, surface.motion1, surface.slip1] =
                    [max_force, speed, compliance].map(|value| value as dReal);
                self.add_contact_joint([Some(body), base], &contact, 1.0);
            }
        }
    }

    /// Keeps the speed on an axis below `speed`, plus `compliance` for each unit of force, in a
    /// solve of this `length`.
    ///
    /// An angular stop of ODE acts only once it has been passed, and then asks for `−ERP · angle`
    /// in the solve. So this one is always passed by a radian, and its ERP stands for the speed.
    pub fn add_limit(
        &mut self,
        [base, body]: [EngineBody; 2],
        row_axis: RowAxis,
        speed: f64,
        compliance: f64,
        length: f64,
    ) {
        match row_axis {
            RowAxis::About(axis) => {
                let parameters = [
                    (dParamHiStop, 0.0),
                    (dParamStopERP, -speed * length),
                    (dParamStopCFM, compliance),
                ];
                let parameters = parameters.map(|(at, to)| (at as i32, to));
                let joint = self.add_angular_row(Some(base), body, axis, &parameters);
                // SAFETY: the joint is a live angular motor with one axis.
                unsafe { dJointSetAMotorAngle(joint, 0, 1.0) };
            }
            RowAxis::Along(direction, point) => {
                let mut contact = row_contact(-direction, point, speed);
                contact.surface.mode |= dContactSoftCFM as i32;
                contact.surface.soft_cfm = compliance as dReal;
                self.add_contact_joint([Some(body), Some(base)], &contact, 1.0);
            }
        }
    }

    /// Keeps a body from moving along the world `axis`.
    pub fn add_linear_lock(&mut self, body: EngineBody, axis: DVec3) {
        let [x, y, z] = reals(axis);
        // SAFETY: the world and group are live, and the joint is a linear motor with one axis.
        unsafe {
            let joint = dJointCreateLMotor(self.world, self.joints);
            self.attach(joint, [Some(body), None], 1.0);
            dJointSetLMotorNumAxes(joint, 1);
            dJointSetLMotorAxis(joint, 0, 0, x, y, z);
            dJointSetLMotorParam(joint, dParamFMax as i32, dReal::INFINITY);
        }
    }

    fn add_angular_row(
        &mut self,
        base: Option<EngineBody>,
        body: EngineBody,
        axis: DVec3,
        parameters: &[(i32, f64)],
    ) -> dJointID {
        let [x, y, z] = reals(axis);
        // SAFETY: the world and group are live, and the joint is an angular motor with one axis.
        unsafe {
            let joint = dJointCreateAMotor(self.world, self.joints);
            self.attach(joint, [Some(body), base], 1.0);
            dJointSetAMotorNumAxes(joint, 1);
            dJointSetAMotorAxis(joint, 0, 0, x, y, z);
            for &(parameter, value) in parameters {
                dJointSetAMotorParam(joint, parameter, value as dReal);
            }
            joint
        }
    }

    /// ODE takes a joint's frames from where its bodies are, so this puts both frames on the
    /// world's. The solve puts the bodies back.
    fn assemble(
        &mut self,
        create: unsafe extern "C" fn(dWorldID, dJointGroupID) -> dJointID,
        in_ode: [EngineBody; 2],
        frames: [Frame; 2],
    ) -> dJointID {
        in_ode
            .into_iter()
            .zip(frames)
            .for_each(|(in_ode, frame)| self.place(in_ode, frame.inverse()));
        // SAFETY: `create` makes a joint, and the world and group are live.
        let joint = unsafe { create(self.world, self.joints) };
        self.attach(joint, [Some(in_ode[1]), Some(in_ode[0])], 1.0);
        joint
    }
}

/// A contact without friction, whose bodies may close at up to `speed`.
fn row_contact(normal: DVec3, point: DVec3, speed: f64) -> dContact {
    let mut contact = dContact::default();
    (contact.geom.pos, contact.geom.normal) = (padded(point), padded(normal));
    (contact.surface.mode, contact.surface.motionN) = (dContactMotionN as i32, -speed as dReal);
    contact
}
