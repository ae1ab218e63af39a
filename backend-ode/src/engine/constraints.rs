//! ODE's contact joints, and the feedback that tells any joint's force.

use std::ptr::null_mut;

use ode_sys::*;
use physics_core::glam::DVec3;

use super::{Engine, EngineBody, padded, reals, vector};

/// One point of contact, as the solver takes it.
pub struct ContactRow {
    pub position: DVec3,
    /// From the first body to the second.
    pub normal: DVec3,
    /// The least speed at which the two must part, in m/s. If negative, they may still close.
    pub parting_speed: f64,
    /// By how much each newton lowers that speed. It is zero for a rigid contact.
    pub compliance: f64,
    /// In the first direction and in the second.
    pub friction: [f64; 2],
    /// The first of the two directions in which friction acts.
    pub tangent: DVec3,
    /// The slip that a newton of friction allows in the second direction, in m/s.
    pub side_slip: f64,
    /// The velocity of the second body over the first at which no friction acts.
    pub belt_velocity: DVec3,
    /// The greatest torque against turning per newton of normal force, in m: about the tangent,
    /// the second direction and the normal.
    pub rolling_arms: Option<DVec3>,
}

impl ContactRow {
    pub fn frictionless(position: DVec3, normal: DVec3, parting_speed: f64) -> Self {
        Self {
            position,
            normal,
            parting_speed,
            compliance: 0.0,
            friction: [0.0; 2],
            tangent: normal.any_orthonormal_vector(),
            side_slip: 0.0,
            belt_velocity: DVec3::ZERO,
            rolling_arms: None,
        }
    }
}

/// Names a contact of the [`Engine`] until it is reset.
#[derive(Clone, Copy, Debug)]
pub struct ContactId(usize);

pub(super) struct Feedback {
    pub joint: dJointID,
    pub feedback: dJointFeedback,
    /// Turns the force on ODE's first body into the force on our second.
    sign: f64,
}

impl Engine {
    /// Adds a contact between two bodies. One of them may be `None`, which stands still.
    pub fn add_contact(&mut self, in_ode: [Option<EngineBody>; 2], row: &ContactRow) -> ContactId {
        // ODE's normal points at its first body, which must be there.
        let (in_ode, sign) =
            if in_ode[1].is_some() { ([in_ode[1], in_ode[0]], 1.0) } else { (in_ode, -1.0) };
        let mut contact = dContact { fdir1: padded(row.tangent), ..dContact::default() };
        contact.geom.pos = padded(row.position);
        contact.geom.normal = padded(row.normal * sign);
        // Without `Approx1`, `mu` would be a force and not Coulomb's coefficient.
        contact.surface.mode =
            (dContactApprox1 | dContactFDir1 | dContactMotionN | dContactSlip2) as i32;
        [contact.surface.mu, contact.surface.mu2] = row.friction.map(|it| it as dReal);
        if row.friction[0] != row.friction[1] {
            contact.surface.mode |= dContactAxisDep as i32;
        }
        if row.compliance > 0.0 {
            contact.surface.mode |= dContactSoftCFM as i32;
            contact.surface.soft_cfm = row.compliance as dReal;
        }
        contact.surface.motionN = row.parting_speed as dReal;
        contact.surface.slip2 = row.side_slip as dReal;
        contact.surface.mode |= (dContactMotion1 | dContactMotion2) as i32;
        contact.surface.motion1 = (row.belt_velocity.dot(row.tangent) * sign) as dReal;
        contact.surface.motion2 = row.belt_velocity.dot(row.normal.cross(row.tangent)) as dReal;
        if let Some(arms) = row.rolling_arms {
            contact.surface.mode |= (dContactRolling | dContactAxisDep) as i32;
            [contact.surface.rho, contact.surface.rho2, contact.surface.rhoN] = reals(arms);
        }
        self.add_contact_joint(in_ode, &contact, sign)
    }

    /// The force of a contact on its second body, in the last solve.
    pub fn contact_force(&self, id: ContactId) -> DVec3 {
        let joint = &self.feedbacks[id.0];
        vector(joint.feedback.f1) * joint.sign
    }

    /// `sign` turns the force on ODE's first body into the force on our second.
    pub(super) fn add_contact_joint(
        &mut self,
        in_ode: [Option<EngineBody>; 2],
        contact: &dContact,
        sign: f64,
    ) -> ContactId {
        // SAFETY: the world and group are live, and ODE copies the contact.
        let joint = unsafe { dJointCreateContact(self.world, self.joints, contact) };
        self.attach(joint, in_ode, sign);
        ContactId(self.feedbacks.len() - 1)
    }

    pub(super) fn attach(&mut self, joint: dJointID, in_ode: [Option<EngineBody>; 2], sign: f64) {
        let [first, second] =
            in_ode.map(|in_ode| in_ode.map_or(null_mut(), |in_ode| self.body(in_ode)));
        // SAFETY: callers pass a joint that they just made in this world, whose bodies these are.
        unsafe { dJointAttach(joint, first, second) };
        self.feedbacks.push(Feedback { joint, feedback: dJointFeedback::default(), sign });
    }
}
