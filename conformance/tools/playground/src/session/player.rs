//! The player's tools in one world.

use physics_api::{AnyWorld, Error};

use super::Interaction;
use crate::tools::{Avatar, Grip, Gun, Intent};

#[derive(Default)]
pub struct Player {
    pub grip: Option<Grip>,
    pub gun: Gun,
    pub avatar: Option<Avatar>,
}

impl Player {
    /// Returns whether the player now affects the world.
    pub fn interact(
        &mut self,
        interaction: Interaction,
        world: &mut AnyWorld,
        paused: bool,
    ) -> Result<bool, Error> {
        match (interaction, &mut self.grip, self.avatar) {
            (Interaction::Grab(ray), ..) => self.grip = Grip::take(world, ray)?,
            (Interaction::Drag(ray), Some(grip), _) => {
                grip.aim(ray);
                if paused {
                    grip.carry(world)?;
                }
            }
            (Interaction::Release, ..) => self.grip = None,
            (Interaction::Shoot(aim), ..) => return self.gun.shoot(world, aim).map(|()| true),
            (Interaction::Blast(aim), ..) => return aim.blast(world).map(|()| true),
            (Interaction::NextAvatar, _, old) => {
                self.avatar = Avatar::after(old, world);
                old.map(|old| old.leave(world)).transpose()?;
            }
            (Interaction::Jump, _, Some(avatar)) => avatar.jump(world)?,
            (Interaction::Drag(_) | Interaction::Jump, ..) => {}
        }
        Ok(self.grip.is_some() || self.avatar.is_some())
    }

    /// Pulls and steers for a step of about `dt`. It lets go of a body or an avatar that the scene
    /// has removed.
    pub fn prepare_step(&mut self, world: &mut AnyWorld, intent: Intent, dt: f32) {
        self.grip.take_if(|grip| grip.pull(world, dt).is_err());
        self.avatar.take_if(|avatar| avatar.steer(world, intent, dt).is_err());
    }
}
