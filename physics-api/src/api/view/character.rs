use glam::{Quat, Vec3};
use physics_core::limits::MAX_SPEED;
use physics_core::{Error, Pose};

use crate::api::WorldState;
use crate::persist::format::CharacterCall;
use crate::systems::character::{CharacterRecord, Input};
use crate::types::{Handle, check};
use crate::{BodyId, Buoyancy, CharacterDef, CharacterId, QueryHit};

super::views!(
    "character", Character, CharacterRef, CharacterMut, CharacterId,
    CharacterRecord, in systems.characters.records, recorded as CharacterCall
);

/// What can be read of a character. This trait is sealed.
pub trait Character: sealed::Sealed {
    /// Its handle.
    fn id(&self) -> CharacterId {
        self.view().record.id
    }

    /// Its kinematic body, by which events and queries name it, and by which it is teleported.
    /// Setting that body's linear velocity is a [`launch`](CharacterMut::launch) that also ends any
    /// knockback. An impulse on it knocks the character back.
    fn body(&self) -> BodyId {
        self.view().record.body
    }

    /// Its settings.
    fn def(&self) -> &CharacterDef {
        self.view().def()
    }

    /// Where its feet are, and how it is turned.
    fn pose(&self) -> Pose {
        let store = self.view().store();
        store.bodies[self.body().dense()].state.pose.seen_from(store.origin)
    }

    /// Where its feet are.
    fn position(&self) -> Vec3 {
        self.pose().position
    }

    /// How fast it really moved in the last step, in m/s.
    fn velocity(&self) -> Vec3 {
        self.view().store().bodies[self.body().dense()].state.velocity.linear
    }

    /// The velocity at which it tries to walk.
    fn walk(&self) -> Vec3 {
        self.view().record.input.walk
    }

    /// What it stands on. It has no ground on a slope that is too steep, nor before the first step
    /// after it was added or teleported.
    fn ground(&self) -> Option<QueryHit> {
        let store = self.view().store();
        self.view().record.ground(store).map(|hit| hit.seen_from(store.origin))
    }

    /// What it ran into or landed on in the last step, in that order.
    fn hits(&self) -> &[QueryHit] {
        self.view().hits()
    }

    /// Whether it overlaps something and has no room to get out, as under a lift that comes down.
    fn is_crushed(&self) -> bool {
        self.view().record.crushed
    }

    /// Whether it crouches, because it wants to or has no room to stand.
    fn is_crouching(&self) -> bool {
        self.view().record.crouching
    }

    /// The level velocity at which hits and blasts still carry it, in m/s.
    fn knockback(&self) -> Vec3 {
        self.view().record.knockback
    }

    /// What it holds on to, if it climbs.
    fn hold(&self) -> Option<QueryHit> {
        let store = self.view().store();
        self.view().record.hold(store).map(|hit| hit.seen_from(store.origin))
    }

    /// Whether it is in water that is too deep to stand in.
    fn is_swimming(&self) -> bool {
        self.view().record.swimming
    }
}

/// What these return outlives the view, for as long as the world is borrowed.
impl<'a> CharacterRef<'a> {
    /// As [`Character::def`].
    pub fn def(self) -> &'a CharacterDef {
        &self.record.def
    }

    /// As [`Character::hits`].
    pub fn hits(self) -> &'a [QueryHit] {
        &self.record.hits
    }
}

/// Each of these acts in the next step.
impl CharacterMut<'_> {
    /// Sets the velocity at which it tries to walk, until that is set again. It is in world axes
    /// and relative to the ground, and holds in the air too. Its upward part counts only while
    /// it climbs or swims.
    pub fn set_walk(&mut self, velocity: Vec3) -> Result<(), Error> {
        self.input().walk = check::vector("velocity", velocity, MAX_SPEED)?;
        self.record(CharacterCall::SetWalk(velocity));
        Ok(())
    }

    /// Jumps straight up at `speed` if it stands, climbs or swims, and returns whether it does.
    pub fn jump(&mut self, speed: f32) -> Result<bool, Error> {
        self.change(CharacterCall::Jump(speed), |world, index| {
            world.systems.characters.records[index].jump(&world.front.store, speed)
        })?;
        Ok(self.world.systems.characters.records[self.id.dense()].can_jump(&self.world.front.store))
    }

    /// Adds `velocity` to its walking until it lands, in place of its speed of falling, as for a
    /// second jump. Include an upward part, or a character on the ground lands at once.
    pub fn launch(&mut self, velocity: Vec3) -> Result<(), Error> {
        self.input().launch = Some(check::vector("velocity", velocity, MAX_SPEED)?);
        self.input().jumps = false;
        self.record(CharacterCall::Launch(velocity));
        Ok(())
    }

    /// Adds `velocity` as a hit would, even if it is immovable. It slides along the ground until its
    /// feet have braked it, or flies if there is an upward part of over 0.5 m/s.
    pub fn knock_back(&mut self, velocity: Vec3) -> Result<(), Error> {
        self.change(CharacterCall::KnockBack(velocity), |world, index| {
            let velocity = check::vector("velocity", velocity, MAX_SPEED)?;
            world.systems.characters.records[index].knock(&world.front.store, velocity);
            Ok(())
        })
    }

    /// Sets whether it wants to climb. If so, it takes hold of any wall that it walks into, and then
    /// goes where [`set_walk`](Self::set_walk) says, also up and down.
    #[doc(alias = "ladder")]
    pub fn set_climb(&mut self, climb: bool) {
        self.input().climb = climb;
        self.record(CharacterCall::SetClimb(climb));
    }

    /// Sets the water that it swims in, wherever that is deeper than 70% of its height.
    #[doc(alias = "swim")]
    pub fn set_water(&mut self, water: Option<Buoyancy>) -> Result<(), Error> {
        self.input().water = water.map(Buoyancy::checked).transpose()?;
        self.input().water_origin = self.world.front.store.origin;
        self.record(CharacterCall::SetWater(water));
        Ok(())
    }

    /// Replaces its settings and its colliders at once, but for the position and the rotation. The
    /// colliders keep their handles, as far as the new list goes.
    pub fn set_def(&mut self, def: CharacterDef) -> Result<(), Error> {
        self.change(CharacterCall::SetDef(Box::new(def.clone())), |world, index| {
            world.systems.characters.records[index].set_def(&mut world.front, def)
        })
    }

    /// Sets whether it wants to crouch. It stands up only where there is room.
    pub fn set_crouch(&mut self, crouch: bool) {
        self.input().crouch = crouch;
        self.record(CharacterCall::SetCrouch(crouch));
    }

    /// Turns it about its feet. Its Y axis is its up.
    pub fn set_rotation(&mut self, rotation: Quat) -> Result<(), Error> {
        self.input().rotation = Some(check::rotation("rotation", rotation)?);
        self.record(CharacterCall::SetRotation(rotation));
        Ok(())
    }

    fn input(&mut self) -> &mut Input {
        &mut self.world.systems.characters.records[self.id.dense()].input
    }
}
