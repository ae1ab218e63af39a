//! Where an engine is known to fall short.

use serde::{Deserialize, Serialize};

use crate::{Scenario, Tier};

/// A check of the fidelity tier that an engine is known to miss.
///
/// An engine's deviations are a JSON list. Those of the built-in engines are in this crate's
/// `deviations` folder.
///
/// ```json
/// [{ "scenario": "pendulum/energy", "check": "energy kept", "range": [0.6, 0.7],
///    "cause": "Each substep's projection onto the joint loses a little speed." }]
/// ```
///
/// The run fails if the check does not exist, or has a range and passes or leaves it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Deviation {
    /// The scenario's full name.
    pub scenario: String,
    /// The check's name.
    pub check: String,
    /// Why the engine misses it.
    pub cause: String,
    /// The least and greatest value that it measures. A chaotic measurement has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<[f32; 2]>,
}

impl Deviation {
    pub(crate) fn covers(&self, measured: f32) -> bool {
        let [least, most] = self.range.unwrap_or([f32::MIN, f32::MAX]);
        (least..=most).contains(&measured)
    }
}

/// Finds the errors in a list of deviations that show without running its scenarios.
pub(crate) fn validate(deviations: &[Deviation], scenarios: &[Scenario]) -> Result<(), String> {
    for (position, Deviation { scenario, check, cause, range }) in deviations.iter().enumerate() {
        let tier = scenarios.iter().find(|known| known.name() == scenario).map(Scenario::tier);
        let same = |other: &Deviation| (&other.scenario, &other.check) == (scenario, check);
        let problem = if tier.is_none() {
            "names no scenario"
        } else if tier == Some(Tier::Contract) {
            "is in the contract tier, which every backend must pass"
        } else if cause.trim().is_empty() {
            "gives no cause"
        } else if range.is_some_and(|[least, most]| least > most) {
            "has an inverted range"
        } else if deviations[..position].iter().any(same) {
            "is listed twice"
        } else {
            continue;
        };
        return Err(format!("the entry for {check:?} of {scenario:?} {problem}"));
    }
    Ok(())
}
