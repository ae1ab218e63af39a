//! Messages and observers.

use crate::game::*;

#[derive(Resource, Default)]
struct Seen(Vec<(Entity, Entity, Vec3)>);

#[test]
fn a_collider_of_several_parts_begins_and_ends_once() {
    on_each_backend(|mut game| {
        game.record::<CollisionStart>();
        game.record::<CollisionEnd>();
        game.0.init_resource::<Seen>();
        let floor = game.floor();
        let body = game.spawn((RigidBody::Dynamic, at(0.0, 0.6, 0.0)));
        let legs = Collider::compound([-1.0, 1.0].map(|x| (Vec3::X * x, Quat::IDENTITY, cube())));
        let legs = game.spawn((ChildOf(body), legs));
        for entity in [floor, legs] {
            game.entity(entity).observe(|event: On<CollisionStart>, mut seen: ResMut<Seen>| {
                seen.0.push((event.collider1, event.body2, event.impact.normal.round()));
            });
        }
        game.run(30);
        assert_eq!(game.take::<CollisionStart>().len(), 1);
        assert_eq!(
            game.ecs().resource::<Seen>().0,
            [(floor, body, Vec3::Y), (legs, floor, Vec3::NEG_Y)]
        );
        assert_eq!(game.physics().touching(floor), [legs]);

        // The new body takes the slots of the old one, which the event must still name.
        game.ecs().despawn(body);
        game.spawn(dynamic_cube(at(0.0, 9.0, 0.0)));
        game.run(2);
        let [end] = game.take::<CollisionEnd>()[..] else { panic!("it should end once") };
        assert_eq!(
            [end.collider1, end.collider2, end.body1, end.body2],
            [floor, legs, floor, body]
        );
    });
}

#[test]
fn an_observer_may_despawn_what_enters_a_sensor() {
    on_each_backend(|mut game| {
        game.record::<SensorEnter>();
        game.record::<SensorExit>();
        let pit = game.spawn((cube(), Sensor));
        game.entity(pit).observe(
            move |event: On<SensorEnter>, physics: SpatialQuery, mut commands: Commands| {
                assert_eq!(physics.overlapping(pit), [event.collider]);
                commands.entity(event.body).despawn();
            },
        );
        let victim = game.spawn(dynamic_cube(at(0.0, 1.2, 0.0)));
        game.run(30);
        let entries =
            Vec::from_iter(game.take::<SensorEnter>().iter().map(|it| (it.sensor, it.body)));
        let exits = Vec::from_iter(game.take::<SensorExit>().iter().map(|it| (it.sensor, it.body)));
        assert_eq!([entries, exits], [[(pit, victim)]; 2]);
        assert_eq!(game.physics().world().body_count(), 1);
    });
}

#[test]
fn a_blow_on_a_resting_body_is_a_hit_and_layers_let_it_through() {
    on_each_backend(|mut game| {
        game.record::<CollisionHit>();
        game.floor();
        let anvil = game.spawn((dynamic_cube(at(0.0, 0.5, 0.0)), HitThreshold(1000.0)));
        game.run(10);
        game.entity(anvil).insert(LinearVelocity(Vec3::Y * -3.0));
        game.run(5);
        let [hit] = game.take::<CollisionHit>()[..] else { panic!("there should be one hit") };
        assert_close(hit.impact.impulse, 3000.0, 600.0);

        game.entity(anvil).insert(CollisionLayers::new(2, 2));
        game.run(40);
        assert!(game.position(anvil).y < -1.0);
    });
}
