//! Properties that an engine is known to break, and how often.

use serde::{Deserialize, Serialize};

use super::Property;

/// A count of failures may differ from the listed rate by this many standard deviations, plus this
/// many scenes. A run with fresh seeds then fails by chance about once in 10,000.
const SIGMAS: f32 = 4.0;
const SPARE_SCENES: f32 = 2.0;

/// A property that a backend is known to break in some scenes.
///
/// Known failures are a JSON list. That of the built-in engines is this crate's
/// `known-failures.json`.
///
/// ```json
/// [{ "backend": "ode", "property": "same_turned", "rate": 0.04,
///    "cause": "Friction is a pyramid along axes of the engine's choosing." }]
/// ```
///
/// A survey fails if it measures a rate that is clearly higher, or clearly lower.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct KnownFailure {
    /// The backend's name.
    pub backend: String,
    /// What it breaks.
    pub property: Property,
    /// The fraction that break it, of the scenes that the property applies to.
    pub rate: f32,
    /// Why it does.
    pub cause: String,
}

impl KnownFailure {
    /// The entries for `backend` in the list `json`, or what is wrong with that list.
    pub(crate) fn parse(json: &str, backend: &str) -> Result<Vec<Self>, String> {
        let mut list: Vec<Self> = serde_json::from_str(json).map_err(|error| error.to_string())?;
        list.retain(|entry| entry.backend == backend);
        for (position, Self { property, rate, cause, .. }) in list.iter().enumerate() {
            let problem = if !(*rate > 0.0 && *rate <= 1.0) {
                "needs a rate above 0 and up to 1"
            } else if cause.trim().is_empty() {
                "gives no cause"
            } else if list[..position].iter().any(|other| other.property == *property) {
                "is listed twice"
            } else {
                continue;
            };
            return Err(format!("the entry for {property} {problem}"));
        }
        Ok(list)
    }

    /// Whether `failed` of `checked` scenes is a plausible draw from the binomial distribution.
    pub(super) fn covers(&self, failed: usize, checked: usize) -> bool {
        let expected = self.rate * checked as f32;
        let sigma = (expected * (1.0 - self.rate)).sqrt();
        (failed as f32 - expected).abs() <= SIGMAS * sigma + SPARE_SCENES
    }
}
