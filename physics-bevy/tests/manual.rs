//! The samples of the manual's page, which must be excerpts of this file.

use crate::game::*;

#[derive(Component)]
struct Player;

fn spawn_hammer(mut commands: Commands) {
    commands.spawn((
        RigidBody::Dynamic,
        Transform::from_xyz(0.0, 2.0, 0.0),
        Friction(0.7),
        children![
            (Collider::capsule(0.02, 0.3), ColliderDensity(700.0)),
            (Collider::cuboid(0.1, 0.04, 0.04), Transform::from_xyz(0.0, 0.17, 0.0)),
        ],
    ));
}

fn hang_door(mut commands: Commands) {
    let leaf = (RigidBody::Dynamic, Collider::cuboid(1.0, 2.0, 0.05));
    let door = commands.spawn((leaf, Transform::from_xyz(5.5, 1.1, 0.0))).id();
    commands.spawn(
        Joint::hinge(None, door, Vec3::Y) // `None` is the world
            .with_local_anchor1(Vec3::new(5.0, 1.1, 0.0))
            .with_local_anchor2(Vec3::new(-0.5, 0.0, 0.0))
            .with_limits(0.0, 1.6),
    );
}

fn spawn_pit(mut commands: Commands) {
    commands.spawn((Collider::cuboid(4.0, 1.0, 4.0), Sensor)).observe(
        |event: On<SensorEnter>, mut commands: Commands| commands.entity(event.body).try_despawn(),
    );
}

fn shoot(player: Single<(Entity, &Transform), With<Player>>, mut physics: ResMut<PhysicsWorld>) {
    let (player, eye) = *player;
    let filter = SpatialQueryFilter::from_excluded_entities([player]);
    if let Some(hit) = physics.cast_ray(eye.translation, eye.forward(), 100.0, &filter)
        && let Ok(mut body) = physics.body_mut(hit.body)
    {
        body.apply_impulse_at(eye.forward() * 5.0, hit.point).ok();
    }
}

fn roll_back(world: &mut World) -> Result {
    let snapshot = PhysicsSnapshot::take(world)?;
    world.run_schedule(FixedPostUpdate);
    snapshot.restore(world)?;
    world.resource_mut::<PhysicsWorld>().world_mut().switch_backend("rapier")?;
    Ok(())
}

#[test]
fn the_samples_do_what_they_say() {
    on_each_backend(|mut game| {
        for spawn in [spawn_hammer, hang_door, spawn_pit] {
            bevy_ecs::system::RunSystemOnce::run_system_once(game.ecs(), spawn).unwrap();
        }
        game.spawn((Player, at(5.9, 1.1, 3.0)));
        game.0.add_systems(FixedUpdate, shoot);
        game.run(64);
        roll_back(game.ecs()).unwrap();
        let world = game.physics().world();
        assert_eq!((world.backend_name(), world.body_count()), ("rapier", 2), "the hammer is gone");
        assert!(world.joints().next().unwrap().angle() > 1.0, "the door is shot open");
    });
}
