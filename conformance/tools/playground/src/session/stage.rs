//! What happens round each step: commands are carried out, frames are sent, and time is kept.

use std::collections::{HashMap, HashSet};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use physics_api::{AnyWorld, Save, World};

use super::clock::Clock;
use super::player::Player;
use super::trails::Trails;
use super::{Act, Command, Frame, Mailbox, News, Setup, StepTimes, View, lock};
use crate::tools::{Intent, Pilot};

/// The least time between frames.
const FRAME_INTERVAL: Duration = Duration::from_millis(8);

/// The player has left the session.
#[derive(Debug, thiserror::Error)]
#[error("the session was left")]
pub struct Left;

/// The world in view.
#[derive(Default)]
struct Shown {
    scene: usize,
    player: Player,
    trails: Trails,
    steps: usize,
    time: f64,
    /// Whether the player has had it profiled. A scenario's own choice is left alone until then.
    is_profiled: bool,
    has_ended: bool,
    /// How many it had when it ended.
    bodies: usize,
    /// The other worlds that have taken a step since its last.
    passed_by: HashSet<usize>,
}

pub struct Stage {
    commands: Receiver<Command>,
    news: Sender<News>,
    frames: Mailbox,
    view: View,
    intent: Intent,
    clock: Clock,
    shown: Shown,
    times: StepTimes,
    /// When each world's present step began.
    starts: HashMap<usize, Instant>,
    grabs: usize,
    /// Whether the last frame is out of date, and when the next may be made.
    is_stale: bool,
    next_frame: Instant,
    pub backend: &'static str,
    pub disturbed: bool,
    /// A new body would take a handle that the rest of a recording needs.
    pub is_replaying: bool,
    /// The world that was last in view, as a scenario left it.
    pub remains: Option<Save>,
}

impl Stage {
    pub fn new(
        setup: &Setup,
        commands: Receiver<Command>,
        news: Sender<News>,
        frames: Mailbox,
    ) -> Self {
        let now = Instant::now();
        Self {
            commands,
            news,
            frames,
            view: setup.view,
            intent: Intent::default(),
            clock: Clock::new(now),
            shown: Shown::default(),
            times: StepTimes::default(),
            starts: HashMap::new(),
            grabs: 0,
            is_stale: true,
            next_frame: now,
            backend: setup.backend,
            disturbed: false,
            is_replaying: false,
            remains: None,
        }
    }

    pub fn tell(&self, news: News) {
        let _ = self.news.send(news);
    }

    pub fn scene(&self) -> usize {
        self.shown.scene
    }

    pub fn pause(&mut self) {
        (self.view.paused, self.clock) = (true, Clock::new(Instant::now()));
        self.tell(News::Paused);
    }

    pub fn take_first_pilot(&mut self, world: &AnyWorld) {
        self.shown.player.pilot = Pilot::after(None, world);
    }

    /// Returns when the step is due. A world that is not in view never waits.
    pub fn before_step(&mut self, scene: usize, world: &mut AnyWorld, dt: f32) -> Result<(), Left> {
        // Of worlds that step in turn, one stays in view. Another takes over when it runs on alone.
        let shown = &mut self.shown;
        let is_vacant = shown.has_ended || shown.steps == 0;
        if scene != shown.scene && (is_vacant || !shown.passed_by.insert(scene)) {
            (self.shown, self.is_stale) = (Shown { scene, ..Shown::default() }, true);
        }
        self.keep_on_engine(world);
        if scene == self.shown.scene {
            self.wait(world)?;
            if std::mem::replace(&mut self.shown.is_profiled, self.view.profiling)
                != self.view.profiling
            {
                world.set_profiling(self.view.profiling);
            }
            self.shown.player.prepare_step(world, self.intent, dt);
        }
        self.starts.insert(scene, Instant::now());
        Ok(())
    }

    pub fn after_step(&mut self, scene: usize, world: &AnyWorld, dt: f32) {
        let now = Instant::now();
        if let Some(start) = self.starts.remove(&scene).filter(|_| scene == self.shown.scene) {
            self.times.add(world.backend_name(), 1e3 * (now - start).as_secs_f32());
            self.times.add_stages(world.profile());
            self.clock.advance(dt / self.view.speed, now);
            self.shown.passed_by.clear();
            self.shown.trails.extend(world);
            self.shown.steps += 1;
            self.shown.time += f64::from(dt);
            self.is_stale = true;
        }
    }

    /// A scenario is done with `world`. If it takes no steps at all, its fullest world is shown.
    pub fn end(&mut self, scene: usize, world: &AnyWorld) {
        if self.shown.steps == 0 && world.body_count() > self.shown.bodies {
            self.shown = Shown { scene, ..Shown::default() };
        }
        if scene == self.shown.scene {
            (self.shown.has_ended, self.shown.bodies) = (true, world.body_count());
            self.remains = Some(world.save());
            self.send_frame(world);
        }
    }

    fn wait(&mut self, world: &mut AnyWorld) -> Result<(), Left> {
        loop {
            if self.is_stale && Instant::now() >= self.next_frame {
                self.send_frame(world);
            }
            let wait = self.clock.wait(self.view.paused, Instant::now());
            match self.commands.recv_timeout(wait.min(FRAME_INTERVAL)) {
                Ok(command) => self.obey(command, world),
                Err(RecvTimeoutError::Disconnected) => return Err(Left),
                Err(RecvTimeoutError::Timeout) if wait <= FRAME_INTERVAL => return Ok(()),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    fn obey(&mut self, command: Command, world: &mut AnyWorld) {
        match command {
            Command::Intend(intent) => return self.intent = intent,
            Command::Step => return self.clock.ask_for_step(),
            Command::View(view) => self.view = view,
            Command::Switch(backend) => {
                self.backend = backend;
                self.keep_on_engine(world);
            }
            Command::Act(Act::Shoot(_)) if self.is_replaying => {
                self.tell(News::Notice("Shots must wait until the recording ends.".to_owned()));
            }
            Command::Act(act) => {
                self.grabs += usize::from(matches!(act, Act::Grab(_)));
                match self.shown.player.act(act, world, self.view.paused) {
                    Ok(bears) => self.disturbed |= bears,
                    Err(error) => self.tell(News::Notice(error.to_string())),
                }
                if matches!(act, Act::NextPilot) && Pilot::after(None, world).is_none() {
                    self.tell(News::Notice("There is no vehicle or character here.".to_owned()));
                }
            }
        }
        self.is_stale = true;
    }

    /// A scenario goes on making worlds on the engine that it began with, so each is looked at.
    fn keep_on_engine(&mut self, world: &mut AnyWorld) {
        if world.backend_name() == self.backend {
            return;
        }
        match world.switch_backend(self.backend) {
            Ok(()) => self.disturbed = true,
            Err(error) => {
                self.tell(News::Notice(format!("Cannot switch to {}: {error}", self.backend)));
                self.backend = world.backend_name();
            }
        }
    }

    fn send_frame(&mut self, world: &AnyWorld) {
        let start = Instant::now();
        let Shown { scene, steps, time, .. } = self.shown;
        match Frame::of(world, &self.shown.player, self.view.debug_lines) {
            Ok(frame) => {
                let (times, grabs) = (self.times.clone(), self.grabs);
                let trails = self.shown.trails.segments.iter().copied().collect();
                *lock(&self.frames) =
                    Some(Frame { scene, steps, time, times, grabs, trails, ..frame });
            }
            Err(error) => self.tell(News::Notice(error.to_string())),
        }
        // The frames of a huge world get no more than a quarter of the thread's time.
        (self.is_stale, self.next_frame) = (false, start + FRAME_INTERVAL.max(4 * start.elapsed()));
    }
}
