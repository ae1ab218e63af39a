//! On the quick set of generated scenes, each built-in backend breaks only the properties that it
//! is known to, and about as often.

use physics_conformance::properties::Survey;
use physics_conformance::{Engine, Outcome};

fn keeps_properties(backend: &str) {
    let rates = Survey::new(0..Survey::QUICK).run(&[Engine::built_in(backend).unwrap()], || {});
    assert!(rates.iter().all(|rate| rate.checked > 0), "a property applies to no scene");
    let failures = rates.iter().filter(|rate| rate.outcome == Outcome::Fail);
    let failures: String = failures.map(|rate| format!("{rate} {:?}\n", rate.failures)).collect();
    assert!(failures.is_empty(), "{failures}");
}

#[cfg(feature = "native")]
#[test]
fn native_keeps_properties() {
    keeps_properties("native");
}

#[cfg(feature = "rapier")]
#[test]
fn rapier_keeps_properties() {
    keeps_properties("rapier");
}

#[cfg(feature = "ode")]
#[test]
fn ode_keeps_properties() {
    keeps_properties("ode");
}
