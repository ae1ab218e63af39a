//! Each built-in backend passes the suite.

use physics_conformance::{Engine, Suite};

fn passes(backend: &str) {
    let report = Suite::standard().run(&[Engine::built_in(backend).unwrap()], |_| {}).unwrap();
    assert!(report.passed(), "{report}");
    for check in report.results.iter().flat_map(|result| &result.checks) {
        assert!(!is_cut_short(&check.name), "the name {:?} stops inside a value", check.name);
    }
}

/// A check of a refusal is named after the start of its message, which must end with a whole value.
fn is_cut_short(name: &str) -> bool {
    name.matches(['[', '(']).count() > name.matches([']', ')']).count() || name.ends_with(" -")
}

#[cfg(feature = "native")]
#[test]
fn native_passes() {
    passes("native");
}

#[cfg(feature = "rapier")]
#[test]
fn rapier_passes() {
    passes("rapier");
}

#[cfg(feature = "ode")]
#[test]
fn ode_passes() {
    passes("ode");
}

#[test]
fn real_cars_agree_across_engines_to_two_percent() {
    let topics = ["loads", "ride", "braking", "turning", "speed"].map(|it| format!("vehicle/{it}"));
    let engines = physics_api::AnyWorld::BACKENDS.iter().map(|it| Engine::built_in(it).unwrap());
    let engines = Vec::from_iter(engines);
    let report = Suite::standard().filtered(topics).unwrap().run(&engines, |_| {}).unwrap();
    for results in report.results.chunks(engines.len()) {
        for result in results {
            let pairs = results[0].checks.iter().zip(&result.checks);
            for (first, check) in pairs.filter(|(first, _)| first.expected != 0.0) {
                let apart = (check.measured / first.measured - 1.0).abs();
                assert!(
                    apart < 0.02,
                    "{} on {}: {check}, not {first}",
                    result.scenario,
                    result.backend
                );
            }
        }
    }
}
