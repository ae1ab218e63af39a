//! A quantity over time, beside its closed form.

use physics_api::{Error, World};

/// What [`Scene::plot`](crate::Scene::plot) recorded. It is only for display, and does not affect
/// the outcome.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Curve {
    /// What was measured.
    pub name: String,
    /// The unit of the measured and the expected values.
    pub unit: &'static str,
    /// One for each step.
    pub samples: Vec<Sample>,
}

/// A point of a [`Curve`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// The time since the plot began, in s.
    pub time: f32,
    /// What the engine gave.
    pub measured: f32,
    /// What mechanics gives.
    pub expected: f32,
}

type Measure = dyn Fn(&dyn World) -> Result<f32, Error> + Send + Sync;

/// Samples a curve after each step.
pub(crate) struct Plotter {
    pub curve: Curve,
    pub measure: Box<Measure>,
    pub closed_form: Box<dyn Fn(f32) -> f32 + Send + Sync>,
    pub time: f64,
}

impl Plotter {
    /// What cannot be measured, such as a body that is gone, leaves no sample.
    pub fn sample(&mut self, world: &dyn World, dt: f32) {
        self.time += f64::from(dt);
        let time = self.time as f32;
        if let Ok(measured) = (self.measure)(world) {
            self.curve.samples.push(Sample { time, measured, expected: (self.closed_form)(time) });
        }
    }
}
