//! What a suite runs on.

use std::fmt;
use std::sync::Arc;

use physics_api::backend::{Backend, Settings};
use physics_api::{AnyWorld, Error, World, WorldDef};

use crate::properties::KnownFailure;
use crate::{Deviation, SuiteError, Watcher};

/// A way to make worlds on one backend, with that backend's known deviations.
#[derive(Clone)]
pub struct Engine {
    name: &'static str,
    create: Arc<dyn Fn(WorldDef) -> Result<AnyWorld, Error> + Send + Sync>,
    deviations: Vec<Deviation>,
    known_failures: Vec<KnownFailure>,
    pub(crate) watcher: Option<Arc<dyn Watcher>>,
}

impl Engine {
    /// The backend with this name, one of [`AnyWorld::BACKENDS`], with its deviations and known
    /// failures.
    ///
    /// # Errors
    ///
    /// If it is not built in. The error says what to enable.
    pub fn built_in(name: &str) -> Result<Self, SuiteError> {
        let name = name.to_owned();
        let engine = Self::new(move |def| AnyWorld::new(def.backend(&name)))?;
        let deviations = match engine.name {
            "rapier" => include_str!("../deviations/rapier.json"),
            "ode" => include_str!("../deviations/ode.json"),
            _ => include_str!("../deviations/native.json"),
        };
        engine
            .with_deviations(deviations)?
            .with_known_failures(include_str!("../known-failures.json"))
    }

    /// A backend of your own, which `create` makes anew for each world.
    ///
    /// # Errors
    ///
    /// If `create` fails.
    pub fn custom<B: Backend>(
        create: impl Fn(&Settings) -> Result<B, Error> + Send + Sync + 'static,
    ) -> Result<Self, SuiteError> {
        Self::new(move |def| AnyWorld::with_backend(def, &create))
    }

    /// Replaces its deviations with the list in `json`: see [`Deviation`].
    ///
    /// # Errors
    ///
    /// If `json` is no such list.
    pub fn with_deviations(mut self, json: &str) -> Result<Self, SuiteError> {
        self.deviations =
            serde_json::from_str(json).map_err(|error| self.deviations_error(error))?;
        Ok(self)
    }

    /// Replaces its known failures with those that name it in the list `json`: see [`KnownFailure`].
    ///
    /// # Errors
    ///
    /// If `json` is no such list.
    pub fn with_known_failures(mut self, json: &str) -> Result<Self, SuiteError> {
        self.known_failures = KnownFailure::parse(json, self.name).map_err(|problem| {
            SuiteError::KnownFailures { backend: self.name.to_owned(), problem }
        })?;
        Ok(self)
    }

    /// Shows `watcher` every world that a scenario makes on it.
    #[must_use]
    pub fn watched_by(self, watcher: Arc<dyn Watcher>) -> Self {
        Self { watcher: Some(watcher), ..self }
    }

    /// The backend's name, such as `native`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The checks that it is known to miss.
    pub fn deviations(&self) -> &[Deviation] {
        &self.deviations
    }

    /// The properties that it is known to break.
    pub fn known_failures(&self) -> &[KnownFailure] {
        &self.known_failures
    }

    /// An empty world on it, whichever backend `def` names.
    ///
    /// # Errors
    ///
    /// If `def` is invalid, or the engine fails.
    pub fn world(&self, def: WorldDef) -> Result<AnyWorld, Error> {
        (self.create)(def)
    }

    pub(crate) fn deviations_error(&self, problem: impl fmt::Display) -> SuiteError {
        SuiteError::Deviations { backend: self.name.to_owned(), problem: problem.to_string() }
    }

    fn new(
        create: impl Fn(WorldDef) -> Result<AnyWorld, Error> + Send + Sync + 'static,
    ) -> Result<Self, SuiteError> {
        let name = create(WorldDef::default().sleeping(false))?.backend_name();
        let (deviations, known_failures, watcher) = Default::default();
        Ok(Self { name, create: Arc::new(create), deviations, known_failures, watcher })
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Engine").field("name", &self.name).finish_non_exhaustive()
    }
}
