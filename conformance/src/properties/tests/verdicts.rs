//! From samples to verdicts, and from counts to outcomes.

use super::{native, scenes};
use crate::Outcome;
use crate::properties::bots::BotKind;
use crate::properties::{
    Counterexample, Family, KnownFailure, Property, Rate, Sample, SceneDef, Trace, check,
    invariants,
};

/// Whether `property` holds for a second in which each sample is as `at` its time.
fn holds(property: Property, at: impl Fn(f32) -> Sample) -> bool {
    let scene = scenes(7).find(|scene| scene.family == Family::Dropped).unwrap();
    let times = (0..=100).map(|step| 0.01 * step as f32);
    let samples = times.map(|time| Sample { time, ..at(time) }).collect();
    invariants::judge(property, &scene, &Trace { samples, breakdown: None }).unwrap().holds()
}

#[test]
fn a_joint_may_open_for_a_moment_but_not_for_long() {
    let open_until = |end: f32| {
        move |time| Sample { joint_error: (0.1..end).contains(&time).into(), ..Sample::default() }
    };
    assert!(holds(Property::JointsHold, open_until(0.3)));
    assert!(!holds(Property::JointsHold, open_until(0.4)));
}

#[test]
fn energy_that_is_gained_counts_even_if_it_is_lost_again() {
    let peak = |height: f32| {
        move |time: f32| Sample { energy: height - (time - 0.5).abs(), ..Sample::default() }
    };
    assert!(holds(Property::NoEnergyGain, peak(0.04)));
    assert!(!holds(Property::NoEnergyGain, peak(0.06)));
    assert!(holds(Property::NoExplosion, peak(0.9)) && !holds(Property::NoExplosion, peak(1.1)));
}

fn listed(rate: f32) -> String {
    format!(r#"{{"backend": "native", "property": "stands", "rate": {rate}, "cause": "Soft."}}"#)
}

#[test]
fn a_rate_must_be_near_the_listed_one_or_else_zero() {
    let outcome = |failed: usize, rate: Option<f32>| {
        let known = rate.map(|rate| serde_json::from_str::<KnownFailure>(&listed(rate)).unwrap());
        let failure = Counterexample { seed: 0, family: Family::Heap, bodies: 1, measured: 1.0 };
        Rate::new(Property::Stands, "native", 1000, vec![failure; failed], known).outcome
    };
    assert_eq!([0, 1].map(|failed| outcome(failed, None)), [Outcome::Pass, Outcome::Fail]);
    assert_eq!(
        [0, 80, 120, 160].map(|failed| outcome(failed, Some(0.1))),
        [Outcome::Fail, Outcome::Deviation, Outcome::Deviation, Outcome::Fail]
    );
    assert_eq!(outcome(0, Some(0.001)), Outcome::Pass);
}

#[test]
fn a_faulty_list_of_known_failures_is_refused() {
    let entry = listed(0.1);
    for (entries, problem) in [
        (format!("{entry}, {entry}"), "is listed twice"),
        (listed(0.0), "needs a rate"),
        (entry.replace("Soft.", " "), "gives no cause"),
        (entry.replace("stands", "sits"), "unknown variant"),
    ] {
        let error = native().with_known_failures(&format!("[{entries}]")).unwrap_err();
        assert!(error.to_string().contains(problem), "{error}");
    }
    let others = format!("[{}]", entry.replace("native", "ode"));
    assert_eq!(native().with_known_failures(&others).unwrap().known_failures(), []);
}

#[test]
fn a_property_has_one_name_in_files_and_in_text() {
    for property in Property::ALL {
        assert_eq!(serde_json::to_value(property).unwrap(), property.name());
    }
}

/// No engine can make a character hang, as it moves above them all.
#[test]
fn a_character_that_hangs_in_the_air_is_found() {
    let mut levels = (0..20).map(SceneDef::level);
    let mut level = levels.find(|it| matches!(it.bots[0].kind, BotKind::Character(_))).unwrap();
    let holds = |level: &SceneDef| check(level, &[Property::BotsGetFree], &native())[0].holds();
    assert!(holds(&level));
    let BotKind::Character(def) = &mut level.bots[0].kind else { unreachable!() };
    (def.position.y, level.gravity) = (5.0, 0.0);
    assert!(!holds(&level));
}
