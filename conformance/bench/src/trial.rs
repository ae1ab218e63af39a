//! One run of one scene on one engine, taken a turn at a time.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::engines::{Engine, Running};
use crate::quality::{Judge, Quality};
use crate::scene::Scene;
use crate::scenes::Benchmark;

/// The steps in a turn. A slow spell of the machine outlasts a round of turns, and so falls on all
/// engines alike. Shorter turns would cost each more of its cache.
const TURN_STEPS: usize = 10;

/// What to run.
#[derive(Clone, Copy)]
pub struct Case {
    pub benchmark: &'static Benchmark,
    pub engine: Engine,
    pub threads: usize,
    pub steps: usize,
}

impl Case {
    pub fn turns(&self) -> usize {
        self.steps.div_ceil(TURN_STEPS)
    }
}

/// What came of it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Trial {
    /// The mean time of a step.
    pub mean_ms: f64,
    /// The mean time of the slowest 1% of steps.
    pub slowest_ms: f64,
    pub quality: Quality,
}

/// A case that is under way. It does nothing between its turns.
pub trait Runner {
    fn take_turn(&mut self) -> Result<()>;

    fn finish(self: Box<Self>) -> Result<Trial>;
}

/// A case that runs in this process.
pub struct Local<'a> {
    running: Box<dyn Running>,
    judge: Judge<'a>,
    steps: usize,
    times: Vec<f64>,
}

impl<'a> Local<'a> {
    /// Building the scene is not timed; the first step is.
    pub fn start(case: &Case, scene: &'a Scene) -> Result<Box<dyn Runner + 'a>> {
        let running = case.engine.start(scene, case.threads)?;
        Ok(Box::new(Self { running, judge: Judge::new(scene), steps: case.steps, times: vec![] }))
    }
}

impl Runner for Local<'_> {
    fn take_turn(&mut self) -> Result<()> {
        for _ in 0..TURN_STEPS.min(self.steps - self.times.len()) {
            let start = Instant::now();
            self.running.step()?;
            self.times.push(1e3 * start.elapsed().as_secs_f64());
        }
        self.judge.observe(&self.running.poses()?);
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<Trial> {
        self.times.sort_by(|one, other| other.total_cmp(one));
        Ok(Trial {
            mean_ms: mean(&self.times),
            slowest_ms: mean(&self.times[..self.steps.div_ceil(100)]),
            quality: self.judge.verdict(&self.running.poses()?),
        })
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
