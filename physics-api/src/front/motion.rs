//! Poses and velocities that the game sets, and the driving of kinematic bodies.

use physics_core::limits::MAX_SPEED;
use physics_core::{BodyIndex, BodyKind, BodySpec, BodyState, Error, Pose, Velocity, math};

use super::{BodyRecord, FrontEnd};
use crate::check;

/// What moves a kinematic body.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Drive {
    /// It keeps its velocity.
    Velocity,
    /// It goes here in the next step.
    Target(Pose),
    /// It reached its target. Its velocity can still be read, but moves it no farther.
    Arrived,
}

/// What a body of this `spec` keeps of `velocity`.
pub(super) fn allowed_velocity(spec: &BodySpec, velocity: Velocity) -> Result<Velocity, Error> {
    match spec.kind {
        BodyKind::Dynamic => Ok(velocity.without(spec.locked_axes)),
        BodyKind::Fixed if velocity != Velocity::ZERO => {
            let moving =
                [("linear_velocity", velocity.linear), ("angular_velocity", velocity.angular)];
            let (field, value) = moving[usize::from(velocity.linear == Velocity::ZERO.linear)];
            Err(Error::invalid(field, value, "zero on a fixed body"))
        }
        _ => Ok(velocity),
    }
}

pub(super) fn within_speed_limit(velocity: &Velocity) -> bool {
    let limit = glam::Vec3::splat(MAX_SPEED);
    (velocity.linear.abs().cmple(limit) & velocity.angular.abs().cmple(limit)).all()
}

impl FrontEnd {
    pub fn set_pose(&mut self, index: BodyIndex, pose: Pose) -> Result<(), Error> {
        let pose = check::pose(["position", "rotation"], pose)?;
        let body = &mut self.bodies[index];
        if let Drive::Target(_) = body.drive {
            body.drive = Drive::Arrived;
        }
        if !body.enabled {
            body.state.pose = pose;
        } else if body.state.pose != pose {
            self.wake_neighbours(index);
            self.bodies[index].state.pose = pose;
            self.backend.set_pose(index, pose);
            self.place_sensors(index);
            self.wake_neighbours(index);
            self.edited.insert(index);
        }
        self.restart_turns_on(index);
        self.wake(index);
        Ok(())
    }

    pub fn set_velocity(
        &mut self,
        index: BodyIndex,
        edit: impl FnOnce(Velocity) -> Velocity,
    ) -> Result<(), Error> {
        let body = &mut self.bodies[index];
        let lasting =
            if body.drive == Drive::Velocity { body.state.velocity } else { Velocity::ZERO };
        body.state.velocity = allowed_velocity(&body.spec, check::velocity(edit(lasting))?)?;
        body.drive = Drive::Velocity;
        self.send_velocity(index);
        Ok(())
    }

    pub fn move_to(&mut self, index: BodyIndex, target: Pose) -> Result<(), Error> {
        let target = check::pose(["target.position", "target.rotation"], target)?;
        let body = &mut self.bodies[index];
        if body.spec.kind != BodyKind::Kinematic {
            return Err(Error::invalid(
                "kind",
                format_args!("{:?}", body.spec.kind),
                "Kinematic to move to a target",
            ));
        }
        body.drive = Drive::Target(target);
        if body.enabled {
            self.driven.insert(index);
        }
        Ok(())
    }

    /// Tells the backend a body's new velocity.
    pub(super) fn send_velocity(&mut self, index: BodyIndex) {
        let body = &self.bodies[index];
        if !body.enabled || body.spec.kind == BodyKind::Fixed {
            return;
        }
        self.backend.set_velocity(index, body.state.velocity);
        if body.spec.kind == BodyKind::Kinematic {
            self.driven.insert(index);
        }
        self.wake(index);
    }

    /// Gives each kinematic body its velocity for this step, and keeps awake what it carries.
    pub(super) fn aim_kinematic_bodies(&mut self) {
        let mut driven = std::mem::take(&mut self.driven);
        driven.retain(|&index| self.aim(index));
        self.driven = driven;
    }

    /// Sends a kinematic body to `target` in the step that is under way.
    pub fn drive_now(&mut self, index: BodyIndex, target: Pose) {
        self.bodies[index].drive = Drive::Target(target);
        if self.aim(index) {
            self.driven.insert(index);
        } else {
            self.driven.remove(&index);
        }
    }

    /// Where a body is bound in the step that is under way, if nothing stops it.
    pub fn next_pose(&self, body: &BodyRecord) -> Pose {
        match body.drive {
            Drive::Target(target) => target,
            _ if body.state.velocity == Velocity::ZERO => body.state.pose,
            _ => body.pose_after(self.dt),
        }
    }

    /// Returns whether it moves.
    fn aim(&mut self, index: BodyIndex) -> bool {
        let body = &mut self.bodies[index];
        body.state.velocity = match body.drive {
            Drive::Velocity => body.state.velocity,
            Drive::Target(target) => velocity_towards(body, target, self.dt),
            Drive::Arrived => Velocity::ZERO,
        };
        self.backend.set_velocity(index, body.state.velocity);
        if body.drive == Drive::Target(body.state.pose) {
            body.drive = Drive::Arrived;
        }
        let moves = body.state.velocity != Velocity::ZERO || matches!(body.drive, Drive::Target(_));
        if moves {
            self.wake_riders(index);
        }
        moves
    }

    /// Puts each kinematic body exactly where it was bound, whatever the engine made of its path.
    pub(super) fn land_kinematic_bodies(&mut self, lost: &mut Vec<super::step::Lost>) {
        let driven = std::mem::take(&mut self.driven);
        for &index in &driven {
            let body = &mut self.bodies[index];
            let pose = if let Drive::Target(target) = body.drive {
                body.drive = Drive::Arrived;
                target
            } else {
                body.pose_after(self.dt)
            };
            let state = BodyState { pose, ..body.state };
            self.accept_state(index, &state, lost);
            self.backend.set_pose(index, self.bodies[index].state.pose);
        }
        self.driven = driven;
    }
}

/// Zero if the target is too far to reach within the speed limit: then the body jumps there.
fn velocity_towards(body: &BodyRecord, target: Pose, dt: f32) -> Velocity {
    if target == body.state.pose {
        return Velocity::ZERO;
    }
    let velocity = Velocity {
        linear: (target.transform_point(body.spec.mass.center) - body.center()) / dt,
        angular: math::turn(math::multiply(target.rotation, body.state.pose.rotation.conjugate()))
            / dt,
    };
    if within_speed_limit(&velocity) { velocity } else { Velocity::ZERO }
}

impl BodyRecord {
    /// Where its velocity takes it.
    pub fn pose_after(&self, dt: f32) -> Pose {
        let BodyState { pose, velocity } = self.state;
        let rotation = if velocity.angular == Velocity::ZERO.angular {
            pose.rotation
        } else {
            math::normalize(math::multiply(math::rotation(velocity.angular * dt), pose.rotation))
        };
        let center = self.spec.mass.center;
        let swing = math::rotate(pose.rotation, center) - math::rotate(rotation, center);
        Pose::new(pose.position + (velocity.linear * dt + swing), rotation)
    }
}
