//! The changes whose cost grows too fast on the Rapier backend, with Rapier called directly.

use std::time::Instant;

use rapier3d::prelude::*;

use super::{grid, median};

/// It returns the milliseconds that its work took at a size.
type Change = fn(usize) -> f64;

pub const CHANGES: &[(&str, usize, Change)] = &[
    ("remove a chunk of one body", 5000, |size| stream(size, size)[1]),
    ("add a chunk of single bodies", 5000, |size| stream(size, 1)[0]),
    ("remove those", 5000, |size| stream(size, 1)[1]),
    ("remove a moving body's colliders", 10_000, dismantle),
    ("add crates on a plane", 30_000, first_step),
    ("add balls at one point", 300, one_point),
];

fn timed(world: &mut PhysicsWorld, change: impl FnOnce(&mut PhysicsWorld)) -> f64 {
    let start = Instant::now();
    change(world);
    world.step();
    start.elapsed().as_secs_f64() * 1e3
}

fn cube(position: Vec3) -> ColliderBuilder {
    ColliderBuilder::cuboid(0.25, 0.25, 0.25).translation(position)
}

/// As [`super::stream`].
fn stream(size: usize, per_body: usize) -> [f64; 2] {
    let add_chunk = |world: &mut PhysicsWorld, place: f32| {
        Vec::from_iter((0..size).step_by(per_body).map(|first| {
            let body = RigidBodyBuilder::fixed().translation(Vec3::X * 70.0 * place);
            let body = world.insert_body(body);
            for place in first..first + per_body {
                world.insert_collider(cube(grid(place, 70)), Some(body));
            }
            body
        }))
    };
    let mut world = PhysicsWorld::default();
    add_chunk(&mut world, -1.0);
    let ball = RigidBodyBuilder::dynamic().translation(Vec3::new(-30.0, 0.6, 3.0));
    world.insert(ball.can_sleep(false), ColliderBuilder::ball(0.5));
    let (mut last, mut times) = (add_chunk(&mut world, 0.0), [vec![], vec![]]);
    for place in 1..10 {
        let mut new = Vec::new();
        times[0].push(timed(&mut world, |world| new = add_chunk(world, place as f32)));
        times[1].push(timed(&mut world, |world| {
            last.iter().for_each(|&body| _ = world.remove_body(body));
        }));
        last = new;
    }
    times.map(median)
}

/// Rapier searches a body's list of colliders for each one that it removes.
fn dismantle(size: usize) -> f64 {
    let mut world = PhysicsWorld::default();
    let body = Some(world.insert_body(RigidBodyBuilder::dynamic()));
    let mut colliders =
        Vec::from_iter((0..size).map(|place| world.insert_collider(cube(grid(place, 100)), body)));
    world.step();
    fastrand::Rng::with_seed(1).shuffle(&mut colliders);
    timed(&mut world, |world| colliders.iter().for_each(|&it| _ = world.remove_collider(it)))
}

/// Rapier searches all the floor's pairs for each new one.
fn first_step(size: usize) -> f64 {
    timed(&mut PhysicsWorld::default(), |world| {
        let floor = ColliderBuilder::new(SharedShape::halfspace(Vec3::Y));
        world.insert(RigidBodyBuilder::fixed(), floor);
        for place in 0..size {
            let body = RigidBodyBuilder::dynamic().translation(grid(place, 150).with_y(0.25));
            world.insert(body, cube(Vec3::ZERO));
        }
    })
}

/// Every ball meets every other. Returns the time of the first step alone, as the rest are as slow.
fn one_point(size: usize) -> f64 {
    timed(&mut PhysicsWorld::default(), |world| {
        for _ in 0..size {
            world.insert(RigidBodyBuilder::dynamic(), ColliderBuilder::ball(0.25));
        }
    })
}
