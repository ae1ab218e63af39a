//! A user's scene, running on one backend.

use std::path::Path;

use physics_api::import::{Instance, Scene};
use physics_api::prelude::*;
use physics_api::{BodyRef, Error};

use crate::failure::Failure;
use crate::output;

/// Reads a scene, and shows its warnings.
pub fn load(file: &Path) -> Result<Scene, Failure> {
    let scene = Scene::load(file)?;
    for warning in &scene.warnings {
        output::tell("warning", format_args!("{}: {warning}", scene.file));
    }
    Ok(scene)
}

/// The place among the scene's bodies, and the name, of each that is not fixed.
pub fn moving_bodies(scene: &Scene) -> impl Iterator<Item = (usize, &str)> {
    let bodies = scene.bodies.iter().enumerate();
    let moving = bodies.filter(|(_, body)| body.def.kind != BodyKind::Fixed);
    moving.map(|(place, body)| (place, body.node.name.as_str()))
}

pub struct Playback {
    world: AnyWorld,
    instance: Instance,
    steps: u32,
}

impl Playback {
    pub fn new(scene: &Scene, def: WorldDef) -> Result<Self, Failure> {
        let mut world = AnyWorld::new(def)?;
        Ok(Self { instance: scene.add_to(&mut world)?, world, steps: 0 })
    }

    pub fn backend(&self) -> &'static str {
        self.world.backend_name()
    }

    /// The body at this `place` among the scene's.
    pub fn body(&self, place: usize) -> Result<BodyRef<'_>, Error> {
        self.world.body(self.instance.bodies[place].1)
    }

    /// Takes a step, and returns a warning for each body that the world has lost in it.
    pub fn step(&mut self, dt: f32) -> Result<Vec<String>, Error> {
        self.world.step(dt)?;
        self.steps += 1;
        Ok(self.world.body_events().iter().filter_map(|event| self.loss(event)).collect())
    }

    fn loss(&self, event: &BodyEvent) -> Option<String> {
        let fate = match event.kind {
            BodyEventKind::LeftBounds => "left the world's bounds",
            BodyEventKind::Diverged => "diverged",
            _ => return None,
        };
        let (name, _) = self.instance.bodies.iter().find(|(_, id)| *id == event.body)?;
        let (backend, step) = (self.backend(), self.steps);
        Some(format!("on {backend}, {name:?} {fate} in step {step}, and moves no more"))
    }
}
