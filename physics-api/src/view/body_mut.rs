use glam::{Quat, Vec3};
use physics_core::{BodyKind, Error, LockedAxes, Pose};

use crate::front::{BodyCall, Waking};
use crate::{Body, BodyMut, MassDef};

/// Moving it. Vectors and points are in world coordinates. Each of these wakes it.
impl BodyMut<'_> {
    /// Teleports it, keeping its velocity. To carry things along, move a kinematic body with
    /// [`move_to`](Self::move_to).
    pub fn set_pose(&mut self, pose: Pose) -> Result<(), Error> {
        self.call(BodyCall::SetPose(pose))
    }

    /// Teleports its origin to `position`.
    pub fn set_position(&mut self, position: Vec3) -> Result<(), Error> {
        self.set_pose(Pose::new(position, self.rotation()))
    }

    /// Turns it to `rotation` at once, about its origin.
    pub fn set_rotation(&mut self, rotation: Quat) -> Result<(), Error> {
        self.set_pose(Pose::new(self.position(), rotation))
    }

    /// Sets the velocity of its centre of mass. A fixed body takes none but zero.
    pub fn set_linear_velocity(&mut self, linear: Vec3) -> Result<(), Error> {
        self.call(BodyCall::SetLinearVelocity(linear))
    }

    /// Sets its angular velocity. A fixed body takes none but zero.
    pub fn set_angular_velocity(&mut self, angular: Vec3) -> Result<(), Error> {
        self.call(BodyCall::SetAngularVelocity(angular))
    }

    /// Drives a kinematic body to `target` during the next step, pushing and carrying what it
    /// touches. It stays there until it gets another target or a velocity.
    ///
    /// # Errors
    ///
    /// If the target is invalid, or the body is not kinematic.
    pub fn move_to(&mut self, target: Pose) -> Result<(), Error> {
        self.call(BodyCall::MoveTo(target))
    }

    /// Wakes it with its island.
    pub fn wake(&mut self) {
        self.call_surely(BodyCall::Wake);
    }
}

/// Pushing it. Vectors and points are in world coordinates. A body that is disabled or not dynamic
/// feels none of these, and a push of zero wakes nothing.
impl BodyMut<'_> {
    /// Pushes its centre of mass all through the next step, in N.
    pub fn apply_force(&mut self, force: Vec3) -> Result<(), Error> {
        self.call(BodyCall::Force(force, None, Waking::Wake))
    }

    /// Pushes it at `point` all through the next step, in N.
    pub fn apply_force_at(&mut self, force: Vec3, point: Vec3) -> Result<(), Error> {
        self.call(BodyCall::Force(force, Some(point), Waking::Wake))
    }

    /// Twists it all through the next step, in N·m.
    pub fn apply_torque(&mut self, torque: Vec3) -> Result<(), Error> {
        self.call(BodyCall::Torque(torque, Waking::Wake))
    }

    /// Like [`apply_force`](Self::apply_force), but it neither wakes the body nor keeps it awake.
    /// Use the passive forms for what holds a body still, such as buoyancy or a spring.
    pub fn apply_passive_force(&mut self, force: Vec3) -> Result<(), Error> {
        self.call(BodyCall::Force(force, None, Waking::Leave))
    }

    /// Like [`apply_force_at`](Self::apply_force_at), but it lets the body sleep.
    pub fn apply_passive_force_at(&mut self, force: Vec3, point: Vec3) -> Result<(), Error> {
        self.call(BodyCall::Force(force, Some(point), Waking::Leave))
    }

    /// Like [`apply_torque`](Self::apply_torque), but it lets the body sleep.
    pub fn apply_passive_torque(&mut self, torque: Vec3) -> Result<(), Error> {
        self.call(BodyCall::Torque(torque, Waking::Leave))
    }

    /// Strikes its centre of mass, in N·s. The velocity changes at once.
    pub fn apply_impulse(&mut self, impulse: Vec3) -> Result<(), Error> {
        self.call(BodyCall::Impulse(impulse, None))
    }

    /// Strikes it at `point`, in N·s. The velocity changes at once.
    pub fn apply_impulse_at(&mut self, impulse: Vec3, point: Vec3) -> Result<(), Error> {
        self.call(BodyCall::Impulse(impulse, Some(point)))
    }

    /// Spins it, in N·m·s. The angular velocity changes at once.
    pub fn apply_angular_impulse(&mut self, impulse: Vec3) -> Result<(), Error> {
        self.call(BodyCall::AngularImpulse(impulse))
    }
}

/// Changing what it is. A change wakes it.
impl BodyMut<'_> {
    /// Changes how it moves. It keeps its velocity unless it becomes fixed, and contacts that
    /// still hold do not end.
    pub fn set_kind(&mut self, kind: BodyKind) -> Result<(), Error> {
        self.call(BodyCall::SetKind(kind))
    }

    /// Takes it out of the world, or puts it back as it was. While it is out, nothing meets or
    /// sees it and its joints are idle.
    pub fn set_enabled(&mut self, enabled: bool) {
        self.call_surely(BodyCall::SetEnabled(enabled));
    }

    /// Sets its mass in kg, and scales the inertia that comes from its colliders to match.
    pub fn set_mass(&mut self, mass: f32) -> Result<(), Error> {
        self.set_mass_def(self.mass_def().mass(mass))
    }

    /// Replaces all the mass properties that the game has set. With `MassDef::default()`, they
    /// come from the colliders again. If the centre of mass moves, the body's motion is kept.
    pub fn set_mass_def(&mut self, def: MassDef) -> Result<(), Error> {
        self.call(BodyCall::SetMass(def))
    }

    /// Sets the damping of its linear velocity, in 1/s.
    pub fn set_linear_damping(&mut self, damping: f32) -> Result<(), Error> {
        self.call(BodyCall::SetLinearDamping(damping))
    }

    /// Sets the damping of its angular velocity, in 1/s.
    pub fn set_angular_damping(&mut self, damping: f32) -> Result<(), Error> {
        self.call(BodyCall::SetAngularDamping(damping))
    }

    /// Sets the share of gravity that it feels.
    pub fn set_gravity_scale(&mut self, scale: f32) -> Result<(), Error> {
        self.call(BodyCall::SetGravityScale(scale))
    }

    /// Sets where it cannot move, and stops its motion there.
    pub fn set_locked_axes(&mut self, axes: LockedAxes) -> Result<(), Error> {
        self.call(BodyCall::SetLockedAxes(axes))
    }

    /// Sets whether it may fall asleep.
    pub fn set_can_sleep(&mut self, can_sleep: bool) -> Result<(), Error> {
        self.call(BodyCall::SetCanSleep(can_sleep))
    }

    /// Sets whether it is a [bullet](crate::BodyDef::bullet).
    pub fn set_bullet(&mut self, bullet: bool) -> Result<(), Error> {
        self.call(BodyCall::SetBullet(bullet))
    }

    /// Sets its user data. This wakes nothing.
    pub fn set_user_data(&mut self, user_data: u64) {
        self.call_surely(BodyCall::SetUserData(user_data));
    }
}

impl BodyMut<'_> {
    #[inline]
    fn call(&mut self, call: BodyCall) -> Result<(), Error> {
        self.front.call_body(self.index, call)
    }

    /// For a call that a working world never refuses.
    fn call_surely(&mut self, call: BodyCall) {
        let _ = self.call(call);
    }
}
