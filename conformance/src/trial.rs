//! What a running scenario is given: worlds, and a place for its measurements.

use std::fmt::{self, Debug, Display};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use physics_api::glam::Vec3;
use physics_api::{Error, WorldDef};

use crate::{Check, Curve, Engine, Scene};

/// One run of a scenario. It makes the worlds and collects the checks, and hides which engine it
/// runs on. Threads may share it.
pub struct Trial {
    engine: Engine,
    findings: SharedFindings,
}

/// What a trial and its scenes have found so far.
#[derive(Default)]
pub(crate) struct Findings {
    pub checks: Vec<Check>,
    pub curves: Vec<Curve>,
    /// The first thing that a scene saw go wrong.
    pub fault: Option<String>,
    /// How many scenes were made.
    pub scenes: usize,
}

#[derive(Clone, Default)]
pub(crate) struct SharedFindings(Arc<Mutex<Findings>>);

impl SharedFindings {
    /// Findings are only appended to, so they are still valid after a panic.
    pub fn lock(&self) -> MutexGuard<'_, Findings> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

// It leaves out the engine, which a scenario must not know.
impl Debug for Trial {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Trial").finish_non_exhaustive()
    }
}

impl Trial {
    pub(crate) fn new(engine: Engine) -> Self {
        Self { engine, findings: SharedFindings::default() }
    }

    pub(crate) fn finish(self) -> Findings {
        std::mem::take(&mut self.findings.lock())
    }

    /// An empty world. A scenario may have as many as it likes.
    ///
    /// # Errors
    ///
    /// If `def` is invalid, or the engine fails.
    pub fn scene(&self, def: WorldDef) -> Result<Scene, Error> {
        Ok(Scene::new(self.engine.world(def)?, self.findings.clone(), self.engine.watcher.clone()))
    }

    /// Checks that `measured` is within `tolerance` of `expected`.
    pub fn near(
        &self,
        name: impl Display,
        measured: f32,
        expected: f32,
        tolerance: f32,
        unit: &'static str,
    ) {
        let name = name.to_string();
        self.add(Check { name, measured, expected, tolerance, unit, deviation: None, note: None });
    }

    /// Checks that `measured` is off by no more than a `fraction` of `expected`.
    pub fn within(
        &self,
        name: impl Display,
        measured: f32,
        expected: f32,
        fraction: f32,
        unit: &'static str,
    ) {
        self.near(name, measured, expected, fraction * expected.abs(), unit);
    }

    /// Checks that what should be zero is within `tolerance` of it.
    pub fn small(&self, name: impl Display, measured: f32, tolerance: f32, unit: &'static str) {
        self.near(name, measured, 0.0, tolerance, unit);
    }

    /// Checks that two vectors are within `tolerance` of each other. It records their distance.
    pub fn vector(
        &self,
        name: impl Display,
        measured: Vec3,
        expected: Vec3,
        tolerance: f32,
        unit: &'static str,
    ) {
        let (name, error) = (format!("error in {name}"), measured.distance(expected));
        let note = (error > tolerance).then(|| format!("{measured}, not {expected}"));
        let (measured, expected) = (error, 0.0);
        self.add(Check { name, measured, expected, tolerance, unit, deviation: None, note });
    }

    /// Checks a number of things.
    pub fn count(&self, name: impl Display, measured: usize, expected: usize) {
        self.near(name, measured as f32, expected as f32, 0.0, "count");
    }

    /// Checks that a condition is true.
    pub fn holds(&self, name: impl Display, holds: bool) {
        self.fact(name, holds, None);
    }

    /// Checks that two values are equal. If they are not, it notes both.
    pub fn equal<T: PartialEq + Debug>(&self, name: impl Display, measured: T, expected: T) {
        let note = (measured != expected).then(|| format!("{measured:?}, not {expected:?}"));
        self.fact(name, note.is_none(), note);
    }

    fn fact(&self, name: impl Display, holds: bool, note: Option<String>) {
        let (name, measured, unit) = (name.to_string(), f32::from(holds), "bool");
        self.add(Check {
            name,
            measured,
            expected: 1.0,
            tolerance: 0.0,
            unit,
            deviation: None,
            note,
        });
    }

    fn add(&self, check: Check) {
        self.findings.lock().checks.push(check);
    }
}
