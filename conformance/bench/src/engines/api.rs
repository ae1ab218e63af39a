//! A backend, called as a game calls it.

use physics_api::prelude::*;
use physics_core::{Material, Pose};

use super::Running;
use crate::Result;
use crate::scene::{DENSITY, DT, FRICTION, GRAVITY, Scene};

pub struct Api {
    world: AnyWorld,
    bodies: Vec<BodyId>,
}

impl Api {
    pub fn new(backend: &str, scene: &Scene, threads: usize) -> Result<Self> {
        let def = WorldDef::default().backend(backend).gravity(GRAVITY);
        let mut world = AnyWorld::new(def.threads(threads).sleeping(false))?;
        let mut bodies = Vec::new();
        for body in &scene.bodies {
            let collider = ColliderDef::from(body.solid.shape())
                .density(DENSITY)
                .material(Material::default().friction(FRICTION));
            let def = if body.fixed { BodyDef::fixed() } else { BodyDef::dynamic() };
            bodies.push(world.add_body(def.collider(collider).position(body.position))?);
        }
        for joint in &scene.joints {
            let [first, second] = joint.bodies.map(|body| bodies[body]);
            world.add_joint(JointDef::ball(first, second, joint.pivot))?;
        }
        Ok(Self { world, bodies })
    }
}

impl Running for Api {
    fn step(&mut self) -> Result<()> {
        Ok(self.world.step(DT)?)
    }

    fn poses(&self) -> Result<Vec<Pose>> {
        self.bodies.iter().map(|&body| Ok(self.world.body(body)?.pose())).collect()
    }
}
