use glam::{Quat, Vec3};
use physics_core::limits::MAX_SPEED;
use physics_core::{Error, Pose};

use crate::api::WorldState;
use crate::persist::format::CharacterCall;
use crate::systems::character::{CharacterRecord, Input};
use crate::types::{Handle, check};
use crate::{BodyId, CharacterDef, CharacterId, QueryHit};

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
    /// Setting that body's linear velocity is a [`launch`](CharacterMut::launch).
    fn body(&self) -> BodyId {
        self.view().record.body
    }

    /// What it was built from.
    fn def(&self) -> &CharacterDef {
        self.view().def()
    }

    /// Where its feet are, and how it is turned.
    fn pose(&self) -> Pose {
        self.view().store().bodies[self.body().dense()].state.pose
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
        self.view().record.ground(self.view().store())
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
    /// and relative to the ground, holds in the air too, and its upward part is ignored.
    pub fn set_walk(&mut self, velocity: Vec3) -> Result<(), Error> {
        self.input().walk = check::vector("velocity", velocity, MAX_SPEED)?;
        self.record(CharacterCall::SetWalk(velocity));
        Ok(())
    }

    /// Jumps straight up at `speed` if it stands on something, and returns whether it does.
    pub fn jump(&mut self, speed: f32) -> Result<bool, Error> {
        self.change(CharacterCall::Jump(speed), |world, index| {
            world.systems.characters.records[index].jump(&world.front.store, speed)
        })?;
        Ok(self.ground().is_some())
    }

    /// Adds `velocity` to its walking until it lands, as for a second jump or a blast. Include an
    /// upward part, or a character on the ground lands at once.
    pub fn launch(&mut self, velocity: Vec3) -> Result<(), Error> {
        self.input().launch = Some(check::vector("velocity", velocity, MAX_SPEED)?);
        self.record(CharacterCall::Launch(velocity));
        Ok(())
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
