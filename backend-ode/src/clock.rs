//! The step that is being taken, and its substeps.

use physics_core::Step;
use physics_core::fallback::prediction::euler_translation;
use physics_core::glam::DVec3;

use crate::bodies::Body;
use crate::tuning::{MAX_SUBSTEP, MIN_SUBSTEPS};

/// The step that is being taken, and how far it has got.
#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Clock {
    pub dt: f64,
    pub gravity: DVec3,
    /// How many substeps it has.
    pub substeps: u32,
    /// The number of its first substep, counted from one over the world's life.
    pub first_substep: u64,
    /// The number of the present substep.
    pub substep: u64,
}

impl Clock {
    pub fn start(&mut self, step: &Step<'_>, max_substeps: usize) {
        self.dt = step.dt.into();
        self.gravity = step.gravity.as_dvec3();
        let wanted = MIN_SUBSTEPS.max((self.dt / MAX_SUBSTEP).ceil() as u32);
        self.substeps = wanted.min(max_substeps as u32);
        self.first_substep = self.substep + 1;
    }

    pub fn substep_length(&self) -> f64 {
        self.dt / f64::from(self.substeps)
    }

    /// The fraction of the step that lies before the present substep.
    pub fn fraction_passed(&self) -> f32 {
        (self.substep - self.first_substep) as f32 / self.substeps as f32
    }

    pub fn is_last_substep(&self) -> bool {
        self.substep + 1 == self.first_substep + u64::from(self.substeps)
    }

    /// How far ODE would move `body` in `duration` if nothing were in its way.
    pub fn translation(&self, body: &Body, duration: f64) -> DVec3 {
        euler_translation(body.twist.linear, body.acceleration(self.gravity), duration)
    }
}
