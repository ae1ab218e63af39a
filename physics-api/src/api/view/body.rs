use glam::{DVec3, Quat, Vec3};
use physics_core::{BodyKind, BodySpec, DPose, Error, LockedAxes, MassProperties, Pose, Velocity};

use crate::api::WorldState;
use crate::persist::format::{BodyCall, Waking};
use crate::types::{Handle, check};
use crate::world::{BodyRecord, KinematicDrive, bodies, motion};
use crate::{BodyDef, BodyId, ColliderId, Contact, Iter, JointId, MassDef};

super::views!(
    "body", Body, BodyRef, BodyMut, BodyId,
    BodyRecord, in front.store.bodies, recorded as BodyCall
);

/// What can be read of a body. Vectors are in world axes unless said. This trait is sealed.
#[doc(alias = "RigidBody")]
pub trait Body: sealed::Sealed {
    /// Its handle.
    fn id(&self) -> BodyId {
        self.view().record.id
    }

    /// Its definition as it is now, with its colliders. Adding that makes the same body in the same
    /// place. Its joints, actions, forces and [target](BodyMut::move_to) are no part of it.
    ///
    /// Where `position` would round, it has an [`exact_position`](BodyDef::exact_position) too. So
    /// move it with the method [`position`](BodyDef::position()), which clears that.
    fn def(&self) -> BodyDef {
        let (store, body) = (self.view().store(), self.view().record);
        let def = store.body_def(body, store.origin).asleep(body.asleep);
        match body.drive {
            KinematicDrive::Velocity => def,
            // The velocity that took it to a target moves it no farther.
            _ => def.linear_velocity(Vec3::ZERO).angular_velocity(Vec3::ZERO),
        }
    }

    /// How it moves.
    fn kind(&self) -> BodyKind {
        self.view().record.spec.kind
    }

    /// Where its origin is, and how it is turned.
    fn pose(&self) -> Pose {
        self.view().record.state.pose.seen_from(self.view().store().origin)
    }

    /// Where its origin is.
    fn position(&self) -> Vec3 {
        self.pose().position
    }

    /// Where its origin is, from the world's centre and in double precision.
    fn exact_position(&self) -> DVec3 {
        self.view().record.state.pose.position
    }

    /// How it is turned.
    fn rotation(&self) -> Quat {
        self.pose().rotation
    }

    /// The velocity of its centre of mass, in m/s.
    fn linear_velocity(&self) -> Vec3 {
        self.view().record.state.velocity.linear
    }

    /// In rad/s.
    fn angular_velocity(&self) -> Vec3 {
        self.view().record.state.velocity.angular
    }

    /// The velocity of the part of it that is at `point` in the world.
    fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.view().record.velocity_at(self.view().store().origin + point.as_dvec3())
    }

    /// In kg. A body that is not dynamic tells the mass that it would have if it were.
    fn mass(&self) -> f32 {
        self.mass_properties().mass
    }

    /// Where its centre of mass is in the world.
    fn center_of_mass(&self) -> Vec3 {
        let center = self.view().record.state.pose.transform_point(self.mass_properties().center);
        (center - self.view().store().origin).as_vec3()
    }

    /// Its mass, centre of mass and inertia, in its own axes.
    fn mass_properties(&self) -> MassProperties {
        self.view().store().mass_properties(self.view().record)
    }

    /// Those of its mass properties that the game has set.
    fn mass_def(&self) -> MassDef {
        self.view().record.mass
    }

    /// The damping of its linear velocity, in 1/s.
    fn linear_damping(&self) -> f32 {
        self.view().record.spec.linear_damping
    }

    /// The damping of its angular velocity, in 1/s.
    fn angular_damping(&self) -> f32 {
        self.view().record.spec.angular_damping
    }

    /// The share of gravity that it feels.
    fn gravity_scale(&self) -> f32 {
        self.view().record.spec.gravity_scale
    }

    /// Where it cannot move.
    fn locked_axes(&self) -> LockedAxes {
        self.view().record.spec.locked_axes
    }

    /// Whether it may fall asleep.
    fn can_sleep(&self) -> bool {
        self.view().record.spec.can_sleep
    }

    /// Whether it is a [bullet](crate::BodyDef::bullet).
    #[doc(alias = "ccd")]
    fn is_bullet(&self) -> bool {
        self.view().record.spec.bullet
    }

    /// Its [dominance](crate::BodyDef::dominance).
    fn dominance(&self) -> i8 {
        self.view().record.spec.dominance
    }

    /// The cap on its speed, in m/s.
    fn max_linear_speed(&self) -> Option<f32> {
        Some(self.view().record.spec.max_speeds[0]).filter(|cap| cap.is_finite())
    }

    /// The cap on its spin, in rad/s.
    fn max_angular_speed(&self) -> Option<f32> {
        Some(self.view().record.spec.max_speeds[1]).filter(|cap| cap.is_finite())
    }

    /// Whether it is asleep; only dynamic bodies ever are. A body that the game disturbs is awake
    /// at once, and the rest of its island after the next step.
    fn is_sleeping(&self) -> bool {
        self.view().record.asleep
    }

    /// Whether it takes part in the world.
    fn is_enabled(&self) -> bool {
        self.view().record.enabled
    }

    /// Its user data.
    fn user_data(&self) -> u64 {
        self.view().record.user_data
    }

    /// Its colliders, in the order in which they were added.
    fn colliders(&self) -> &[ColliderId] {
        self.view().colliders()
    }

    /// Its joints, in the order in which they were added.
    fn joints(&self) -> &[JointId] {
        self.view().joints()
    }

    /// What touches it now. It is the second side of each contact, so normals point at it and
    /// forces act on it.
    fn contacts(&self) -> Iter<'_, Contact> {
        self.view().contacts()
    }
}

/// What these return outlives the view, for as long as the world is borrowed.
impl<'a> BodyRef<'a> {
    /// As [`Body::colliders`].
    pub fn colliders(self) -> &'a [ColliderId] {
        &self.record.colliders
    }

    /// As [`Body::joints`].
    pub fn joints(self) -> &'a [JointId] {
        &self.record.joints
    }

    /// As [`Body::contacts`].
    pub fn contacts(self) -> Iter<'a, Contact> {
        Iter::new(self.world.front.contacts.on(self.store(), self.record))
    }
}

/// Moving it. Vectors and points are in world coordinates. Each of these wakes it.
impl BodyMut<'_> {
    /// Teleports it, keeping its velocity. To carry things along, move a kinematic body with
    /// [`move_to`](Self::move_to).
    #[doc(alias = "teleport")]
    pub fn set_pose(&mut self, pose: Pose) -> Result<(), Error> {
        self.change(BodyCall::SetPose(pose), |world, body| {
            let pose = world.front.store.locate_body(body, ["position", "rotation"], pose)?;
            motion::set_pose(&mut world.front, body, pose)
        })
    }

    /// Teleports its origin to `position`, which is from the world's centre and in double precision.
    pub fn set_exact_position(&mut self, position: DVec3) -> Result<(), Error> {
        self.set_exact_pose(position, self.rotation())
    }

    pub(in crate::api) fn set_exact_pose(
        &mut self,
        position: DVec3,
        rotation: Quat,
    ) -> Result<(), Error> {
        self.change(BodyCall::SetExactPose(position, rotation), |world, body| {
            motion::set_pose(&mut world.front, body, DPose::new(position, rotation))
        })
    }

    /// Teleports its origin to `position`.
    pub fn set_position(&mut self, position: Vec3) -> Result<(), Error> {
        self.set_pose(Pose::new(position, self.rotation()))
    }

    /// Turns it to `rotation` at once, about its origin.
    pub fn set_rotation(&mut self, rotation: Quat) -> Result<(), Error> {
        self.set_exact_pose(self.exact_position(), rotation)
    }

    /// Sets the velocity of its centre of mass. A fixed body takes none but zero.
    pub fn set_linear_velocity(&mut self, linear: Vec3) -> Result<(), Error> {
        self.change(BodyCall::SetLinearVelocity(linear), |world, body| {
            motion::set_velocity(&mut world.front, body, |old| Velocity { linear, ..old })?;
            world.systems.characters.launch_with(
                &world.front.store,
                world.front.store.bodies[body].id,
                linear,
            );
            Ok(())
        })
    }

    /// Sets its angular velocity. A fixed body takes none but zero.
    pub fn set_angular_velocity(&mut self, angular: Vec3) -> Result<(), Error> {
        self.change(BodyCall::SetAngularVelocity(angular), |world, body| {
            motion::set_velocity(&mut world.front, body, |old| Velocity { angular, ..old })
        })
    }

    /// Drives a kinematic body to `target` during the next step, pushing and carrying what it
    /// touches. It stays there until it gets another target or a velocity.
    ///
    /// # Errors
    ///
    /// If the target is invalid, or the body is not kinematic.
    #[doc(alias = "set_next_kinematic_position")]
    pub fn move_to(&mut self, target: Pose) -> Result<(), Error> {
        self.change(BodyCall::MoveTo(target), |world, body| {
            let fields = ["target.position", "target.rotation"];
            let target = world.front.store.locate_body(body, fields, target)?;
            motion::move_to(&mut world.front, body, target)
        })
    }

    /// As [`move_to`](Self::move_to), with a `position` from the world's centre and in double precision.
    pub fn move_to_exact(&mut self, position: DVec3, rotation: Quat) -> Result<(), Error> {
        self.change(BodyCall::MoveToExact(position, rotation), |world, body| {
            motion::move_to(&mut world.front, body, DPose::new(position, rotation))
        })
    }

    /// Wakes it with its island.
    pub fn wake(&mut self) {
        self.world.front.store.wake(self.id.dense());
        self.record(BodyCall::Wake);
    }
}

impl BodyMut<'_> {
    /// Stops it and puts it to sleep with its island, even in mid-air. They wake as any sleeping
    /// bodies do. Nothing happens if it is disabled or not dynamic, or if one of them may not sleep.
    pub fn sleep(&mut self) {
        let _floats = crate::world::StandardFloats::enter();
        self.world.systems.put_to_sleep(&mut self.world.front, self.id.dense());
        self.record(BodyCall::Sleep);
    }
}

/// Pushing it. Vectors and points are in world coordinates. A body that is disabled or not dynamic
/// feels none of these, except that an impulse knocks a character back. A push of zero wakes nothing.
impl BodyMut<'_> {
    /// Pushes its centre of mass all through the next step, in N.
    pub fn apply_force(&mut self, force: Vec3) -> Result<(), Error> {
        self.force(force, None, Waking::Wake)
    }

    /// Pushes it at `point` all through the next step, in N.
    pub fn apply_force_at(&mut self, force: Vec3, point: Vec3) -> Result<(), Error> {
        self.force(force, Some(point), Waking::Wake)
    }

    /// Twists it all through the next step, in N·m.
    pub fn apply_torque(&mut self, torque: Vec3) -> Result<(), Error> {
        self.change(BodyCall::Torque(torque, Waking::Wake), |world, body| {
            motion::apply_torque(&mut world.front, body, torque, true)
        })
    }

    /// Like [`apply_force`](Self::apply_force), but it neither wakes the body nor keeps it awake.
    /// Use the passive forms for what holds a body still, such as buoyancy or a spring.
    pub fn apply_passive_force(&mut self, force: Vec3) -> Result<(), Error> {
        self.force(force, None, Waking::Leave)
    }

    /// Like [`apply_force_at`](Self::apply_force_at), but it lets the body sleep.
    pub fn apply_passive_force_at(&mut self, force: Vec3, point: Vec3) -> Result<(), Error> {
        self.force(force, Some(point), Waking::Leave)
    }

    /// Like [`apply_torque`](Self::apply_torque), but it lets the body sleep.
    pub fn apply_passive_torque(&mut self, torque: Vec3) -> Result<(), Error> {
        self.change(BodyCall::Torque(torque, Waking::Leave), |world, body| {
            motion::apply_torque(&mut world.front, body, torque, false)
        })
    }

    /// Strikes its centre of mass, in N·s. The velocity changes at once.
    pub fn apply_impulse(&mut self, impulse: Vec3) -> Result<(), Error> {
        self.change(BodyCall::Impulse(impulse, None), |world, body| {
            world.systems.apply_impulse(&mut world.front, body, impulse, None)
        })
    }

    /// Strikes it at `point`, in N·s. The velocity changes at once.
    pub fn apply_impulse_at(&mut self, impulse: Vec3, point: Vec3) -> Result<(), Error> {
        self.change(BodyCall::Impulse(impulse, Some(point)), |world, body| {
            let point = world.front.store.locate("point", point)?;
            world.systems.apply_impulse(&mut world.front, body, impulse, Some(point))
        })
    }

    /// Spins it, in N·m·s. The angular velocity changes at once.
    pub fn apply_angular_impulse(&mut self, impulse: Vec3) -> Result<(), Error> {
        self.change(BodyCall::AngularImpulse(impulse), |world, body| {
            motion::apply_angular_impulse(&mut world.front, body, impulse)
        })
    }
}

/// Changing its settings. A change wakes it.
impl BodyMut<'_> {
    /// Changes how it moves. It keeps its velocity unless it becomes fixed, and contacts that
    /// still hold do not end.
    pub fn set_kind(&mut self, kind: BodyKind) -> Result<(), Error> {
        self.edit(BodyCall::SetKind(kind), |spec| spec.kind = kind)
    }

    /// Takes it out of the world, or puts it back as it was. While it is out, nothing meets or
    /// sees it and its joints are idle.
    pub fn set_enabled(&mut self, enabled: bool) {
        bodies::set_enabled(&mut self.world.front, self.id.dense(), enabled);
        self.record(BodyCall::SetEnabled(enabled));
    }

    /// Sets its mass in kg, and scales the inertia that comes from its colliders to match.
    pub fn set_mass(&mut self, mass: f32) -> Result<(), Error> {
        self.set_mass_def(self.mass_def().mass(mass))
    }

    /// Replaces all the mass properties that the game has set. With `MassDef::default()`, they
    /// come from the colliders again. If the centre of mass moves, the body's motion is kept.
    pub fn set_mass_def(&mut self, def: MassDef) -> Result<(), Error> {
        self.change(BodyCall::SetMass(def), |world, body| {
            bodies::edit(&mut world.front, body, |_, mass| *mass = def)
        })
    }

    /// Sets the damping of its linear velocity, in 1/s.
    pub fn set_linear_damping(&mut self, damping: f32) -> Result<(), Error> {
        self.edit(BodyCall::SetLinearDamping(damping), |spec| spec.linear_damping = damping)
    }

    /// Sets the damping of its angular velocity, in 1/s.
    pub fn set_angular_damping(&mut self, damping: f32) -> Result<(), Error> {
        self.edit(BodyCall::SetAngularDamping(damping), |spec| spec.angular_damping = damping)
    }

    /// Sets the share of gravity that it feels.
    pub fn set_gravity_scale(&mut self, scale: f32) -> Result<(), Error> {
        self.edit(BodyCall::SetGravityScale(scale), |spec| spec.gravity_scale = scale)
    }

    /// Sets where it cannot move, and stops its motion there.
    pub fn set_locked_axes(&mut self, axes: LockedAxes) -> Result<(), Error> {
        self.edit(BodyCall::SetLockedAxes(axes), |spec| spec.locked_axes = axes)
    }

    /// Sets whether it may fall asleep.
    pub fn set_can_sleep(&mut self, can_sleep: bool) -> Result<(), Error> {
        self.edit(BodyCall::SetCanSleep(can_sleep), |spec| spec.can_sleep = can_sleep)
    }

    /// Sets whether it is a [bullet](crate::BodyDef::bullet).
    #[doc(alias = "ccd")]
    pub fn set_bullet(&mut self, bullet: bool) -> Result<(), Error> {
        self.edit(BodyCall::SetBullet(bullet), |spec| spec.bullet = bullet)
    }

    /// Sets its [dominance](crate::BodyDef::dominance).
    pub fn set_dominance(&mut self, dominance: i8) -> Result<(), Error> {
        self.edit(BodyCall::SetDominance(dominance), |spec| spec.dominance = dominance)
    }

    /// Caps its speed, in m/s, or takes the cap away.
    pub fn set_max_linear_speed(&mut self, speed: Option<f32>) -> Result<(), Error> {
        self.set_max_speeds([speed, self.max_angular_speed()])
    }

    /// Caps its spin, in rad/s, or takes the cap away.
    pub fn set_max_angular_speed(&mut self, speed: Option<f32>) -> Result<(), Error> {
        self.set_max_speeds([self.max_linear_speed(), speed])
    }

    pub(in crate::api) fn set_max_speeds(&mut self, speeds: [Option<f32>; 2]) -> Result<(), Error> {
        let checked = check::max_speeds(speeds)?;
        self.edit(BodyCall::SetMaxSpeeds(speeds), |spec| spec.max_speeds = checked)
    }

    /// Sets its user data. This wakes nothing.
    pub fn set_user_data(&mut self, user_data: u64) {
        self.world.front.store.bodies[self.id.dense()].user_data = user_data;
        self.record(BodyCall::SetUserData(user_data));
    }

    fn edit(&mut self, call: BodyCall, edit: impl FnOnce(&mut BodySpec)) -> Result<(), Error> {
        self.change(call, |world, body| bodies::edit(&mut world.front, body, |spec, _| edit(spec)))
    }

    #[inline]
    pub(in crate::api) fn force(
        &mut self,
        force: Vec3,
        point: Option<Vec3>,
        waking: Waking,
    ) -> Result<(), Error> {
        let wakes = matches!(waking, Waking::Wake);
        self.change(BodyCall::Force(force, point, waking), |world, body| {
            let point = point.map(|it| world.front.store.locate("point", it)).transpose()?;
            motion::apply_force(&mut world.front, body, (force, point), wakes)
        })
    }
}
