//! The whole conformance suite, and a scenario of its own, on this engine.

use example_backend::ExampleBackend;
use physics_api::prelude::*;
use physics_conformance::{Engine, Fallible, Outcome, Scenario, Suite, Tier, Trial};

/// Friction keeps the angular momentum about the contact: m v₀ r = (1 + 2/5) m v r.
fn comes_to_roll(trial: &Trial) -> Fallible {
    let mut scene = trial.scene(WorldDef::default())?;
    scene.add_body(BodyDef::fixed().collider(Shape::plane()))?;
    let ball = BodyDef::dynamic().collider(Shape::sphere(0.1)).position(Vec3::Y * 0.1);
    let ball = scene.add_body(ball.linear_velocity(Vec3::X * 7.0))?;
    scene.run(2.0)?;
    trial.near("speed", scene.body(ball)?.linear_velocity().x, 5.0, 0.05, "m/s");
    Ok(())
}

#[test]
fn it_passes_every_scenario_that_it_has_the_abilities_for() -> Fallible {
    let engine =
        Engine::custom(ExampleBackend::new)?.with_deviations(include_str!("../deviations.json"))?;
    let own = Scenario::new("example/comes_to_roll", Tier::Fidelity, "It rolls.", comes_to_roll);
    let report = Suite::standard().with(own)?.run(&[engine], |_| {})?;

    let faults = report.failures().filter(|result| result.missing.is_none());
    assert_eq!(faults.map(|result| format!("{result}\n")).collect::<String>(), "");

    let passed = report.results.iter().filter(|result| result.outcome == Outcome::Pass);
    let passed = Vec::from_iter(passed.map(|result| result.scenario));
    println!("{} of {} passed: {passed:?}", passed.len(), report.results.len());
    for scenario in ["flight/damping", "impacts/head_on", "example/comes_to_roll"] {
        assert!(passed.contains(&scenario), "{scenario}");
    }
    Ok(())
}
