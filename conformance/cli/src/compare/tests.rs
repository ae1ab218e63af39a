//! Chaos is not blamed on an engine, and a fault is.

#[path = "../../tests/sabotage/sabotaged.rs"]
#[allow(dead_code)]
mod sabotaged;

use physics_api::{Recorder, Recording};
use sabotaged::{Fault, Sabotaged};

use super::*;

fn sabotaged(fault: Fault) -> Engine {
    Engine::custom(move |settings| Sabotaged::new(settings, fault)).unwrap()
}

fn with_floor() -> AnyWorld {
    let mut world = sabotaged(Fault::None).world(WorldDef::default()).unwrap();
    world.add_body(BodyDef::fixed().collider(Shape::plane())).unwrap();
    world
}

fn cube(position: Vec3) -> BodyDef {
    BodyDef::dynamic().collider(Shape::cuboid(Vec3::ONE)).position(position)
}

fn pile() -> AnyWorld {
    let mut world = with_floor();
    for level in (0..10_u8).map(f32::from) {
        let cube = cube(Vec3::new(0.2, 1.8, 0.1) * level + Vec3::Y);
        world.add_body(cube.angular_velocity(Vec3::new(3.0, level, 1.0))).unwrap();
    }
    world
}

fn against(fault: Fault, source: &Source) -> Pair {
    let engines = [Fault::None, fault].map(sabotaged);
    compare(String::new(), source, &engines, source.steps(None), false).unwrap().pairs.remove(0)
}

#[test]
fn a_tumbling_pile_is_not_blamed() {
    let built_in = AnyWorld::BACKENDS.iter().map(|name| Engine::built_in(name).unwrap());
    let engines = Vec::from_iter(built_in.chain([sabotaged(Fault::DependsOnOtherWorlds)]));
    let comparison = compare(
        String::new(),
        &Source::Save(pile().save(), Default::default()),
        &engines,
        300,
        false,
    )
    .unwrap();
    let mut bodies = comparison.pairs.iter().flat_map(|pair| &pair.bodies);
    assert!(bodies.any(|body| body.parted.is_some()));
    assert!(!comparison.pairs.iter().any(Pair::differs), "{}", text::render(&comparison));
}

#[test]
fn a_sabotaged_backend_is_blamed_beside_a_pile() {
    let mut world = pile();
    let sliding = cube(Vec3::new(0.0, 0.5, 50.0)).linear_velocity(Vec3::X * 4.0);
    let sliding = world.add_body(sliding).unwrap();
    world.add_body(cube(Vec3::new(0.0, 9.0, -50.0))).unwrap();
    let source = Source::Save(world.save(), Default::default());

    let pair = against(Fault::NoFriction, &source);
    assert!(pair.bodies.iter().any(|it| it.body == sliding.index() && it.beyond_spread));
    let pair = against(Fault::WrongGravity, &source);
    assert!(pair.bodies.last().unwrap().beyond_spread);
    let pair = against(Fault::LostBeginEvents, &source);
    let first = pair.events.iter().find(|event| event.beyond_spread).unwrap();
    assert_eq!((first.event, &first.bodies[1][..]), ("began to touch", "node11"));
}

#[test]
fn a_steady_gap_is_blamed_however_long_a_nudge_has_to_drift() {
    let mut world = sabotaged(Fault::None).world(WorldDef::default().sleeping(false)).unwrap();
    world.set_gravity(Vec3::ZERO).unwrap();
    world.add_body(cube(Vec3::ZERO).linear_velocity(Vec3::X)).unwrap();
    let source = Source::Save(world.save(), Default::default());
    let engines = [Fault::None, Fault::OffsetReports].map(sabotaged);
    let pair = compare(String::new(), &source, &engines, 3600, false).unwrap().pairs.remove(0);
    let body = &pair.bodies[0];
    assert!([body.greatest, body.last].iter().all(|gap| (gap.distance - 0.1).abs() < 1e-3));
    assert!(body.beyond_spread && body.spread.distance < 0.01, "{:?}", body.spread);
}

/// A recording that removes a joint, which stronger gravity has broken by then.
fn removal_of_a_loaded_joint() -> Source {
    let (mut world, file) = (with_floor(), tempfile::NamedTempFile::new().unwrap());
    world.record(Recorder::create(file.path()).unwrap()).unwrap();
    let load = world.add_body(cube(Vec3::Y * 3.0)).unwrap();
    // It bears its load, but not 2% more.
    let joint = JointDef::fixed(Attachment::World, load).break_force(1.01 * 9810.0);
    let joint = world.add_joint(joint).unwrap();
    world.body_mut(load).unwrap().set_gravity_scale(0.0).unwrap();
    for step in 0..100_u8 {
        world.body_mut(load).unwrap().set_gravity_scale((f32::from(step) / 50.0).min(1.0)).unwrap();
        world.step(DT).unwrap();
    }
    world.remove_joint(joint).unwrap();
    world.step(DT).unwrap();
    Source::Recording(Recording::read(file.path()).unwrap())
}

#[test]
fn a_call_that_only_one_engine_refuses_is_a_difference() {
    let pair = against(Fault::WrongGravity, &removal_of_a_loaded_joint());
    let refusals = Vec::from_iter(pair.refusals.iter().map(|it| (it.step, it.error.as_str())));
    assert_eq!(refusals, [(101, "joint 0v0 has been removed")]);
    assert!(pair.events.iter().any(|event| event.event == "joint broke" && event.beyond_spread));
}

#[test]
#[cfg(feature = "native")]
fn sample_page_of_a_refused_call() {
    let engines = [Engine::built_in("native").unwrap(), sabotaged(Fault::WrongGravity)];
    let source = removal_of_a_loaded_joint();
    let comparison = compare("load".into(), &source, &engines, source.steps(None), true).unwrap();
    let page = crate::report::sample("refused", &page::Page::new(&comparison));
    assert!(page["differs"][0] == true && page["pairs"][0]["refusals"][0]["step"] == 101);
    // The page looks up the time of a step here.
    assert_eq!(page["distances"][0].as_array().unwrap().len(), 102);
}
