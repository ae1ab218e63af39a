//! Each property can fail, and a failure shrinks.

use physics_api::Ability;
use physics_conformance::properties::{Family, Property, SceneDef, Survey, check, shrink};
use physics_conformance::{Engine, Outcome};

use crate::sabotaged::{Fault, Sabotaged};

fn engine(fault: Fault) -> Engine {
    Engine::custom(move |settings| Sabotaged::new(settings, fault)).unwrap()
}

/// Whether it breaks `property`, if that applies.
fn breaks(scene: &SceneDef, property: Property, fault: Fault) -> Option<bool> {
    check(scene, &[property], &engine(fault)).pop().map(|verdict| !verdict.holds())
}

/// A fault that `property` is there to find.
fn fault_for(property: Property) -> Fault {
    match property {
        Property::Finite => Fault::NanIn(5),
        Property::NoExplosion | Property::NoEnergyGain => Fault::Drag(-0.5),
        Property::EnergyKept | Property::AngularMomentum => Fault::Drag(0.01),
        Property::Momentum => Fault::Wind(0.01),
        Property::JointsHold => Fault::IgnoredLimits,
        Property::NoTunnelling | Property::SafeCarried => Fault::IgnoredTriangles,
        Property::Stands => Fault::Wind(5.0),
        Property::SameTurned => Fault::Wind(0.2),
        Property::SameMoved => Fault::PullToOrigin,
        Property::BotsStayOut => Fault::BlindQueries,
        Property::BotsFlingNothing => Fault::Drag(-2.0),
        Property::SameCarried | Property::BotsSameCarried => Fault::Drag(0.05),
        Property::SameCrowded => Fault::WindInCrowds,
        Property::SameTiled => Fault::Seams,
        _ => panic!("no fault shows that {property} can fail"),
    }
}

#[test]
fn each_property_finds_a_fault_in_a_scene_that_passes_without_it() {
    // No backend can make a character hang. The suite's own tests show that this would be found.
    for &property in Property::ALL.iter().filter(|&&it| it != Property::BotsGetFree) {
        let mut small =
            (0..200).map(|seed| property.scene(seed)).filter(|scene| scene.body_count() <= 4);
        let is_found = small.any(|scene| {
            breaks(&scene, property, fault_for(property)) == Some(true)
                && breaks(&scene, property, Fault::None) == Some(false)
        });
        assert!(is_found, "{property} does not find {:?}", fault_for(property));
    }
}

#[test]
fn a_failure_shrinks_to_what_it_needs() {
    let cases = [
        (Family::Heap, Property::NoExplosion, Fault::Wind(50.0), 1),
        (Family::Tumbling, Property::JointsHold, Fault::IgnoredJoints, 2),
    ];
    for (family, property, fault, bodies) in cases {
        let mut scenes =
            (0..1000).filter(|&seed| Family::of(seed) == family).map(SceneDef::generate);
        let fails = |scene: &SceneDef| breaks(scene, property, fault) == Some(true);
        let scene = scenes.find(|it| (6..12).contains(&it.body_count()) && fails(it)).unwrap();
        let small = shrink(scene.clone(), property, &engine(fault));
        assert!(fails(&small) && small.body_count() == bodies, "{small}");
        assert!(small.steps().sum::<f32>() < scene.steps().sum(), "{small}");
    }
}

#[test]
fn a_panic_or_an_error_fails_its_scene_and_the_survey_goes_on() {
    let engines = [Fault::PanicIn(2), Fault::FailureIn(2), Fault::PanicOnInsert].map(engine);
    for rate in Survey::new(0..7).run(&engines, || {}) {
        if rate.property == Property::Finite {
            assert_eq!((rate.outcome, rate.failures.len()), (Outcome::Fail, 7), "{rate}");
        }
    }
}

#[test]
fn a_scene_that_needs_a_missing_ability_is_not_counted() {
    let engine = engine(Fault::Missing(Ability::Spheres));
    let small = (0..60).filter(|&seed| SceneDef::generate(seed).body_count() <= 4);
    let survey = Survey::new(small).only([Property::Finite]);
    let checked = survey.run(&[engine], || {})[0].checked;
    assert!(0 < checked && checked < survey.scene_count(), "{checked}");
}
