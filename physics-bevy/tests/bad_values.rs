//! A bad value is told once, and the rest goes on.

use physics_api::BodyKind;

use crate::game::*;

/// Runs some frames, in which exactly one refusal must come, about `entity` and with `words` in it.
#[track_caller]
fn assert_refused(game: &mut Game, entity: impl Into<Option<Entity>>, words: &str) {
    game.run(3);
    let errors = game.take::<PhysicsError>();
    let [error] = &errors[..] else { panic!("there should be one of {errors:?}") };
    assert_eq!(error.entity, entity.into());
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn a_bad_collider_leaves_the_rest_of_its_body() {
    on_each_backend(|mut game| {
        let body = game.spawn(dynamic_cube(at(0.0, 0.0, 0.0)));
        let bad = game.spawn((ChildOf(body), Collider::sphere(-1.0), Name::new("nose")));
        assert_refused(
            &mut game,
            bad,
            &format!("collider of entity {bad} (nose) is refused: radius is -1"),
        );
        assert!(game.position(body).y < 0.0 && game.body(body).colliders().len() == 1);

        game.entity(bad).insert(Collider::sphere(-2.0));
        game.run(1);
        game.entity(bad).insert(cube());
        game.run(1);
        game.entity(bad).insert((Friction(f32::NAN), ColliderDensity(3000.0)));
        assert_refused(&mut game, bad, "friction is NaN");
        assert_close(game.body(body).mass(), 4000.0, 0.01);
        game.entity(bad).insert((Friction(1.0), Transform::from_scale(Vec3::ZERO)));
        assert_refused(&mut game, bad, "scale is");
    });
}

#[test]
fn a_bad_body_comes_once_it_is_mended() {
    on_each_backend(|mut game| {
        let body = game.spawn((dynamic_cube(at(0.0, 0.0, 0.0)), Mass(-1.0)));
        assert_refused(&mut game, body, "mass is -1");
        game.entity(body).insert(Mass(1.0));
        game.run(1);
        assert_eq!(game.body(body).colliders().len(), 1);

        let wild = game.spawn((dynamic_cube(at(5.0, 0.0, 0.0)), LinearVelocity(Vec3::NAN)));
        assert_refused(&mut game, wild, "velocity is");
        game.entity(wild).insert(LinearVelocity(Vec3::X));
        game.run(1);
        assert_eq!(game.body(wild).linear_velocity().x, 1.0);

        let sheet = Collider::trimesh([Vec3::ZERO, Vec3::X, Vec3::Z], [[0, 1, 2]]).unwrap();
        let wall = game.spawn((RigidBody::Static, at(9.0, 0.0, 0.0)));
        let face = game.spawn((ChildOf(wall), sheet));
        game.run(1);
        game.entity(wall).insert(RigidBody::Dynamic);
        assert_refused(&mut game, wall, "convex on a dynamic body");
        game.ecs().despawn(face);
        game.run(1);
        assert_eq!(game.body(wall).kind(), BodyKind::Dynamic);
    });
}

#[test]
fn a_bad_transform_or_velocity_is_put_back() {
    on_each_backend(|game| {
        let mut game = game.weightless();
        let body = game.spawn((dynamic_cube(at(0.0, 0.0, 0.0)), LinearVelocity(Vec3::X)));
        game.run(1);
        game.transform(body).translation.y = f32::NAN;
        assert_refused(&mut game, body, "position is");
        game.entity(body).insert(LinearVelocity(Vec3::INFINITY));
        assert_refused(&mut game, body, "linear velocity");
        assert_near(game.position(body), Vec3::X * 7.0 * DT, 1e-6);
        assert_eq!(game.get::<LinearVelocity>(body).0, Vec3::X);
    });
}

#[test]
fn whatever_else_is_bad_is_told_once() {
    on_each_backend(|mut game| {
        let body = game.spawn((dynamic_cube(at(0.0, 0.0, 0.0)), ConstantForce(Vec3::NAN)));
        assert_refused(&mut game, body, "force is");
        let nothing = game.spawn(());
        let joint = game.spawn(Joint::ball(body, nothing));
        assert_refused(&mut game, joint, "RigidBody");
        game.entity(joint).insert(Joint::hinge(None, body, Vec3::ZERO));
        assert_refused(&mut game, joint, "rotation");
        let parked = game.spawn((Vehicle(VehicleDef::car(2.6, 1.5, 0.3)), RigidBody::Static));
        assert_refused(&mut game, parked, "vehicle");
        game.0.insert_resource(Gravity(Vec3::NAN));
        assert_refused(&mut game, None, "gravity is");
        for _ in 0..2 {
            assert_eq!(
                game.physics().cast_ray(Vec3::NAN, Dir3::X, 1.0, &SpatialQueryFilter::default()),
                None
            );
        }
        assert_refused(&mut game, None, "ray.origin");
        game.clock().set_relative_speed(-1.0);
        assert_refused(&mut game, None, "dt is");
    });
}

#[test]
fn a_body_that_the_game_removed_through_the_api_harms_nothing() {
    on_each_backend(|mut game| {
        let body = game.spawn(dynamic_cube(at(0.0, 0.0, 0.0)));
        game.run(1);
        let id = game.body(body).id();
        game.physics_mut().world_mut().remove_body(id).unwrap();
        game.entity(body).insert(LinearVelocity(Vec3::X));
        game.run(1);
        assert!(game.physics().body(body).is_err());
        game.entity(body).insert(Mass(2.0));
        game.run(1);
        assert_eq!(game.body(body).colliders().len(), 1);
    });
}
