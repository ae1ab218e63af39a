//! Mending the errors of position that the game hands over: bodies that are put inside each other,
//! and joints that are made open or torn by a teleport.
//!
//! ODE undoes an error by a velocity, which the bodies keep. That suits the small errors that its
//! own solver leaves. For these, the solve of the motion only keeps them from growing, and a solve of
//! its own, from rest, moves the bodies and leaves their velocities alone (split impulses).

use physics_core::glam::DVec3;
use physics_core::{Error, JointIndex, SLEEP_SPEED};

use crate::OdeBackend;
use crate::convert::Twist;
use crate::island::Island;
use crate::solve::{Goal, Span};
use crate::tuning::{
    JOINT_RECOVERY, MAX_CLOSING_SPEED, MAX_PARTING_SPEED, MENDED_ERROR, MENDING_PATIENCE,
};

/// Whether a joint's error is mended apart from its motion.
#[derive(Clone, Copy, PartialEq)]
pub enum Tear {
    Closed,
    /// The game has just made it, or moved one of its bodies.
    Suspected,
    /// It has been this nearly closed, but has come no nearer for this long, in s.
    Open {
        least_error: f32,
        stalled: f64,
    },
}

impl OdeBackend {
    /// Takes an island one substep towards closing its tears and parting its deep overlaps.
    pub(crate) fn mend(&mut self, island: &mut Island) -> Result<(), Error> {
        let duration = self.clock.substep_length();
        island.joints.iter().for_each(|&joint| self.review_tear(joint, duration));
        let is_torn = island.joints.iter().any(|&joint| self.joints[joint].tear != Tear::Closed);
        if !is_torn && island.contacts.iter().all(|&contact| !self.contacts[contact].is_embedded) {
            return Ok(());
        }
        let span = Span { start: 0.0, duration };
        self.engine.reset(JOINT_RECOVERY * duration);
        for &index in &island.bodies {
            let body = &mut self.bodies[index];
            body.seat = Some(body.enter(&mut self.engine, Twist::default()));
        }
        self.run_quick_step(island, span, Goal::Mending)?;

        let twists = Vec::from_iter(island.bodies.iter().map(|&index| {
            let body = &self.bodies[index];
            body.unlocked(body.seat.map_or_else(Twist::default, |seat| self.engine.state(seat).1))
        }));
        self.release_seats(island);

        // All are slowed alike, so that the joints between them hold.
        let speeds = island.bodies.iter().zip(&twists).map(|(&body, twist)| {
            let spec = &self.bodies[body].spec;
            f64::from(spec.fastest_speed(&twist.velocity()) / spec.reach.max(1.0))
        });
        let limit = if is_torn { MAX_CLOSING_SPEED } else { MAX_PARTING_SPEED };
        let scale = limit / speeds.fold(limit, f64::max);
        for (&index, &twist) in island.bodies.iter().zip(&twists) {
            let body = &mut self.bodies[index];
            if (twist.linear + twist.angular).abs().cmplt(DVec3::INFINITY).all() {
                body.frame = body.frame.advanced(twist, scale * duration);
                body.is_mending |= body.spec.fastest_speed(&twist.velocity()) > SLEEP_SPEED;
            }
        }
        self.look_again(island, 0.0, duration)
    }

    /// A tear that cannot close, or that a load holds open, is left to the solve of the motion.
    fn review_tear(&mut self, index: JointIndex, duration: f64) {
        let (least_error, stalled) = match self.joints[index].tear {
            Tear::Closed => return,
            Tear::Suspected => (f32::MAX, 0.0),
            Tear::Open { least_error, stalled } => (least_error, stalled + duration),
        };
        let error = self.review(index).error;
        self.joints[index].tear = if error < MENDED_ERROR || stalled > MENDING_PATIENCE {
            Tear::Closed
        } else if error < least_error - MENDED_ERROR {
            Tear::Open { least_error: error, stalled: 0.0 }
        } else {
            Tear::Open { least_error, stalled }
        };
    }
}
