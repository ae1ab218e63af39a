//! The player's hold on one world.

use physics_api::{AnyWorld, Error};

use super::Act;
use crate::tools::{Grip, Gun, Intent, Pilot};

#[derive(Default)]
pub struct Player {
    pub grip: Option<Grip>,
    pub gun: Gun,
    pub pilot: Option<Pilot>,
}

impl Player {
    /// Returns whether that bears on the world.
    pub fn act(&mut self, act: Act, world: &mut AnyWorld, paused: bool) -> Result<bool, Error> {
        match (act, &mut self.grip, self.pilot) {
            (Act::Grab(ray), ..) => self.grip = Grip::take(world, ray)?,
            (Act::Drag(ray), Some(grip), _) => {
                grip.aim(ray);
                if paused {
                    grip.carry(world)?;
                }
            }
            (Act::Release, ..) => self.grip = None,
            (Act::Shoot(aim), ..) => return self.gun.shoot(world, aim).map(|()| true),
            (Act::Blast(aim), ..) => return aim.blast(world).map(|()| true),
            (Act::NextPilot, _, old) => {
                self.pilot = Pilot::after(old, world);
                old.map(|old| old.leave(world)).transpose()?;
            }
            (Act::Jump, _, Some(pilot)) => pilot.jump(world)?,
            (Act::Drag(_) | Act::Jump, ..) => {}
        }
        Ok(self.grip.is_some() || self.pilot.is_some())
    }

    /// Pulls and steers for a step of about `dt`. It lets go of what the scene has taken away.
    pub fn prepare_step(&mut self, world: &mut AnyWorld, intent: Intent, dt: f32) {
        self.grip.take_if(|grip| grip.pull(world, dt).is_err());
        self.pilot.take_if(|pilot| pilot.steer(world, intent, dt).is_err());
    }
}
