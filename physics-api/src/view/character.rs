use glam::{Quat, Vec3};
use physics_core::{Error, Pose};

use crate::character::CharacterRecord;
use crate::front::{CharacterCall, FrontEnd};
use crate::handle::Handle;
use crate::{BodyId, CharacterDef, CharacterId, QueryHit};

super::views!(
    Character,
    CharacterRef,
    CharacterMut,
    CharacterRecord,
    usize,
    characters,
    "character"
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
        self.view().front.bodies[self.body().dense()].state.pose
    }

    /// Where its feet are.
    fn position(&self) -> Vec3 {
        self.pose().position
    }

    /// How fast it really moved in the last step, in m/s.
    fn velocity(&self) -> Vec3 {
        self.view().front.bodies[self.body().dense()].state.velocity.linear
    }

    /// The velocity at which it tries to walk.
    fn walk(&self) -> Vec3 {
        self.view().record.wish.walk
    }

    /// What it stands on. On a slope that is too steep that is nothing, and so it is from being added
    /// or teleported until the next step.
    fn ground(&self) -> Option<QueryHit> {
        self.view().record.footing(self.position())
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
        self.call(CharacterCall::SetWalk(velocity))
    }

    /// Jumps straight up at `speed` if it stands on something, and returns whether it does.
    pub fn jump(&mut self, speed: f32) -> Result<bool, Error> {
        self.call(CharacterCall::Jump(speed)).map(|()| self.ground().is_some())
    }

    /// Throws it, from the ground or in the air, as for a second jump or a blast. It flies at
    /// `velocity` besides its walking until it lands, which without an upward part is at once.
    pub fn launch(&mut self, velocity: Vec3) -> Result<(), Error> {
        self.call(CharacterCall::Launch(velocity))
    }

    /// Sets whether it wants to crouch. It stands up only where there is room.
    pub fn set_crouch(&mut self, crouch: bool) {
        self.call_surely(CharacterCall::SetCrouch(crouch));
    }

    /// Turns it about its feet. Its Y axis is its up.
    pub fn set_rotation(&mut self, rotation: Quat) -> Result<(), Error> {
        self.call(CharacterCall::SetRotation(rotation))
    }
}

impl CharacterMut<'_> {
    #[inline]
    fn call(&mut self, call: CharacterCall) -> Result<(), Error> {
        self.front.call_character(self.index, call)
    }

    /// For a call that a working world never refuses.
    fn call_surely(&mut self, call: CharacterCall) {
        let _ = self.call(call);
    }
}
