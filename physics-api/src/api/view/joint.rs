use physics_core::{Error, Freedom, Freedoms, JointAxis, Limits, Motor, Pose, Wrench};

use crate::api::WorldState;
use crate::persist::format::JointCall;
use crate::types::Handle;
use crate::world::JointRecord;
use crate::world::joints::{self, breaking, turns};
use crate::{Attachment, JointDef, JointId, JointKind};

super::views!(
    "joint", Joint, JointRef, JointMut, JointId,
    JointRecord, in front.store.joints, recorded as JointCall
);

/// What can be read of a joint. This trait is sealed.
#[doc(alias = "constraint")]
pub trait Joint: sealed::Sealed {
    /// Its handle.
    fn id(&self) -> JointId {
        self.view().record.id
    }

    /// Which motion it may leave free.
    fn kind(&self) -> JointKind {
        self.view().record.kind
    }

    /// Its definition as it is now, with a frame on each side. Adding that makes the same joint, with
    /// the same whole turns and laps.
    fn def(&self) -> JointDef {
        self.view().record.def(self.view().store().origin)
    }

    /// What its first and second side hold on to.
    fn attachments(&self) -> [Attachment; 2] {
        self.view().record.attachments
    }

    /// Its frame on each side, relative to that body's origin or to the world's.
    fn local_frames(&self) -> [Pose; 2] {
        self.view().record.local_frames(self.view().store().origin)
    }

    /// Its frame on each side, in the world.
    fn frames(&self) -> [Pose; 2] {
        let store = self.view().store();
        joints::world_frames(store, self.view().record).map(|frame| frame.seen_from(store.origin))
    }

    /// Where it stands along `axis`, in m or radians.
    fn position(&self, axis: JointAxis) -> f32 {
        turns::position(self.view().store(), self.view().record, axis)
    }

    /// How fast it moves along `axis`, in m/s or rad/s. This is the speed that a motor holds.
    fn speed(&self, axis: JointAxis) -> f32 {
        turns::speed(self.view().store(), self.view().record, axis)
    }

    /// How far the second side has turned about the joint's X axis, or about the only axis that is
    /// not locked. It counts whole turns, except on a joint that turns freely every way.
    fn angle(&self) -> f32 {
        self.position(turns::angle_axis(self.view().record))
    }

    /// How fast that angle grows, in rad/s.
    fn angular_speed(&self) -> f32 {
        self.speed(turns::angle_axis(self.view().record))
    }

    /// The length of a distance joint or a pulley's rope, how far a wheel has risen, or else the
    /// travel along X, in m. On a path it counts whole laps.
    fn travel(&self) -> f32 {
        self.position(self.kind().travel_axis())
    }

    /// How fast that travel grows, in m/s.
    fn linear_speed(&self) -> f32 {
        self.speed(self.kind().travel_axis())
    }

    /// The load that it puts on its second side, motors and springs included: the force, and the torque
    /// about its second frame's origin. They are means over the last step in which it was awake.
    ///
    /// # Errors
    ///
    /// If the engine has failed, or a third party's cannot tell.
    fn reaction(&self) -> Result<Wrench, Error> {
        breaking::reaction(self.view().store(), self.view().record)
    }

    /// What may happen along each axis.
    fn freedoms(&self) -> Freedoms {
        *self.view().record.freedoms()
    }

    /// What may happen along `axis`.
    fn freedom(&self, axis: JointAxis) -> Freedom {
        self.view().record.freedoms()[axis]
    }

    /// The limits of its [main axis](JointKind::main_axis).
    fn limits(&self) -> Option<Limits> {
        self.freedom(self.kind().main_axis()).limits
    }

    /// The motor or spring of its main axis.
    fn motor(&self) -> Option<Motor> {
        self.freedom(self.kind().main_axis()).motor
    }

    /// The friction of its main axis.
    fn friction(&self) -> f32 {
        self.freedom(self.kind().main_axis()).friction
    }

    /// The force above which it breaks.
    fn break_force(&self) -> Option<f32> {
        self.view().record.strength[0]
    }

    /// The torque above which it breaks.
    fn break_torque(&self) -> Option<f32> {
        self.view().record.strength[1]
    }

    /// Whether its two bodies collide with each other.
    fn collides(&self) -> bool {
        self.view().record.collide
    }

    /// Its user data.
    fn user_data(&self) -> u64 {
        self.view().record.user_data
    }
}

/// Any change but to the user data wakes the joint's bodies, and a motor whose speed is not zero
/// keeps them awake.
impl JointMut<'_> {
    /// Sets what may happen along every axis at once. The kind of joint must allow it.
    pub fn set_freedoms(&mut self, freedoms: Freedoms) -> Result<(), Error> {
        self.change(JointCall::SetFreedoms(Box::new(freedoms)), |world, joint| {
            joints::edit(&mut world.front, joint, |all| *all = freedoms)
        })
    }

    /// Sets what may happen along one axis. The kind of joint must allow it.
    pub fn set_freedom(&mut self, axis: JointAxis, freedom: Freedom) -> Result<(), Error> {
        self.change(JointCall::SetFreedom(axis, freedom), |world, joint| {
            joints::edit(&mut world.front, joint, |all| all[axis] = freedom)
        })
    }

    /// Sets or lifts the limits of its [main axis](JointKind::main_axis).
    pub fn set_limits(&mut self, limits: Option<Limits>) -> Result<(), Error> {
        let axis = self.kind().main_axis();
        let mut freedom = self.freedom(axis);
        freedom.limits = limits;
        self.set_freedom(axis, freedom)
    }

    /// Sets or removes the motor or spring of its main axis.
    pub fn set_motor(&mut self, motor: Option<Motor>) -> Result<(), Error> {
        let axis = self.kind().main_axis();
        let mut freedom = self.freedom(axis);
        freedom.motor = motor;
        self.set_freedom(axis, freedom)
    }

    /// Moves the target of the position motor or spring on `axis`, which must have one.
    pub fn set_target(&mut self, axis: JointAxis, target: f32) -> Result<(), Error> {
        let freedom = self.freedom(axis);
        let mut motor = freedom.motor.filter(Motor::seeks_target).ok_or_else(|| {
            let main = self.kind().main_axis();
            let expected = format_args!(
                "one with a position motor or spring. Axes are the joint's own, and its main one is {main:?}"
            );
            Error::invalid("axis", format_args!("{axis:?}"), expected)
        })?;
        motor.target = target;
        self.set_freedom(axis, freedom.motor(motor))
    }

    /// Sets the friction of its main axis, or of each axis of a ball joint.
    pub fn set_friction(&mut self, friction: f32) -> Result<(), Error> {
        let mut freedoms = self.freedoms();
        self.kind().set_friction(&mut freedoms, friction);
        self.set_freedoms(freedoms)
    }

    /// Moves its frame on each side, relative to that body's origin or to the world's. The joint then
    /// pulls the new frames together, and gears mesh as they stand.
    #[doc(alias = "set_anchor")]
    pub fn set_local_frames(&mut self, frames: [Pose; 2]) -> Result<(), Error> {
        self.change(JointCall::SetFrames(frames), |world, joint| {
            joints::set_frames(&mut world.front.store, joint, frames)
        })
    }

    /// Sets the force above which it breaks, if any.
    pub fn set_break_force(&mut self, force: Option<f32>) -> Result<(), Error> {
        self.set_strength([force, self.break_torque()])
    }

    /// Sets the torque above which it breaks, if any.
    pub fn set_break_torque(&mut self, torque: Option<f32>) -> Result<(), Error> {
        self.set_strength([self.break_force(), torque])
    }

    /// Sets its user data.
    pub fn set_user_data(&mut self, user_data: u64) {
        self.world.front.store.joints[self.id.dense()].user_data = user_data;
        self.record(JointCall::SetUserData(user_data));
    }

    pub(in crate::api) fn set_strength(&mut self, strength: [Option<f32>; 2]) -> Result<(), Error> {
        self.change(JointCall::SetStrength(strength), |world, joint| {
            joints::set_strength(&mut world.front.store, joint, strength)
        })
    }
}
