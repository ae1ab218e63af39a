//! Whole sessions, on their threads.

use std::io::Write;
use std::time::{Duration, Instant};

use physics_api::Recorder;
use physics_api::prelude::*;
use physics_conformance::{Fallible, Outcome, Scenario, Tier, Trial};

use physics_api::import::ImportOptions;

use super::*;
use crate::catalogue::Catalogue;
use crate::tools::testing::{DT, add_cube, grounds};

const FAST: View = View { paused: false, speed: 1e6, debug_lines: false, profiling: false };
const PAUSED: View = View { paused: true, ..FAST };

pub fn setup(view: View) -> Setup {
    Setup { backend: AnyWorld::BACKENDS[0], threads: 1, import: Import::default(), view }
}

/// Tries again and again, for longer than the busiest machine needs.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(1));
    }
}

fn named(name: &str) -> Subject {
    Catalogue::new().resolve(name.as_ref()).unwrap()
}

fn own(run: fn(&Trial) -> Fallible) -> Subject {
    Subject::Scenario(Scenario::new("own/case", Tier::Contract, "", run))
}

fn start(subject: Subject, view: View) -> Session {
    Session::start(subject, setup(view)).0
}

impl Session {
    #[track_caller]
    fn frame_where(&self, wanted: impl Fn(&Frame) -> bool) -> Frame {
        eventually(|| self.new_frame().filter(&wanted))
    }

    #[track_caller]
    fn verdict(&self) -> Verdict {
        eventually(|| if let News::Verdict(verdict) = self.news()? { Some(verdict) } else { None })
    }

    #[track_caller]
    fn notice(&self) -> String {
        eventually(|| if let News::Notice(notice) = self.news()? { Some(notice) } else { None })
    }
}

#[test]
fn a_world_is_stepped_singly_and_carried_to_each_engine() {
    let session = start(named("demo/car"), PAUSED);
    for (steps, &backend) in (1..).zip(AnyWorld::BACKENDS) {
        session.send(Command::Switch(backend));
        session.send(Command::Step);
        let frame = session.frame_where(|frame| frame.steps >= steps);
        assert_eq!((frame.steps, frame.backend), (steps, backend));
        assert!(frame.times.figures(backend).is_some() && frame.avatar_status.is_some());
        assert_eq!(frame.items.iter().filter(|item| item.role == Role::Wheel).count(), 4);
    }
}

#[test]
fn a_watched_scenario_measures_what_it_does_unwatched_and_can_be_played_on() {
    let subject = named("flight/projectile");
    let Subject::Scenario(scenario) = &subject else { panic!("it is no scenario") };
    let unwatched =
        scenario.run(&physics_conformance::Engine::built_in(AnyWorld::BACKENDS[0]).unwrap());
    let session = start(subject, FAST);
    let verdict = session.verdict();
    assert_eq!((verdict.result.checks, verdict.disturbed), (unwatched.checks, false));
    let last = session.frame_where(|_| true);
    session.send(Command::Step);
    assert_eq!(session.frame_where(|frame| frame.steps > last.steps).bodies, last.bodies);
}

#[test]
fn every_world_of_a_scenario_follows_a_switch() {
    let last = *AnyWorld::BACKENDS.last().unwrap();
    let subject = own(|trial| {
        for world in 0..2 {
            let mut scene = trial.scene(WorldDef::default())?;
            scene.run(0.1)?;
            trial.equal(world, Some(&scene.backend_name()), AnyWorld::BACKENDS.last());
        }
        Ok(())
    });
    let session = start(subject, PAUSED);
    session.send(Command::Switch(last));
    session.send(Command::View(FAST));
    let verdict = session.verdict();
    assert_eq!(verdict.result.outcome, Outcome::Pass);
    assert_eq!(verdict.disturbed, AnyWorld::BACKENDS.len() > 1);
    assert_eq!(session.frame_where(|frame| frame.scene == 1).backend, last);
}

#[test]
fn of_twins_that_step_in_turn_one_stays_in_view_and_leaving_ends_them() {
    let subject = own(|trial| {
        let mut twins = [trial.scene(WorldDef::default())?, trial.scene(WorldDef::default())?];
        loop {
            twins.iter_mut().try_for_each(|twin| twin.step(DT))?;
        }
    });
    let (session, thread) = Session::start(subject, setup(PAUSED));
    (0..5).for_each(|_| session.send(Command::Step));
    assert_eq!(session.frame_where(|frame| frame.steps == 5).scene, 0);
    drop(session);
    let thread = thread.unwrap();
    eventually(|| thread.is_finished().then_some(()));
    assert!(thread.join().is_ok());
}

#[test]
fn a_scenario_without_steps_still_shows_its_world() {
    let subject = own(|trial| {
        let mut scene = trial.scene(WorldDef::default())?;
        scene.add_body(BodyDef::fixed().collider(Shape::sphere(1.0)))?;
        drop(scene);
        trial.count("bodies", trial.scene(WorldDef::default())?.body_count(), 0);
        Ok(())
    });
    let session = start(subject, FAST);
    assert_eq!(session.verdict().result.outcome, Outcome::Pass);
    assert_eq!(session.frame_where(|_| true).items.len(), 1);
}

#[test]
fn a_recording_plays_to_its_end_and_takes_no_shots_before() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut world = grounds().next().unwrap();
    world.record(Recorder::create(file.path()).unwrap()).unwrap();
    let cube = add_cube(&mut world, 1.0, Vec3::Y * 3.0);
    (0..20).for_each(|_| world.step(DT).unwrap());
    world.stop_recording().unwrap();

    let session = start(Subject::File(file.path().into()), PAUSED);
    let aim = Aim { ray: Ray::new(Vec3::Y, Vec3::X), range: 10.0 };
    session.send(Command::Interaction(Interaction::Shoot(aim)));
    assert!(session.notice().contains("Shots must wait"));
    session.send(Command::View(FAST));
    assert!(session.notice().contains("has ended"));
    let frame = session.frame_where(|frame| frame.steps == 20);
    assert_eq!(frame.items[1].pose, world.body(cube).unwrap().pose());
}

#[test]
fn a_model_opens_at_its_scale_and_a_broken_one_says_why() {
    let open = |text: &str| {
        let mut file = tempfile::Builder::new().suffix(".obj").tempfile().unwrap();
        file.write_all(text.as_bytes()).unwrap();
        let import = Import { options: ImportOptions::default().scale(3.0), root: None };
        let setup = Setup { import, ..setup(PAUSED) };
        (Session::start(Subject::File(file.path().into()), setup).0, file)
    };
    let (session, _file) = open("v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n");
    let item = &session.frame_where(|_| true).items[0];
    assert!((item.shape.bounds(&item.pose).max.x - 3.0).abs() < 1e-3);

    let (session, _file) = open("v 0 0 0\nf 1 2 3\n");
    let news = eventually(|| session.news());
    assert!(matches!(news, News::Failure(failure) if failure.contains(".obj")));
}
