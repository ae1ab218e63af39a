//! Bodies and their settings.

use bevy_ecs::entity_disabling::Disabled;
use bevy_math::DVec3;
use physics_api::{BodyEventKind, BodyKind, Material};

use crate::game::*;

#[test]
fn a_ball_comes_to_rest_and_is_then_left_alone() {
    on_each_backend(|mut game| {
        game.spawn(Collider::half_space(Vec3::Y));
        let ball = game.spawn((RigidBody::Dynamic, Collider::sphere(0.25), at(0.0, 1.0, 0.0)));
        game.run(16);
        assert_close(game.get::<LinearVelocity>(ball).y, -GRAVITY * 16.0 * DT, 1e-3);
        game.run(80);
        assert_near(game.position(ball), Vec3::Y * 0.25, 0.005);
        assert!(game.body(ball).is_sleeping());
        assert_eq!(game.get::<LinearVelocity>(ball).0, Vec3::ZERO);

        let written = game.transform(ball).last_changed();
        game.run(2);
        assert_eq!(game.transform(ball).last_changed(), written);
        // Writing what is there already is no edit.
        game.transform(ball).set_changed();
        game.entity(ball).insert((Collider::sphere(0.25), GravityScale(1.0), Friction(0.5)));
        game.run(1);
        assert!(game.body(ball).is_sleeping());
    });
}

#[test]
fn settings_follow_their_components() {
    on_each_backend(|mut game| {
        let entity = game.spawn(dynamic_cube(at(0.0, 0.0, 0.0)));
        game.run(1);
        let id = game.body(entity).id();
        let settings = (
            (Mass(3.0), CenterOfMass(Vec3::X), AngularInertia(Vec3::splat(2.0)), GravityScale(0.5)),
            (
                LinearDamping(0.1),
                AngularDamping(0.2),
                LockedAxes::XY_PLANE,
                Bullet,
                SleepingDisabled,
            ),
        );
        game.entity(entity).insert(settings);
        game.run(1);
        let body = game.body(entity);
        let mass = body.mass_properties();
        assert_eq!(
            (mass.mass, mass.center, mass.principal_inertia),
            (3.0, Vec3::X, Vec3::splat(2.0))
        );
        assert_eq!(
            [body.gravity_scale(), body.linear_damping(), body.angular_damping()],
            [0.5, 0.1, 0.2]
        );
        use physics_api::LockedAxes as Axes;
        assert_eq!(body.locked_axes(), Axes::TRANSLATION_Z | Axes::ROTATION_X | Axes::ROTATION_Y);
        assert!(body.is_bullet() && !body.can_sleep());

        game.ecs().get_mut::<Mass>(entity).unwrap().0 = 4.0;
        game.run(1);
        assert_eq!(game.body(entity).mass(), 4.0);

        game.entity(entity).retain::<(RigidBody, Collider)>();
        game.run(1);
        let body = game.body(entity);
        assert_close(body.mass(), 1000.0, 0.01);
        assert!(body.gravity_scale() == 1.0 && body.can_sleep() && body.locked_axes().is_empty());
        assert_eq!(body.id(), id);
    });
}

#[test]
fn definitions_reach_what_has_no_component() {
    on_each_backend(|mut game| {
        let part = ColliderDef::new(Shape::sphere(1.0)).one_way(Vec3::Y).user_data(5);
        let surface = PhysicsMaterial(Material::default().rolling_resistance(0.1).friction(0.9));
        let template = BodyTemplate(BodyDef::dynamic().asleep(true).user_data(7));
        let entity = game.spawn((
            RigidBody::Dynamic,
            template,
            Collider::from(part),
            surface,
            Friction(0.2),
        ));
        game.run(2);
        assert!(game.body(entity).is_sleeping() && game.body(entity).user_data() == 7);
        let collider = game.physics().world().collider(game.body(entity).colliders()[0]).unwrap();
        assert_eq!((collider.one_way(), collider.user_data()), (Some(Vec3::Y), 5));
        assert_eq!(collider.material(), Material::default().rolling_resistance(0.1).friction(0.2));

        // A list of colliders has no setter.
        let hook = game.spawn(Joint::ball(None, entity));
        game.run(1);
        game.entity(entity).insert(BodyTemplate(BodyDef::dynamic().collider(Shape::sphere(0.5))));
        game.run(1);
        assert_eq!(
            (game.physics().world().body_count(), game.body(entity).colliders().len()),
            (1, 2)
        );
        assert_eq!(game.body(entity).joints(), [game.physics().joint(hook).unwrap().id()]);
    });
}

#[test]
fn forces_impulses_and_velocities_add_up() {
    on_each_backend(|game| {
        let mut game = game.weightless();
        let pushed = game.spawn((dynamic_cube(at(5.0, 0.0, 0.0)), ConstantForce(Vec3::X * 2000.0)));
        let turned =
            game.spawn((dynamic_cube(at(-5.0, 0.0, 0.0)), ConstantTorque(Vec3::Y * 500.0)));
        let struck = game.spawn(dynamic_cube(at(0.0, 0.0, 0.0)));
        game.run(1);
        game.physics_mut().body_mut(struck).unwrap().apply_impulse(Vec3::Y * 3000.0).unwrap();
        game.ecs().get_mut::<LinearVelocity>(struck).unwrap().z = 2.0;
        game.run(31);
        assert_near(game.get::<LinearVelocity>(pushed).0, Vec3::X, 1e-3);
        // A cube's moment of inertia is m·a²/6.
        assert_near(game.get::<AngularVelocity>(turned).0, Vec3::Y * 1.5, 1e-2);
        assert_near(game.get::<LinearVelocity>(struck).0, Vec3::new(0.0, 3.0, 2.0), 1e-5);
    });
}

#[test]
fn a_velocity_can_be_removed_and_inserted_again() {
    on_each_backend(|mut game| {
        let body = game.spawn(dynamic_cube(at(0.0, 0.0, 0.0)));
        game.run(1);
        game.entity(body).remove::<LinearVelocity>();
        game.run(10);
        game.entity(body).insert(LinearVelocity(Vec3::Y));
        game.run(1);
        assert_close(game.body(body).linear_velocity().y, 1.0 - GRAVITY * DT, 1e-4);
    });
}

#[test]
fn a_kinematic_body_carries_its_load_by_transform_or_by_velocity() {
    on_each_backend(|mut game| {
        let deck = game.spawn((RigidBody::Kinematic, Collider::cuboid(4.0, 1.0, 4.0)));
        let load = game.spawn(dynamic_cube(at(0.0, 1.0, 0.0)));
        for _ in 0..32 {
            game.run(1);
            game.transform(deck).translation.x += 0.5 * DT;
        }
        assert_close(game.get::<LinearVelocity>(load).x, 0.5, 0.01);
        assert_eq!(game.get::<LinearVelocity>(deck).0, Vec3::ZERO);

        game.entity(deck).insert(LinearVelocity(Vec3::Z * 0.5));
        game.run(32);
        assert_near(game.get::<LinearVelocity>(load).0, Vec3::Z * 0.5, 0.01);
        // With a velocity, it is teleported and goes on.
        game.transform(deck).translation = Vec3::X * 50.0;
        game.run(2);
        assert_near(game.position(deck), Vec3::new(50.0, 0.0, DT), 1e-5);
    });
}

#[test]
fn kind_and_shape_change_together_in_either_direction() {
    on_each_backend(|mut game| {
        let sheet = Collider::trimesh([Vec3::ZERO, Vec3::X, Vec3::Z], [[0, 1, 2]]).unwrap();
        let entity = game.spawn((RigidBody::Static, sheet.clone(), LinearVelocity(Vec3::X)));
        game.run(2);
        assert_eq!(game.position(entity), Vec3::ZERO);
        game.entity(entity).insert((RigidBody::Dynamic, cube()));
        game.run(1);
        assert_eq!(game.body(entity).kind(), BodyKind::Dynamic);
        assert_eq!(game.body(entity).linear_velocity().x, 1.0);
        game.entity(entity).insert((RigidBody::Static, sheet));
        game.run(1);
        assert_eq!(game.body(entity).kind(), BodyKind::Fixed);
    });
}

#[test]
fn a_disabled_body_comes_back_as_it_was() {
    on_each_backend(|game| {
        let mut game = game.weightless();
        let [one, other] = [0.0, 5.0]
            .map(|y| game.spawn((dynamic_cube(at(0.0, y, 0.0)), LinearVelocity(Vec3::X))));
        game.run(1);
        game.entity(one).insert(RigidBodyDisabled);
        game.entity(other).insert(Disabled);
        game.run(5);
        game.entity(one).remove::<RigidBodyDisabled>();
        game.entity(other).remove::<Disabled>();
        game.run(1);
        assert_close(game.position(one).x, 2.0 * DT, 1e-6);
        assert_close(game.position(other).x, 2.0 * DT, 1e-6);
    });
}

#[test]
fn a_lost_body_comes_back_with_its_transform() {
    on_each_backend(|mut game| {
        game.record::<RigidBodyEvent>();
        let entity =
            game.spawn((dynamic_cube(at(0.0, -49_999.9, 0.0)), LinearVelocity(Vec3::Y * -64.0)));
        game.run(2);
        let events =
            Vec::from_iter(game.take::<RigidBodyEvent>().iter().map(|it| (it.entity, it.kind)));
        assert_eq!(events, [(entity, BodyEventKind::LeftBounds)]);
        game.entity(entity).insert((at(0.0, 0.0, 0.0), LinearVelocity(Vec3::X)));
        game.run(1);
        assert_near(game.position(entity), Vec3::X * DT, 0.005);
    });
}

#[test]
fn transforms_follow_the_games_own_calls() {
    on_each_backend(|mut game| {
        let wall = game.spawn(cube());
        game.run(1);
        game.physics_mut().body_mut(wall).unwrap().set_position(Vec3::X * 7.0).unwrap();
        game.run(1);
        assert_eq!(game.position(wall), Vec3::X * 7.0);
        game.physics_mut().world_mut().set_origin(DVec3::X * 1000.0).unwrap();
        game.run(2);
        assert_eq!(game.position(wall), Vec3::X * -993.0);
        assert_eq!(game.body(wall).exact_position(), DVec3::X * 7.0);
    });
}

#[test]
fn components_are_reflected_and_a_cloned_entity_is_a_body_of_its_own() {
    on_each_backend(|game| {
        let mut game = game.weightless();
        let original = game.spawn((dynamic_cube(at(0.0, 0.0, 0.0)), Mass(2.0)));
        game.run(1);
        let copy = game.entity(original).clone_and_spawn();
        game.transform(copy).translation.x = 5.0;

        let registry = game.ecs().resource::<AppTypeRegistry>().clone();
        let registry = registry.read();
        let reflected = |name| {
            registry.get_with_short_type_path(name).unwrap().data::<ReflectComponent>().unwrap()
        };
        for name in
            ["RigidBody", "Collider", "Joint", "CharacterInput", "Vehicle", "ColliderConstructor"]
        {
            reflected(name);
        }
        reflected("Mass").apply(game.entity(copy), &Mass(9.0));
        game.run(1);
        assert_eq!([original, copy].map(|it| game.body(it).mass()), [2.0, 9.0]);
        assert_eq!([original, copy].map(|it| game.body(it).position().x), [0.0, 5.0]);
    });
}

#[test]
fn a_body_that_is_let_go_has_the_velocity_that_its_components_show() {
    on_each_backend(|game| {
        let mut game = game.weightless();
        let held = game.spawn((RigidBody::Kinematic, cube(), at(0.0, 0.0, 0.0)));
        let frozen = game.spawn((dynamic_cube(at(0.0, 5.0, 0.0)), LinearVelocity(Vec3::X)));
        game.run(1);
        game.transform(held).translation.x = 1.0;
        game.entity(frozen).insert(RigidBody::Static);
        game.run(1);
        for body in [held, frozen] {
            assert_eq!(game.get::<LinearVelocity>(body).0, Vec3::ZERO);
            game.entity(body).insert(RigidBody::Dynamic);
        }
        game.run(1);
        assert_eq!([held, frozen].map(|it| game.body(it).linear_velocity()), [Vec3::ZERO; 2]);
    });
}

#[test]
fn a_pooled_kinematic_body_does_not_sweep_in_from_where_it_was() {
    on_each_backend(|game| {
        let mut game = game.weightless();
        let pooled =
            game.spawn((RigidBody::Kinematic, RigidBodyDisabled, cube(), at(-20.0, 0.0, 0.0)));
        let between = game.spawn(dynamic_cube(at(0.0, 0.0, 0.0)));
        game.run(2);
        game.entity(pooled).insert(at(20.0, 0.0, 0.0)).remove::<RigidBodyDisabled>();
        game.run(2);
        assert_eq!([between, pooled].map(|it| game.position(it).x), [0.0, 20.0]);
    });
}

#[test]
fn the_gravity_resource_follows_the_api() {
    on_each_backend(|mut game| {
        game.physics_mut().world_mut().set_gravity(Vec3::X).unwrap();
        game.run(1);
        assert_eq!(*game.ecs().resource::<Gravity>(), Gravity(Vec3::X));
    });
}
