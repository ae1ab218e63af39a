//! Fault injection: the suite catches backends that are sabotaged on purpose, and the front end
//! copes with them.

mod front_end;
mod properties;
mod sabotaged;

use physics_api::Ability;
use physics_conformance::{Engine, Outcome, Report, Suite};
use sabotaged::{Fault, Sabotaged};

fn run(fault: Fault, filters: &[&str]) -> Report {
    let engine = Engine::custom(move |settings| Sabotaged::new(settings, fault)).unwrap();
    Suite::standard().filtered(filters).unwrap().run(&[engine], |_| {}).unwrap()
}

#[test]
fn the_wrapper_passes_without_a_fault() {
    let report = run(Fault::None, &[]);
    assert!(report.passed(), "{report}");
}

/// Each fault, with scenarios that must all detect it in a check.
const WRONG_RESULTS: &[(Fault, &[&str])] = &[
    (Fault::WrongGravity, &["units/defaults", "flight/free_fall", "flight/projectile"]),
    (Fault::WrongMass, &["mass/at_once", "forces/next_step_only", "contacts/weight"]),
    (
        Fault::WrongInertia,
        &["forces/torque_and_inertia", "impacts/off_center", "pendulum/period", "friction/rolling"],
    ),
    (Fault::IgnoredCenterOfMass, &["spin/about_center_of_mass", "mass/balance"]),
    (Fault::WrongDamping, &["flight/damping"]),
    (Fault::IgnoredLocks, &["flight/locked_translation", "flight/locked_rotation"]),
    (Fault::SpeedCap, &["flight/no_speed_cap"]),
    (Fault::OffsetReports, &["joints/ball"]),
    (Fault::PersistentForces, &["forces/next_step_only"]),
    (Fault::NoFriction, &["friction/every_heading", "friction/sticking", "kinematic/carries"]),
    (Fault::NoRestitution, &["bounce/restitution", "bounce/first_peak", "impacts/head_on"]),
    (Fault::IgnoredMixRules, &["friction/mixing", "bounce/mixing"]),
    (Fault::IgnoredBounceThreshold, &["bounce/threshold"]),
    (Fault::IgnoredFilter, &["filters/both_must_accept", "filters/per_collider"]),
    (
        Fault::LostBeginEvents,
        &["contacts/touching", "contacts/brief_hit", "events/sleep_ends_nothing"],
    ),
    (Fault::LostEndEvents, &["contacts/brief_hit", "events/every_end", "events/paired_in_a_pile"]),
    (Fault::FlippedNormal, &["events/beginning", "contacts/in_a_stack"]),
    (Fault::WrongContactForce, &["contacts/weight", "contacts/impulse_of_a_hit", "resting/groove"]),
    (Fault::NeverSleeps, &["sleep/passive_forces", "sleep/forbidden", "sleep/motors"]),
    (Fault::NeverWakes, &["waking/by_the_game", "sleep/motors"]),
    (Fault::StaleQueries, &["rays/nearest", "bodies/disabled"]),
    (Fault::IgnoredJoints, &["joints/ball", "joints/frames", "hinge/one_axis", "pendulum/conical"]),
    (
        Fault::IgnoredLimits,
        &["hinge/limits", "hinge/changed_while_running", "cone/round", "distance/rope"],
    ),
    (Fault::WrongStiffness, &["springs/sag", "springs/period", "wheel/suspension"]),
    (Fault::NoJointFriction, &["springs/friction"]),
    (Fault::WrongReaction, &["reactions/hanging", "reactions/blow", "linkages/bridge"]),
    (Fault::ReversedMotor, &["hinge/same_signs", "hinge/motor_speed"]),
    (Fault::JointedBodiesCollide, &["joints/collide_only_if_asked"]),
    (Fault::DependsOnThreads, &["repeatability/thread_counts"]),
    (Fault::DependsOnOtherWorlds, &["repeatability/other_worlds"]),
];

#[test]
fn each_wrong_result_is_measured() {
    let mut missed = Vec::new();
    for &(fault, scenarios) in WRONG_RESULTS {
        for result in run(fault, scenarios).results {
            let measured = result.checks.iter().any(|check| !check.is_within_tolerance());
            if !(measured && result.outcome == Outcome::Fail) {
                missed.push(format!("{fault:?} is not measured by {result}"));
            }
        }
    }
    assert!(missed.is_empty(), "{}", missed.join("\n"));
}

#[test]
fn each_breakdown_fails_its_scenarios_and_says_why() {
    let breakdowns = [
        (Fault::NanIn(5), "went NaN"),
        (Fault::PanicIn(5), "the solver gave up"),
        (Fault::FailureIn(5), "the solver gave up"),
        (Fault::PanicOnInsert, "no room for a body"),
        (Fault::Missing(Ability::Spheres), "does not support spheres"),
    ];
    for (fault, message) in breakdowns {
        let report = run(fault, &["flight/free_fall", "flight/projectile"]);
        assert_eq!(report.failures().count(), 2, "{fault:?}");
        for result in report.results {
            assert!(result.error.as_ref().is_some_and(|error| error.contains(message)), "{result}");
        }
    }
}
