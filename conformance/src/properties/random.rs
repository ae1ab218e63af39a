//! The distributions that scenes are drawn from.

use std::f32::consts::TAU;

use physics_api::glam::{Quat, Vec3};

/// A seeded source of random values.
pub struct Random(fastrand::Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        // The generator's first outputs are alike for neighbouring seeds, so it is seeded twice.
        Self(fastrand::Rng::with_seed(seed).fork())
    }

    pub fn seed(&mut self) -> u64 {
        self.0.u64(..)
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.0.f32() < probability
    }

    pub fn uniform(&mut self, least: f32, most: f32) -> f32 {
        least + (most - least) * self.0.f32()
    }

    /// Each order of magnitude is as likely as the next.
    pub fn log_uniform(&mut self, least: f32, most: f32) -> f32 {
        least * (most / least).powf(self.0.f32())
    }

    /// From `least` to `most`, both included.
    pub fn integer(&mut self, least: usize, most: usize) -> usize {
        self.0.u32(least as u32..=most as u32) as usize
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.integer(0, choices.len() - 1)]
    }

    /// A point of the box from `-half_size` to `half_size`.
    pub fn in_box(&mut self, half_size: Vec3) -> Vec3 {
        Vec3::from(half_size.to_array().map(|half| self.uniform(-half, half)))
    }

    pub fn direction(&mut self) -> Vec3 {
        let height = self.uniform(-1.0, 1.0);
        self.yaw() * Vec3::new((1.0 - height * height).sqrt(), height, 0.0)
    }

    /// A rotation about Y.
    pub fn yaw(&mut self) -> Quat {
        Quat::from_rotation_y(self.uniform(0.0, TAU))
    }

    pub fn rotation(&mut self) -> Quat {
        let direction = self.direction();
        self.rotation_to(direction)
    }

    /// One of the rotations that take Y to the unit vector `direction`.
    pub fn rotation_to(&mut self, direction: Vec3) -> Quat {
        (Quat::from_rotation_arc(Vec3::Y, direction) * self.yaw()).normalize()
    }
}
