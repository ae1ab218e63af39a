//! What changing a world costs on each backend, at one size and at ten times that.

mod plain_rapier;

use std::time::Instant;

use physics_api::Error;
use physics_api::prelude::*;

const DT: f32 = 1.0 / 60.0;

/// It returns the milliseconds that its work took at a size.
type Change = fn(&mut AnyWorld, usize) -> Result<f64, Error>;

/// Each change, with the larger of its two sizes.
const CHANGES: &[(&str, usize, Change)] = &[
    ("add a chunk of one body", 5000, |world, size| Ok(stream(world, size, size)?[0])),
    ("remove it", 5000, |world, size| Ok(stream(world, size, size)?[1])),
    ("add a chunk of single bodies", 5000, |world, size| Ok(stream(world, size, 1)?[0])),
    ("remove those", 5000, |world, size| Ok(stream(world, size, 1)?[1])),
    // At a tenth of this size, they have outgrown the processor's cache already.
    ("add ten times as many", 50_000, |world, size| Ok(stream(world, size, 1)?[0])),
    ("remove those", 50_000, |world, size| Ok(stream(world, size, 1)?[1])),
    ("add colliders to a moving body", 10_000, |world, size| Ok(reshape(world, size)?[0])),
    ("remove those colliders", 10_000, |world, size| Ok(reshape(world, size)?[1])),
    ("add crates on a plane", 30_000, first_step),
    ("add balls at one point", 1000, one_point),
    ("add a heightfield", 1025 * 1025, |world, size| Ok(terrain(world, size)?[0])),
    ("edit 8 by 8 of its heights", 1025 * 1025, |world, size| Ok(terrain(world, size)?[1])),
];

/// Prints the least of `repeats` times for each change, each with the step that follows it.
pub fn print(repeats: usize) -> Result<(), Error> {
    println!("{:32} {:>8} {:>8} {:>9} {:>9}", "Change", "Backend", "Size", "ms", "Growth");
    for &(name, size, change) in CHANGES {
        for backend in AnyWorld::BACKENDS {
            let time = |size| {
                (0..repeats).try_fold(f64::MAX, |least, _| {
                    let mut world = AnyWorld::new(WorldDef::default().backend(*backend))?;
                    Ok::<_, Error>(change(&mut world, size)?.min(least))
                })
            };
            let (small, large) = (time(size / 10)?, time(size)?);
            println!("{name:32} {backend:>8} {size:>8} {large:>9.2} {:>9.1}", large / small);
        }
    }
    for &(name, size, change) in plain_rapier::CHANGES {
        let time = |size| (0..repeats).map(|_| change(size)).fold(f64::MAX, f64::min);
        let (small, large) = (time(size / 10), time(size));
        println!("{name:32} {:>8} {size:>8} {large:>9.2} {:>9.1}", "(plain)", large / small);
    }
    Ok(())
}

/// Times `change` and a step.
fn timed<T>(
    world: &mut AnyWorld,
    change: impl FnOnce(&mut AnyWorld) -> Result<T, Error>,
) -> Result<(T, f64), Error> {
    let start = Instant::now();
    let outcome = change(world)?;
    world.step(DT)?;
    Ok((outcome, start.elapsed().as_secs_f64() * 1e3))
}

fn cube() -> ColliderDef {
    Shape::cuboid(Vec3::splat(0.5)).into()
}

/// A place on a grid of `width` columns.
fn grid(place: usize, width: usize) -> Vec3 {
    Vec3::new((place % width) as f32, 0.0, (place / width) as f32)
}

/// Chunks come and go in a world that has three, with a ball that rolls on one. Returns the median times.
fn stream(world: &mut AnyWorld, size: usize, per_body: usize) -> Result<[f64; 2], Error> {
    let body = |first: usize| {
        let colliders = (first..first + per_body).map(|place| cube().position(grid(place, 70)));
        BodyDef::fixed().colliders(colliders)
    };
    let chunk = Chunk::new((0..size).step_by(per_body).map(body))?;
    world.add_chunk(&chunk, DVec3::NEG_X * 70.0)?;
    let ball = BodyDef::dynamic().collider(Shape::sphere(0.5)).can_sleep(false);
    world.add_body(ball.position(Vec3::new(-30.0, 0.6, 3.0)))?;
    let (mut last, mut times) = (world.add_chunk(&chunk, DVec3::ZERO)?, [vec![], vec![]]);
    for place in 1..10 {
        let position = DVec3::X * 70.0 * f64::from(place);
        let (new, adding) = timed(world, |world| world.add_chunk(&chunk, position))?;
        times[0].push(adding);
        times[1].push(timed(world, |world| world.remove_bodies(&last))?.1);
        last = new;
    }
    Ok(times.map(median))
}

fn median(mut times: Vec<f64>) -> f64 {
    let middle = times.len() / 2;
    *times.select_nth_unstable_by(middle, f64::total_cmp).1
}

fn reshape(world: &mut AnyWorld, size: usize) -> Result<[f64; 2], Error> {
    let body = world.add_body(BodyDef::dynamic())?;
    let (mut colliders, adding): (Vec<_>, _) = timed(world, |world| {
        (0..size).map(|place| world.add_collider(body, cube().position(grid(place, 100)))).collect()
    })?;
    fastrand::Rng::with_seed(1).shuffle(&mut colliders);
    let removing =
        timed(world, |world| colliders.iter().try_for_each(|&it| world.remove_collider(it)))?;
    Ok([adding, removing.1])
}

fn first_step(world: &mut AnyWorld, size: usize) -> Result<f64, Error> {
    world.add_body(BodyDef::fixed().collider(Shape::plane()))?;
    let def = |place| BodyDef::dynamic().collider(cube()).position(grid(place, 150).with_y(0.25));
    Ok(timed(world, |world| (0..size).try_for_each(|it| world.add_body(def(it)).map(drop)))?.1)
}

/// Returns the time of the slowest step in the first second.
fn one_point(world: &mut AnyWorld, size: usize) -> Result<f64, Error> {
    let ball = BodyDef::dynamic().collider(Shape::sphere(0.25)).gravity_scale(0.0);
    let first =
        timed(world, |world| (0..size).try_for_each(|_| world.add_body(ball.clone()).map(drop)))?;
    (0..60).try_fold(first.1, |most, _| Ok(timed(world, |_| Ok(()))?.1.max(most)))
}

/// A field of `size` heights with 100 sleeping crates on it.
fn terrain(world: &mut AnyWorld, size: usize) -> Result<[f64; 2], Error> {
    let side = size.isqrt();
    let (body, adding) = timed(world, |world| {
        let field =
            Shape::heightfield(side, side, vec![0.0; side * side], Vec3::splat(side as f32))?;
        world.add_body(BodyDef::fixed().collider(field))
    })?;
    for place in 0..100 {
        world
            .add_body(BodyDef::dynamic().collider(cube()).position(grid(place, 10).with_y(0.25)))?;
    }
    (0..60).try_for_each(|_| world.step(DT))?;
    let ground = world.body(body)?.colliders()[0];
    let editing =
        timed(world, |world| world.collider_mut(ground)?.set_heights([9, 9], 8, [-1.0; 64]))?;
    Ok([adding, editing.1])
}
