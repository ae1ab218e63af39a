//! No memory leaks. `scripts/stress` runs each of these tests in a process of its own.

#![cfg(all(target_os = "linux", any(feature = "native", feature = "rapier", feature = "ode")))]

use std::collections::VecDeque;

use fastrand::Rng;
use physics_api::prelude::*;
use physics_api::{Drag, Error, Recorder, Recording};

/// How many bodies there are at once.
const BODIES: usize = 24;
/// How much memory may grow, in kB. A leak of 4 bytes in each of 100,000 steps is more.
const MAX_GROWTH: u64 = 256;

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().expect(name))
}

/// A world in which each step adds a body and removes the oldest.
struct Churn {
    world: AnyWorld,
    bodies: VecDeque<BodyId>,
    random: Rng,
    contacts: usize,
}

impl Churn {
    fn new(backend: &str, seed: u64) -> Result<Self, Error> {
        let mut world = AnyWorld::new(WorldDef::default().backend(backend))?;
        world.add_body(BodyDef::fixed().collider(Shape::plane()))?;
        Ok(Self { world, bodies: VecDeque::new(), random: Rng::with_seed(seed), contacts: 0 })
    }

    fn step(&mut self) -> Result<(), Error> {
        let body = self.add_body()?;
        self.bodies.push_back(body);
        if self.bodies.len() > BODIES {
            self.world.remove_body(self.bodies.pop_front().unwrap())?;
        }
        self.world.step(1.0 / 60.0)?;
        self.contacts += self.world.contact_events().len();
        Ok(())
    }

    fn add_body(&mut self) -> Result<BodyId, Error> {
        let Self { world, random, .. } = self;
        let place = Vec3::new(8.0 * random.f32(), 0.3, 8.0 * random.f32());
        let corners = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::splat(-0.5)].map(|corner| 0.5 * corner);
        let (fixed, dynamic) = (BodyDef::fixed(), BodyDef::dynamic());
        let def = match random.u8(..9) {
            0 => {
                let character = world.add_character(CharacterDef::default().position(place))?;
                return Ok(world.character(character)?.body());
            }
            1 => fixed.collider(Shape::mesh(corners, [[0, 1, 2], [1, 2, 3]])?),
            2 => fixed.collider(Shape::heightfield(2, 2, [0.0, 0.1, 0.2, 0.0], Vec3::ONE)?),
            3 => fixed.collider(ColliderDef::new(Shape::sphere(1.0)).sensor(true)),
            4 => dynamic.collider(Shape::convex_hull(corners)?),
            5 => dynamic.collider(Shape::sphere(0.3)),
            6 => dynamic.collider(Shape::capsule(0.2, 0.2)),
            7 => dynamic.collider(Shape::cylinder(0.3, 0.6)),
            _ => dynamic.collider(ColliderDef::new(Shape::cuboid(Vec3::ONE)).hit_threshold(1.0)),
        };
        let is_dynamic = def.kind == BodyKind::Dynamic;
        let body = world.add_body(def.position(place))?;
        match (random.u8(..8), self.bodies.back()) {
            (0, Some(&last)) => _ = world.add_joint(JointDef::hinge(last, body, place, Vec3::X))?,
            (1, _) => _ = world.add_action(body, Drag::new(1.0).into())?,
            (2, _) if is_dynamic => _ = world.add_vehicle(body, VehicleDef::car(1.0, 1.0, 0.2))?,
            _ => {}
        }
        Ok(body)
    }
}

/// The resident memory, in kB. Unlike a counting allocator, this includes ODE's allocations.
fn resident_memory() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    line.trim().trim_end_matches(" kB").parse().unwrap()
}

#[test]
#[ignore = "scripts/stress soak"]
fn soak() -> Result<(), Error> {
    let mut churn = Churn::new(AnyWorld::new(WorldDef::default())?.backend_name(), 0)?;
    let (steps, mut readings) = (setting("STRESS_STEPS", 100_000), Vec::new());
    for _ in 0..5 {
        (0..steps / 5).try_for_each(|_| churn.step())?;
        readings.push(resident_memory());
    }
    println!("{}: {readings:?} kB", churn.world.backend_name());
    assert!(churn.contacts > steps / 2, "the bodies hardly meet");
    assert!(readings[4] <= readings[0] + MAX_GROWTH, "memory grows");
    Ok(())
}

/// Valgrind does the checking.
#[cfg(feature = "ode")]
#[test]
#[ignore = "scripts/stress valgrind"]
fn worlds_on_ode() -> Result<(), Error> {
    for seed in 0..setting("STRESS_WORLDS", 1000) {
        let mut churn = Churn::new("ode", seed as u64)?;
        (0..6).try_for_each(|_| churn.step())?;
        let (snapshot, hash) = (churn.world.snapshot()?, churn.world.state_hash());
        churn.step()?;
        churn.world.restore(&snapshot)?;
        assert_eq!(churn.world.state_hash(), hash);
    }
    Ok(())
}

/// Each step gives the ground a new shape of 5 MB, until the recording is well past 1 GiB.
#[test]
#[ignore = "scripts/stress soak"]
fn long_recording() -> Result<(), Box<dyn std::error::Error>> {
    let (file, mut world) = (tempfile::NamedTempFile::new()?, AnyWorld::new(WorldDef::default())?);
    world.record(Recorder::create(file.path())?)?;
    for step in 0..300_u16 {
        let ground =
            Shape::heightfield(1000, 1000, vec![f32::from(step); 1_000_000], Vec3::splat(100.0))?;
        let ground = world.add_body(BodyDef::fixed().collider(ground))?;
        world.step(1.0 / 60.0)?;
        world.remove_body(ground)?;
    }
    world.stop_recording()?;
    assert!(file.path().metadata()?.len() > 5 << 28);
    let (mut replay, mut steps) = (Recording::read(file.path())?.replay(&mut world)?, 0);
    while replay.step(&mut world)?.is_some() {
        assert!(resident_memory() < 100_000, "{} kB", resident_memory());
        steps += 1;
    }
    assert_eq!(steps, 300);
    Ok(())
}
