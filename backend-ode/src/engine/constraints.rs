//! ODE's joints: contacts, the game's joints, motors and stops.

use std::ptr::null_mut;

use ode_sys::*;
use physics_core::glam::DVec3;

use super::{Engine, Seat, padded, reals, vector};
use crate::convert::Frame;

/// One point of contact, as the solver takes it.
pub struct ContactRow {
    pub position: DVec3,
    /// From the first body to the second.
    pub normal: DVec3,
    /// The least speed at which the two must part, in m/s. If negative, they may still close.
    pub parting_speed: f64,
    pub friction: f64,
    /// The first of the two directions in which friction acts.
    pub tangent: DVec3,
    /// The slip that a newton of friction allows in the second direction, in m/s.
    pub side_slip: f64,
    /// The velocity of the second body over the first at which friction is content.
    pub belt_velocity: DVec3,
    /// The greatest torque against turning per newton of normal force, in m: about the tangent,
    /// the second direction and the normal.
    pub rolling_arms: Option<DVec3>,
}

/// Names a contact of the [`Engine`] until it is reset.
#[derive(Clone, Copy, Debug)]
pub struct ContactId(usize);

pub(super) struct Contact {
    pub joint: dJointID,
    pub feedback: dJointFeedback,
    /// Turns the force on ODE's first body into the force on our second.
    sign: f64,
}

impl Engine {
    /// Adds a contact between two bodies. One of them may be `None`, which stands still.
    pub fn add_contact(&mut self, seats: [Option<Seat>; 2], row: &ContactRow) -> ContactId {
        // ODE's normal points at its first body, which must be there.
        let (seats, sign) =
            if seats[1].is_some() { ([seats[1], seats[0]], 1.0) } else { (seats, -1.0) };
        let mut contact = dContact { fdir1: padded(row.tangent), ..dContact::default() };
        contact.geom.pos = padded(row.position);
        contact.geom.normal = padded(row.normal * sign);
        // Without `Approx1`, `mu` would be a force and not Coulomb's coefficient.
        contact.surface.mode =
            (dContactApprox1 | dContactFDir1 | dContactMotionN | dContactSlip2) as i32;
        contact.surface.mu = row.friction as dReal;
        contact.surface.motionN = row.parting_speed as dReal;
        contact.surface.slip2 = row.side_slip as dReal;
        contact.surface.mode |= (dContactMotion1 | dContactMotion2) as i32;
        contact.surface.motion1 = (row.belt_velocity.dot(row.tangent) * sign) as dReal;
        contact.surface.motion2 = row.belt_velocity.dot(row.normal.cross(row.tangent)) as dReal;
        if let Some(arms) = row.rolling_arms {
            contact.surface.mode |= (dContactRolling | dContactAxisDep) as i32;
            contact.surface.mu2 = contact.surface.mu;
            [contact.surface.rho, contact.surface.rho2, contact.surface.rhoN] = reals(arms);
        }
        // SAFETY: the world and group are live, and ODE copies the contact.
        let joint = unsafe { dJointCreateContact(self.world, self.joints, &contact) };
        self.attach(joint, seats);
        self.contacts.push(Contact { joint, feedback: dJointFeedback::default(), sign });
        ContactId(self.contacts.len() - 1)
    }

    /// The force of a contact on its second body, in the last solve.
    pub fn contact_force(&self, id: ContactId) -> DVec3 {
        let contact = &self.contacts[id.0];
        vector(contact.feedback.f1) * contact.sign
    }

    /// Holds a frame on each of two bodies together.
    pub fn add_fixed(&mut self, seats: [Seat; 2], frames: [Frame; 2]) {
        let joint = self.assemble(dJointCreateFixed, seats, frames);
        // SAFETY: the joint is a live fixed joint.
        unsafe { dJointSetFixed(joint) };
    }

    /// Holds the origins of a frame on each of two bodies together.
    pub fn add_ball(&mut self, seats: [Seat; 2], frames: [Frame; 2]) {
        let joint = self.assemble(dJointCreateBall, seats, frames);
        // SAFETY: the joint is a live ball joint.
        unsafe { dJointSetBallAnchor(joint, 0.0, 0.0, 0.0) };
    }

    /// Holds the origins and X axes of a frame on each of two bodies together.
    pub fn add_hinge(&mut self, seats: [Seat; 2], frames: [Frame; 2]) {
        let joint = self.assemble(dJointCreateHinge, seats, frames);
        // SAFETY: the joint is a live hinge.
        unsafe {
            dJointSetHingeAnchor(joint, 0.0, 0.0, 0.0);
            dJointSetHingeAxis(joint, 1.0, 0.0, 0.0);
        }
    }

    /// Turns a body about the world `axis` at `speed` relative to `base`, with up to `torque`.
    pub fn add_motor(
        &mut self,
        body: Seat,
        base: Option<Seat>,
        axis: DVec3,
        speed: f64,
        torque: f64,
    ) {
        self.add_angular_row(
            body,
            base,
            axis,
            &[(dParamVel as i32, speed), (dParamFMax as i32, torque)],
        );
    }

    /// Lets a body turn about the world `axis`, relative to `base`, by at most `room` in the solve.
    ///
    /// A stop of ODE acts only once it has been passed, and then asks for `−ERP · angle`. So this
    /// one is always passed by a radian, and its ERP stands for the room.
    pub fn add_stop(&mut self, body: Seat, base: Seat, axis: DVec3, room: f64) {
        let parameters = [(dParamHiStop as i32, 0.0), (dParamStopERP as i32, -room)];
        let joint = self.add_angular_row(body, Some(base), axis, &parameters);
        // SAFETY: the joint is a live angular motor with one axis.
        unsafe { dJointSetAMotorAngle(joint, 0, 1.0) };
    }

    /// Keeps a body from moving along the world `axis`.
    pub fn add_linear_lock(&mut self, body: Seat, axis: DVec3) {
        let [x, y, z] = reals(axis);
        // SAFETY: the world and group are live, and the joint is a linear motor with one axis.
        unsafe {
            let joint = dJointCreateLMotor(self.world, self.joints);
            self.attach(joint, [Some(body), None]);
            dJointSetLMotorNumAxes(joint, 1);
            dJointSetLMotorAxis(joint, 0, 0, x, y, z);
            dJointSetLMotorParam(joint, dParamFMax as i32, dReal::INFINITY);
        }
    }

    fn add_angular_row(
        &mut self,
        body: Seat,
        base: Option<Seat>,
        axis: DVec3,
        parameters: &[(i32, f64)],
    ) -> dJointID {
        let [x, y, z] = reals(axis);
        // SAFETY: the world and group are live, and the joint is an angular motor with one axis.
        unsafe {
            let joint = dJointCreateAMotor(self.world, self.joints);
            self.attach(joint, [Some(body), base]);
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
        seats: [Seat; 2],
        frames: [Frame; 2],
    ) -> dJointID {
        seats.into_iter().zip(frames).for_each(|(seat, frame)| self.place(seat, frame.inverse()));
        // SAFETY: `create` makes a joint, and the world and group are live.
        let joint = unsafe { create(self.world, self.joints) };
        self.attach(joint, seats.map(Some));
        joint
    }

    fn attach(&mut self, joint: dJointID, seats: [Option<Seat>; 2]) {
        let [first, second] = seats.map(|seat| seat.map_or(null_mut(), |seat| self.body(seat)));
        // SAFETY: callers pass a joint that they just made in this world, whose bodies these are.
        unsafe { dJointAttach(joint, first, second) };
    }
}
