//! The schedule, interpolation and the clock.

use crate::game::*;

/// A weightless game with four frames in each tick. Interpolation is the same on every backend.
fn smooth_game() -> Game {
    let mut game = Game::new(plugin("native")).weightless();
    game.set_ticks_per_frame(0.25);
    game
}

fn coasting(y: f32) -> impl Bundle {
    (dynamic_cube(at(0.0, y, 0.0)), LinearVelocity(Vec3::X / DT))
}

#[test]
fn frames_show_a_body_between_its_steps_and_ticks_see_it_as_it_is() {
    let mut game = smooth_game();
    let body = game.spawn((coasting(0.0), AngularVelocity(Vec3::X * 0.1 / DT)));
    let rough = game.spawn((coasting(5.0), NoTransformInterpolation));
    game.0.add_systems(FixedUpdate, move |transforms: Query<&Transform>, physics: SpatialQuery| {
        if let Ok(simulated) = physics.body(body) {
            assert_eq!(transforms.get(body).unwrap().translation, simulated.position());
        }
    });
    game.run(3);
    for frame in 0..12_u8 {
        game.run(1);
        assert_close(game.position(body).x, 0.25 * f32::from(frame), 1e-5);
        assert_close(
            game.transform(body).rotation.to_scaled_axis().x,
            0.025 * f32::from(frame),
            1e-3,
        );
        assert_close(game.position(rough).x, f32::from(frame / 4 + 1), 1e-5);
    }
}

#[test]
fn editing_one_field_between_steps_leaves_the_other_to_the_simulation() {
    let mut game = smooth_game();
    let body = game.spawn(coasting(0.0));
    game.run(4);
    for _ in 0..10 {
        game.transform(body).rotate_y(0.1);
        game.run(1);
    }
    assert_close(game.body(body).position().x, 3.0, 1e-5);
    assert_close(game.transform(body).rotation.to_scaled_axis().y, 1.0, 1e-4);

    // A teleport is not interpolated.
    game.transform(body).translation.x = 100.0;
    for expected in [100.0, 100.0, 100.25] {
        game.run(1);
        assert_close(game.position(body).x, expected, 1e-4);
    }
}

#[test]
fn a_kinematic_body_is_smooth_whether_it_is_moved_in_frames_or_in_ticks() {
    let mut game = smooth_game();
    let [by_frame, by_tick] = [(); 2].map(|()| game.spawn(RigidBody::Kinematic));
    game.run(4);
    let shift = |entity, by| {
        move |mut all: Query<&mut Transform>| all.get_mut(entity).unwrap().translation.x += by
    };
    game.0.add_systems(Update, shift(by_frame, 0.25)).add_systems(FixedUpdate, shift(by_tick, 1.0));
    game.run(3);
    for frame in 0..12_u8 {
        game.run(1);
        assert_eq!(game.position(by_frame).x, 1.0 + 0.25 * f32::from(frame));
        assert_eq!(game.position(by_tick).x, 0.25 * f32::from(frame));
    }
}

#[test]
fn it_pauses_steps_once_and_slows() {
    on_each_backend(|game| {
        let mut game = game.weightless();
        game.clock().pause();
        let body = game.spawn(coasting(0.0));
        game.run(3);
        assert_eq!(game.body(body).position(), Vec3::ZERO);
        game.clock().step_once();
        game.run(3);
        assert_close(game.position(body).x, 1.0, 1e-5);
        game.clock().unpause();
        game.clock().set_relative_speed(0.25);
        game.run(2);
        game.clock().set_relative_speed(0.0);
        game.run(2);
        assert_close(game.position(body).x, 1.5, 1e-5);
        assert_eq!(game.clock().elapsed_secs(), 1.5 * DT);
    });
}

#[test]
fn a_despawn_is_not_missed_in_frames_without_a_tick() {
    let mut game = smooth_game();
    let body = game.spawn(coasting(0.0));
    game.run(4);
    game.ecs().despawn(body);
    game.run(4);
    assert_eq!(game.physics().world().body_count(), 0);
}

#[test]
fn it_steps_in_any_schedule_between_the_games_systems() {
    let mut game = Game::new(plugin("native").in_schedule(PostUpdate)).weightless();
    game.set_ticks_per_frame(0.5);
    let body = game.spawn(dynamic_cube(at(0.0, 0.0, 0.0)));
    let push = move |mut physics: ResMut<PhysicsWorld>| {
        physics.body_mut(body).unwrap().set_linear_velocity(Vec3::X / DT).unwrap();
    };
    game.0.add_systems(
        PostUpdate,
        push.after(PhysicsSystems::Prepare).before(PhysicsSystems::StepSimulation),
    );
    game.run(3);
    assert_close(game.position(body).x, 1.5, 1e-5);
}

#[test]
fn editing_one_axis_between_steps_leaves_the_others_to_the_simulation() {
    let mut game = smooth_game();
    let body = game.spawn(coasting(0.0));
    game.run(4);
    for _ in 0..12 {
        game.transform(body).translation.z += 0.5;
        game.run(1);
    }
    assert_near(game.body(body).position(), Vec3::new(4.0, 0.0, 6.0), 1e-5);
}

#[test]
fn a_tick_that_is_played_again_outside_the_fixed_loop_is_as_long_as_any() {
    let mut game = smooth_game();
    let body = game.spawn(coasting(0.0));
    game.run(4);
    (0..3).for_each(|_| game.ecs().run_schedule(FixedPostUpdate));
    assert_close(game.body(body).position().x, 4.0, 1e-5);
}

#[test]
fn a_nudge_in_each_frame_adds_to_a_bodys_motion() {
    let mut game = smooth_game();
    let body = game.spawn((coasting(0.0), AngularVelocity(Vec3::X * 0.1 / DT)));
    game.run(4);
    for frame in 1..=40_u8 {
        game.transform(body).translation.x += 0.01;
        game.transform(body).rotate_x(0.001);
        game.run(1);
        assert_close(game.position(body).x, 0.26 * f32::from(frame), 1e-4);
    }
    assert_close(game.body(body).position().x, 11.4, 1e-4);
    assert_close(game.body(body).rotation().to_scaled_axis().x, 1.14, 1e-3);
}

#[test]
fn an_edit_after_the_step_is_exact_however_small() {
    let mut game = smooth_game();
    let body = game.spawn(coasting(0.0));
    let hold = move |mut all: Query<&mut Transform>| all.get_mut(body).unwrap().translation.x = 0.9;
    game.0.add_systems(FixedLast, hold);
    game.run(12);
    assert_eq!(game.position(body).x, 0.9);
    assert_close(game.body(body).position().x, 1.9, 1e-6);
}
