//! Timing the stages of a step.

use std::time::{Duration, Instant};

/// A part of a step, and how long it took.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stage {
    /// Such as `solver`. The names differ between engines, and may change between versions.
    pub name: &'static str,
    /// Wall-clock time, on however many threads.
    pub time: Duration,
    /// The part of it in which the world's threads shared the work. The rest is serial. Only native
    /// measures this, and only with more than one thread.
    pub parallel: Duration,
}

/// Times the stages of a step. While it is off, it never reads the clock.
#[doc(alias = "profile")]
#[derive(Clone, Debug, Default)]
pub struct Stopwatch {
    /// When the present stage began, if it is on.
    lap_start: Option<Instant>,
    stages: Vec<Stage>,
}

impl Stopwatch {
    /// Turns it on or off, and forgets its stages. Where there is no clock it stays off.
    pub fn switch(&mut self, on: bool) {
        let has_clock = !cfg!(all(target_family = "wasm", target_os = "unknown"));
        self.lap_start = (on && has_clock).then(Instant::now);
        self.stages.clear();
    }

    /// Whether it is on.
    pub fn is_on(&self) -> bool {
        self.lap_start.is_some()
    }

    /// Begins a step.
    pub fn restart(&mut self) {
        self.switch(self.is_on());
    }

    /// Adds the time since the last lap to the stage of this `name`.
    #[inline]
    pub fn lap(&mut self, name: &'static str) {
        self.lap_with_parallel(name, Duration::ZERO);
    }

    /// As [`lap`](Self::lap), where so much of that time was [`parallel`](Stage::parallel).
    #[inline]
    pub fn lap_with_parallel(&mut self, name: &'static str, parallel: Duration) {
        let Some(start) = &mut self.lap_start else { return };
        let time = start.elapsed();
        *start += time;
        match self.stages.iter_mut().find(|stage| stage.name == name) {
            Some(stage) => {
                (stage.time, stage.parallel) = (stage.time + time, stage.parallel + parallel)
            }
            None => self.stages.push(Stage { name, time, parallel }),
        }
    }

    /// The stages, in the order in which they first ended.
    pub fn stages(&self) -> &[Stage] {
        &self.stages
    }
}
