//! One subject, running on a thread of its own.
//!
//! A scenario owns its worlds and its loop, so it can only be paced from inside its steps. Every
//! subject is run that way, and a slow step or a large file then never stalls the window.

mod clock;
mod frame;
mod pacer;
mod player;
mod run;
#[cfg(test)]
pub mod tests;
mod times;
mod trails;

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use physics_api::Ray;
use physics_conformance::ScenarioResult;
use physics_conformance_input::Import;

pub use self::frame::{Frame, Item, Role};
use self::pacer::Pacer;
pub use self::run::panic_message;
pub use self::times::{KEPT_STEPS, StepTimes};
use crate::catalogue::Subject;
use crate::tools::{Aim, Intent};

/// How a session starts.
#[derive(Clone)]
pub struct Setup {
    pub backend: &'static str,
    pub threads: usize,
    pub import: Import,
    pub view: View,
}

/// How a session is played back and shown.
#[derive(Clone, Copy)]
pub struct View {
    pub paused: bool,
    /// In simulated seconds for each real one.
    pub speed: f32,
    /// Whether frames have all the lines of `World::draw`, and not only those of joints.
    pub debug_lines: bool,
    /// Whether the stages of each step are timed.
    pub profiling: bool,
}

impl Default for View {
    fn default() -> Self {
        Self { paused: false, speed: 1.0, debug_lines: false, profiling: false }
    }
}

/// A message from the window to a session.
pub enum Command {
    View(View),
    /// One step, while it is paused.
    Step,
    Switch(&'static str),
    SetIntent(Intent),
    Interaction(Interaction),
}

/// What the player does to the world in view.
#[derive(Clone, Copy)]
pub enum Interaction {
    Grab(Ray),
    Drag(Ray),
    Release,
    Shoot(Aim),
    Blast(Aim),
    /// Takes over the next vehicle or character.
    NextAvatar,
    Jump,
}

/// A message from a session to the window.
pub enum News {
    Notice(String),
    /// The session cannot go on.
    Failure(String),
    Verdict(Verdict),
    /// The session has paused itself, at the end of a scenario or a recording.
    Paused,
}

/// How a scenario ended.
pub struct Verdict {
    pub result: ScenarioResult,
    /// Whether the player touched its worlds or switched engine, so that the result proves nothing.
    pub disturbed: bool,
}

/// Holds the newest frame that has not been taken.
type Mailbox = Arc<Mutex<Option<Frame>>>;

/// The window's end of a session. Dropping it stops the thread before its next step.
pub struct Session {
    commands: Sender<Command>,
    news: Receiver<News>,
    frames: Mailbox,
}

impl Session {
    /// Also returns the thread, if one could be started.
    pub fn start(subject: Subject, setup: Setup) -> (Self, Option<JoinHandle<()>>) {
        let ((commands, command_receiver), (news_sender, news)) = (channel(), channel());
        let frames = Mailbox::default();
        let pacer = Pacer::new(&setup, command_receiver, news_sender.clone(), frames.clone());
        let thread = std::thread::Builder::new()
            // As much as the main thread has, on which the command line runs the same scenarios.
            .stack_size(8 << 20)
            .spawn(move || run::run(&subject, &setup, pacer))
            .inspect_err(|error| _ = news_sender.send(News::Failure(error.to_string())));
        (Self { commands, news, frames }, thread.ok())
    }

    /// A session that has failed ignores commands. It has already reported its failure.
    pub fn send(&self, command: Command) {
        let _ = self.commands.send(command);
    }

    pub fn news(&self) -> Option<News> {
        self.news.try_recv().ok()
    }

    pub fn new_frame(&self) -> Option<Frame> {
        lock(&self.frames).take()
    }
}

/// Ignores poisoning: a panic leaves none of the locked values inconsistent.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
