//! Saves that go on bit for bit, and comparing saves.

use physics_api::{Error, Recorder, Save};

use super::sample_scene::Frame;
use super::*;

fn level_at(backend: &str, seed: u64, frames: u32) -> AnyWorld {
    let mut world = world(backend);
    random_level::build(&mut world, seed).unwrap();
    play(&mut world, 0..frames);
    world
}

fn play(world: &mut AnyWorld, frames: std::ops::Range<u32>) -> Vec<Frame> {
    frames
        .map(|frame| random_level::play(world, frame).map(|()| Frame::of(world)).unwrap())
        .collect()
}

fn guest_of(host: &AnyWorld, threads: usize) -> AnyWorld {
    let def = WorldDef::default().backend(host.backend_name()).threads(threads);
    let (mut guest, save) =
        (AnyWorld::new(def).unwrap(), Save::from_bytes(&host.save().to_bytes()).unwrap());
    assert_eq!(save.exact_backend(), Some(host.backend_name()));
    guest.load(&save).unwrap();
    guest
}

#[test]
fn a_guest_that_joins_at_any_time_goes_on_bit_for_bit() {
    let seeds = std::env::var("STRESS_SEED")
        .map_or(0..1, |seed| seed.parse().map(|seed: u64| seed..seed + 10).expect("STRESS_SEED"));
    for (seed, &backend) in seeds.flat_map(|seed| BACKENDS.iter().map(move |it| (seed, it))) {
        let mut host = level_at(backend, seed, 0);
        for start in (0..100).step_by(25) {
            let mut guest = guest_of(&host, 1 + start as usize % 2);
            let [theirs, ours] =
                [&mut guest, &mut host].map(|world| play(world, start..start + 25));
            assert!(theirs == ours, "{backend}, seed {seed}, from {start}");
            assert!(
                guest.save().to_bytes() == host.save().to_bytes(),
                "{backend}, seed {seed}, from {start}"
            );
        }
    }
}

#[test]
fn a_guest_falls_asleep_in_the_same_step() {
    for &backend in BACKENDS {
        let (mut host, sample) = sample_at(backend, 20);
        assert!(!host.body(sample.stack[0]).unwrap().is_sleeping());
        let mut guest = guest_of(&host, 1);
        let [theirs, ours] =
            [&mut guest, &mut host].map(|it| sample.clone().play_frames(it, 20..120).unwrap());
        assert!(theirs == ours && guest.body(sample.stack[0]).unwrap().is_sleeping(), "{backend}");
    }
}

#[test]
fn equal_worlds_give_equal_bytes() {
    for &backend in BACKENDS {
        let (plain, mut rolled_back) = (level_at(backend, 1, 30), level_at(backend, 1, 20));
        let snapshot = rolled_back.snapshot().unwrap();
        play(&mut rolled_back, 40..50);
        rolled_back.restore(&snapshot).unwrap();
        play(&mut rolled_back, 20..30);
        let [one, other] = [plain, rolled_back].map(|world| world.save());
        assert!(
            one.to_bytes() == other.to_bytes() && one.to_json() == other.to_json(),
            "{backend}"
        );
        assert!(
            Save::from_bytes(&one.to_bytes()).unwrap().to_bytes() == one.to_bytes(),
            "{backend}"
        );
        assert_eq!(one.diff(&other), []);
    }
}

#[test]
fn it_makes_no_difference_whether_equal_shapes_share_their_memory() {
    let rock = || Shape::convex_hull([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]).unwrap();
    let [apart, shared] =
        [[rock(), rock()], [rock()].map(|it| [it.clone(), it])[0].clone()].map(|shapes| {
            let mut world = world(BACKENDS[0]);
            world.add_body(BodyDef::fixed().colliders(shapes)).unwrap();
            world.save().to_bytes()
        });
    assert!(apart == shared);
}

#[test]
fn a_world_from_a_file_refuses_the_handles_of_one_that_wrote_none() {
    let ((host, own), (_, strange)) = (sample_at(BACKENDS[0], 1), sample_at(BACKENDS[0], 1));
    let guest = guest_of(&host, 1);
    assert_eq!(guest.body(own.stack[1]).unwrap().user_data(), 7);
    assert!(matches!(guest.body(strange.stack[1]), Err(Error::ForeignHandle { .. })));
}

#[test]
fn starting_a_recording_does_not_disturb_the_game() {
    for &backend in BACKENDS {
        let [mut plain, mut recorded] = [(); 2].map(|()| level_at(backend, 2, 25));
        recorded.record(Recorder::new(std::io::sink()).unwrap()).unwrap();
        assert!(play(&mut plain, 25..40) == play(&mut recorded, 25..40), "{backend}");
    }
}

#[test]
fn another_version_loads_the_neutral_part() {
    let host = sample_at(BACKENDS[0], 30).0;
    let (mut bytes, neutral) = (host.save().to_bytes(), host.save().neutral().to_bytes());
    // The neutral file ends with a frame of one byte, where the other has the engine's state.
    let (frame, version) = (neutral.len() - 13, env!("CARGO_PKG_VERSION").as_bytes());
    let at = frame + bytes[frame..].windows(version.len()).position(|it| it == version).unwrap();
    bytes[at] = b'9';
    let sum = crc32fast::hash(&bytes[frame + 12..]);
    bytes[frame + 8..frame + 12].copy_from_slice(&sum.to_le_bytes());

    let (save, mut guest) = (Save::from_bytes(&bytes).unwrap(), world(BACKENDS[0]));
    guest.load(&save).unwrap();
    assert_eq!((save.exact_backend(), guest.state_hash()), (None, host.state_hash()));
}

#[test]
fn a_diff_names_the_settings_and_then_the_bodies_and_fields() {
    let [one, other] = [false, true].map(|is_odd| {
        let def = WorldDef::default().backend(BACKENDS[0]).bounce_threshold(if is_odd {
            2.0
        } else {
            1.0
        });
        let mut world = AnyWorld::new(def).unwrap();
        let corner = Vec3::splat(if is_odd { -0.5 } else { -0.25 });
        let rock = Shape::convex_hull([corner, Vec3::X, Vec3::Y, Vec3::Z]).unwrap();
        let ball = ColliderDef::new(Shape::sphere(0.5)).friction(if is_odd { 0.25 } else { 0.5 });
        let height = if is_odd { 1_f32.next_up() } else { 1.0 };
        world.add_body(BodyDef::fixed().collider(rock)).unwrap();
        world.add_body(BodyDef::dynamic().collider(ball).position(Vec3::Y * height)).unwrap();
        is_odd.then(|| world.add_body(BodyDef::fixed()).unwrap());
        Save::from_bytes(&world.save().to_bytes()).unwrap()
    });
    let lines = Vec::from_iter(one.diff(&other).iter().map(ToString::to_string));
    let expected = [
        "world bounce_threshold: 1.0 and 2.0",
        "body 0v0 colliders[0].shape: shape number 0 and shape number 1",
        "body 1v0 colliders[0].material.friction: 0.5 and 0.25",
        "body 1v0 position: [0.0, 1.0, 0.0] and [0.0, 1.0000001, 0.0]",
        "body 2v0: absent and present",
        "world handles.bodies.generations[2]: none and 0",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn a_diff_finds_worlds_that_differ_only_inside_the_engine() {
    for &backend in BACKENDS {
        let (exact, mut alike) = (sample_at(backend, 20).0.save(), world(backend));
        alike.load(&exact.neutral()).unwrap();
        let fields = Vec::from_iter(exact.diff(&alike.save()).into_iter().map(|it| it.field));
        assert_eq!(fields, ["engine state"], "{backend}");
        assert_eq!(exact.diff(&alike.save().neutral()), [], "{backend}");
    }
}
