//! A scenario, and how one run of it is judged.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use physics_api::Error;
use serde::Serialize;

use crate::trial::Findings;
use crate::{Check, Engine, Fallible, Outcome, ScenarioResult, Trial};

/// Where a scenario's expected values come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Tier {
    /// From the contract. Every backend passes all of these.
    Contract,
    /// From mechanics, to within what a player would notice. An engine may list
    /// [deviations](crate::Deviation).
    Fidelity,
}

impl fmt::Display for Tier {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Contract => "contract",
            Self::Fidelity => "fidelity",
        })
    }
}

/// Game code that measures what an engine does.
#[derive(Clone, Debug)]
pub struct Scenario {
    name: &'static str,
    tier: Tier,
    description: &'static str,
    run: fn(&Trial) -> Fallible,
    source: &'static str,
}

impl Scenario {
    /// A scenario called `topic/case`, described in one line.
    pub const fn new(
        name: &'static str,
        tier: Tier,
        description: &'static str,
        run: fn(&Trial) -> Fallible,
    ) -> Self {
        Self { name, tier, description, run, source: "" }
    }

    /// Sets the text of the file that defines its function, which must be named after its case. The
    /// report takes the formula and the code from there.
    #[must_use]
    pub const fn with_source(self, source: &'static str) -> Self {
        Self { source, ..self }
    }

    /// Its name, as `topic/case`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The first part of its name.
    pub fn topic(&self) -> &'static str {
        self.name.split_once('/').map_or(self.name, |(topic, _)| topic)
    }

    /// Where its expected values come from.
    pub fn tier(&self) -> Tier {
        self.tier
    }

    /// What it shows, in one line.
    pub fn description(&self) -> &'static str {
        self.description
    }

    /// The doc comment of its function, if it has a [source](Self::with_source) and that has one.
    pub fn formula(&self) -> Option<String> {
        let (before, _) = self.split_source()?;
        let comment = before.lines().rev().map_while(|line| line.strip_prefix("///"));
        let mut lines = Vec::from_iter(comment.map(str::trim));
        lines.reverse();
        (!lines.is_empty()).then(|| lines.join(" "))
    }

    /// The text of its function, if it has a [source](Self::with_source).
    pub fn code(&self) -> Option<&'static str> {
        let (_, from) = self.split_source()?;
        Some(&from[..from.find("\n}")? + 2])
    }

    /// Splits the source at the start of the scenario's function.
    fn split_source(&self) -> Option<(&'static str, &'static str)> {
        let (_, case) = self.name.split_once('/')?;
        Some(self.source.split_at(self.source.find(&format!("\nfn {case}("))? + 1))
    }

    /// Runs it alone. An error or a panic in it is a failure in the result.
    pub fn run(&self, engine: &Engine) -> ScenarioResult {
        let trial = Trial::new(engine.clone());
        // Unwind safety: only the trial's findings outlive a panic.
        let returned = catch_unwind(AssertUnwindSafe(|| (self.run)(&trial)));
        let missing = match returned.as_ref().ok().and_then(|it| it.as_ref().err()?.downcast_ref())
        {
            Some(&Error::Unsupported { ability, .. }) => Some(ability),
            _ => None,
        };
        let returned = match returned {
            Ok(returned) => returned.map_err(|error| error.to_string()),
            Err(panic) => Err(format!("it panicked: {}", panic_message(&*panic))),
        };
        let Findings { mut checks, curves, fault, .. } = trial.finish();
        let attached = self.attach_deviations(engine, &mut checks);
        let error =
            fault.or(returned.err()).or_else(|| malformed_checks(&checks)).or(attached.err());
        let worst = checks.iter().map(Check::outcome).max();
        let outcome = worst.filter(|_| error.is_none()).unwrap_or(Outcome::Fail);
        let (scenario, tier, backend) = (self.name, self.tier, engine.name());
        ScenarioResult { scenario, tier, backend, outcome, checks, curves, error, missing }
    }

    fn attach_deviations(&self, engine: &Engine, checks: &mut [Check]) -> Result<(), String> {
        let mut attached = Ok(());
        for deviation in engine.deviations().iter().filter(|entry| entry.scenario == self.name) {
            match checks.iter_mut().find(|check| check.name == deviation.check) {
                Some(check) => check.deviation = Some(deviation.clone()),
                None => {
                    attached = Err(format!("a deviation names no check: {:?}", deviation.check))
                }
            }
        }
        attached
    }
}

/// Why a list of checks fails whatever their tolerances: it is empty, or has a non-finite value or
/// a repeated name.
fn malformed_checks(checks: &[Check]) -> Option<String> {
    if checks.is_empty() {
        return Some("it made no checks".to_owned());
    }
    checks.iter().enumerate().find_map(|(position, Check { name, measured, .. })| {
        if !measured.is_finite() {
            return Some(format!("{name:?} measured {measured}"));
        }
        let repeated = checks[..position].iter().any(|earlier| earlier.name == *name);
        repeated.then(|| format!("two checks are called {name:?}"))
    })
}

pub(crate) fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message")
}

#[cfg(test)]
mod tests {
    use crate::Suite;

    #[test]
    fn every_standard_scenario_finds_its_code_and_formula() {
        for scenario in Suite::standard().scenarios() {
            let code = scenario.code().unwrap_or_else(|| panic!("{}", scenario.name()));
            assert!(code.starts_with("fn ") && code.ends_with("\n}"), "{code}");
            if scenario.name() == "flight/projectile" {
                assert!(scenario.formula().unwrap().starts_with("x = v t + g t² / 2"));
            }
        }
    }
}
