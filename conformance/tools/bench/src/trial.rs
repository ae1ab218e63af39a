//! One run of one scene on one engine, taken a turn at a time.

use std::time::{Duration, Instant};

use physics_bench_scenes::{Benchmark, Scene, Work};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::engines::{Engine, Running};
use crate::quality::{Quality, QualityMeter};

/// The steps that an engine takes before the next has its turn. A slow spell of the machine
/// outlasts a round of turns, and so affects all engines alike. Shorter turns would cost more cache
/// misses.
const TURN_STEPS: usize = 10;

/// What to run.
#[derive(Clone, Copy)]
pub struct Case {
    pub benchmark: &'static Benchmark,
    pub engine: Engine,
    pub threads: usize,
    pub steps: usize,
    pub profiled: bool,
}

impl Case {
    pub fn turns(&self) -> usize {
        self.steps.div_ceil(TURN_STEPS)
    }
}

/// The results of one run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trial {
    /// The mean time of a step.
    pub mean_ms: f64,
    /// The mean time of the slowest 1% of steps.
    pub slowest_ms: f64,
    pub quality: Quality,
    /// The peak memory, if the run had a process of its own.
    pub peak_mb: Option<f64>,
    /// The mean time of each stage, if it was profiled.
    pub stages_ms: Vec<(String, f64)>,
    /// The part of those in which threads shared the work, where the engine tells.
    pub parallel_ms: f64,
}

/// A case that is under way. It does nothing between its turns.
pub trait Runner {
    fn take_turn(&mut self) -> Result<()>;

    fn finish(self: Box<Self>) -> Result<Trial>;
}

/// A case that runs in this process.
pub struct Local<'a> {
    running: Box<dyn Running>,
    meter: QualityMeter<'a>,
    work: &'a Work,
    /// The snapshots of the last frames, if the work is to replay them.
    frames: Vec<physics_api::Snapshot>,
    steps: usize,
    times: Vec<f64>,
    /// The time that building the scene took, if that is timed. It is added to the first step's.
    build_time: Duration,
    misses: usize,
    stages_ms: Vec<(String, f64)>,
    parallel_ms: f64,
}

impl<'a> Local<'a> {
    pub fn start(case: &Case, scene: &'a Scene) -> Result<Box<dyn Runner + 'a>> {
        let start = Instant::now();
        let mut running = case.engine.start(scene, case.threads)?;
        let (work, steps) = (&scene.work, case.steps);
        let build_time = if let Work::Building = work { start.elapsed() } else { Duration::ZERO };
        (0..scene.lead_in).try_for_each(|_| running.step())?;
        // A world's first snapshot copies all of it, once.
        let mut frames = Vec::new();
        if let Work::Replaying = work {
            running.replay(&mut frames)?;
        }
        running.set_profiling(case.profiled);
        let meter = QualityMeter::new(scene);
        Ok(Box::new(Self {
            running,
            meter,
            frames,
            work,
            steps,
            times: Vec::new(),
            build_time,
            misses: 0,
            stages_ms: Vec::new(),
            parallel_ms: 0.0,
        }))
    }

    fn note_stages(&mut self) {
        for stage in self.running.profile() {
            let contribution = 1e3 * stage.time.as_secs_f64() / self.steps as f64;
            self.parallel_ms += 1e3 * stage.parallel.as_secs_f64() / self.steps as f64;
            match self.stages_ms.iter_mut().find(|(name, _)| name == stage.name) {
                Some((_, mean)) => *mean += contribution,
                None => self.stages_ms.push((stage.name.to_owned(), contribution)),
            }
        }
    }

    fn work(&mut self) -> Result<()> {
        let batches = match self.work {
            Work::Casting(batches) => batches,
            Work::RollingBack => return self.running.roll_back(),
            Work::Replaying => return self.running.replay(&mut self.frames),
            _ => return self.running.step(),
        };
        for cast in &batches[self.times.len() % batches.len()] {
            self.misses += usize::from(self.running.cast(cast)?.is_none());
        }
        Ok(())
    }
}

impl Runner for Local<'_> {
    fn take_turn(&mut self) -> Result<()> {
        for _ in 0..TURN_STEPS.min(self.steps - self.times.len()) {
            let start = Instant::now();
            self.work()?;
            let time = start.elapsed() + std::mem::take(&mut self.build_time);
            let time = if let Work::Casting(_) = self.work {
                time
            } else {
                time - self.running.hand_off()
            };
            self.times.push(1e3 * time.as_secs_f64());
            self.note_stages();
            if self.meter.needs_poses_every_step() {
                self.meter.observe(&self.running.poses()?);
            }
        }
        if self.meter.needs_poses() {
            self.meter.observe(&self.running.poses()?);
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<Trial> {
        self.times.sort_by(|one, other| other.total_cmp(one));
        let quality = self.meter.verdict(&self.running.poses()?);
        Ok(Trial {
            mean_ms: mean(&self.times),
            slowest_ms: mean(&self.times[..self.steps.div_ceil(100)]),
            quality: Quality { lost: quality.lost + self.misses, ..quality },
            peak_mb: None,
            stages_ms: self.stages_ms,
            parallel_ms: self.parallel_ms,
        })
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
