//! How long steps took.

use std::collections::{BTreeMap, VecDeque};

use physics_api::Stage;

/// How many steps are graphed, and how many make up each engine's figures.
pub const KEPT_STEPS: usize = 150;
/// The weight of the latest step in an exponential moving average.
const LATEST_WEIGHT: f32 = 0.1;

/// All in milliseconds.
#[derive(Clone, Default)]
pub struct StepTimes {
    /// The latest steps with their engines, oldest first.
    pub recent: VecDeque<(&'static str, f32)>,
    /// Running means, while steps are profiled.
    pub stages: Vec<(&'static str, f32)>,
    /// The latest steps on each engine. They are kept after a switch, so that engines can be
    /// compared.
    by_engine: BTreeMap<&'static str, VecDeque<f32>>,
}

impl StepTimes {
    pub fn add(&mut self, backend: &'static str, milliseconds: f32) {
        keep(&mut self.recent, (backend, milliseconds));
        keep(self.by_engine.entry(backend).or_default(), milliseconds);
    }

    pub fn add_stages(&mut self, stages: &[Stage]) {
        let mean = |stage: &Stage| {
            let time = 1e3 * stage.time.as_secs_f32();
            let old = self.stages.iter().find(|old| old.0 == stage.name).map_or(time, |old| old.1);
            (stage.name, old + LATEST_WEIGHT * (time - old))
        };
        self.stages = stages.iter().map(mean).collect();
    }

    /// The mean and the greatest of the latest steps on `backend`.
    pub fn figures(&self, backend: &str) -> Option<[f32; 2]> {
        let times = self.by_engine.get(backend)?;
        let mean = times.iter().sum::<f32>() / times.len() as f32;
        Some([mean, times.iter().copied().fold(0.0, f32::max)])
    }
}

fn keep<T>(latest: &mut VecDeque<T>, value: T) {
    if latest.len() == KEPT_STEPS {
        latest.pop_front();
    }
    latest.push_back(value);
}

#[test]
fn each_engine_keeps_its_own_latest_steps() {
    let mut times = StepTimes::default();
    for (backend, time) in [("ode", 1.0), ("ode", 3.0), ("native", 9.0)] {
        times.add(backend, time);
    }
    (0..KEPT_STEPS).for_each(|_| times.add("native", 0.5));
    let figures = ["native", "rapier", "ode"].map(|backend| times.figures(backend));
    assert_eq!(figures, [Some([0.5, 0.5]), None, Some([2.0, 3.0])]);
    assert_eq!(times.recent.len(), KEPT_STEPS);
}
