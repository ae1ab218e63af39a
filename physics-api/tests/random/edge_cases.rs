//! Edge cases that random calls reach too seldom to guard against a regression.

use physics_api::prelude::*;
use physics_api::{Error, limits};

fn worlds() -> impl Iterator<Item = AnyWorld> {
    AnyWorld::BACKENDS.iter().map(|&it| AnyWorld::new(WorldDef::default().backend(it)).unwrap())
}

#[test]
fn a_joint_that_no_save_could_hold_is_refused() -> Result<(), Error> {
    for mut world in worlds() {
        let body = world.add_body(BodyDef::dynamic().position(Vec3::X * -10.0))?;
        let at = |x| JointDef::ball(Attachment::World, body, Vec3::X * x);
        let refusal = world.add_joint(at(limits::MAX_DISTANCE));
        assert!(matches!(refusal, Err(Error::Invalid { field: "frame.position", .. })));
        world.add_joint(at(limits::MAX_DISTANCE - 10.0))?;
        world.load(&world.save().neutral())?;
    }
    Ok(())
}

/// The contact normal passes through the axle, so the overlap cannot be resolved, and nothing
/// should spin the wheel.
#[test]
fn a_wheel_whose_axle_is_too_low_stays_calm() -> Result<(), Error> {
    let offsets = [0.0, 1e-7, 1e-6, 1e-5, 1e-4].into_iter();
    for (offset, mut world) in offsets.flat_map(|it| worlds().map(move |world| (it, world))) {
        let name = world.backend_name();
        world.add_body(BodyDef::fixed().collider(Shape::plane()))?;
        let wheel = BodyDef::dynamic()
            .collider(ColliderDef::new(Shape::sphere(0.5)).friction(0.0))
            .center_of_mass(Vec3::X * offset)
            .position(Vec3::Y * 0.3)
            .locked_axes(LockedAxes::TRANSLATION);
        let wheel = world.add_body(wheel)?;
        for _ in 0..10 {
            world.step(1.0 / 60.0)?;
            let wheel = world.body(wheel)?;
            let spin = wheel.angular_velocity().length();
            assert!(
                wheel.is_enabled() && spin < 1.0,
                "{spin} rad/s at {offset} m off centre on {name}"
            );
        }
    }
    Ok(())
}

/// Only rounding error gives the contact a lever arm about the ball's centre of mass.
#[test]
fn a_ball_that_is_locked_below_the_floor_gains_no_speed() -> Result<(), Error> {
    for case in 0..20 {
        for mut world in worlds() {
            let (turn, name) = (Vec3::new(0.3, 0.2, -0.1) * case as f32, world.backend_name());
            world.add_body(BodyDef::fixed().collider(Shape::plane()))?;
            let ball = BodyDef::dynamic()
                .collider(ColliderDef::new(Shape::sphere(0.7)).position(Vec3::new(-0.4, 0.1, 0.2)))
                .rotation(Quat::from_scaled_axis(turn))
                .linear_velocity(Vec3::X)
                .locked_axes(LockedAxes::TRANSLATION_Y);
            let ball = world.add_body(ball)?;
            for _ in 0..10 {
                world.step(1.0 / 60.0)?;
                let ball = world.body(ball)?;
                let is_calm = ball.linear_velocity().length() < 1.01
                    && ball.angular_velocity().length() < 1.01 / 0.7;
                assert!(ball.is_enabled() && is_calm, "case {case} on {name}");
                assert_eq!(world.contacts().count(), 1, "case {case} on {name}");
            }
        }
    }
    Ok(())
}

/// CCD that advanced by the thickness of the two shapes would take a hundred million iterations.
#[test]
fn a_speck_leaves_another_at_the_speed_limit() -> Result<(), Error> {
    let speck = Shape::cylinder(limits::MIN_SIZE, limits::MIN_SIZE);
    for mut world in worlds() {
        world.set_gravity(Vec3::ZERO)?;
        world.add_body(BodyDef::fixed().collider(speck.clone()))?;
        let def = BodyDef::dynamic().collider(speck.clone()).mass(1.0).position(Vec3::X * 0.001);
        let body = world.add_body(def.linear_velocity(Vec3::X * 0.9 * limits::MAX_SPEED))?;
        world.step(limits::MAX_DT)?;
        assert!(world.body(body)?.position().x > 5e4, "{}", world.backend_name());
    }
    Ok(())
}

/// Its roll axis is locked, and only rounding error gives it any inverse inertia about that axis.
#[test]
fn an_arcade_car_that_cannot_roll_is_not_righted() -> Result<(), Error> {
    for yaw in [0.0, 1e-20, 1e-16, 1e-7, 1e-3] {
        for mut world in worlds() {
            let on_its_side = Quat::from_rotation_y(yaw) * Quat::from_rotation_z(1.5);
            let chassis = BodyDef::dynamic().collider(Shape::cuboid(Vec3::new(2.0, 0.5, 4.0)));
            let chassis = chassis.rotation(on_its_side).locked_axes(LockedAxes::ROTATION_Z);
            let chassis = world.add_body(chassis)?;
            world.add_vehicle(chassis, VehicleDef::car(2.5, 1.5, 0.3).mode(VehicleMode::Arcade))?;
            world.step(1.0 / 60.0)?;
            let chassis = world.body(chassis)?;
            assert!(chassis.is_enabled() && chassis.angular_velocity().length() < 1e-3, "{yaw}");
        }
    }
    Ok(())
}

/// A single long step is enough time to fall asleep.
#[test]
fn a_body_whose_joint_breaks_is_not_said_to_fall_asleep() -> Result<(), Error> {
    for mut world in worlds() {
        world.set_gravity(Vec3::Y * -0.01)?;
        let body = world.add_body(BodyDef::dynamic())?;
        let joint = world.add_joint(JointDef::fixed(Attachment::World, body))?;
        world.step(0.4)?;
        world.joint_mut(joint)?.set_break_force(Some(1e-3))?;
        world.step(1.0)?;
        assert_eq!((world.joint_events().len(), world.body_events()), (1, &[][..]));
        assert!(!world.body(body)?.is_sleeping());
    }
    Ok(())
}

/// The fixed joint's anchor is at the floor's origin, so its lever arm is hundreds of times a
/// limb's thickness.
#[test]
fn a_limb_that_is_welded_to_a_distant_origin_stays_there() -> Result<(), physics_api::Error> {
    for (&backend, limb) in
        AnyWorld::BACKENDS.iter().flat_map(|it| (0..14).map(move |limb| (it, limb)))
    {
        let mut world = AnyWorld::new(WorldDef::default().backend(backend))?;
        let floor = world.add_body(BodyDef::fixed().collider(Shape::plane()))?;
        let place = Vec3::new(12.0, 3.0, -9.0);
        Ragdoll::new(&mut world, &Skeleton::humanoid(1.8, 75.0), place.into())?;
        let (limb, start) =
            world.bodies().nth(1 + limb).map(|it| (it.id(), it.position())).unwrap();
        world.add_joint(JointDef::fixed(limb, floor))?;
        (0..60).try_for_each(|_| world.step(1.0 / 60.0))?;
        assert!(world.bodies().all(|body| body.is_enabled()), "{limb} on {backend}");
        let shift = world.body(limb)?.position().distance(start);
        assert!(shift < 0.05, "{limb} has moved by {shift} m on {backend}");
    }
    Ok(())
}

/// The kinematic limb stays where the game has put it, so the other limbs must follow, over several
/// steps.
#[test]
fn a_ragdoll_follows_a_limb_that_is_put_far_away() -> Result<(), Error> {
    for (limb, distance) in (0..14).zip([3.0, 6.0].into_iter().cycle()) {
        for mut world in worlds() {
            let ragdoll = Ragdoll::new(&mut world, &Skeleton::humanoid(1.8, 75.0), Pose::IDENTITY)?;
            let (place, name) = (Vec3::new(0.6, 0.0, 0.8) * distance, world.backend_name());
            let mut held = world.body_mut(ragdoll.bodies()[limb])?;
            held.set_kind(BodyKind::Kinematic)?;
            held.set_position(place)?;
            let mut farthest = 0.0;
            for _ in 0..120 {
                world.step(1.0 / 60.0)?;
                let gaps = world.bodies().map(|body| body.position().distance(place));
                farthest = gaps.fold(0.0, f32::max);
                let speeds = world.bodies().map(|body| body.linear_velocity().length());
                let (speed, snap) = (speeds.fold(0.0, f32::max), distance * 60.0);
                assert!(speed < snap, "thrown at {speed} m/s by {limb} on {name}");
            }
            assert!(farthest < 2.5 && world.bodies().all(|it| it.is_enabled()), "{name}");
        }
    }
    Ok(())
}

/// The two joints conflict, and their position corrections must not amplify each other.
#[test]
fn a_body_between_two_joints_that_cannot_both_hold_stays_near_them() -> Result<(), Error> {
    for (case, mut world) in (0..200).flat_map(|case| worlds().map(move |world| (case, world))) {
        let mut random = fastrand::Rng::with_seed(case);
        let mut point = || Vec3::from_array([(); 3].map(|()| 4.0 * random.f32() - 2.0));
        let backend = world.backend_name();
        let body = world.add_body(BodyDef::dynamic().collider(Shape::cuboid(Vec3::splat(0.5))))?;
        world.add_joint(JointDef::ball(body, Attachment::World, point()))?;
        world.add_joint(JointDef::slider(body, Attachment::World, point(), point()))?;
        world.body_mut(body)?.set_pose(Pose::new(point(), Quat::from_scaled_axis(point())))?;
        for _ in 0..20 {
            world.step(1.0 / 60.0)?;
            let body = world.body(body)?;
            assert!(
                body.is_enabled() && body.position().length() < 20.0,
                "case {case} on {backend}"
            );
        }
    }
    Ok(())
}
