//! Reading a joint's coordinates, and counting its whole turns.

use std::f32::consts::PI;

use glam::Vec3;
use physics_core::{BodyIndex, JointAxis, JointCoordinates, JointIndex};

use super::{machines, spec};
use crate::JointKind;
use crate::types::Handle;
use crate::world::records::Turns;
use crate::world::{JointRecord, Store};

/// Hard limits that span no more than this, in radians, need no count of turns: the angle is
/// simply the one nearest to their middle.
const NARROW_SPAN: f32 = 1.25 * PI;
/// How far an angle may get from the one that the backend has before it is sent again, in radians.
const RESEND_ANGLE: f32 = 1.0;
/// How far past a hard limit a step may leave an angle, in radians.
const OVERSHOOT: f32 = 0.1;

/// The axis whose position is the joint's angle.
pub fn angle_axis(joint: &JointRecord) -> JointAxis {
    JointAxis::ANGULAR[joint.freedoms().twist_axis()]
}

pub fn position(store: &Store, joint: &JointRecord, axis: JointAxis) -> f32 {
    position_near(store, joint, axis, joint.turns.angle)
}

pub fn speed(store: &Store, joint: &JointRecord, axis: JointAxis) -> f32 {
    if let Some([_, speed]) = machines::read(store, joint, axis, 0.0) {
        return speed;
    }
    let (coordinates, axis) = coordinates(store, joint, axis, 0.0);
    let (_, origin) = store.side_poses(joint);
    let centers =
        joint.bodies.map(|it| it.map_or(Vec3::ZERO, |it| -store.bodies[it].arm_to(origin)));
    coordinates.speed(axis, store.side_states(joint).map(|state| state.velocity), centers)
}

/// Gives a loaded joint the whole turns that it was saved with.
pub fn resume(store: &mut Store, index: JointIndex, angle: f32) {
    store.joints[index].turns.angle = angle;
    restart(store, index);
    spec::send(store, index);
}

/// Updates the angle after a step. The joint's speed tells how many whole turns the step made.
pub(super) fn count(store: &mut Store, index: JointIndex) {
    let joint = &store.joints[index];
    if !joint.turns.counted {
        return;
    }
    let turned = speed(store, joint, angle_axis(joint)) * store.dt;
    let angle = angle_near(store, joint, joint.turns.angle + turned);
    let turns = &mut store.joints[index].turns;
    turns.angle = angle;
    if turns.needed && (angle - turns.sent).abs() > RESEND_ANGLE {
        turns.sent = angle;
        spec::send(store, index);
    }
}

/// Restarts the count of turns of a joint that is new, changed or teleported. If its angle is
/// outside its limits, whole turns are dropped or added to bring it nearest to them.
pub(super) fn restart(store: &mut Store, index: JointIndex) {
    let joint = &store.joints[index];
    let freedom = joint.freedoms()[angle_axis(joint)];
    let needed = freedom.limits.is_some() || freedom.motor.is_some_and(|it| it.seeks_target());
    let is_ball = JointAxis::ANGULAR.iter().all(|&axis| !joint.freedoms()[axis].is_locked());
    let narrow = freedom.hard_limits().filter(|limits| limits.upper - limits.lower <= NARROW_SPAN);
    let is_geared = matches!(joint.kind, JointKind::Gear | JointKind::RackAndPinion);
    let counted = narrow.is_none() && (needed || is_geared || !is_ball);

    let mut angle = narrow.map_or(0.0, |limits| limits.middle());
    if counted {
        angle = angle_near(store, joint, joint.turns.angle);
        // A limit that the angle has only just passed is still the one that holds it.
        if let Some(limits) = freedom.hard_limits()
            && !(limits.lower - OVERSHOOT..=limits.upper + OVERSHOOT).contains(&angle)
        {
            let leeway = (0.5 * (limits.upper - limits.lower) - PI).max(0.0);
            let near = limits.middle() + (angle - limits.middle()).clamp(-leeway, leeway);
            angle = angle_near(store, joint, near);
        }
    }
    store.joints[index].turns = Turns { counted, angle, needed, sent: angle };
}

/// Restarts the joints of a body that was teleported, and so did not turn to get there.
pub fn restart_on(store: &mut Store, body: BodyIndex) {
    for at in 0..store.bodies[body].joints.len() {
        let joint = store.bodies[body].joints[at].dense();
        if store.joints[joint].turns.counted || store.joints[joint].kind == JointKind::Path {
            machines::locate(store, joint);
            restart(store, joint);
            spec::send(store, joint);
        }
    }
}

fn angle_near(store: &Store, joint: &JointRecord, near: f32) -> f32 {
    position_near(store, joint, angle_axis(joint), near)
}

fn position_near(store: &Store, joint: &JointRecord, axis: JointAxis, near: f32) -> f32 {
    if let Some([position, _]) = machines::read(store, joint, axis, near) {
        return position;
    }
    let (coordinates, axis) = coordinates(store, joint, axis, near);
    coordinates.position(axis)
}

/// The joint coordinates in which `axis` is measured, and its name among them.
fn coordinates(
    store: &Store,
    joint: &JointRecord,
    mut axis: JointAxis,
    near: f32,
) -> (JointCoordinates, JointAxis) {
    let (mut frames, twist) = (machines::present_frames(joint), joint.freedoms().twist_axis());
    if twist > 0
        && let Some(at) = JointAxis::ANGULAR.iter().position(|&other| other == axis)
    {
        frames = joint.freedoms().cycled(frames, twist).1;
        axis = JointAxis::ANGULAR[(at + 3 - twist) % 3];
    }
    let (poses, _) = store.side_poses(joint);
    (JointCoordinates::new([0, 1].map(|side| poses[side] * frames[side]), near), axis)
}
