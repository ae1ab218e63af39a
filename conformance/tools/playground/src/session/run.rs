//! The loop of each kind of subject.

use std::any::Any;
use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, ThreadId};

use physics_api::{AnyWorld, Save, World, WorldDef};
use physics_bench_scenes::Staged;
use physics_conformance::{DT, Engine, Scenario, Watcher};
use physics_conformance_input::{Playback, Source};

use super::pacer::{Pacer, SessionClosed};
use super::{News, Setup, Verdict, lock};
use crate::catalogue::Subject;

/// Every loop ends in an error, which is [`SessionClosed`] if all went well.
type Ending = Result<(), Box<dyn Error>>;

pub fn run(subject: &Subject, setup: &Setup, pacer: Pacer) {
    let runner = Arc::new(Runner { pacer: Mutex::new(pacer), thread: thread::current().id() });
    let failure = match catch_unwind(AssertUnwindSafe(|| runner.play(subject, setup))) {
        Ok(Err(error)) if !error.is::<SessionClosed>() => error.to_string(),
        Ok(_) => return,
        Err(panic) => format!("It panicked: {}", panic_message(&*panic)),
    };
    runner.pacer().send_news(News::Failure(failure));
}

pub fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message")
}

struct Runner {
    pacer: Mutex<Pacer>,
    /// The session's own thread. A scenario may start others.
    thread: ThreadId,
}

impl Runner {
    fn pacer(&self) -> MutexGuard<'_, Pacer> {
        lock(&self.pacer)
    }

    fn empty_world(&self, setup: &Setup) -> Result<AnyWorld, physics_api::Error> {
        AnyWorld::new(WorldDef::default().backend(self.pacer().backend).threads(setup.threads))
    }

    fn play(self: &Arc<Self>, subject: &Subject, setup: &Setup) -> Ending {
        match subject {
            Subject::Demo(demo) => {
                let mut world = self.empty_world(setup)?;
                (demo.build)(&mut world)?;
                self.pacer().take_first_avatar(&world);
                self.run_freely(world)
            }
            Subject::Bench(benchmark) => {
                let mut staged = Staged::new(setup.backend, &(benchmark.build)(), setup.threads)?;
                loop {
                    staged.steer_characters()?;
                    self.step(&mut staged.world)?;
                }
            }
            Subject::Scenario(scenario) => match self.run_scenario(scenario, setup)? {
                Some(last_world) => {
                    let mut world = self.empty_world(setup)?;
                    world.load(&last_world)?;
                    self.run_freely(world)
                }
                None => Ok(()),
            },
            Subject::File(file) => self.play_file(file, setup),
        }
    }

    fn step(&self, world: &mut AnyWorld) -> Ending {
        let mut pacer = self.pacer();
        let scene = pacer.scene();
        pacer.before_step(scene, world, DT)?;
        world.step(DT)?;
        pacer.after_step(scene, world, DT);
        Ok(())
    }

    fn run_freely(&self, mut world: AnyWorld) -> Ending {
        loop {
            self.step(&mut world)?;
        }
    }

    /// Runs `scenario`, and returns its last world, which the player can go on playing in.
    fn run_scenario(
        self: &Arc<Self>,
        scenario: &Scenario,
        setup: &Setup,
    ) -> Result<Option<Save>, Box<dyn Error>> {
        let engine = Engine::built_in(setup.backend)?.watched_by(self.clone());
        let result = scenario.run(&engine);
        let mut pacer = self.pacer();
        pacer.pause();
        pacer.send_news(News::Verdict(Verdict { result, disturbed: pacer.disturbed }));
        Ok(pacer.last_world.take())
    }

    fn play_file(&self, file: &Path, setup: &Setup) -> Ending {
        let world = self.empty_world(setup)?;
        let mut pacer = self.pacer();
        let warn = |warning| pacer.send_news(News::Notice(warning));
        let source = Source::read(file, setup.import.clone(), setup.backend, warn)?;
        let mut playback = Playback::new(&source, world)?;
        pacer.is_replaying = matches!(source, Source::Recording(_));
        // A step's length is known only after it is replayed, so the previous one serves as the
        // estimate.
        let mut dt = DT;
        // Only a recording has a last step.
        for _ in 0..source.steps(Some(u32::MAX)) {
            pacer.before_step(0, &mut playback.world, dt)?;
            let before = playback.time;
            let warnings = playback.step(DT)?;
            dt = (playback.time - before) as f32;
            pacer.after_step(0, &playback.world, dt);
            warnings.into_iter().for_each(|warning| pacer.send_news(News::Notice(warning)));
        }
        pacer.is_replaying = false;
        pacer.pause();
        pacer.send_news(News::Notice("The recording has ended. P plays on from here.".to_owned()));
        drop(pacer);
        self.run_freely(playback.world)
    }
}

impl Watcher for Runner {
    fn before_step(&self, scene: usize, world: &mut AnyWorld, dt: f32) {
        let outcome = self.pacer().before_step(scene, world, dt);
        // Unwinding is the only way out of a scenario. The suite catches it, and unlike a panic it
        // prints nothing. A thread that the scenario started just runs to its end.
        if outcome.is_err() && thread::current().id() == self.thread {
            resume_unwind(Box::new(SessionClosed));
        }
    }

    fn after_step(&self, scene: usize, world: &AnyWorld, dt: f32) {
        self.pacer().after_step(scene, world, dt);
    }

    fn end(&self, scene: usize, world: &AnyWorld) {
        self.pacer().end(scene, world);
    }
}
