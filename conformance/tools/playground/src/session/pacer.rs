//! Paces a session. Around each step it carries out commands, sends frames to the window, and waits
//! for real time to catch up.

use std::collections::{HashMap, HashSet};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use physics_api::{AnyWorld, Save, World};

use super::clock::Clock;
use super::player::Player;
use super::trails::Trails;
use super::{Command, Frame, Interaction, Mailbox, News, Setup, StepTimes, View, lock};
use crate::tools::{Avatar, Intent};

/// The least time between frames.
const FRAME_INTERVAL: Duration = Duration::from_millis(8);

/// The player has left the session.
#[derive(Debug, thiserror::Error)]
#[error("the session was left")]
pub struct SessionClosed;

/// The world in view.
#[derive(Default)]
struct Shown {
    scene: usize,
    player: Player,
    trails: Trails,
    steps: usize,
    time: f64,
    /// Whether the player has turned profiling on. Until then, a scenario's own setting is left
    /// alone.
    is_profiled: bool,
    has_ended: bool,
    /// How many bodies it had when it ended.
    bodies: usize,
    /// The other worlds that have taken a step since its last.
    passed_by: HashSet<usize>,
}

pub struct Pacer {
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
    /// Whether a recording is playing. A new body would then take a handle that the recording
    /// needs.
    pub is_replaying: bool,
    /// The world that was last in view, as a scenario left it.
    pub last_world: Option<Save>,
}

impl Pacer {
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
            last_world: None,
        }
    }

    pub fn send_news(&self, news: News) {
        let _ = self.news.send(news);
    }

    pub fn scene(&self) -> usize {
        self.shown.scene
    }

    pub fn pause(&mut self) {
        (self.view.paused, self.clock) = (true, Clock::new(Instant::now()));
        self.send_news(News::Paused);
    }

    pub fn take_first_avatar(&mut self, world: &AnyWorld) {
        self.shown.player.avatar = Avatar::after(None, world);
    }

    /// Returns when the step is due. A world that is not in view never waits.
    pub fn before_step(
        &mut self,
        scene: usize,
        world: &mut AnyWorld,
        dt: f32,
    ) -> Result<(), SessionClosed> {
        // When several worlds step in turn, one stays in view. Another takes over if it steps twice
        // in a row.
        let shown = &mut self.shown;
        let is_vacant = shown.has_ended || shown.steps == 0;
        if scene != shown.scene && (is_vacant || !shown.passed_by.insert(scene)) {
            (self.shown, self.is_stale) = (Shown { scene, ..Shown::default() }, true);
        }
        self.enforce_backend(world);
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

    /// Called when a scenario drops `world`. If the scenario takes no steps at all, the world with
    /// the most bodies is shown.
    pub fn end(&mut self, scene: usize, world: &AnyWorld) {
        if self.shown.steps == 0 && world.body_count() > self.shown.bodies {
            self.shown = Shown { scene, ..Shown::default() };
        }
        if scene == self.shown.scene {
            (self.shown.has_ended, self.shown.bodies) = (true, world.body_count());
            self.last_world = Some(world.save());
            self.send_frame(world);
        }
    }

    fn wait(&mut self, world: &mut AnyWorld) -> Result<(), SessionClosed> {
        loop {
            if self.is_stale && Instant::now() >= self.next_frame {
                self.send_frame(world);
            }
            let wait = self.clock.wait(self.view.paused, Instant::now());
            match self.commands.recv_timeout(wait.min(FRAME_INTERVAL)) {
                Ok(command) => self.execute(command, world),
                Err(RecvTimeoutError::Disconnected) => return Err(SessionClosed),
                Err(RecvTimeoutError::Timeout) if wait <= FRAME_INTERVAL => return Ok(()),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    fn execute(&mut self, command: Command, world: &mut AnyWorld) {
        match command {
            Command::SetIntent(intent) => return self.intent = intent,
            Command::Step => return self.clock.ask_for_step(),
            Command::View(view) => self.view = view,
            Command::Switch(backend) => {
                self.backend = backend;
                self.enforce_backend(world);
            }
            Command::Interaction(Interaction::Shoot(_)) if self.is_replaying => {
                self.send_news(News::Notice(
                    "Shots must wait until the recording ends.".to_owned(),
                ));
            }
            Command::Interaction(interaction) => {
                self.grabs += usize::from(matches!(interaction, Interaction::Grab(_)));
                match self.shown.player.interact(interaction, world, self.view.paused) {
                    Ok(affects_world) => self.disturbed |= affects_world,
                    Err(error) => self.send_news(News::Notice(error.to_string())),
                }
                if matches!(interaction, Interaction::NextAvatar)
                    && Avatar::after(None, world).is_none()
                {
                    self.send_news(News::Notice(
                        "There is no vehicle or character here.".to_owned(),
                    ));
                }
            }
        }
        self.is_stale = true;
    }

    /// Switches `world` to the chosen engine. A scenario keeps making worlds on the engine that it
    /// began with, so each is checked.
    fn enforce_backend(&mut self, world: &mut AnyWorld) {
        if world.backend_name() == self.backend {
            return;
        }
        match world.switch_backend(self.backend) {
            Ok(()) => self.disturbed = true,
            Err(error) => {
                self.send_news(News::Notice(format!("Cannot switch to {}: {error}", self.backend)));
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
            Err(error) => self.send_news(News::Notice(error.to_string())),
        }
        // The frames of a huge world get no more than a quarter of the thread's time.
        (self.is_stale, self.next_frame) = (false, start + FRAME_INTERVAL.max(4 * start.elapsed()));
    }
}
