//! A safe wrapper of ODE. All of the crate's unsafe code is in this module.
//!
//! Every call goes through the shim of `ode-sys`, so a value that ODE refuses is an error from the
//! next [`Engine::solve`] or [`overlaps`], and never undefined behaviour.

#![allow(unsafe_code)]
// `dReal` is `f32` in some installations.
#![allow(clippy::unnecessary_cast)]

mod constraints;
mod geom;
mod joints;

use std::sync::{Mutex, PoisonError};

pub use constraints::{ContactId, ContactRow};
pub use geom::{Overlap, overlaps};
pub use joints::{FeedbackRange, RowAxis};
use ode_sys::*;
use physics_core::Error;
use physics_core::glam::{DQuat, DVec3};

use crate::NAME;
use crate::convert::{Frame, Twist, Wrench};
use crate::tuning::{OVER_RELAXATION, RUNAWAY_SPEED};

/// Held while QuickStep runs. It shuffles its rows with one random generator for the whole process,
/// so without this a world's results would depend on what other threads do.
static RANDOM_GENERATOR: Mutex<()> = Mutex::new(());

/// Names a body of the [`Engine`] until it is reset.
#[derive(Clone, Copy, Debug)]
pub struct EngineBody(usize);

/// An ODE world that holds one island at a time.
///
/// QuickStep visits every body and joint of its world, asleep or not. Filling the world afresh for
/// each solve makes the cost follow what is awake, and leaves no state hidden in ODE.
pub struct Engine {
    world: dWorldID,
    /// The world's own. The default one is shared by all worlds, which then crash on two threads.
    threading: dThreadingImplementationID,
    joints: dJointGroupID,
    /// Each with the frame at which it starts the solve.
    bodies: Vec<(dBodyID, Frame)>,
    feedbacks: Vec<constraints::Feedback>,
    /// Whether QuickStep was cut short. It then cannot run in this world again.
    failed: bool,
}

// SAFETY: the engine owns all that its pointers lead to, and ODE ties none of it to a thread.
unsafe impl Send for Engine {}
// SAFETY: methods that take `&self` only read.
unsafe impl Sync for Engine {}

impl Engine {
    pub fn new() -> Result<Self, Error> {
        initialize().map_err(|message| Error::engine(NAME, message))?;
        // SAFETY: ODE is initialised.
        let threading = unsafe { dThreadingAllocateSelfThreadedImplementation() };
        if threading.is_null() {
            check()?;
            return Err(Error::engine(NAME, "it was built without its threading interface"));
        }
        // SAFETY: each call gets objects that were just made.
        let (world, joints) = unsafe {
            let world = dWorldCreate();
            let functions = dThreadingImplementationGetFunctions(threading);
            dWorldSetStepThreadingImplementation(world, functions, threading);
            // ODE's softness is absolute, so any but zero would make heavy bodies sink.
            dWorldSetCFM(world, 0.0);
            dWorldSetQuickStepW(world, OVER_RELAXATION as dReal);
            (world, dJointGroupCreate(0))
        };
        let engine =
            Self { world, threading, joints, bodies: vec![], feedbacks: vec![], failed: false };
        check().map(|()| engine)
    }

    /// Empties the world. The joints added next undo this `fraction` of their error in a solve.
    pub fn reset(&mut self, fraction: f64) {
        if self.failed
            && let Ok(new) = Self::new()
        {
            *self = new;
        }
        // SAFETY: the group and bodies are live, and every pointer to what goes is dropped.
        unsafe {
            dJointGroupEmpty(self.joints);
            self.feedbacks.clear();
            self.bodies.drain(..).for_each(|(body, _)| dBodyDestroy(body));
            dWorldSetERP(self.world, fraction as dReal);
        }
    }

    /// Adds a body that nothing pushes.
    pub fn add_kinematic(&mut self, frame: Frame, twist: Twist) -> EngineBody {
        let in_ode = self.add_body(frame, twist);
        // SAFETY: the body is live.
        unsafe { dBodySetKinematic(self.body(in_ode)) };
        in_ode
    }

    /// Adds a body whose `frame` is its centre of mass and principal axes.
    pub fn add_dynamic(
        &mut self,
        frame: Frame,
        twist: Twist,
        mass: f64,
        inertia: DVec3,
    ) -> EngineBody {
        let in_ode = self.add_body(frame, twist);
        let mut mass = dMass { mass: mass as dReal, ..dMass::default() };
        // Rows of ODE's matrices are four long.
        [mass.I[0], mass.I[5], mass.I[10]] = reals(inertia);
        // SAFETY: the body is live, and ODE copies the mass.
        unsafe { dBodySetMass(self.body(in_ode), &mass) };
        in_ode
    }

    /// Makes `wrench` act on a body all through the solve.
    pub fn push(&mut self, in_ode: EngineBody, wrench: Wrench) {
        let ([x, y, z], [about_x, about_y, about_z]) = (reals(wrench.force), reals(wrench.torque));
        // SAFETY: the body is live.
        unsafe {
            dBodyAddForce(self.body(in_ode), x, y, z);
            dBodyAddTorque(self.body(in_ode), about_x, about_y, about_z);
        }
    }

    /// Runs QuickStep, which shuffles its rows by `seed`.
    ///
    /// It aborts when its numbers overflow. That is no error: the bodies have then run away.
    pub fn solve(&mut self, duration: f64, iterations: u32, seed: u32) -> Result<(), Error> {
        (0..self.bodies.len())
            .for_each(|in_ode| self.place(EngineBody(in_ode), self.bodies[in_ode].1));
        check()?;
        if self.failed {
            return Err(Error::engine(NAME, "it has failed before"));
        }
        let _generator = RANDOM_GENERATOR.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the world and joints are live. `self.feedbacks` stays put during the step, and
        // every joint gets its feedback's address anew before the next one.
        let stepped = unsafe {
            for joint in &mut self.feedbacks {
                dJointSetFeedback(joint.joint, &raw mut joint.feedback);
            }
            dRandSetSeed(seed.into());
            dWorldSetQuickStepNumIterations(self.world, iterations as i32);
            dWorldQuickStep(self.world, duration as dReal) != 0
        };
        self.failed = !stepped;
        if take_failure().is_some() {
            self.failed = true;
            self.feedbacks.iter_mut().for_each(|it| it.feedback = dJointFeedback::default());
            return Ok(());
        }
        if stepped { Ok(()) } else { Err(Error::engine(NAME, "it ran out of memory")) }
    }

    /// Where a body is, and how it moves.
    pub fn state(&self, in_ode: EngineBody) -> (Frame, Twist) {
        if self.failed {
            let twist = Twist { linear: DVec3::splat(2.0 * RUNAWAY_SPEED), angular: DVec3::ZERO };
            return (self.bodies[in_ode.0].1, twist);
        }
        let body = self.body(in_ode);
        // SAFETY: the body is live, and each getter points into it, at four reals.
        let [position, [w, x, y, z], linear, angular] = unsafe {
            [dBodyGetPosition, dBodyGetQuaternion, dBodyGetLinearVel, dBodyGetAngularVel]
                .map(|get| get(body).cast::<[dReal; 4]>().read())
        };
        let rotation = DQuat::from_xyzw(x as f64, y as f64, z as f64, w as f64);
        let twist = Twist { linear: vector(linear), angular: vector(angular) };
        (Frame { position: vector(position), rotation }, twist)
    }

    fn add_body(&mut self, frame: Frame, twist: Twist) -> EngineBody {
        let ([x, y, z], [about_x, about_y, about_z]) = (reals(twist.linear), reals(twist.angular));
        // SAFETY: the world is live, and the body was just made in it.
        let body = unsafe {
            let body = dBodyCreate(self.world);
            dBodySetLinearVel(body, x, y, z);
            dBodySetAngularVel(body, about_x, about_y, about_z);
            // Otherwise a fast spin turns by less than it should.
            dBodySetFiniteRotationMode(body, 1);
            dBodySetGyroscopicMode(body, 0);
            body
        };
        self.bodies.push((body, frame));
        EngineBody(self.bodies.len() - 1)
    }

    fn place(&mut self, in_ode: EngineBody, frame: Frame) {
        let [x, y, z] = reals(frame.position);
        // SAFETY: the body is live, and ODE copies the four reals.
        unsafe {
            dBodySetPosition(self.body(in_ode), x, y, z);
            dBodySetQuaternion(self.body(in_ode), quaternion(frame.rotation).as_ptr());
        }
    }

    /// A live body. A name from before the last reset names another body or panics.
    fn body(&self, in_ode: EngineBody) -> dBodyID {
        self.bodies[in_ode.0].0
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // SAFETY: all three are live and never used again. The world uses its threading until it
        // is gone. A failed step leaves jobs in the threading, which then cannot be freed.
        unsafe {
            dJointGroupDestroy(self.joints);
            dWorldDestroy(self.world);
            if !self.failed {
                dThreadingFreeImplementation(self.threading);
            }
        }
        // Whatever is left must not be blamed on the next world that runs on this thread.
        take_failure();
    }
}

/// The failure, if any, of this thread's calls since the last check.
fn check() -> Result<(), Error> {
    take_failure().map_or(Ok(()), |message| Err(Error::engine(NAME, message)))
}

fn reals(vector: DVec3) -> [dReal; 3] {
    vector.to_array().map(|part| part as dReal)
}

fn padded(vector: DVec3) -> dVector3 {
    vector.extend(0.0).to_array().map(|part| part as dReal)
}

fn vector([x, y, z, _]: dVector3) -> DVec3 {
    DVec3::new(x as f64, y as f64, z as f64)
}

fn quaternion(rotation: DQuat) -> [dReal; 4] {
    [rotation.w, rotation.x, rotation.y, rotation.z].map(|part| part as dReal)
}

#[cfg(test)]
mod tests;
