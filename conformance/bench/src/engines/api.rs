//! A backend, called as a game calls it.

use std::hint::black_box;

use physics_api::prelude::*;
use physics_core::{Material, Pose};

use super::Running;
use crate::Result;
use crate::scene::{Cast, DT, FRICTION, GRAVITY, Scene, Socket, Solid};

pub struct Api {
    world: AnyWorld,
    bodies: Vec<BodyId>,
}

impl Api {
    pub fn new(backend: &str, scene: &Scene, threads: usize) -> Result<Self> {
        let def = WorldDef::default().backend(backend).gravity(GRAVITY);
        let mut world = AnyWorld::new(def.threads(threads).sleeping(scene.sleeps()))?;
        let mut bodies = Vec::new();
        for (body, shape) in scene.with_shapes(Solid::shape) {
            let collider = ColliderDef::from(shape)
                .density(body.density)
                .material(Material::default().friction(FRICTION));
            let def = if body.fixed { BodyDef::fixed() } else { BodyDef::dynamic() };
            let def = def.position(body.position).rotation(body.rotation).can_sleep(body.can_sleep);
            bodies.push(world.add_body(def.collider(collider))?);
        }
        for joint in &scene.joints {
            let [first, second] = joint.bodies.map(|body| bodies[body]);
            let cone = joint.socket.as_ref().map(|socket| socket.cone);
            let kind = if cone == Some(None) { JointKind::Hinge } else { JointKind::Ball };
            let mut def = JointDef::new(kind, first, second, scene.frames(joint));
            if let Some(Socket { twist: [lower, upper], friction, .. }) = joint.socket {
                def = def.limits(lower, upper).friction(friction);
            }
            if let Some(Some(cone)) = cone {
                def = def.axis(JointAxis::Swing, Freedom::between(0.0, cone));
            }
            world.add_joint(def)?;
        }
        Ok(Self { world, bodies })
    }
}

impl Running for Api {
    fn step(&mut self) -> Result<()> {
        Ok(self.world.step(DT)?)
    }

    fn cast(&self, &Cast { ray, radius }: &Cast) -> Result<Option<f32>> {
        let filter = QueryFilter::default();
        let hit = match radius.map(Shape::sphere) {
            None => self.world.cast_ray(ray, filter)?,
            Some(ball) => self.world.cast_shape(&ball, Quat::IDENTITY, ray, filter)?,
        };
        Ok(black_box(hit).map(|hit| hit.distance))
    }

    fn poses(&self) -> Result<Vec<Pose>> {
        self.bodies.iter().map(|&body| Ok(self.world.body(body)?.pose())).collect()
    }
}
