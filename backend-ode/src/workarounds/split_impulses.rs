//! Split impulses, for the errors of position that the game makes: bodies that are put inside each other,
//! and joints that are made open or torn by a teleport.
//!
//! ODE undoes an error by a velocity, which the bodies keep. That suits the small errors that its
//! own solver leaves. For these, the solve of the motion only keeps them from growing, and a solve of
//! its own, from rest, moves the bodies and leaves their velocities alone.

use physics_core::glam::DVec3;
use physics_core::{Error, JointIndex, SLEEP_SPEED};

use crate::convert::Twist;
use crate::island::{self, Island};
use crate::joints;
use crate::scene::Scene;
use crate::solve::{self, Goal, Span};
use crate::tuning::{
    CLOSED_ERROR, JOINT_RECOVERY, MAX_CLOSING_SPEED, MAX_PARTING_SPEED, MAX_STALL_TIME,
};

/// Whether a joint is torn open, so that a split impulse closes it.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Tear {
    Closed,
    /// The game has just made it, or moved one of its bodies.
    Suspected,
    /// Its least error so far, in m, and how long that has not fallen, in s.
    Open {
        least_error: f32,
        stalled: f64,
    },
}

/// Takes an island one substep towards closing its tears and parting its deep overlaps.
pub fn correct(scene: &mut Scene, island: &mut Island) -> Result<(), Error> {
    let duration = scene.clock.substep_length();
    island.joints.iter().for_each(|&joint| update_tear(scene, joint, duration));
    let is_torn = island.joints.iter().any(|&joint| scene.joints[joint].tear != Tear::Closed);
    if !is_torn && island.contacts.iter().all(|&contact| !scene.contacts[contact].is_embedded) {
        return Ok(());
    }
    let span = Span { start: 0.0, duration };
    scene.engine.reset(JOINT_RECOVERY * duration);
    for &index in &island.bodies {
        let body = &mut scene.bodies[index];
        body.in_ode = Some(body.add_to(&mut scene.engine, Twist::default()));
    }
    solve::run_quick_step(scene, island, span, Goal::Correction)?;

    let twists = Vec::from_iter(island.bodies.iter().map(|&index| {
        let body = &scene.bodies[index];
        body.unlocked(
            body.in_ode.map_or_else(Twist::default, |in_ode| scene.engine.state(in_ode).1),
        )
    }));
    solve::release_engine_bodies(scene, island);

    // All are slowed alike, so that the joints between them hold.
    let speeds = island.bodies.iter().zip(&twists).map(|(&body, twist)| {
        let spec = &scene.bodies[body].spec;
        f64::from(spec.fastest_speed(&twist.velocity()) / spec.bounding_radius.max(1.0))
    });
    let limit = if is_torn { MAX_CLOSING_SPEED } else { MAX_PARTING_SPEED };
    let scale = limit / speeds.fold(limit, f64::max);
    for (&index, &twist) in island.bodies.iter().zip(&twists) {
        let body = &mut scene.bodies[index];
        if (twist.linear + twist.angular).abs().cmplt(DVec3::INFINITY).all() {
            body.frame = body.frame.advanced(twist, scale * duration);
            body.ledger.iter_mut().for_each(|it| it.discount(twist.linear * (scale * duration)));
            body.is_being_corrected |= body.spec.fastest_speed(&twist.velocity()) > SLEEP_SPEED;
        }
    }
    island::update_contacts(scene, island, 0.0, duration)
}

/// A tear that cannot close, or that a load holds open, is left to the solve of the motion.
fn update_tear(scene: &mut Scene, index: JointIndex, duration: f64) {
    let (least_error, stalled) = match scene.joints[index].tear {
        Tear::Closed => return,
        Tear::Suspected => (f32::MAX, 0.0),
        Tear::Open { least_error, stalled } => (least_error, stalled + duration),
    };
    let error = joints::status(scene, index).error;
    scene.joints[index].tear = if error < CLOSED_ERROR || stalled > MAX_STALL_TIME {
        Tear::Closed
    } else if error < least_error - CLOSED_ERROR {
        Tear::Open { least_error: error, stalled: 0.0 }
    } else {
        Tear::Open { least_error, stalled }
    };
}
