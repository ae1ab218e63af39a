//! A steady step of the native engine does not allocate, and neither does rolling back.
//!
//! This is a test program of its own with one test, because it counts the allocations of all
//! threads.

#![cfg(feature = "native")]
#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use physics_api::prelude::*;
use physics_api::{Drag, Error};

struct Counting;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

// SAFETY: it hands every call to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: likewise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn dynamic(collider: impl Into<ColliderDef>, x: f32, y: f32, z: f32) -> BodyDef {
    BodyDef::dynamic().collider(collider.into()).position(Vec3::new(x, y, z))
}

/// Some of everything, all awake, and each part in periodic motion so that every buffer reaches its
/// final size.
fn busy_world(threads: usize) -> Result<AnyWorld, Error> {
    let def = WorldDef::default().backend("native").threads(threads).sleeping(false);
    let mut world = AnyWorld::new(def)?;
    let ground = Shape::heightfield(41, 41, vec![0.0; 41 * 41], Vec3::new(160.0, 1.0, 160.0))?;
    world.add_body(BodyDef::fixed().collider(ground))?;
    let cube = Shape::cuboid(Vec3::ONE);
    for (row, column) in
        (0..32).flat_map(|row| (0..32 - row).map(move |it| (row as f32, it as f32)))
    {
        world.add_body(dynamic(cube.clone(), column + 0.5 * row, row + 0.5, 30.0))?;
    }

    // These bounce in and out of a sensor.
    let sensor = ColliderDef::from(Shape::cuboid(Vec3::new(200.0, 0.2, 1.0))).sensor(true);
    world.add_body(BodyDef::fixed().collider(sensor).position(Vec3::new(0.0, 1.0, 20.0)))?;
    for place in 0..70 {
        let lively = Material::default().restitution(1.0).restitution_rule(MixRule::Maximum);
        let ball = ColliderDef::from(Shape::sphere(0.2)).material(lively).hit_threshold(1.0);
        world.add_body(dynamic(ball, place as f32 + 0.3, 2.0, 20.0))?;
    }

    let table =
        BodyDef::kinematic().collider(Shape::cylinder(8.0, 0.5)).angular_velocity(Vec3::Y * 0.2);
    world.add_body(table.position(Vec3::new(-30.0, 1.0, 0.0)))?;
    for place in 0..25 {
        let [x, z] = [place / 5, place % 5].map(|it| 2.0 * it as f32 - 4.0);
        world.add_body(dynamic(cube.clone(), x - 30.0, 1.75, z))?;
    }

    let bob = world.add_body(dynamic(cube.clone(), 2.0, 10.0, 0.0))?;
    world.add_joint(
        JointDef::hinge(Attachment::World, bob, Vec3::Y * 10.0, Vec3::Z).limits(-4.0, 1.0),
    )?;
    world.add_action(bob, Drag::new(0.1).into())?;
    world.add_action(
        bob,
        Action::custom(|world, bob, _| world.body_mut(bob)?.apply_force(Vec3::Y)),
    )?;
    Ragdoll::new(&mut world, &Skeleton::humanoid(1.8, 75.0), Vec3::new(10.0, 0.1, 0.0).into())?;

    let chassis = ColliderDef::from(Shape::cuboid(Vec3::new(1.6, 0.5, 3.6))).density(400.0);
    let chassis = world.add_body(dynamic(chassis, 40.0, 0.8, -40.0))?;
    let wheels = [[-0.75, -1.3], [0.75, -1.3], [-0.75, 1.3], [0.75, 1.3]]
        .map(|[x, z]| WheelDef::new(Vec3::new(x, -0.4, z), 0.3).steers(z < 0.0));
    let car = wheels.into_iter().fold(VehicleDef::default(), VehicleDef::wheel).drive(Drive::All);
    let car = world.add_vehicle(chassis, car)?;
    world.vehicle_mut(car)?.set_controls(Controls::default().throttle(0.2).steering(1.0))?;

    let walker = CharacterDef::new([Shape::capsule(0.3, 1.2).into()] as [ColliderDef; 1]);
    let walker = world.add_character(walker.position(Vec3::new(-40.0, 1.0, -40.0)))?;
    world.character_mut(walker)?.set_walk(Vec3::X)?;
    Ok(world)
}

#[test]
fn a_steady_world_allocates_nothing() -> Result<(), Error> {
    a_step_allocates_only_to_call_its_helpers().and_then(|()| rolling_back_allocates_nothing())
}

fn rolling_back_allocates_nothing() -> Result<(), Error> {
    let mut world = busy_world(1)?;
    let custom = world.actions().find(|&(id, _)| matches!(world.action(id), Ok(Action::Custom(_))));
    world.remove_action(custom.expect("it has one").0)?;
    (0..900).try_for_each(|_| world.step(1.0 / 60.0))?;
    let mut ring = (0..4).map(|_| world.snapshot()).collect::<Result<Vec<_>, _>>()?;
    let (mut confirmed, mut counts) = (world.snapshot()?, Vec::new());
    for _ in 0..40 {
        let mut roll_back = || {
            let before = ALLOCATIONS.load(Relaxed);
            world.restore(&confirmed)?;
            for snapshot in &mut ring {
                world.step(1.0 / 60.0)?;
                world.snapshot_into(snapshot)?;
            }
            Ok::<_, Error>(ALLOCATIONS.load(Relaxed) - before)
        };
        // A snapshot grows the first time that it holds a frame with more contacts than it had.
        roll_back()?;
        counts.push(roll_back()?);
        std::mem::swap(&mut confirmed, &mut ring[0]);
    }
    assert_eq!(counts[10..], [0; 30], "{counts:?}");
    Ok(())
}

fn a_step_allocates_only_to_call_its_helpers() -> Result<(), Error> {
    const STEPS: usize = 300;
    for threads in [1, 3] {
        let mut world = busy_world(threads)?;
        (0..900).try_for_each(|_| world.step(1.0 / 60.0))?;
        let (before, mut events) = (ALLOCATIONS.load(Relaxed), 0);
        for _ in 0..STEPS {
            world.step(1.0 / 60.0)?;
            events += world.contact_events().len().min(world.sensor_events().len() + 1);
        }
        let count = ALLOCATIONS.load(Relaxed) - before;
        assert!(events > 0 && world.moved_bodies().count() > 600);
        // Rayon boxes the call of each helper, and its queue takes a block for every 63 calls.
        let calls = STEPS * (threads - 1);
        assert!(count <= calls + calls / 10, "{count} allocations on {threads} threads");
    }
    Ok(())
}
