//! How often one engine broke one property.

use std::fmt;

use serde::Serialize;

use super::{Family, KnownFailure, Property};
use crate::Outcome;

/// One property on one engine, over all the scenes of a survey.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rate {
    /// The property.
    pub property: Property,
    /// The engine's name.
    pub backend: &'static str,
    /// [`Outcome::Deviation`] if it fails about as often as `known` says.
    pub outcome: Outcome,
    /// How many scenes the property applied to.
    pub checked: usize,
    /// The scenes that broke it, the smallest first.
    pub failures: Vec<Counterexample>,
    /// The engine's entry for this property, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known: Option<KnownFailure>,
}

/// A scene that broke a property.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Counterexample {
    /// What [`SceneDef::generate`](super::SceneDef::generate) makes it from.
    pub seed: u64,
    /// Its kind.
    pub family: Family,
    /// How many dynamic bodies it has.
    pub bodies: usize,
    /// As in its [`Verdict`](super::Verdict).
    pub measured: f32,
}

impl Rate {
    pub(super) fn new(
        property: Property,
        backend: &'static str,
        checked: usize,
        mut failures: Vec<Counterexample>,
        known: Option<KnownFailure>,
    ) -> Self {
        failures.sort_by_key(|failure| (failure.bodies, failure.seed));
        let is_expected = match &known {
            Some(known) => known.covers(failures.len(), checked),
            None => failures.is_empty(),
        };
        let outcome = match (is_expected, failures.is_empty()) {
            (true, true) => Outcome::Pass,
            (true, false) => Outcome::Deviation,
            (false, _) => Outcome::Fail,
        };
        Self { property, backend, outcome, checked, failures, known }
    }

    /// The fraction of the checked scenes that broke it.
    pub fn fraction(&self) -> f32 {
        self.failures.len() as f32 / self.checked.max(1) as f32
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { property, backend, checked, .. } = self;
        let (failed, percent) = (self.failures.len(), 100.0 * self.fraction());
        write!(formatter, "{property} on {backend}: {failed} of {checked} fail ({percent:.2}%)")?;
        match (&self.known, self.outcome) {
            (None, _) => write!(formatter, "."),
            (Some(known), Outcome::Fail) => {
                write!(formatter, ", but it is listed at {:.2}%.", 100.0 * known.rate)
            }
            (Some(known), _) => write!(formatter, ". Known failure: {}", known.cause),
        }
    }
}
