//! A drive of 100 km over tiles that another thread makes as they are needed. The origin follows
//! the car, so the game's own numbers stay small.

use std::collections::VecDeque;
use std::sync::mpsc;

use physics_api::Error;
use physics_api::prelude::*;

/// The length and the width of a tile, in m. The road runs along −Z.
const TILE: f32 = 200.0;
/// The points along each side of a tile.
const POINTS: usize = 41;
const DT: f32 = 1.0 / 60.0;

/// The height of the land at `distance` along the road.
fn height(distance: f64) -> f32 {
    (4.0 * (1.0 - (distance / 150.0).cos())) as f32
}

/// A tile of land with a row of posts, around its own origin.
fn tile(number: u32) -> Result<Chunk, Error> {
    let along =
        |row: usize| (f64::from(number) + 0.5 - row as f64 / (POINTS - 1) as f64) * f64::from(TILE);
    let heights = Vec::from_iter((0..POINTS * POINTS).map(|point| height(along(point / POINTS))));
    let land = Shape::heightfield(POINTS, POINTS, heights, Vec3::new(TILE, 1.0, TILE))?;
    let posts = (0..POINTS - 1).map(|row| {
        let z = TILE * (row as f32 / (POINTS - 1) as f32 - 0.5);
        let post = BodyDef::fixed().collider(Shape::cuboid(Vec3::new(0.2, 2.0, 0.2)));
        post.position(Vec3::new(6.0, height(along(row)), z))
    });
    Chunk::new(posts.chain([BodyDef::fixed().collider(ColliderDef::new(land).friction(1.0))]))
}

#[derive(Debug, Default)]
struct Trip {
    /// The greatest change of the car's vertical speed in a step, at a seam and elsewhere, in m/s.
    bumps: [f32; 2],
    /// The most bodies that the world had.
    most_bodies: usize,
}

/// Drives for `length` metres, and calls `at_tile` as each tile comes.
fn drive(def: WorldDef, length: f64, mut at_tile: impl FnMut(u32)) -> Result<Trip, Error> {
    let mut world = AnyWorld::new(def.bounds(Aabb::around(Vec3::ZERO, Vec3::splat(1e6))))?;
    let (sender, tiles) = mpsc::sync_channel(2);
    std::thread::spawn(move || (0..).try_for_each(|number| sender.send(tile(number))));

    let shell = ColliderDef::new(Shape::cuboid(Vec3::new(1.7, 0.6, 4.0))).position(Vec3::Y * 0.6);
    let chassis = world.add_body(BodyDef::dynamic().collider(shell).mass(1200.0))?;
    let car = world.add_vehicle(chassis, VehicleDef::car(2.6, 1.5, 0.32).drive(Drive::All))?;
    let (mut loaded, mut next, mut trip) = (VecDeque::new(), 0, Trip::default());
    loop {
        let distance = -world.body(chassis)?.exact_position().z;
        if distance > length {
            return Ok(trip);
        }
        let in_tiles = distance / f64::from(TILE);
        if in_tiles + 1.0 >= f64::from(next) {
            let chunk = tiles.recv().expect("the other thread goes on")?;
            let middle = DVec3::NEG_Z * f64::from(next) * f64::from(TILE);
            loaded.push_back(world.add_chunk(&chunk, middle)?);
            if let Some(behind) = (loaded.len() > 3).then(|| loaded.pop_front()).flatten() {
                world.remove_bodies(&behind)?;
            }
            world.set_origin(DVec3::NEG_Z * distance.round())?;
            at_tile(next);
            next += 1;
        }

        let body = world.body(chassis)?;
        let aim = body.rotation().inverse() * Vec3::new(-body.position().x, 0.0, -60.0);
        let rising = body.linear_velocity().y;
        let throttle = (50.0 - world.vehicle(car)?.speed()).clamp(0.0, 1.0);
        let controls = Controls::default().throttle(throttle).steering(0.2 * aim.x.atan2(-aim.z));
        world.vehicle_mut(car)?.set_controls(controls)?;
        world.step(DT)?;

        // The first 50 m are for settling on its springs.
        let is_at_seam = (in_tiles.fract() - 0.5).abs() * f64::from(TILE) < 5.0;
        let (bump, worst) =
            ((world.body(chassis)?.linear_velocity().y - rising).abs(), &mut trip.bumps);
        let worst = &mut worst[usize::from(!is_at_seam)];
        *worst = worst.max(if distance > 50.0 { bump } else { 0.0 });
        trip.most_bodies = trip.most_bodies.max(world.body_count());
    }
}

fn main() -> Result<(), Error> {
    let Trip { bumps: [at_seams, elsewhere], most_bodies } =
        drive(WorldDef::default(), 1e5, |_| {})?;
    println!("The worst bump was {at_seams:.4} m/s at a seam, and {elsewhere:.4} m/s elsewhere.");
    println!("The world had at most {most_bodies} bodies.");
    Ok(())
}

#[cfg(test)]
#[global_allocator]
static HEAP: &stats_alloc::StatsAlloc<std::alloc::System> = &stats_alloc::INSTRUMENTED_SYSTEM;

#[test]
fn no_seam_is_felt_and_memory_stays_flat() {
    for backend in AnyWorld::BACKENDS {
        let mut in_use = Vec::with_capacity(600);
        let note = |_| in_use.push(HEAP.stats().bytes_allocated - HEAP.stats().bytes_deallocated);
        let trip = drive(WorldDef::default().backend(*backend), 1e5, note).unwrap();
        // The hills alone change its vertical speed by up to `v² A / L²` a second, 0.007 m/s a step.
        assert!(trip.bumps[0] < 0.03 && trip.bumps[0] < 1.2 * trip.bumps[1], "{backend}: {trip:?}");
        let [early, late] = [20..120, 400..500].map(|tiles| *in_use[tiles].iter().max().unwrap());
        assert!(late < early + 100_000, "{backend}: from {early} to {late} bytes");
    }
}
