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

/// So many of a scenario's worlds are filmed, with so many poses each. They bound the page's size.
const SCENES: usize = 6;
const POSES: usize = 2000;

/// Films the scenarios as they run.
pub struct Studio {
    set: Arc<Set>,
    engines: usize,
    /// Of the scenario that is running, by engine.
    takes: Vec<Take>,
    reels: Vec<Packed>,
}

#[derive(Default)]
struct Set(Mutex<Shooting>);

#[derive(Default)]
struct Shooting {
    /// With the time in their worlds.
    cameras: BTreeMap<usize, (Camera, f64)>,
    films: BTreeMap<usize, Film>,
    scenes: usize,
}

/// One scenario on one engine.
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

impl Set {
    fn lock(&self) -> MutexGuard<'_, Shooting> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Watcher for Set {
    fn before_step(&self, scene: usize, world: &mut AnyWorld, _dt: f32) {
        if scene < SCENES {
            self.lock().cameras.entry(scene).or_insert_with(|| {
                let mut camera = Camera::new(POSES);
                camera.see(world, 0.0);
                (camera, 0.0)
            });
        }
    }

    fn after_step(&self, scene: usize, world: &AnyWorld, dt: f32) {
        if let Some((camera, time)) = self.lock().cameras.get_mut(&scene) {
            *time += f64::from(dt);
            camera.see(world, *time);
        }
    }

    fn end(&self, scene: usize, world: &AnyWorld) {
        let mut shooting = self.lock();
        shooting.scenes += 1;
        if scene < SCENES {
            let (camera, time) =
                shooting.cameras.remove(&scene).unwrap_or((Camera::new(POSES), 0.0));
            shooting.films.insert(scene, camera.finish(world, time));
        }
    }
}

impl Studio {
    pub fn new(engines: &mut [Engine]) -> Self {
        let set = Arc::new(Set::default());
        engines.iter_mut().for_each(|engine| *engine = engine.clone().watched_by(set.clone()));
        Self { set, engines: engines.len(), takes: Vec::new(), reels: Vec::new() }
    }

    /// Call this as each result comes.
    pub fn wrap(&mut self, result: &ScenarioResult) {
        let Shooting { films, scenes, .. } = std::mem::take(&mut *self.set.lock());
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
