//! One measurement, and what it should have been.

use std::fmt;

use serde::Serialize;

use crate::{Deviation, Outcome};

/// One measurement, and what it should have been.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// What was measured. No other check of its scenario has this name.
    pub name: String,
    /// What the engine gave. JSON has `null` for a value that is not finite.
    pub measured: f32,
    /// What mechanics or the contract gives.
    pub expected: f32,
    /// How far the two may differ, either way.
    pub tolerance: f32,
    /// The unit of all three numbers. It is `count` for a number of things, `bool` for 1 if
    /// something holds and 0 if not, and empty for a ratio.
    pub unit: &'static str,
    /// The engine's entry for this check, if it is known to miss it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deviation: Option<Deviation>,
    /// What was seen, where the number alone does not say why the check missed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Check {
    /// Whether the measurement is within tolerance. NaN never is.
    pub fn is_within_tolerance(&self) -> bool {
        (self.measured - self.expected).abs() <= self.tolerance
    }

    /// The outcome, taking any listed deviation into account.
    pub fn outcome(&self) -> Outcome {
        match (&self.deviation, self.is_within_tolerance()) {
            // A chaotic measurement may fall within the tolerance on another platform.
            (None | Some(Deviation { range: None, .. }), true) => Outcome::Pass,
            (Some(deviation), false) if deviation.covers(self.measured) => Outcome::Deviation,
            _ => Outcome::Fail,
        }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, measured, expected, tolerance, unit, .. } = self;
        match *unit {
            "bool" if self.is_within_tolerance() => write!(formatter, "{name}: true")?,
            "bool" => write!(formatter, "{name}: false")?,
            "count" | "" => write!(formatter, "{name}: {measured}, expected {expected}")?,
            _ => write!(formatter, "{name}: {measured} {unit}, expected {expected}")?,
        }
        if *tolerance > 0.0 {
            write!(formatter, " ± {tolerance}")?;
        }
        if let Some(note) = &self.note {
            write!(formatter, " ({note})")?;
        }
        match &self.deviation {
            None => Ok(()),
            Some(Deviation { range: None, .. }) if self.is_within_tolerance() => Ok(()),
            Some(_) if self.is_within_tolerance() => {
                write!(formatter, "; it passes, but is listed as a deviation")
            }
            Some(Deviation { range: Some([least, most]), .. })
                if self.outcome() == Outcome::Fail =>
            {
                write!(formatter, "; its deviation is listed as {least} to {most}")
            }
            Some(deviation) => write!(formatter, "; known deviation: {}", deviation.cause),
        }
    }
}
