//! Parents, children and scale.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use physics_api::{BodyKind, ColliderRef, Geometry};

use crate::game::*;

fn collider(game: &Game, entity: Entity) -> ColliderRef<'_> {
    game.physics().world().collider(game.physics().colliders(entity).next().unwrap()).unwrap()
}

#[test]
fn child_colliders_make_one_body_and_inherit_its_surface() {
    on_each_backend(|game| {
        let mut game = game.weightless();
        let spin = (LinearVelocity(Vec3::X), AngularVelocity(Vec3::Y));
        let body = game.spawn((dynamic_cube(at(0.0, 0.0, 0.0)), Friction(0.1), spin));
        let arm = game.spawn((ChildOf(body), at(2.0, 0.0, 0.0)));
        let hand = game.spawn((ChildOf(arm), cube(), at(2.0, 0.0, 0.0), ColliderDensity(3000.0)));
        game.run(1);
        assert_eq!(game.physics().world().body_count(), 1);
        assert_near(game.body(body).mass_properties().center, Vec3::X * 3.0, 1e-5);
        assert_near(game.body(body).linear_velocity(), Vec3::X, 1e-5);
        assert_eq!(collider(&game, hand).material().friction, 0.1);

        game.entity(arm).insert((at(6.0, 0.0, 0.0), Friction(0.7)));
        game.run(1);
        assert_near(game.body(body).mass_properties().center, Vec3::X * 6.0, 1e-5);
        assert_eq!([body, hand].map(|it| collider(&game, it).material().friction), [0.1, 0.7]);

        game.entity(arm).remove::<ChildOf>();
        game.run(1);
        assert_close(game.body(body).mass(), 1000.0, 0.01);
        assert_eq!(
            (game.body(hand).kind(), game.body(hand).position()),
            (BodyKind::Fixed, Vec3::X * 8.0)
        );
    });
}

#[test]
fn a_body_falls_straight_under_a_turned_and_scaled_parent_and_moves_with_it() {
    on_each_backend(|mut game| {
        game.floor();
        let frame = at(3.0, 1.0, 0.0).with_rotation(Quat::from_rotation_z(FRAC_PI_2));
        let parent = game.spawn(frame.with_scale(Vec3::splat(2.0)));
        let body = game.spawn((dynamic_cube(at(0.25, 0.0, 1.0)), ChildOf(parent)));
        game.run(70);
        assert_near(game.position(body), Vec3::new(3.0, 1.0, 2.0), 0.01);
        assert_close(game.body(body).mass(), 8000.0, 0.1);
        game.transform(parent).translation.x = 13.0;
        game.run(1);
        assert_near(game.body(body).position(), Vec3::new(13.0, 1.0, 2.0), 0.01);
    });
}

#[test]
fn a_body_below_another_moves_on_its_own() {
    on_each_backend(|game| {
        let mut game = game.weightless();
        let spin = (LinearVelocity(Vec3::X * 2.0), AngularVelocity(Vec3::Y * 3.0));
        let parent = game.spawn((dynamic_cube(at(0.0, 0.0, 0.0)), spin));
        let between = game.spawn((ChildOf(parent), at(0.0, 5.0, 0.0)));
        let still = game.spawn((ChildOf(between), dynamic_cube(at(0.0, 0.0, 4.0))));
        let rising =
            game.spawn((ChildOf(still), dynamic_cube(at(0.0, 3.0, 0.0)), LinearVelocity(Vec3::Y)));
        game.run(64);
        assert!(game.body(still).is_sleeping());
        assert_near(game.position(still), Vec3::new(0.0, 5.0, 4.0), 1e-4);
        assert_near(game.position(rising), Vec3::new(0.0, 9.0, 4.0), 1e-4);
    });
}

#[test]
fn a_shape_that_cannot_be_scaled_exactly_becomes_a_hull() {
    // Each shape, and its volume before scaling.
    let shapes = [
        (Collider::sphere(1.0), 4.0 / 3.0 * PI),
        (Collider::cylinder(1.0, 2.0), 2.0 * PI),
        (Collider::capsule(1.0, 4.0), 4.0 / 3.0 * PI + 4.0 * PI),
    ];
    on_each_backend(|game| {
        let mut game = game.weightless();
        let cases = shapes.iter().flat_map(|shape| [0.01, 1.0, 10.0].map(|size| (shape, size)));
        for ((shape, volume), size) in cases {
            let scale = size * Vec3::new(3.0, 1.0, -2.0);
            let entity =
                game.spawn((RigidBody::Dynamic, shape.clone(), Transform::from_scale(scale)));
            game.run(1);
            let exact =
                shape.parts()[0].shape.bounds(&physics_api::Pose::IDENTITY).max * scale.abs();
            assert_near(collider(&game, entity).bounds().max, exact, 1e-3 * size);
            assert_close(
                game.body(entity).mass() / (6000.0 * volume * size * size * size),
                1.0,
                0.05,
            );

            game.transform(entity).scale = Vec3::splat(size);
            game.run(1);
            assert!(!matches!(collider(&game, entity).shape().geometry(), Geometry::Hull(_)));
            game.ecs().despawn(entity);
        }
    });
}

#[test]
fn shear_and_mirrors_put_colliders_where_they_are_drawn() {
    on_each_backend(|mut game| {
        let turned = Transform::from_rotation(Quat::from_rotation_z(FRAC_PI_4));
        let wide = game.spawn(Transform::from_scale(Vec3::new(2.0, 1.0, 1.0)));
        let diamond = game.spawn((ChildOf(wide), turned, cube()));
        let mirror = game.spawn(Transform::from_scale(Vec3::new(-1.0, 1.0, 1.0)));
        let tilt = at(9.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(0.5));
        let pill = game.spawn((ChildOf(mirror), tilt, Collider::capsule(0.5, 2.0)));
        game.run(1);
        let half_diagonal = 0.5_f32.sqrt();
        assert_near(
            collider(&game, diamond).bounds().max,
            Vec3::new(2.0 * half_diagonal, half_diagonal, 0.5),
            1e-5,
        );
        let pill = collider(&game, pill);
        assert!(matches!(pill.shape().geometry(), Geometry::Capsule { .. }));
        assert_eq!(pill.pose().position, Vec3::X * -9.0);
        let axis = pill.pose().transform_vector(Vec3::Y);
        assert_near(axis * axis.y.signum(), Vec3::new(0.5_f32.sin(), 0.5_f32.cos(), 0.0), 1e-5);

        // The slope y = x becomes y = x / 2.
        game.entity(diamond).insert(Collider::half_space(Vec3::Y));
        game.run(1);
        let hit = game.physics().cast_ray(
            Vec3::new(4.0, 5.0, 0.0),
            Dir3::NEG_Y,
            9.0,
            &SpatialQueryFilter::default(),
        );
        assert_close(hit.unwrap().distance, 3.0, 1e-4);
    });
}

#[test]
fn instances_of_a_scaled_mesh_share_it_and_moving_one_does_not_build_it_anew() {
    on_each_backend(|mut game| {
        let sheet = Collider::trimesh([Vec3::ZERO, Vec3::X, Vec3::Z], [[0, 1, 2]]).unwrap();
        let place = |y| at(0.0, y, 0.0).with_scale(Vec3::new(2.0, 1.0, 3.0));
        let [one, other] =
            [0.0, 1.0].map(|y| game.spawn((RigidBody::Kinematic, sheet.clone(), place(y))));
        game.run(1);
        game.transform(one).rotate_y(0.1);
        game.run(1);
        assert_eq!(collider(&game, one).shape().id(), collider(&game, other).shape().id());
    });
}

#[test]
fn what_rides_below_a_driven_platform_is_carried_once() {
    on_each_backend(|mut game| {
        let platform = game.spawn((RigidBody::Kinematic, Collider::cuboid(8.0, 1.0, 8.0)));
        let load = game.spawn((dynamic_cube(at(0.0, 1.0, 0.0)), ChildOf(platform)));
        let rider = (CharacterController::capsule(0.3, 1.8), at(0.0, 0.51, 2.0));
        let rider = game.spawn((rider, ChildOf(platform)));
        let mast = game.spawn((RigidBody::Kinematic, at(0.0, 5.0, 0.0), ChildOf(platform)));
        game.run(2);
        game.drive(platform, Vec3::X);
        game.run(96);
        game.entity(rider).get_mut::<CharacterInput>().unwrap().jump = Some(5.0);
        game.run(32);
        // The load slips by v² / 2μg.
        assert_near(game.position(load), Vec3::new(2.0 - 1.0 / GRAVITY, 1.0, 0.0), 0.02);
        assert_near(game.position(rider), Vec3::new(2.0, 3.01 - GRAVITY / 8.0, 2.0), 0.06);
        assert_near(game.position(mast), Vec3::new(2.0, 5.0, 0.0), 1e-4);
    });
}

#[test]
fn a_disabled_body_goes_along_with_its_parent_until_it_is_dropped() {
    on_each_backend(|game| {
        let mut game = game.weightless();
        let hand = game.spawn((dynamic_cube(at(0.0, 0.0, 0.0)), LinearVelocity(Vec3::X)));
        let item = game.spawn(dynamic_cube(at(9.0, 9.0, 9.0)));
        game.run(1);
        game.entity(item).insert((RigidBodyDisabled, ChildOf(hand), at(0.0, 2.0, 0.0)));
        game.run(63);
        assert_eq!(game.transform(item).translation, Vec3::Y * 2.0);
        game.entity(item).remove::<RigidBodyDisabled>();
        game.run(64);
        assert_near(game.position(item), Vec3::new(1.0, 2.0, 0.0), 1e-4);
    });
}
