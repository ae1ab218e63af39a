//! A list of scenarios to run.

use crate::{Engine, Report, Scenario, ScenarioResult, SuiteError, deviation, scenarios};

/// Scenarios to run. The default has none.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Suite {
    scenarios: Vec<Scenario>,
    filters: Vec<String>,
}

impl Suite {
    /// The scenarios of this crate.
    pub fn standard() -> Self {
        Self { scenarios: scenarios::TOPICS.concat(), filters: Vec::new() }
    }

    /// Adds a scenario of your own.
    ///
    /// # Errors
    ///
    /// If its name is not `topic/case`, or is taken.
    pub fn with(mut self, scenario: Scenario) -> Result<Self, SuiteError> {
        let name = scenario.name();
        let problem = if name.split('/').count() != 2 || name.split('/').any(str::is_empty) {
            "is not of the form topic/case"
        } else if self.scenarios.iter().any(|other| other.name() == name) {
            "is taken"
        } else {
            self.scenarios.push(scenario);
            return Ok(self);
        };
        Err(SuiteError::Name { name: name.to_owned(), problem })
    }

    /// Selects the scenarios whose names contain any of `filters`, or all if there are none.
    ///
    /// # Errors
    ///
    /// If a filter matches no scenario.
    pub fn filtered(
        mut self,
        filters: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, SuiteError> {
        self.filters = filters.into_iter().map(|filter| filter.as_ref().to_owned()).collect();
        for filter in &self.filters {
            if !self.scenarios.iter().any(|scenario| scenario.name().contains(filter)) {
                return Err(SuiteError::NoMatch { filter: filter.clone() });
            }
        }
        Ok(self)
    }

    /// The selected scenarios, in the order in which they run.
    pub fn scenarios(&self) -> impl Iterator<Item = &Scenario> {
        self.scenarios.iter().filter(|scenario| {
            self.filters.is_empty()
                || self.filters.iter().any(|filter| scenario.name().contains(filter))
        })
    }

    /// Runs each selected scenario on each engine, and shows `progress` every result as it comes.
    ///
    /// # Errors
    ///
    /// If an engine lists a deviation that no scenario may have, of this suite or the standard one.
    pub fn run(
        &self,
        engines: &[Engine],
        mut progress: impl FnMut(&ScenarioResult),
    ) -> Result<Report, SuiteError> {
        // A built-in engine's deviations name standard scenarios, even if this suite has none of
        // them.
        let known = [&self.scenarios[..], &Self::standard().scenarios].concat();
        for engine in engines {
            deviation::validate(engine.deviations(), &known)
                .map_err(|problem| engine.deviations_error(problem))?;
        }
        let runs =
            self.scenarios().flat_map(|scenario| engines.iter().map(|engine| scenario.run(engine)));
        Ok(Report { results: runs.inspect(|result| progress(result)).collect() })
    }
}
