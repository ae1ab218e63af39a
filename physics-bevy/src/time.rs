//! Pausing, slowing and stepping the simulation.

use std::time::Duration;

use bevy_reflect::prelude::*;
use bevy_time::Time;
use physics_api::limits::MIN_DT;

/// The clock of the simulation, as `Time<Physics>`. Control it through [`PhysicsTime`].
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone, Default)]
pub struct Physics {
    paused: bool,
    relative_speed: f32,
    /// The steps to take although it is paused.
    requested_steps: u32,
}

impl Default for Physics {
    fn default() -> Self {
        Self { paused: false, relative_speed: 1.0, requested_steps: 0 }
    }
}

impl Physics {
    /// The length of the step that is due in a tick of `delta`, if any is.
    pub(crate) fn step_length(&self, delta: Duration) -> Option<f32> {
        let dt = delta.as_secs_f32() * self.relative_speed;
        let is_running = !self.paused || self.requested_steps > 0;
        // A negative or NaN length goes to the world, which says what is wrong.
        (is_running && !(0.0..MIN_DT).contains(&dt)).then_some(dt)
    }

    pub(crate) fn count_step(&mut self) {
        self.requested_steps = self.requested_steps.saturating_sub(1);
    }
}

/// The controls of `Time<Physics>`.
pub trait PhysicsTime {
    /// Stops the steps. Changes to components still reach the world, and queries see them.
    fn pause(&mut self);

    /// Lets the steps go on.
    fn unpause(&mut self);

    /// Whether it is paused.
    fn is_paused(&self) -> bool;

    /// Takes one more step while it is paused, in the next tick.
    fn step_once(&mut self);

    /// Scales the length of each step. To take fewer steps of the same length, slow `Time<Virtual>`.
    fn set_relative_speed(&mut self, speed: f32);

    /// The scale of each step's length. At first it is 1.
    fn relative_speed(&self) -> f32;
}

impl PhysicsTime for Time<Physics> {
    fn pause(&mut self) {
        self.context_mut().paused = true;
    }

    fn unpause(&mut self) {
        self.context_mut().paused = false;
    }

    fn is_paused(&self) -> bool {
        self.context().paused
    }

    fn step_once(&mut self) {
        let clock = self.context_mut();
        clock.requested_steps = clock.requested_steps.saturating_add(1);
    }

    fn set_relative_speed(&mut self, speed: f32) {
        self.context_mut().relative_speed = speed;
    }

    fn relative_speed(&self) -> f32 {
        self.context().relative_speed
    }
}
