//! What a game sees of a backend that lacks an ability, or breaks down.

use physics_api::prelude::*;
use physics_api::{Ability, Error, Support};

use crate::sabotaged::{Fault, Sabotaged};

const DT: f32 = 1.0 / 60.0;

fn world(fault: Fault) -> AnyWorld {
    AnyWorld::with_backend(WorldDef::default(), |settings| Sabotaged::new(settings, fault)).unwrap()
}

/// A floor, and two cubes that rest on it.
fn cubes_on_a_floor(world: &mut AnyWorld) -> [BodyId; 2] {
    let floor = Shape::cuboid(Vec3::new(20.0, 1.0, 20.0));
    world.add_body(BodyDef::fixed().collider(floor).position(Vec3::NEG_Y)).unwrap();
    let cube = BodyDef::dynamic().collider(Shape::cuboid(Vec3::ONE));
    [0.0, 3.0].map(|x| world.add_body(cube.clone().position(Vec3::X * x)).unwrap())
}

/// All that a refused call might have changed.
fn description(world: &AnyWorld) -> String {
    let bodies = world.bodies().map(|body| {
        let colliders = body.colliders().iter().map(|&id| world.collider(id).unwrap());
        let colliders: Vec<_> =
            colliders.map(|one| (one.shape().clone(), one.material())).collect();
        let settings = (body.kind(), body.linear_damping(), body.locked_axes(), body.mass());
        format!("{body:?} {:?} {settings:?} {colliders:?} {:?}", body.pose(), body.joints())
    });
    let joints = world.joints().map(|joint| format!("{:?} {:?}", joint.limits(), joint.motor()));
    bodies.chain(joints).collect()
}

#[test]
fn a_missing_ability_is_unsupported_and_changes_nothing() {
    type Call = fn(&mut AnyWorld, BodyId) -> Result<(), Error>;
    fn hinge(body: BodyId) -> JointDef {
        JointDef::hinge(Attachment::World, body, Vec3::ZERO, Vec3::Y)
    }
    fn plain(kind: JointKind, body: BodyId) -> JointDef {
        JointDef::new(kind, Attachment::World, body, [Pose::IDENTITY; 2])
    }
    let calls: [(Ability, Call); 21] = [
        (Ability::Spheres, |world, _| {
            world.add_body(BodyDef::dynamic().collider(Shape::sphere(1.0))).map(drop)
        }),
        (Ability::Spheres, |world, body| {
            world.collider_mut(world.body(body)?.colliders()[0])?.set_shape(Shape::sphere(1.0))
        }),
        (Ability::Capsules, |world, body| {
            world.add_collider(body, Shape::capsule(1.0, 1.0).into()).map(drop)
        }),
        (Ability::KinematicBodies, |world, _| world.add_body(BodyDef::kinematic()).map(drop)),
        (Ability::KinematicBodies, |world, body| {
            world.body_mut(body)?.set_kind(BodyKind::Kinematic)
        }),
        (Ability::Damping, |world, body| world.body_mut(body)?.set_linear_damping(1.0)),
        (Ability::Damping, |world, _| {
            world.add_body(BodyDef::dynamic().angular_damping(1.0)).map(drop)
        }),
        (Ability::LockedAxes, |world, body| {
            world.body_mut(body)?.set_locked_axes(LockedAxes::ROTATION)
        }),
        (Ability::Restitution, |world, body| {
            let bouncy = Material::default().restitution(0.5);
            world.collider_mut(world.body(body)?.colliders()[0])?.set_material(bouncy)
        }),
        (Ability::FixedJoints, |world, body| {
            world.add_joint(JointDef::fixed(Attachment::World, body)).map(drop)
        }),
        (Ability::BallJoints, |world, body| {
            world.add_joint(JointDef::ball(Attachment::World, body, Vec3::Y)).map(drop)
        }),
        (Ability::HingeJoints, |world, body| world.add_joint(hinge(body)).map(drop)),
        (Ability::SliderJoints, |world, body| {
            world.add_joint(plain(JointKind::Slider, body)).map(drop)
        }),
        (Ability::DistanceJoints, |world, body| {
            world.add_joint(plain(JointKind::Distance, body)).map(drop)
        }),
        (Ability::WheelJoints, |world, body| {
            world.add_joint(plain(JointKind::Wheel, body)).map(drop)
        }),
        (Ability::SixAxisJoints, |world, body| {
            world.add_joint(plain(JointKind::SixAxis, body)).map(drop)
        }),
        (Ability::JointSprings, |world, body| {
            world.add_joint(hinge(body).spring(0.0, Spring::new(1.0, 1.0))).map(drop)
        }),
        (Ability::JointFriction, |world, body| {
            world.add_joint(hinge(body).friction(1.0)).map(drop)
        }),
        (Ability::JointReactions, |world, body| {
            world.add_joint(hinge(body).break_force(1.0)).map(drop)
        }),
        (Ability::JointLimits, |world, body| {
            world.add_joint(hinge(body).limits(0.0, 1.0)).map(drop)
        }),
        (Ability::JointMotors, |world, body| {
            world.add_joint(hinge(body).motor(Motor::velocity(1.0, 1.0))).map(drop)
        }),
    ];
    for (ability, call) in calls {
        let (mut lacking, mut complete) = (world(Fault::Missing(ability)), world(Fault::None));
        let ([body, _], [twin, _]) =
            (cubes_on_a_floor(&mut lacking), cubes_on_a_floor(&mut complete));
        assert_eq!(lacking.support(ability), Support::Missing);
        assert_eq!(call(&mut lacking, body), Err(Error::unsupported("sabotaged", ability)));
        for world in [&mut lacking, &mut complete] {
            (0..10).for_each(|_| world.step(DT).unwrap());
        }
        assert_eq!(description(&lacking), description(&complete), "{ability}");
        assert_eq!(call(&mut complete, twin), Ok(()));
    }
}

#[test]
fn a_backend_without_sleep_refuses_a_world_that_sleeps() {
    let create = |def| {
        AnyWorld::with_backend(def, |settings| {
            Sabotaged::new(settings, Fault::Missing(Ability::Sleep))
        })
    };
    let refusal = create(WorldDef::default()).unwrap_err();
    assert_eq!(refusal, Error::unsupported("sabotaged", Ability::Sleep));
    assert!(create(WorldDef::default().sleeping(false)).is_ok());
}

#[test]
fn an_engine_that_fails_is_an_error_and_leaves_the_bodies_readable() {
    for fault in [Fault::FailureIn(10), Fault::PanicIn(10)] {
        let mut world = world(fault);
        let [body, _] = cubes_on_a_floor(&mut world);
        (1..10).for_each(|_| world.step(DT).unwrap());
        let before = description(&world);

        let error = world.step(DT).unwrap_err();
        assert!(matches!(error, Error::Engine { backend: "sabotaged", .. }), "{error}");
        assert!(error.to_string().contains("the solver gave up"), "{error}");
        assert_eq!(world.step(DT), Err(error.clone()));
        assert_eq!(world.add_body(BodyDef::dynamic()), Err(error.clone()));
        assert_eq!(world.remove_body(body), Err(error.clone()));
        assert_eq!(world.body_mut(body).unwrap_err(), error);
        assert_eq!(world.cast_ray(Ray::new(Vec3::Y, Vec3::X), QueryFilter::default()), Err(error));
        assert_eq!(description(&world), before);
        assert_eq!(world.contacts().count(), 2);
    }
}

#[test]
fn a_body_that_goes_nan_is_disabled_and_the_rest_carry_on() {
    let mut world = world(Fault::NanIn(10));
    let [victim, other] = cubes_on_a_floor(&mut world);
    (1..10).for_each(|_| world.step(DT).unwrap());
    let before = world.body(victim).unwrap().pose();

    world.step(DT).unwrap();
    let events: Vec<_> = world.body_events().iter().map(|event| (event.body, event.kind)).collect();
    assert_eq!(events, [(victim, BodyEventKind::Diverged)]);
    let [end] = world.contact_events() else { panic!("{:?}", world.contact_events()) };
    assert_eq!((end.kind, end.second.body), (ContactEventKind::Ended, victim));
    assert_eq!(world.body(victim).unwrap().pose(), before);
    assert!(!world.body(victim).unwrap().is_enabled());

    world.body_mut(victim).unwrap().set_enabled(true);
    (0..60).for_each(|_| world.step(DT).unwrap());
    for body in [victim, other].map(|id| world.body(id).unwrap()) {
        assert!(body.is_sleeping() && body.position().y.abs() < 0.01, "{:?}", body.pose());
    }
}
