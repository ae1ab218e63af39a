//! Characters and vehicles.

use crate::game::*;

#[test]
fn a_character_walks_turns_jumps_and_is_teleported() {
    on_each_backend(|mut game| {
        let floor = game.floor();
        let hero = game.spawn((CharacterController::capsule(0.3, 1.8), at(0.0, 0.01, 0.0)));
        game.entity(hero).insert(CharacterInput { walk: Vec3::X * 2.0, ..Default::default() });
        game.run(32);
        assert_near(game.position(hero), Vec3::X, 0.02);
        assert_near(game.get::<LinearVelocity>(hero).0, Vec3::X * 2.0, 0.01);
        let ground = game.physics().character(hero).unwrap().ground().unwrap();
        assert_eq!(game.physics().body_entity(ground.body), Some(floor));
        game.entity(hero).insert(CharacterInput::default());
        game.run(2);
        assert_near(game.get::<LinearVelocity>(hero).0, Vec3::ZERO, 1e-3);

        // Turning must not take away the ground that it jumps from.
        game.transform(hero).rotate_y(1.0);
        game.entity(hero).insert(CharacterInput { jump: Some(4.0), ..Default::default() });
        game.run(26);
        assert_close(game.position(hero).y, 4.0 * 4.0 / (2.0 * GRAVITY), 0.06);
        assert!(game.body(hero).rotation().abs_diff_eq(Quat::from_rotation_y(1.0), 1e-6));
        assert_eq!(game.get::<CharacterInput>(hero).jump, None);

        game.entity(hero).insert(at(20.0, 0.01, 0.0).with_scale(Vec3::splat(2.0)));
        game.run(2);
        let above = Vec3::new(20.0, 9.0, 0.0);
        let head = game
            .physics()
            .cast_ray(above, Dir3::NEG_Y, 9.0, &SpatialQueryFilter::default())
            .unwrap();
        assert_eq!(head.entity, hero);
        assert_close(head.point.y, 3.6, 0.02);
    });
}

#[test]
fn a_car_drives_and_its_wheels_follow() {
    on_each_backend(|mut game| {
        game.floor();
        let car = game.spawn((Vehicle(VehicleDef::car(2.6, 1.5, 0.3)), Mass(1200.0)));
        game.spawn((ChildOf(car), Collider::cuboid(1.7, 0.6, 4.0), at(0.0, 0.6, 0.0)));
        let wheel = game.spawn((ChildOf(car), Wheel(3), Collider::sphere(0.3)));
        game.entity(car).insert(VehicleControls { throttle: 1.0, ..Default::default() });
        game.run(96);
        assert!(game.position(car).z < -1.0, "{}", game.position(car));
        assert_near(
            game.position(wheel),
            game.position(car).with_y(0.3) + Vec3::new(0.75, 0.0, 1.3),
            0.05,
        );
        assert_eq!(game.body(car).colliders().len(), 1);

        game.ecs().get_mut::<Vehicle>(car).unwrap().drag_area = 5.0;
        game.run(1);
        assert_eq!(game.physics().vehicle(car).unwrap().def().drag_area, 5.0);
        game.entity(car).remove::<Vehicle>();
        game.run(1);
        assert_eq!(game.physics().world().vehicles().count(), 0);
    });
}

#[test]
fn a_character_that_is_held_to_a_plane_can_jump() {
    on_each_backend(|mut game| {
        game.floor();
        let hero = game.spawn(CharacterController::capsule(0.3, 1.8));
        game.entity(hero).get_mut::<CharacterInput>().unwrap().walk = Vec3::new(2.0, 0.0, 0.2);
        for tick in 0..64 {
            game.entity(hero).get_mut::<CharacterInput>().unwrap().jump =
                (tick == 32).then_some(5.0);
            game.transform(hero).translation.z = 0.0;
            game.run(1);
        }
        assert_close(game.position(hero).y, 2.51 - GRAVITY / 8.0, 0.06);
    });
}
