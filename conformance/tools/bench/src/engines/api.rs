//! A backend, called as a game calls it.

use std::hint::black_box;

use physics_api::Snapshot;
use physics_api::prelude::*;
use physics_bench_scenes::{Cast, Staged};
use physics_core::{Pose, Stage};

use super::Running;
use crate::Result;

impl Running for Staged {
    fn step(&mut self) -> Result<()> {
        Ok(Staged::step(self)?)
    }

    fn roll_back(&mut self) -> Result<()> {
        let snapshot = self.world.snapshot()?;
        Ok(self.world.restore(&snapshot)?)
    }

    fn replay(&mut self, frames: &mut Vec<Snapshot>) -> Result<()> {
        frames.first().map(|oldest| self.world.restore(oldest)).transpose()?;
        frames.clear();
        for _ in 0..8 {
            Running::step(self)?;
            frames.push(self.world.snapshot()?);
            std::hint::black_box(self.world.state_hash());
        }
        Ok(())
    }

    fn set_profiling(&mut self, profiling: bool) {
        self.world.set_profiling(profiling);
    }

    fn profile(&self) -> &[Stage] {
        self.world.profile()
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
