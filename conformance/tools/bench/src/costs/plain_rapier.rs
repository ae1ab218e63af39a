//! The changes whose cost grows too fast on the Rapier backend, with Rapier called directly.

use std::time::Instant;

use rapier3d::prelude::*;

use super::grid;

/// It returns the milliseconds that its work took at a size.
type Change = fn(usize) -> f64;

pub const CHANGES: &[(&str, usize, Change)] = &[
    ("remove a chunk of one body", 5000, |size| unload(size, size)),
    ("remove a chunk of single bodies", 5000, |size| unload(size, 1)),
    ("remove a moving body's colliders", 10_000, dismantle),
    ("add crates on a plane", 30_000, first_step),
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

/// Removes one of three chunks.
fn unload(size: usize, per_body: usize) -> f64 {
    let (mut world, mut bodies) = (PhysicsWorld::default(), Vec::new());
    for first in (0..3 * size).step_by(per_body) {
        let body = world.insert_body(RigidBodyBuilder::fixed());
        for place in first..first + per_body {
            world.insert_collider(cube(grid(place, 70)), Some(body));
        }
        bodies.extend((first < size).then_some(body));
    }
    world.step();
    timed(&mut world, |world| bodies.iter().for_each(|&body| _ = world.remove_body(body)))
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
