//! Everything that a game can do to a world, as data. All of it passes through here, so a recording
//! misses nothing. Files name the variants and keep their fields in order.

use std::sync::Arc;

use glam::{Quat, Vec3};
use physics_core::{
    BodyIndex, BodyKind, ColliderIndex, Error, Filter, Freedom, Freedoms, JointAxis, JointIndex,
    LockedAxes, Material, Pose, Shape, Velocity, Wrench,
};

use super::{Description, FrontEnd, Waking};
use crate::{
    Action, ActionId, BodyDef, BodyId, CharacterDef, CharacterId, ColliderDef, ColliderId,
    Controls, Explosion, Gear, JointDef, JointId, MassDef, VehicleDef, VehicleId,
};

#[derive(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(feature = "save"), allow(dead_code))]
pub(crate) enum Call {
    Load(Box<Description>),
    Step(f32),
    SetGravity(Vec3),
    /// What is left when an action has failed.
    SetLoads(Vec<(BodyId, Wrench)>),
    Explode(Explosion),
    AddBody(Box<BodyDef>),
    RemoveBody(BodyId),
    AddCollider(BodyId, Box<ColliderDef>),
    RemoveCollider(ColliderId),
    /// With the handle that it got, which depends on the joints that have broken.
    AddJoint(JointId, Box<JointDef>),
    RemoveJoint(JointId),
    AddVehicle(BodyId, Box<VehicleDef>),
    RemoveVehicle(VehicleId),
    AddCharacter(Box<CharacterDef>),
    RemoveCharacter(CharacterId),
    AddAction(BodyId, Action),
    SetAction(ActionId, Action),
    RemoveAction(ActionId),
    Body(BodyId, BodyCall),
    Collider(ColliderId, ColliderCall),
    Joint(JointId, JointCall),
    Vehicle(VehicleId, VehicleCall),
    Character(CharacterId, CharacterCall),
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum BodyCall {
    SetPose(Pose),
    SetLinearVelocity(Vec3),
    SetAngularVelocity(Vec3),
    MoveTo(Pose),
    Wake,
    Force(Vec3, Option<Vec3>, Waking),
    Torque(Vec3, Waking),
    Impulse(Vec3, Option<Vec3>),
    AngularImpulse(Vec3),
    SetEnabled(bool),
    SetMass(MassDef),
    SetKind(BodyKind),
    SetLinearDamping(f32),
    SetAngularDamping(f32),
    SetGravityScale(f32),
    SetLockedAxes(LockedAxes),
    SetCanSleep(bool),
    SetBullet(bool),
    SetUserData(u64),
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
#[allow(clippy::enum_variant_names)]
pub(crate) enum ColliderCall {
    SetShape(Shape),
    SetDensity(f32),
    SetMaterial(Material),
    SetPalette(Arc<[Material]>),
    SetOneWay(Option<Vec3>),
    SetFilter(Filter),
    SetSensor(bool),
    SetHitThreshold(Option<f32>),
    SetPose(Pose),
    SetUserData(u64),
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
#[allow(clippy::enum_variant_names)]
pub(crate) enum JointCall {
    SetFreedoms(Box<Freedoms>),
    SetFreedom(JointAxis, Freedom),
    SetStrength([Option<f32>; 2]),
    SetUserData(u64),
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
#[allow(clippy::enum_variant_names)]
pub(crate) enum VehicleCall {
    SetControls(Controls),
    SetGear(Gear),
    SetDef(Box<VehicleDef>),
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum CharacterCall {
    SetWalk(Vec3),
    Jump(f32),
    Launch(Vec3),
    SetCrouch(bool),
    SetRotation(Quat),
}

impl FrontEnd {
    /// Does `work` with `input`, and if that is not refused, records the `call` that it stands for.
    #[inline]
    pub fn perform<I: Clone, T>(
        &mut self,
        input: I,
        call: impl FnOnce(I, &T) -> Call,
        work: impl FnOnce(&mut Self, I) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.check_working()?;
        let kept = self.journal.is_open().then(|| input.clone());
        let outcome = work(self, input)?;
        if let Some(input) = kept {
            self.journal.note(|| call(input, &outcome));
        }
        Ok(outcome)
    }

    #[inline]
    pub fn call_body(&mut self, index: BodyIndex, call: BodyCall) -> Result<(), Error> {
        let id = self.bodies[index].id;
        self.perform(
            call,
            |call, ()| Call::Body(id, call),
            |front, call| front.change_body(index, call),
        )
    }

    #[inline]
    fn change_body(&mut self, index: BodyIndex, call: BodyCall) -> Result<(), Error> {
        match call {
            BodyCall::SetPose(pose) => self.set_pose(index, pose)?,
            BodyCall::SetLinearVelocity(linear) => {
                self.set_velocity(index, |old| Velocity { linear, ..old })?;
                self.launch_owner(self.bodies[index].id, linear);
            }
            BodyCall::SetAngularVelocity(angular) => {
                self.set_velocity(index, |old| Velocity { angular, ..old })?
            }
            BodyCall::MoveTo(target) => self.move_to(index, target)?,
            BodyCall::Wake => self.wake(index),
            BodyCall::Force(force, point, waking) => {
                self.apply_force(index, force, point, waking)?
            }
            BodyCall::Torque(torque, waking) => self.apply_torque(index, torque, waking)?,
            BodyCall::Impulse(impulse, point) => self.apply_impulse(index, impulse, point)?,
            BodyCall::AngularImpulse(impulse) => self.apply_angular_impulse(index, impulse)?,
            BodyCall::SetEnabled(enabled) => self.set_enabled(index, enabled),
            BodyCall::SetMass(def) => self.edit_body(index, |_, mass| *mass = def)?,
            BodyCall::SetKind(new) => self.edit_body(index, |spec, _| spec.kind = new)?,
            BodyCall::SetLinearDamping(new) => {
                self.edit_body(index, |spec, _| spec.linear_damping = new)?
            }
            BodyCall::SetAngularDamping(new) => {
                self.edit_body(index, |spec, _| spec.angular_damping = new)?
            }
            BodyCall::SetGravityScale(new) => {
                self.edit_body(index, |spec, _| spec.gravity_scale = new)?
            }
            BodyCall::SetLockedAxes(new) => {
                self.edit_body(index, |spec, _| spec.locked_axes = new)?
            }
            BodyCall::SetCanSleep(new) => self.edit_body(index, |spec, _| spec.can_sleep = new)?,
            BodyCall::SetBullet(new) => self.edit_body(index, |spec, _| spec.bullet = new)?,
            BodyCall::SetUserData(new) => self.bodies[index].user_data = new,
        }
        Ok(())
    }

    #[inline]
    pub fn call_collider(&mut self, index: ColliderIndex, call: ColliderCall) -> Result<(), Error> {
        let id = self.colliders[index].id;
        self.perform(
            call,
            |call, ()| Call::Collider(id, call),
            |front, call| front.change_collider(index, call),
        )
    }

    #[inline]
    fn change_collider(&mut self, index: ColliderIndex, call: ColliderCall) -> Result<(), Error> {
        match call {
            ColliderCall::SetShape(new) => self.edit_collider(index, |def| def.shape = new)?,
            ColliderCall::SetDensity(new) => self.edit_collider(index, |def| def.density = new)?,
            ColliderCall::SetMaterial(new) => {
                self.edit_collider(index, |def| def.material = new)?
            }
            ColliderCall::SetPalette(new) => self.edit_collider(index, |def| def.palette = new)?,
            ColliderCall::SetOneWay(new) => self.edit_collider(index, |def| def.one_way = new)?,
            ColliderCall::SetFilter(new) => self.edit_collider(index, |def| def.filter = new)?,
            ColliderCall::SetSensor(new) => self.edit_collider(index, |def| def.sensor = new)?,
            ColliderCall::SetHitThreshold(new) => {
                self.edit_collider(index, |def| def.hit_threshold = new)?
            }
            ColliderCall::SetPose(new) => self.edit_collider(index, |def| {
                (def.position, def.rotation) = (new.position, new.rotation)
            })?,
            ColliderCall::SetUserData(new) => self.colliders[index].def.user_data = new,
        }
        Ok(())
    }

    #[inline]
    pub fn call_joint(&mut self, index: JointIndex, call: JointCall) -> Result<(), Error> {
        let id = self.joints[index].id;
        self.perform(
            call,
            |call, ()| Call::Joint(id, call),
            |front, call| front.change_joint(index, call),
        )
    }

    #[inline]
    fn change_joint(&mut self, index: JointIndex, call: JointCall) -> Result<(), Error> {
        match call {
            JointCall::SetFreedoms(new) => self.edit_joint(index, |old| *old = *new)?,
            JointCall::SetFreedom(axis, new) => self.edit_joint(index, |all| all[axis] = new)?,
            JointCall::SetStrength(new) => self.set_strength(index, new)?,
            JointCall::SetUserData(new) => self.joints[index].user_data = new,
        }
        Ok(())
    }

    #[inline]
    pub fn call_vehicle(&mut self, index: usize, call: VehicleCall) -> Result<(), Error> {
        let id = self.vehicles[index].id;
        self.perform(
            call,
            |call, ()| Call::Vehicle(id, call),
            |front, call| front.change_vehicle(index, call),
        )
    }

    #[inline]
    fn change_vehicle(&mut self, index: usize, call: VehicleCall) -> Result<(), Error> {
        match call {
            VehicleCall::SetControls(new) => self.set_controls(index, new)?,
            VehicleCall::SetGear(new) => self.set_gear(index, new)?,
            VehicleCall::SetDef(new) => self.retune_vehicle(index, *new)?,
        }
        Ok(())
    }

    #[inline]
    pub fn call_character(&mut self, index: usize, call: CharacterCall) -> Result<(), Error> {
        let id = self.characters[index].id;
        self.perform(
            call,
            |call, ()| Call::Character(id, call),
            |front, call| front.change_character(index, call),
        )
    }

    #[inline]
    fn change_character(&mut self, index: usize, call: CharacterCall) -> Result<(), Error> {
        match call {
            CharacterCall::SetWalk(velocity) => self.set_walk(index, velocity)?,
            CharacterCall::Jump(speed) => self.jump(index, speed)?,
            CharacterCall::Launch(velocity) => self.launch(index, velocity)?,
            CharacterCall::SetCrouch(new) => self.characters[index].wish.crouch = new,
            CharacterCall::SetRotation(new) => self.turn_character(index, new)?,
        }
        Ok(())
    }
}
