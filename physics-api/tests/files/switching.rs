use physics_api::Error;

use super::*;

#[test]
fn a_running_game_survives_a_switch() {
    for (from, to) in each_pair() {
        let (mut world, mut sample) = sample_at(from, 110);
        let (hash, angle) = (world.state_hash(), world.joint(sample.hinge).unwrap().angle());
        world.switch_backend(to).unwrap();
        assert_eq!((world.backend_name(), world.state_hash()), (to, hash));
        assert!((world.joint(sample.hinge).unwrap().angle() - angle).abs() < 1e-5);
        let speed = world.vehicle(sample.car).unwrap().speed();
        for frame in 110..140 {
            sample.play(&mut world, frame).unwrap();
            let mut stack = sample.stack.iter().map(|&body| world.body(body).unwrap());
            assert!(
                stack.all(|body| body.is_sleeping() && body.user_data() == 7),
                "{from} to {to}"
            );
        }
        assert!(world.vehicle(sample.car).unwrap().speed() > speed, "{from} to {to}");
    }
}

#[test]
fn a_resting_pyramid_stays_at_rest_and_has_no_events() {
    for ((from, to), sleeping) in each_pair().flat_map(|pair| [(pair, false), (pair, true)]) {
        let mut world =
            AnyWorld::new(WorldDef::default().backend(from).sleeping(sleeping)).unwrap();
        world.add_body(BodyDef::fixed().collider(Shape::plane())).unwrap();
        let cube = Shape::cuboid(Vec3::ONE);
        for (row, column) in
            (0..4_u8).flat_map(|row| (0..4 - row).map(move |it| (f32::from(row), f32::from(it))))
        {
            let position = Vec3::new(1.1 * column + 0.55 * row, row + 0.5, 0.0);
            world.add_body(BodyDef::dynamic().collider(cube.clone()).position(position)).unwrap();
        }
        (0..180).for_each(|_| world.step(1.0 / 60.0).unwrap());
        world.switch_backend(to).unwrap();
        for _ in 0..60 {
            world.step(1.0 / 60.0).unwrap();
            let fastest =
                world.bodies().map(|it| it.linear_velocity().length()).fold(0.0, f32::max);
            assert!(fastest < physics_api::SLEEP_SPEED, "{from} to {to}: {fastest}");
            assert_eq!(
                (world.contact_events(), world.body_events()),
                (&[][..], &[][..]),
                "{from} to {to}"
            );
        }
    }
}

#[test]
fn a_switch_that_fails_leaves_the_world_untouched() {
    let ((mut world, mut sample), (mut twin, mut twins)) =
        (sample_at(BACKENDS[0], 50), sample_at(BACKENDS[0], 50));
    assert!(matches!(world.switch_backend("havok"), Err(Error::NoBackend { .. })));
    assert_eq!(sample.play_frames(&mut world, 50..70), twins.play_frames(&mut twin, 50..70));
}

#[test]
fn a_snapshot_does_not_cross_engines() {
    for (from, to) in each_pair() {
        let mut world = world(from);
        let snapshot = world.snapshot().unwrap();
        world.switch_backend(to).unwrap();
        assert_eq!(world.restore(&snapshot).is_ok(), from == to);
    }
}
