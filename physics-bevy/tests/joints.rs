//! Joints.

use bevy_ecs::entity::EntityHashMap;

use crate::game::*;

#[test]
fn a_joint_waits_for_its_bodies_and_outlasts_them() {
    on_each_backend(|mut game| {
        let bob = game.spawn(dynamic_cube(at(0.0, -2.0, 0.0)));
        let rope = game.spawn(Joint::distance(None, bob).with_limits(0.0, 2.0));
        game.run(20);
        assert_near(game.position(bob), Vec3::Y * -2.0, 0.01);

        game.entity(bob).insert(CharacterController::default());
        game.run(1);
        game.entity(bob)
            .remove::<CharacterController>()
            .insert((at(0.0, -1.9, 0.0), LinearVelocity(Vec3::ZERO)));
        game.run(30);
        assert_near(game.position(bob), Vec3::Y * -2.0, 0.01);

        game.ecs().despawn(bob);
        game.run(1);
        assert!(game.physics().joint(rope).is_err());
    });
}

#[test]
fn motors_and_limits_change_in_place() {
    on_each_backend(|game| {
        let mut game = game.weightless();
        let [wheel, slide] = [0.0, 5.0].map(|x| game.spawn(dynamic_cube(at(x, 0.0, 0.0))));
        let axle = game
            .spawn(Joint::hinge(None, wheel, Vec3::NEG_X).with_motor(Motor::velocity(2.0, 1e6)));
        let rail = Joint::slider(None, slide, Vec3::Z).with_local_anchor1(Vec3::X * 5.0);
        game.spawn(rail.with_limits(0.0, 0.1).with_motor(Motor::velocity(1.0, 1e5)));
        game.run(20);
        assert_near(game.get::<AngularVelocity>(wheel).0, Vec3::X * -2.0, 0.01);
        assert_near(game.position(slide), Vec3::new(5.0, 0.0, 0.1), 0.01);

        let id = game.physics().joint(axle).unwrap().id();
        game.ecs().get_mut::<Joint>(axle).unwrap().set_motor(Motor::velocity(-1.0, 1e6));
        game.run(5);
        assert_near(game.get::<AngularVelocity>(wheel).0, Vec3::X, 0.01);
        assert_eq!(game.physics().joint(axle).unwrap().id(), id);
    });
}

#[test]
fn a_pivot_in_the_world_counts_as_the_bodies_first_stood() {
    on_each_backend(|game| {
        let mut game = game.weightless();
        let door = game.spawn((dynamic_cube(at(1.0, 0.0, 0.0)), LinearVelocity(Vec3::Z)));
        let hinge =
            game.spawn(Joint::new(None, door, |a, b| JointDef::hinge(a, b, Vec3::ZERO, Vec3::Y)));
        game.run(30);
        let frames = game.physics().joint(hinge).unwrap().local_frames();
        game.entity(hinge).insert(JointDisabled);
        game.run(5);
        assert_eq!(game.physics().world().joints().count(), 0);
        game.entity(hinge).remove::<JointDisabled>();
        game.run(1);
        let again = game.physics().joint(hinge).unwrap().local_frames();
        assert_eq!(again.map(|it| it.position), frames.map(|it| it.position));
    });
}

#[test]
fn a_joint_breaks_once_and_can_be_mended() {
    on_each_backend(|mut game| {
        game.record::<JointBreak>();
        let load = game.spawn(dynamic_cube(at(0.0, 0.0, 0.0)));
        let weld = game.spawn(Joint::fixed(None, load).with(|def| def.break_force(5000.0)));
        game.run(5);
        game.ecs().get_mut::<Joint>(weld).unwrap().def.break_force = None;
        game.run(5);
        let [event] = game.take::<JointBreak>()[..] else { panic!("it should break once") };
        assert!(event.entity == weld && event.reaction.force.y > 5000.0);
        assert!(game.physics().joint(weld).is_err());

        game.entity(weld).remove::<JointBroken>();
        game.run(60);
        assert_near(game.position(load), Vec3::ZERO, 0.01);
    });
}

#[test]
fn a_scene_can_map_a_joints_entities() {
    let mut ecs = World::new();
    let [old, new] = [(); 2].map(|()| ecs.spawn_empty().id());
    let mut joint = Joint::ball(None, old);
    Component::map_entities(&mut joint, &mut EntityHashMap::from_iter([(old, new)]));
    assert_eq!((joint.body1, joint.body2), (None, Some(new)));
}

#[test]
fn a_joint_to_the_world_keeps_its_place_when_it_comes_back_after_the_origin_has_moved() {
    on_each_backend(|mut game| {
        let lamp = game.spawn(dynamic_cube(at(5.0, 1.0, 0.0)));
        let hook = Joint::ball(None, lamp).with_local_anchor1(Vec3::new(5.0, 1.0, 0.0));
        let joint = game.spawn(hook);
        game.run(1);
        game.physics_mut().world_mut().set_origin(bevy_math::DVec3::X * 100.0).unwrap();
        game.entity(joint).insert(JointDisabled);
        game.run(1);
        game.entity(joint).remove::<JointDisabled>();
        game.run(30);
        assert_near(game.position(lamp), Vec3::new(-95.0, 1.0, 0.0), 0.01);
    });
}
