//! What a run found.

use std::fmt;

use physics_api::Ability;
use serde::Serialize;

use crate::{Check, Curve, Tier};

/// The result of a check or a scenario, ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    /// Within tolerance.
    Pass,
    /// Out of tolerance, just as a [`Deviation`](crate::Deviation) says.
    Deviation,
    /// Anything else.
    Fail,
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Pass => "pass",
            Self::Deviation => "deviation",
            Self::Fail => "fail",
        })
    }
}

/// One scenario on one engine.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ScenarioResult {
    /// The scenario's name.
    pub scenario: &'static str,
    /// Its tier.
    pub tier: Tier,
    /// The engine's name.
    pub backend: &'static str,
    /// The worst outcome of its checks, or a failure if there is an `error`.
    pub outcome: Outcome,
    /// What it measured, in order, up to any error.
    pub checks: Vec<Check>,
    /// What it plotted.
    #[serde(skip)]
    pub curves: Vec<Curve>,
    /// What went wrong apart from its checks: an error, a panic, or a body that diverged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The ability that the engine lacks, if that is the error. The scenario still counts as
    /// failed.
    #[serde(skip)]
    pub missing: Option<Ability>,
}

/// A line for the outcome, and one for each thing that did not pass.
impl fmt::Display for ScenarioResult {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} on {}: {}", self.scenario, self.backend, self.outcome)?;
        for check in self.checks.iter().filter(|check| check.outcome() != Outcome::Pass) {
            write!(formatter, "\n    {check}")?;
        }
        self.error.iter().try_for_each(|error| write!(formatter, "\n    {error}"))
    }
}

/// All that a run found.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// By scenario, and then by engine.
    pub results: Vec<ScenarioResult>,
}

impl Report {
    /// Whether something ran, and nothing failed.
    pub fn passed(&self) -> bool {
        !self.results.is_empty() && self.failures().next().is_none()
    }

    /// The results that failed.
    pub fn failures(&self) -> impl Iterator<Item = &ScenarioResult> {
        self.results.iter().filter(|result| result.outcome == Outcome::Fail)
    }
}

/// The failures, and their number.
impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.failures().try_for_each(|result| writeln!(formatter, "{result}"))?;
        write!(formatter, "{} of {} failed", self.failures().count(), self.results.len())
    }
}
