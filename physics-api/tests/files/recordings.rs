use std::f32::consts::TAU;
use std::io::{self, Write};

use physics_api::{Error, Recorder, Recording};

use super::sample_scene::{DT, Frame};
use super::*;

/// The bytes that `play` has recorded, while the world is still recording.
fn record<T>(world: &mut AnyWorld, play: impl FnOnce(&mut AnyWorld) -> T) -> (Vec<u8>, T) {
    let file = tempfile::NamedTempFile::new().unwrap();
    world.record(Recorder::create(file.path()).unwrap()).unwrap();
    let outcome = play(world);
    (std::fs::read(file.path()).unwrap(), outcome)
}

fn replay(bytes: &[u8], backend: &str) -> Vec<Frame> {
    let mut world = world(backend);
    let mut replay = Recording::from_bytes(bytes).unwrap().replay(&mut world).unwrap();
    let frames = std::iter::from_fn(|| replay.step(&mut world).unwrap().map(|_| Frame::of(&world)))
        .collect();
    assert_eq!(replay.refusals(), []);
    frames
}

#[test]
fn a_replay_is_exact_from_the_start_or_from_mid_game() {
    for (&backend, start) in BACKENDS.iter().flat_map(|it| [(it, 0), (it, 70)]) {
        let (mut world, mut sample) = sample_at(backend, start);
        let pusher =
            Action::custom(|world, body, _| world.body_mut(body)?.apply_force(Vec3::X * 900.0));
        world.add_action(sample.stack[2], pusher).unwrap();
        let (bytes, frames) =
            record(&mut world, |world| sample.play_frames(world, start..150).unwrap());
        assert!(replay(&bytes, backend) == frames, "{backend} from {start}");
    }
}

#[test]
fn what_was_rolled_back_is_left_out() {
    for &backend in BACKENDS {
        let (mut world, mut sample) = sample_at(backend, 10);
        let (before, mut earlier) = (world.snapshot().unwrap(), sample.clone());
        let (bytes, frames) = record(&mut world, |world| {
            let mut frames = sample.play_frames(world, 10..40).unwrap();
            let snapshot = world.snapshot().unwrap();
            sample.clone().play_frames(world, 60..90).unwrap();
            world.restore(&snapshot).unwrap();
            frames.extend(sample.play_frames(world, 40..60).unwrap());
            world.restore(&before).unwrap();
            frames.extend(earlier.play_frames(world, 10..30).unwrap());
            frames
        });
        assert!(replay(&bytes, backend) == frames, "{backend}");
    }
}

#[test]
fn a_recording_that_is_cut_anywhere_gives_its_whole_steps() {
    let (mut world, mut sample) = sample_at(BACKENDS[0], 0);
    let (bytes, frames) = record(&mut world, |world| sample.play_frames(world, 0..40).unwrap());
    for lost in [1, 5, 200, 1000] {
        let cut = &bytes[..bytes.len() - lost];
        let again = replay(cut, BACKENDS[0]);
        assert!(again.len() < 40 && again.len() > 25 && frames.starts_with(&again), "{lost}");
    }
    assert!(Recording::from_bytes(&bytes[..bytes.len() - 1]).unwrap().is_cut_short());
    assert!(replay(&[&bytes[..], &[0; 64]].concat(), BACKENDS[0]) == frames);
    let refusal = |bytes: &[u8]| Recording::from_bytes(bytes).unwrap_err().to_string();
    assert!(refusal(&bytes[..100]).contains("cut short"));
    assert!(refusal(&[&bytes[..50], &bytes[51..]].concat()).contains("corrupt"));
    assert!(refusal(&world.save().to_bytes()).contains("not a recording"));
}

#[test]
fn a_recording_that_a_power_cut_has_zeroed_plays_up_to_the_damage() {
    let (mut world, mut sample) = sample_at(BACKENDS[0], 0);
    let (bytes, frames) = record(&mut world, |world| sample.play_frames(world, 0..40).unwrap());
    for start in (bytes.len() - 1500..bytes.len()).step_by(13) {
        let whole = Recording::from_bytes(&bytes[..start]).unwrap().steps();
        // The disk has lost all that follows, or just one sector.
        for end in [bytes.len(), bytes.len().min(start + 512)] {
            let mut zeroed = bytes.clone();
            zeroed[start..end].fill(0);
            let recording = Recording::from_bytes(&zeroed).unwrap();
            let intact =
                Recording::from_bytes(&bytes[..recording.damage().unwrap() as usize]).unwrap();
            assert_eq!(
                (recording.steps(), intact.steps(), intact.damage()),
                (whole, whole, None),
                "{start}"
            );
        }
    }
    let mut damaged = bytes.clone();
    damaged[bytes.len() - 700..].fill(0);
    let again = replay(&damaged, BACKENDS[0]);
    assert!(again.len() > 25 && frames.starts_with(&again));
}

#[test]
fn a_shape_is_replayed_however_long_ago_it_was_written() {
    let rock =
        |size: f32| Shape::convex_hull([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z * size]).unwrap();
    let (bytes, frames) = record(&mut world(BACKENDS[0]), |world| {
        let (snapshot, mut frames) = (world.snapshot().unwrap(), Vec::new());
        world.add_body(BodyDef::dynamic().collider(rock(1.0))).unwrap();
        world.restore(&snapshot).unwrap();
        for size in [2.0, 1.0, 3.0, 2.0, 1.0] {
            world.add_body(BodyDef::dynamic().collider(rock(size))).unwrap();
            world.step(DT).unwrap();
            frames.push(Frame::of(world));
        }
        frames
    });
    assert!(replay(&bytes, BACKENDS[0]) == frames);
}

#[test]
fn a_file_that_is_emptied_during_a_replay_is_an_error() {
    let (file, mut world) = (tempfile::NamedTempFile::new().unwrap(), world(BACKENDS[0]));
    world.record(Recorder::create(file.path()).unwrap()).unwrap();
    (0..10_000).for_each(|_| world.step(DT).unwrap());
    world.stop_recording().unwrap();
    let mut replay = Recording::read(file.path()).unwrap().replay(&mut world).unwrap();
    std::fs::write(file.path(), "").unwrap();
    let error = std::iter::from_fn(|| replay.step(&mut world).transpose()).find_map(Result::err);
    assert!(error.unwrap().to_string().contains("cut short"));
}

#[test]
fn a_recording_can_be_started_again_in_the_same_file() {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), world(BACKENDS[0]));
    let path = folder.path().join("race");
    for steps in [30, 5] {
        world.record(Recorder::create(&path).unwrap()).unwrap();
        (0..steps).for_each(|_| world.step(DT).unwrap());
        world.set_gravity(Vec3::X).unwrap();
    }
    world.stop_recording().unwrap();
    assert_eq!(Recording::read(&path).unwrap().steps(), 5);
}

#[test]
fn a_full_disk_ends_the_recording_and_not_the_game() {
    struct Disk(usize);
    impl Write for Disk {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 = self.0.checked_sub(bytes.len()).ok_or(io::Error::other("the disk is full"))?;
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut world = world(BACKENDS[0]);
    world.record(Recorder::new(Disk(1500)).unwrap()).unwrap();
    assert!(world.is_recording());
    (0..100).for_each(|_| world.step(DT).unwrap());
    assert!(!world.is_recording());
    assert!(world.stop_recording().unwrap_err().to_string().contains("the disk is full"));
}

#[test]
fn each_version_replays() {
    for (name, backend) in ["1.recording", "2.recording"]
        .into_iter()
        .flat_map(|name| BACKENDS.iter().map(move |it| (name, it)))
    {
        let (recording, mut world) = (Recording::read(fixture(name)).unwrap(), world(backend));
        let mut replay = recording.replay(&mut world).unwrap();
        while replay.step(&mut world).unwrap().is_some() {}
        assert_eq!((recording.steps(), world.body_count(), replay.refusals()), (60, 33, &[][..]));
        // A second at 8 rad/s, less a third of a radian for getting up to speed.
        assert!((world.joints().next().unwrap().angle() - 7.67).abs() < 0.1, "{backend}");
    }
}

/// A lap of a hilly circle of 40 m.
fn lap(world: &mut AnyWorld) -> Result<BodyId, Error> {
    let height = |point: u16| {
        (0.2 * f32::from(point % 61) - 6.0).cos() * (0.2 * f32::from(point / 61) - 6.0).sin()
    };
    let hills = Shape::heightfield(
        61,
        61,
        Vec::from_iter((0..61 * 61).map(height)),
        Vec3::new(120.0, 1.0, 120.0),
    )?;
    world.add_body(BodyDef::fixed().collider(ColliderDef::new(hills).friction(1.0)))?;
    let shell = ColliderDef::new(Shape::cuboid(Vec3::new(1.7, 0.6, 4.0))).position(Vec3::Y * 0.6);
    let chassis = world.add_body(
        BodyDef::dynamic().collider(shell).mass(1200.0).position(Vec3::new(40.0, 0.3, 0.0)),
    )?;
    let car = world.add_vehicle(chassis, VehicleDef::car(2.6, 1.5, 0.32))?;
    let mut round = 0.0;
    while round < TAU {
        let body = world.body(chassis)?;
        let position = body.position().with_y(0.0);
        let aim = body.rotation().inverse()
            * (Quat::from_rotation_y(0.25) * position.normalize() * 40.0 - position);
        round += position.cross(body.linear_velocity()).y / position.length_squared() * DT;
        let throttle = (0.5 * (12.0 - world.vehicle(car)?.speed())).clamp(0.0, 1.0);
        world
            .vehicle_mut(car)?
            .set_controls(Controls::default().throttle(throttle).steering(aim.x.atan2(-aim.z)))?;
        world.step(DT)?;
    }
    Ok(chassis)
}

#[test]
fn a_recorded_lap_goes_round_on_the_other_engines() {
    let (bytes, chassis) = record(&mut world(BACKENDS[0]), |world| lap(world).unwrap());
    for backend in BACKENDS {
        let mut world = world(backend);
        let mut replay = Recording::from_bytes(&bytes).unwrap().replay(&mut world).unwrap();
        while replay.step(&mut world).unwrap().is_some() {
            let radius = world.body(chassis).unwrap().position().length();
            assert!((radius - 40.0).abs() < 3.0, "{backend}: {radius}");
        }
        let end = world.body(chassis).unwrap().position();
        assert!(end.distance(Vec3::X * 40.0) < 3.0, "{backend}: {end}");
    }
}
