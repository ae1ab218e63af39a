//! Shots and blasts, sized to suit what is in view.

use std::collections::VecDeque;

use physics_api::prelude::*;
use physics_api::{Error, Explosion};

/// How long a shot takes to reach its target, in s.
const FLIGHT_TIME: f32 = 0.5;
/// The oldest shot goes when there are more.
const MAX_SHOTS: usize = 64;

/// Where the player points.
#[derive(Clone, Copy)]
pub struct Aim {
    pub ray: Ray,
    /// How far the camera is from what it looks at, in m.
    pub range: f32,
}

impl Aim {
    fn target(self, world: &AnyWorld) -> Result<Vec3, Error> {
        let hit =
            world.cast_ray(self.ray.max_distance(3.0 * self.range), QueryFilter::default())?;
        Ok(hit.map_or(self.ray.origin + self.ray.direction * self.range, |hit| hit.point))
    }

    pub fn blast(self, world: &mut AnyWorld) -> Result<(), Error> {
        // The centre is a little in front of the surface, so that the blast pushes the body away
        // from the camera.
        let radius = 0.2 * self.range;
        let center = self.target(world)? - self.ray.direction * 0.1 * radius;
        world.explode(Explosion::new(center, radius, 600.0 * radius))
    }
}

/// The shots that are in one world.
#[derive(Default)]
pub struct Gun {
    shots: VecDeque<BodyId>,
}

impl Gun {
    pub fn shoot(&mut self, world: &mut AnyWorld, aim: Aim) -> Result<(), Error> {
        // target = muzzle + v t + g t² / 2
        let target = aim.target(world)?;
        let muzzle = aim.ray.origin.lerp(target, 0.15);
        let velocity = (target - muzzle) / FLIGHT_TIME - 0.5 * world.gravity() * FLIGHT_TIME;
        let shape = Shape::sphere((0.012 * aim.range).max(0.002));
        let ball = ColliderDef::new(shape).density(7800.0).rolling_resistance(0.05);
        let shot = BodyDef::dynamic().collider(ball).bullet(true);
        self.shots.push_back(world.add_body(shot.position(muzzle).linear_velocity(velocity))?);
        if self.shots.len() > MAX_SHOTS {
            // A scenario may have removed it already.
            let _ = self.shots.pop_front().map(|oldest| world.remove_body(oldest));
        }
        Ok(())
    }

    pub fn has_shot(&self, body: BodyId) -> bool {
        self.shots.contains(&body)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::testing::{DT, add_cube, grounds};

    const AIM: Aim = Aim { ray: Ray::new(Vec3::new(0.0, 0.5, 15.0), Vec3::NEG_Z), range: 15.0 };

    #[test]
    fn a_shot_and_a_blast_each_drive_back_what_is_aimed_at() {
        for shoots in [true, false] {
            for mut world in grounds() {
                let cube = add_cube(&mut world, 100.0, Vec3::Y * 0.5);
                match shoots {
                    true => Gun::default().shoot(&mut world, AIM).unwrap(),
                    false => AIM.blast(&mut world).unwrap(),
                }
                (0..60).for_each(|_| world.step(DT).unwrap());
                let position = world.body(cube).unwrap().position();
                assert!(position.z < -1.0, "{}: {position}", world.backend_name());
            }
        }
    }

    #[test]
    fn shots_do_not_pile_up() {
        for mut world in grounds() {
            let mut gun = Gun::default();
            (0..100).for_each(|_| gun.shoot(&mut world, AIM).unwrap());
            assert_eq!(world.body_count(), 1 + MAX_SHOTS);
        }
    }
}
