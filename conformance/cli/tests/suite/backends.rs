//! Each built-in backend passes the suite.

use physics_conformance::{Engine, Suite};

fn passes(backend: &str) {
    let report = Suite::standard().run(&[Engine::built_in(backend).unwrap()], |_| {}).unwrap();
    assert!(report.passed(), "{report}");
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
