//! Rollback, switching engine and threads.

use bevy_ecs::entity::{EntityHashMap, MapEntities};
use bevy_physics_api::TaskPoolExecutor;
use physics_api::{AnyWorld, Executor};

use crate::game::*;

/// A leaning column of so many cubes in each of so many places.
fn columns(game: &mut Game, places: u8, height: u8) -> Vec<Entity> {
    game.floor();
    let cells =
        (0..places).flat_map(|place| (0..height).map(move |level| [place, level].map(f32::from)));
    Vec::from_iter(
        cells.map(|[x, y]| game.spawn(dynamic_cube(at(1.01 * x - 15.0, 0.6 + 1.05 * y, 0.4 * y)))),
    )
}

#[test]
fn a_restore_gives_the_same_bits_and_events_again() {
    on_each_backend(|mut game| {
        game.record::<CollisionStart>();
        let cubes = columns(&mut game, 2, 4);
        let rope = Joint::distance(None, cubes[3]).with_local_anchor1(Vec3::new(-15.0, 6.0, 0.0));
        let rope = game.spawn(rope.with_limits(0.0, 2.8).with(|def| def.break_force(100.0)));
        game.run(3);
        // An edit that still waits is part of the state.
        game.entity(cubes[7]).insert(LinearVelocity(Vec3::Z));
        let snapshot = PhysicsSnapshot::take(game.ecs()).unwrap();
        let play = |game: &mut Game| {
            game.take::<CollisionStart>();
            assert!(!game.entity(rope).contains::<JointBroken>());
            let bullet =
                game.spawn((dynamic_cube(at(-15.0, 1.0, 3.0)), LinearVelocity(Vec3::Z * -9.0)));
            game.run(50);
            assert!(game.entity(rope).contains::<JointBroken>());
            let impacts = Vec::from_iter(game.take::<CollisionStart>().iter().map(|it| it.impact));
            let outcome = (game.hash(), impacts, *game.transform(cubes[3]), game.clock().elapsed());
            game.ecs().despawn(bullet);
            outcome
        };
        let first = play(&mut game);
        snapshot.restore(game.ecs()).unwrap();
        assert_eq!(play(&mut game), first);
    });
}

#[test]
fn a_snapshot_follows_an_entity_that_was_spawned_anew() {
    on_each_backend(|mut game| {
        let cubes = columns(&mut game, 1, 3);
        game.run(10);
        let mut snapshot = PhysicsSnapshot::take(game.ecs()).unwrap();
        game.run(20);
        let expected = (game.hash(), game.position(cubes[1]));
        game.ecs().despawn(cubes[1]);
        game.run(1);

        let again = game.spawn(dynamic_cube(at(0.0, 0.0, 0.0)));
        snapshot.map_entities(&mut EntityHashMap::from_iter([(cubes[1], again)]));
        snapshot.restore(game.ecs()).unwrap();
        game.run(20);
        assert_eq!((game.hash(), game.position(again)), expected);
    });
}

#[test]
fn the_engine_can_be_switched_while_the_game_runs() {
    on_each_backend(|mut game| {
        game.record::<CollisionEnd>();
        let cube = columns(&mut game, 1, 1)[0];
        game.run(20);
        for (backend, mass) in AnyWorld::BACKENDS.iter().zip([1.0, 2.0, 3.0]) {
            game.physics_mut().world_mut().switch_backend(backend).unwrap();
            game.entity(cube).insert(Mass(mass));
            game.run(5);
            assert_eq!(
                (game.physics().world().backend_name(), game.body(cube).mass()),
                (*backend, mass)
            );
            assert_close(game.position(cube).y, 0.5, 0.01);
        }
        assert_eq!(game.take::<CollisionEnd>(), []);
    });
}

#[test]
fn the_task_pool_changes_no_bit() {
    on_each_backend(|mut game| {
        assert!(TaskPoolExecutor.helpers() > 0);
        let mut alone = Game::new(plugin(game.physics().world().backend_name()));
        alone.physics_mut().world_mut().set_executor(None);
        for game in [&mut game, &mut alone] {
            columns(game, 30, 3);
            game.run(15);
        }
        assert_eq!(game.hash(), alone.hash());
    });
}
