//! The game's calls that move a body: teleports, velocities, kinematic targets, forces and impulses.

use glam::{DVec3, Vec3};
use physics_core::limits::{MAX_FORCE, MAX_SPEED};
use physics_core::{BodyIndex, BodyKind, DPose, Error, Velocity};

use super::{BodyRecord, FrontEnd, KinematicDrive, joints, sleep};
use crate::types::check;

pub fn set_pose(front: &mut FrontEnd, index: BodyIndex, pose: DPose) -> Result<(), Error> {
    let store = &mut front.store;
    store.check_position("position", pose.position)?;
    let pose = DPose::new(pose.position, check::rotation("rotation", pose.rotation)?);
    let body = &mut store.bodies[index];
    if let KinematicDrive::Target(_) = body.drive {
        body.drive = KinematicDrive::Arrived;
    }
    if !body.enabled {
        body.state.pose = pose;
    } else if body.state.pose != pose {
        sleep::wake_neighbours(store, index);
        place(front, index, pose);
        sleep::wake_neighbours(&mut front.store, index);
    }
    joints::turns::restart_on(&mut front.store, index);
    front.store.wake(index);
    Ok(())
}

/// Puts an enabled body at a valid `pose`, and wakes nothing.
pub(super) fn place(FrontEnd { store, sensors, .. }: &mut FrontEnd, index: BodyIndex, pose: DPose) {
    store.bodies[index].state.pose = pose;
    store.backend.set_pose_f64(index, pose);
    sensors.follow(store, index);
    store.edited.insert(index);
}

pub fn set_velocity(
    front: &mut FrontEnd,
    index: BodyIndex,
    edit: impl FnOnce(Velocity) -> Velocity,
) -> Result<(), Error> {
    let body = &mut front.store.bodies[index];
    // The velocity that took a body to a target does not last.
    let is_lasting = body.drive == KinematicDrive::Velocity;
    let old = if is_lasting { body.state.velocity } else { Velocity::ZERO };
    body.state.velocity = check::allowed_velocity(&body.spec, check::velocity(edit(old))?)?;
    body.drive = KinematicDrive::Velocity;
    send_velocity(front, index);
    Ok(())
}

pub fn move_to(front: &mut FrontEnd, index: BodyIndex, target: DPose) -> Result<(), Error> {
    let position = front.store.check_position("target.position", target.position)?;
    let target = DPose::new(position, check::rotation("target.rotation", target.rotation)?);
    let body = &mut front.store.bodies[index];
    if body.spec.kind != BodyKind::Kinematic {
        let kind = format_args!("{:?}", body.spec.kind);
        return Err(Error::invalid("kind", kind, "Kinematic to move to a target"));
    }
    body.drive = KinematicDrive::Target(target);
    if body.enabled {
        front.kinematics.driven.insert(index);
    }
    Ok(())
}

/// Without a `point`, the force acts at the centre of mass.
pub fn apply_force(
    front: &mut FrontEnd,
    index: BodyIndex,
    (force, point): (Vec3, Option<DVec3>),
    wakes: bool,
) -> Result<(), Error> {
    let force = check::vector("force", force, MAX_FORCE)?;
    let torque = moment(&front.store.bodies[index], force, point);
    if front.forces.add(&mut front.store, index, force, torque) && wakes {
        front.store.wake(index);
    }
    Ok(())
}

pub fn apply_torque(
    front: &mut FrontEnd,
    index: BodyIndex,
    torque: Vec3,
    wakes: bool,
) -> Result<(), Error> {
    let torque = check::vector("torque", torque, MAX_FORCE)?;
    if front.forces.add(&mut front.store, index, Vec3::ZERO, torque) && wakes {
        front.store.wake(index);
    }
    Ok(())
}

pub fn apply_impulse(
    front: &mut FrontEnd,
    index: BodyIndex,
    impulse: Vec3,
    point: Option<DVec3>,
) -> Result<(), Error> {
    let impulse = check::vector("impulse", impulse, MAX_FORCE)?;
    let angular = moment(&front.store.bodies[index], impulse, point);
    add_impulses(front, index, impulse, angular).ok_or_else(|| too_hard("impulse", impulse))
}

pub fn apply_angular_impulse(
    front: &mut FrontEnd,
    index: BodyIndex,
    impulse: Vec3,
) -> Result<(), Error> {
    let field = "angular_impulse";
    let impulse = check::vector(field, impulse, MAX_FORCE)?;
    add_impulses(front, index, Vec3::ZERO, impulse).ok_or_else(|| too_hard(field, impulse))
}

/// Tells the backend a body's new velocity.
pub(super) fn send_velocity(front: &mut FrontEnd, index: BodyIndex) {
    let body = &front.store.bodies[index];
    if !body.enabled || body.spec.kind == BodyKind::Fixed {
        return;
    }
    front.store.backend.set_velocity(index, body.state.velocity);
    if body.spec.kind == BodyKind::Kinematic {
        front.kinematics.driven.insert(index);
    }
    front.store.wake(index);
}

pub(super) fn within_speed_limit(velocity: &Velocity) -> bool {
    let limit = Vec3::splat(MAX_SPEED);
    (velocity.linear.abs().cmple(limit) & velocity.angular.abs().cmple(limit)).all()
}

/// The velocity of `body` after a linear and an angular impulse, unless it is past the speed limit.
pub(super) fn velocity_after(body: &BodyRecord, linear: Vec3, angular: Vec3) -> Option<Velocity> {
    let mut velocity = body.state.velocity;
    velocity.linear += body.spec.inverse_mass() * linear;
    if angular != Vec3::ZERO {
        velocity.angular += body.spec.inverse_inertia(body.state.pose.rotation) * angular;
    }
    within_speed_limit(&velocity).then_some(velocity)
}

/// Fails, and changes nothing, if the body would pass the speed limit.
fn add_impulses(front: &mut FrontEnd, index: BodyIndex, linear: Vec3, angular: Vec3) -> Option<()> {
    let body = &mut front.store.bodies[index];
    if body.is_simulated() && (linear != Vec3::ZERO || angular != Vec3::ZERO) {
        body.state.velocity = body.spec.capped(velocity_after(body, linear, angular)?);
        send_velocity(front, index);
    }
    Some(())
}

/// The moment of a force or an impulse at `point`, about the centre of mass.
fn moment(body: &BodyRecord, vector: Vec3, point: Option<DVec3>) -> Vec3 {
    point.map_or(Vec3::ZERO, |point| body.arm_to(point).cross(vector))
}

fn too_hard(field: &'static str, impulse: Vec3) -> Error {
    Error::invalid(field, impulse, "small enough to keep the body within the speed limit")
}
