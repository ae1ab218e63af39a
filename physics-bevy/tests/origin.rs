//! Moving the origin.

use bevy_math::DVec3;

use crate::game::*;

const FAR: DVec3 = DVec3::new(100.0, 0.0, 0.0);

#[test]
fn edits_and_spawns_before_the_origin_moves_are_shifted_too() {
    for is_by_command in [false, true] {
        on_each_backend(|game| {
            let mut game = game.weightless();
            let platform = game.spawn((RigidBody::Kinematic, cube(), at(100.0, 0.0, 0.0)));
            let bystander = game.spawn(dynamic_cube(at(150.0, 0.0, 0.0)));
            game.drive(platform, Vec3::X);
            game.run(64);
            let level = game.spawn(at(90.0, 0.0, 0.0));
            let new = [
                game.spawn(dynamic_cube(at(102.0, 5.0, 0.0))),
                game.spawn((dynamic_cube(at(12.0, 5.0, 3.0)), ChildOf(level))),
                game.spawn((dynamic_cube(at(-48.0, 5.0, 6.0)), ChildOf(bystander))),
            ];
            match is_by_command {
                true => SetOrigin(FAR).apply(game.ecs()),
                false => game.physics_mut().world_mut().set_origin(FAR).unwrap(),
            }
            game.run(2);
            assert_near(game.body(platform).position(), Vec3::X * (1.0 + 2.0 * DT), 1e-3);
            assert_eq!(game.body(bystander).position(), Vec3::X * 50.0);
            new.into_iter().for_each(|body| assert_close(game.position(body).x, 2.0, 1e-4));
        });
    }
}

#[test]
fn what_is_spawned_after_the_command_is_measured_from_the_new_origin() {
    on_each_backend(|mut game| {
        SetOrigin(FAR).apply(game.ecs());
        let wall = game.spawn((cube(), at(2.0, 0.0, 0.0)));
        game.run(1);
        assert_eq!(game.body(wall).exact_position(), DVec3::X * 102.0);
    });
}

#[test]
fn the_shift_is_drawn_in_a_frame_without_a_tick() {
    on_each_backend(|mut game| {
        let wall = game.spawn((cube(), at(100.0, 0.0, 0.0)));
        game.run(1);
        game.set_ticks_per_frame(0.125);
        game.physics_mut().world_mut().set_origin(FAR).unwrap();
        game.run(1);
        assert_eq!(game.position(wall), Vec3::ZERO);
    });
}
