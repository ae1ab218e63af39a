//! What the report shows of a run of the suite.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use physics_api::AnyWorld;
use physics_conformance::{Check, Curve, Engine, Outcome, ScenarioResult, Suite, Tier, Watcher};
use serde::Serialize;

use super::abilities::Abilities;
use super::{Findings, numbers};
use crate::properties;
use crate::report::{Camera, Film, Packed};

/// How many of a scenario's worlds are filmed, and the most poses in each film. These bound the
/// page's size.
const SCENES: usize = 6;
const POSES: usize = 2000;

/// Films the scenarios as they run.
pub struct ReplayCollector {
    shared: Arc<SharedCapture>,
    engines: usize,
    /// The finished runs of the current scenario, by engine.
    takes: Vec<Take>,
    /// The packed takes of each finished scenario.
    reels: Vec<Packed>,
}

#[derive(Default)]
struct SharedCapture(Mutex<Capture>);

#[derive(Default)]
struct Capture {
    /// The camera of each world that is being filmed, and the time in that world.
    cameras: BTreeMap<usize, (Camera, f64)>,
    films: BTreeMap<usize, Film>,
    scenes: usize,
}

/// The films and curves of one scenario on one engine.
#[derive(Serialize)]
struct Take {
    /// How many worlds it made.
    scenes: usize,
    films: BTreeMap<usize, Film>,
    curves: Vec<Plot>,
}

#[derive(Serialize)]
struct Plot {
    name: String,
    unit: &'static str,
    /// The time, the measured value and the expected one.
    samples: Vec<[f32; 3]>,
}

impl SharedCapture {
    fn lock(&self) -> MutexGuard<'_, Capture> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Watcher for SharedCapture {
    fn before_step(&self, scene: usize, world: &mut AnyWorld, _dt: f32) {
        if scene < SCENES {
            self.lock().cameras.entry(scene).or_insert_with(|| {
                let mut camera = Camera::new(POSES);
                camera.capture(world, 0.0);
                (camera, 0.0)
            });
        }
    }

    fn after_step(&self, scene: usize, world: &AnyWorld, dt: f32) {
        if let Some((camera, time)) = self.lock().cameras.get_mut(&scene) {
            *time += f64::from(dt);
            camera.capture(world, *time);
        }
    }

    fn end(&self, scene: usize, world: &AnyWorld) {
        let mut capture = self.lock();
        capture.scenes += 1;
        if scene < SCENES {
            let (camera, time) =
                capture.cameras.remove(&scene).unwrap_or((Camera::new(POSES), 0.0));
            capture.films.insert(scene, camera.finish(world, time));
        }
    }
}

impl ReplayCollector {
    pub fn new(engines: &mut [Engine]) -> Self {
        let shared = Arc::new(SharedCapture::default());
        engines.iter_mut().for_each(|engine| *engine = engine.clone().watched_by(shared.clone()));
        Self { shared, engines: engines.len(), takes: Vec::new(), reels: Vec::new() }
    }

    /// Collects the films of the run that gave `result`. Call this after each run.
    pub fn end_run(&mut self, result: &ScenarioResult) {
        let Capture { films, scenes, .. } = std::mem::take(&mut *self.shared.lock());
        let plot = |Curve { name, unit, samples, .. }: &Curve| {
            let samples = samples.iter().map(|it| [it.time, it.measured, it.expected]).collect();
            Plot { name: name.clone(), unit, samples }
        };
        self.takes.push(Take { scenes, films, curves: result.curves.iter().map(plot).collect() });
        if self.takes.len() == self.engines {
            self.reels.push(Packed::new(&std::mem::take(&mut self.takes)));
        }
    }

    pub fn page<'a>(self, suite: &Suite, findings: &'a Findings) -> Page<'a> {
        let results = findings.report.results.chunks(self.engines);
        let entries = suite.scenarios().zip(results).zip(self.reels);
        let scenarios = entries.map(|((scenario, results), reel)| Entry {
            name: scenario.name(),
            tier: scenario.tier(),
            description: scenario.description(),
            formula: scenario.formula(),
            code: scenario.code(),
            runs: results.iter().map(Run::new).collect(),
            reel,
        });
        Page {
            kind: "suite",
            whole: findings.whole,
            backends: &findings.backends,
            abilities: &findings.abilities,
            scenarios: scenarios.collect(),
            generated: findings.generated,
            properties: properties::page::rows(&findings.properties),
        }
    }
}

#[derive(Serialize)]
pub struct Page<'a> {
    kind: &'static str,
    /// Whether it has all the scenarios.
    whole: bool,
    backends: &'a [&'static str],
    abilities: &'a Abilities,
    scenarios: Vec<Entry<'a>>,
    /// How many scenes the properties were checked on.
    generated: u64,
    properties: Vec<properties::page::Row>,
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'static str,
    tier: Tier,
    description: &'static str,
    formula: Option<String>,
    code: Option<&'static str>,
    runs: Vec<Run<'a>>,
    reel: Packed,
}

#[derive(Serialize)]
struct Run<'a> {
    outcome: Outcome,
    error: Option<&'a str>,
    checks: Vec<Judged<'a>>,
}

#[derive(Serialize)]
struct Judged<'a> {
    #[serde(flatten)]
    check: &'a Check,
    outcome: Outcome,
    /// The expected and the measured value, as the terminal has them.
    shown: [String; 2],
    /// Why it did not pass.
    message: Option<String>,
}

impl<'a> Run<'a> {
    fn new(result: &'a ScenarioResult) -> Self {
        let checks = result.checks.iter().map(|check| Judged {
            check,
            outcome: check.outcome(),
            shown: [numbers::expected(check), numbers::measured(check)],
            message: match check.outcome() {
                Outcome::Pass => None,
                Outcome::Deviation => check.deviation.as_ref().map(|it| it.cause.clone()),
                _ => Some(check.to_string()),
            },
        });
        Self { outcome: result.outcome, error: result.error.as_deref(), checks: checks.collect() }
    }
}
