//! How the harness judges scenarios, filters and deviations.

use physics_api::prelude::*;
use physics_conformance::{
    Engine, Fallible, Outcome, Scenario, ScenarioResult, Suite, SuiteError, Tier, Trial,
};
use serde_json::json;

fn engine() -> Engine {
    Engine::built_in(AnyWorld::BACKENDS[0]).unwrap().with_deviations("[]").unwrap()
}

fn only(tier: Tier, run: fn(&Trial) -> Fallible) -> Suite {
    Suite::default().with(Scenario::new("own/case", tier, "A case.", run)).unwrap()
}

fn result_of(run: fn(&Trial) -> Fallible) -> ScenarioResult {
    only(Tier::Fidelity, run).run(&[engine()], |_| {}).unwrap().results.remove(0)
}

fn one_hit_one_miss(trial: &Trial) -> Fallible {
    trial.near("hit", 1.25, 1.0, 0.25, "m");
    trial.near("miss", 2.0, 1.0, 0.5, "m");
    Ok(())
}

fn with_deviations(tier: Tier, list: serde_json::Value) -> Result<ScenarioResult, SuiteError> {
    let engine = engine().with_deviations(&list.to_string())?;
    Ok(only(tier, one_hit_one_miss).run(&[engine], |_| {})?.results.remove(0))
}

fn entry(check: &str, range: Option<[f32; 2]>) -> serde_json::Value {
    json!({ "scenario": "own/case", "check": check, "cause": "It is soft.", "range": range })
}

#[test]
fn a_report_has_the_documented_json() {
    let report = only(Tier::Contract, one_hit_one_miss).run(&[engine()], |_| {}).unwrap();
    let expected = json!({ "results": [{
        "scenario": "own/case", "tier": "contract", "backend": engine().name(), "outcome": "fail",
        "checks": [
            { "name": "hit", "measured": 1.25, "expected": 1.0, "tolerance": 0.25, "unit": "m" },
            { "name": "miss", "measured": 2.0, "expected": 1.0, "tolerance": 0.5, "unit": "m" },
        ],
    }] });
    assert_eq!(serde_json::to_value(&report).unwrap(), expected);
}

#[test]
fn each_kind_of_check_can_pass_and_fail() {
    let result = result_of(|trial| {
        for (case, off) in [("right", 0.0), ("wrong", 1.0)] {
            trial.within(format!("within {case}"), -10.5 - off, -10.0, 0.1, "m");
            trial.small(format!("small {case}"), -0.25 - off, 0.5, "m");
            trial.vector(format!("vector {case}"), Vec3::Z * off, Vec3::ZERO, 0.5, "m");
            trial.count(format!("count {case}"), 3 + off as usize, 3);
            trial.holds(format!("holds {case}"), off == 0.0);
            trial.equal(format!("equal {case}"), case, "right");
        }
        Ok(())
    });
    let passed: Vec<_> = result.checks.iter().map(|check| check.is_within_tolerance()).collect();
    assert_eq!(passed, [[true; 6], [false; 6]].concat());
}

#[test]
fn whatever_goes_wrong_is_the_failure_of_that_scenario() {
    type Run = fn(&Trial) -> Fallible;
    let cases: [(Run, &str); 6] = [
        (|_| Ok(()), "no checks"),
        (|_| panic!("out of {}", "cheese"), "panicked: out of cheese"),
        (|trial| Ok(trial.scene(WorldDef::default())?.step(-1.0)?), "dt is -1"),
        (
            |trial| {
                trial.scene(WorldDef::default())?.run_until("dawn", 0.1, |_| Ok(false)).map(drop)
            },
            "until dawn",
        ),
        (|trial| one_hit_one_miss(trial).and(one_hit_one_miss(trial)), "two checks"),
        (
            |trial| {
                trial.small("gap", f32::NAN, 1.0, "m");
                Ok(())
            },
            "\"gap\" measured NaN",
        ),
    ];
    for (run, message) in cases {
        let result = result_of(run);
        assert_eq!(result.outcome, Outcome::Fail);
        assert!(result.error.as_ref().is_some_and(|error| error.contains(message)), "{result}");
    }
}

#[test]
fn the_others_run_after_a_panic() {
    let suite = only(Tier::Contract, |_| panic!("at once"));
    let next = Scenario::new("own/next", Tier::Contract, "Another.", one_hit_one_miss);
    let mut seen = Vec::new();
    let progress = |result: &ScenarioResult| seen.push((result.scenario, result.checks.len()));
    suite.with(next).unwrap().run(&[engine()], progress).unwrap();
    assert_eq!(seen, [("own/case", 0), ("own/next", 2)]);
}

#[test]
fn a_deviation_holds_only_while_the_check_misses_within_its_range() {
    let cases = [
        (json!([entry("miss", Some([1.9, 2.1]))]), Outcome::Deviation),
        (json!([entry("miss", None)]), Outcome::Deviation),
        (json!([entry("miss", Some([1.6, 1.9]))]), Outcome::Fail),
        (json!([entry("miss", None), entry("hit", Some([0.0, 9.0]))]), Outcome::Fail),
        (json!([entry("miss", None), entry("hit", None)]), Outcome::Deviation),
        (json!([entry("miss", None), entry("no such check", None)]), Outcome::Fail),
    ];
    for (list, outcome) in cases {
        assert_eq!(
            with_deviations(Tier::Fidelity, list.clone()).unwrap().outcome,
            outcome,
            "{list}"
        );
    }
}

#[test]
fn a_faulty_list_of_deviations_is_an_error() {
    let cases = [
        (Tier::Contract, json!([entry("miss", None)]), "contract tier"),
        (Tier::Fidelity, json!([entry("miss", Some([2.1, 1.9]))]), "inverted"),
        (Tier::Fidelity, json!([entry("miss", None), entry("miss", None)]), "twice"),
        (Tier::Fidelity, json!([{ "scenario": "a/b", "check": "c", "cause": "d" }]), "no scenario"),
        (
            Tier::Fidelity,
            json!([{ "scenario": "own/case", "check": "c", "cause": "" }]),
            "no cause",
        ),
        (Tier::Fidelity, json!([{ "scenario": "own/case", "rnage": [] }]), "rnage"),
    ];
    for (tier, list, message) in cases {
        let error = with_deviations(tier, list).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_suite_of_ones_own_runs_on_every_built_in_engine() {
    let engines = Vec::from_iter(AnyWorld::BACKENDS.iter().map(|it| Engine::built_in(it).unwrap()));
    let report = only(Tier::Fidelity, one_hit_one_miss).run(&engines, |_| {}).unwrap();
    assert_eq!(report.results.len(), engines.len());
}

#[test]
fn a_filter_matches_any_part_of_a_name_and_must_match_something() {
    let suite = Suite::standard().filtered(["ight/proj", "units/def"]).unwrap();
    let names: Vec<_> = suite.scenarios().map(Scenario::name).collect();
    assert_eq!(names, ["units/defaults", "flight/projectile"]);
    let error = Suite::standard().filtered(["units", "unicorn"]).unwrap_err();
    assert!(error.to_string().contains("unicorn"), "{error}");
}

#[test]
fn names_are_well_formed_and_distinct() {
    let standard = Suite::standard();
    let rebuilt = standard.scenarios().cloned().try_fold(Suite::default(), Suite::with).unwrap();
    for name in ["units/defaults", "plain", "a/", "a/b/c"] {
        let scenario = Scenario::new(name, Tier::Fidelity, "A case.", one_hit_one_miss);
        assert!(rebuilt.clone().with(scenario).is_err(), "{name}");
    }
}
