//! Playing a recording again, by making its calls on a world.

use std::collections::HashMap;
use std::fmt;

use physics_core::Error;

use crate::persist::files::Calls;
use crate::persist::format::{
    BodyCall, Call, CharacterCall, ColliderCall, JointCall, VehicleCall, Waking,
};
use crate::{
    BodyMut, CharacterMut, ColliderMut, FileError, JointId, JointMut, Recording, Save, VehicleMut,
    World,
};

impl Recording {
    /// Replaces all that is in `world` with the recording's beginning.
    ///
    /// # Errors
    ///
    /// As [`World::load`].
    pub fn replay(&self, world: &mut (impl World + ?Sized)) -> Result<Replay, Error> {
        let (mut calls, (next, joints, refusals)) =
            (self.calls().map_err(unreadable)?, Default::default());
        let load = calls.next().map_err(unreadable)?;
        let mut replay = Replay { calls, next, steps: 0, joints, refusals };
        load.map(|load| replay.perform(load, world)).transpose()?;
        replay.perform_up_to_step(world).map(|_| replay)
    }
}

/// A recorded call that a replay's world refused, such as one on a joint that broke only there.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Refusal {
    /// How many steps came before it.
    pub step: usize,
    /// Why.
    pub error: Error,
}

/// A recording that is being played, from [`Recording::replay`]. On the engine and the build that
/// recorded it, it gives the same bits and events.
pub struct Replay {
    calls: Calls,
    /// The length of the step that has been read and not yet taken.
    next: Option<f32>,
    steps: usize,
    /// The handle in this world of each joint that the recording has added. They differ if other
    /// joints have broken here.
    joints: HashMap<JointId, JointId>,
    refusals: Vec<Refusal>,
}

impl Replay {
    /// Makes the calls up to the next step and takes it. Returns its length, or at the end `None`.
    ///
    /// # Errors
    ///
    /// If the step fails, or the file cannot be read. Any other call that fails is a [`Refusal`], and
    /// the replay goes on.
    pub fn step(&mut self, world: &mut (impl World + ?Sized)) -> Result<Option<f32>, Error> {
        let Some(dt) = self.perform_up_to_step(world)? else { return Ok(None) };
        world.step(dt)?;
        (self.next, self.steps) = (None, self.steps + 1);
        Ok(Some(dt))
    }

    /// The calls that have been refused so far.
    pub fn refusals(&self) -> &[Refusal] {
        &self.refusals
    }

    fn perform_up_to_step(
        &mut self,
        world: &mut (impl World + ?Sized),
    ) -> Result<Option<f32>, Error> {
        while self.next.is_none() {
            match self.calls.next().map_err(unreadable)? {
                Some(Call::Step(dt)) => self.next = Some(dt),
                Some(call) => {
                    let outcome = self.perform(call, world);
                    self.refusals
                        .extend(outcome.err().map(|error| Refusal { step: self.steps, error }));
                }
                None => break,
            }
        }
        Ok(self.next)
    }

    fn load(&mut self, save: &Save, world: &mut (impl World + ?Sized)) -> Result<(), Error> {
        world.load(save).map(|()| self.joints.clear())
    }

    fn perform(&mut self, call: Call, world: &mut (impl World + ?Sized)) -> Result<(), Error> {
        let here = |joint| self.joints.get(&joint).copied().unwrap_or(joint);
        match call {
            Call::Load(saved) => self.load(&Save::from_parts(saved, None), world),
            Call::LoadExact(saved, state) => {
                self.load(&Save::from_parts(saved, Some(state)), world)
            }
            Call::Step(dt) => world.step(dt),
            Call::SetGravity(gravity) => world.set_gravity(gravity),
            Call::SetOrigin(origin) => world.set_origin(origin),
            Call::AddChunk(bodies, position) => {
                world.add_chunk(&crate::Chunk::new(bodies)?, position).map(drop)
            }
            Call::RemoveBodies(bodies) => world.remove_bodies(&bodies),
            Call::SetIgnore(pair, ignore) => world.set_ignore(pair, ignore),
            Call::SetContactOverride(pair, new) => world.set_contact_override(pair, new),
            Call::SplitBody(body, pieces) => world.split_body(body, &pieces).map(drop),
            Call::SetLoads(loads) => {
                let front = &mut world.state_mut().front;
                front.store.backend.check_working()?;
                front.forces.restore(&mut front.store, &loads);
                Ok(())
            }
            Call::Explode(explosion) => world.explode(explosion),
            Call::AddBody(def) => world.add_body(*def).map(drop),
            Call::RemoveBody(body) => world.remove_body(body),
            Call::AddCollider(body, def) => world.add_collider(body, *def).map(drop),
            Call::RemoveCollider(collider) => world.remove_collider(collider),
            Call::AddJoint(id, def) => {
                world.add_joint(*def).map(|new| _ = self.joints.insert(id, new))
            }
            Call::RemoveJoint(joint) => world.remove_joint(here(joint)),
            Call::AddVehicle(chassis, def) => world.add_vehicle(chassis, *def).map(drop),
            Call::RemoveVehicle(vehicle) => world.remove_vehicle(vehicle),
            Call::AddCharacter(def) => world.add_character(*def).map(drop),
            Call::RemoveCharacter(character) => world.remove_character(character),
            Call::AddAction(body, action) => world.add_action(body, action).map(drop),
            Call::SetAction(id, action) => world.set_action(id, action),
            Call::RemoveAction(action) => world.remove_action(action),
            Call::Body(id, call) => on_body(world.body_mut(id)?, call),
            Call::Collider(id, call) => on_collider(world.collider_mut(id)?, call),
            Call::Joint(id, call) => on_joint(world.joint_mut(here(id))?, call),
            Call::Vehicle(id, call) => on_vehicle(world.vehicle_mut(id)?, call),
            Call::Character(id, call) => on_character(world.character_mut(id)?, call),
        }
    }
}

fn unreadable(error: FileError) -> Error {
    Error::invalid("recording", format_args!("lost ({error})"), "as it was when it was opened")
}

fn on_body(mut body: BodyMut<'_>, call: BodyCall) -> Result<(), Error> {
    match call {
        BodyCall::SetPose(pose) => body.set_pose(pose)?,
        BodyCall::SetLinearVelocity(linear) => body.set_linear_velocity(linear)?,
        BodyCall::SetAngularVelocity(angular) => body.set_angular_velocity(angular)?,
        BodyCall::MoveTo(target) => body.move_to(target)?,
        BodyCall::SetExactPose(position, rotation) => body.set_exact_pose(position, rotation)?,
        BodyCall::MoveToExact(position, rotation) => body.move_to_exact(position, rotation)?,
        BodyCall::Sleep => body.sleep(),
        BodyCall::Wake => body.wake(),
        BodyCall::Force(force, point, waking) => body.force(force, point, waking)?,
        BodyCall::Torque(torque, Waking::Wake) => body.apply_torque(torque)?,
        BodyCall::Torque(torque, Waking::Leave) => body.apply_passive_torque(torque)?,
        BodyCall::Impulse(impulse, None) => body.apply_impulse(impulse)?,
        BodyCall::Impulse(impulse, Some(point)) => body.apply_impulse_at(impulse, point)?,
        BodyCall::AngularImpulse(impulse) => body.apply_angular_impulse(impulse)?,
        BodyCall::SetEnabled(enabled) => body.set_enabled(enabled),
        BodyCall::SetMass(def) => body.set_mass_def(def)?,
        BodyCall::SetKind(kind) => body.set_kind(kind)?,
        BodyCall::SetLinearDamping(damping) => body.set_linear_damping(damping)?,
        BodyCall::SetAngularDamping(damping) => body.set_angular_damping(damping)?,
        BodyCall::SetGravityScale(scale) => body.set_gravity_scale(scale)?,
        BodyCall::SetLockedAxes(axes) => body.set_locked_axes(axes)?,
        BodyCall::SetCanSleep(can_sleep) => body.set_can_sleep(can_sleep)?,
        BodyCall::SetBullet(bullet) => body.set_bullet(bullet)?,
        BodyCall::SetDominance(dominance) => body.set_dominance(dominance)?,
        BodyCall::SetMaxSpeeds(speeds) => body.set_max_speeds(speeds)?,
        BodyCall::SetUserData(user_data) => body.set_user_data(user_data),
    }
    Ok(())
}

fn on_collider(mut collider: ColliderMut<'_>, call: ColliderCall) -> Result<(), Error> {
    match call {
        ColliderCall::SetShape(shape) => collider.set_shape(shape)?,
        ColliderCall::EditTerrain(edit) => collider.edit_terrain(edit)?,
        ColliderCall::SetDensity(density) => collider.set_density(density)?,
        ColliderCall::SetMaterial(material) => collider.set_material(material)?,
        ColliderCall::SetPalette(palette) => collider.set_palette(palette.iter().copied())?,
        ColliderCall::SetOneWay(direction) => collider.set_one_way(direction)?,
        ColliderCall::SetFilter(filter) => collider.set_filter(filter)?,
        ColliderCall::SetSensor(sensor) => collider.set_sensor(sensor)?,
        ColliderCall::SetHitThreshold(threshold) => collider.set_hit_threshold(threshold)?,
        ColliderCall::SetGivesWayAbove(impulse) => collider.set_gives_way_above(impulse)?,
        ColliderCall::SetPose(pose) => collider.set_local_pose(pose)?,
        ColliderCall::SetUserData(user_data) => collider.set_user_data(user_data),
    }
    Ok(())
}

fn on_joint(mut joint: JointMut<'_>, call: JointCall) -> Result<(), Error> {
    match call {
        JointCall::SetFreedoms(freedoms) => joint.set_freedoms(*freedoms)?,
        JointCall::SetFreedom(axis, freedom) => joint.set_freedom(axis, freedom)?,
        JointCall::SetStrength(strength) => joint.set_strength(strength)?,
        JointCall::SetFrames(frames) => joint.set_local_frames(frames)?,
        JointCall::SetUserData(user_data) => joint.set_user_data(user_data),
    }
    Ok(())
}

fn on_vehicle(mut vehicle: VehicleMut<'_>, call: VehicleCall) -> Result<(), Error> {
    match call {
        VehicleCall::SetControls(controls) => vehicle.set_controls(controls),
        VehicleCall::SetGear(gear) => vehicle.set_gear(gear),
        VehicleCall::SetDef(def) => vehicle.set_def(*def),
        VehicleCall::Reset(pose) => vehicle.reset(pose),
    }
}

fn on_character(mut character: CharacterMut<'_>, call: CharacterCall) -> Result<(), Error> {
    match call {
        CharacterCall::SetWalk(velocity) => character.set_walk(velocity)?,
        CharacterCall::Jump(speed) => _ = character.jump(speed)?,
        CharacterCall::Launch(velocity) => character.launch(velocity)?,
        CharacterCall::SetCrouch(crouch) => character.set_crouch(crouch),
        CharacterCall::SetRotation(rotation) => character.set_rotation(rotation)?,
        CharacterCall::KnockBack(velocity) => character.knock_back(velocity)?,
        CharacterCall::SetClimb(climb) => character.set_climb(climb),
        CharacterCall::SetWater(water) => character.set_water(water)?,
        CharacterCall::SetDef(def) => character.set_def(*def)?,
    }
    Ok(())
}

impl fmt::Debug for Replay {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Replay").field("steps", &self.steps).finish_non_exhaustive()
    }
}
