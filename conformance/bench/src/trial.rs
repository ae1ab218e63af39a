//! One run of one scene on one engine.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::engines::Engine;
use crate::quality::{Judge, Quality};
use crate::scenes::Benchmark;

/// The steps between looks at the poses. Each look costs the next step some of its cache.
const OBSERVATION_STEPS: usize = 10;

/// What to run.
#[derive(Clone, Copy)]
pub struct Case {
    pub benchmark: &'static Benchmark,
    pub engine: Engine,
    pub threads: usize,
    pub steps: usize,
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

impl Case {
    /// Building the scene is not timed; the first step is.
    pub fn run(&self) -> Result<Trial> {
        let scene = (self.benchmark.build)();
        let mut running = self.engine.start(&scene, self.threads)?;
        let mut times = Vec::with_capacity(self.steps);
        let mut judge = Judge::new(&scene);
        for step in 1..=self.steps {
            let start = Instant::now();
            running.step()?;
            times.push(1e3 * start.elapsed().as_secs_f64());
            if step % OBSERVATION_STEPS == 0 {
                judge.observe(&running.poses()?);
            }
        }
        times.sort_by(|one, other| other.total_cmp(one));
        Ok(Trial {
            mean_ms: mean(&times),
            slowest_ms: mean(&times[..self.steps.div_ceil(100)]),
            quality: judge.verdict(&running.poses()?),
        })
    }

    /// Has another build of this program run it, and waits.
    pub fn run_in(&self, program: &Path) -> Result<Trial> {
        let output = Command::new(program)
            .args([self.benchmark.name, "--child", "--engine", &self.engine.name()])
            .args(["--threads", &self.threads.to_string(), "--steps", &self.steps.to_string()])
            .stderr(Stdio::inherit())
            .output()
            .map_err(|error| format!("cannot run {}: {error}", program.display()))?;
        if !output.status.success() {
            return Err(format!("{} failed: {}", program.display(), output.status).into());
        }
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
