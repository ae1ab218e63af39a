//! The user interface's state, without any graphics: what is open, and what the player has asked
//! for.

mod canvas;
mod input;
mod menu;
mod panels;
mod reports;
#[cfg(test)]
mod tests;

use std::collections::{HashSet, VecDeque};

use miniquad::KeyCode;
use physics_api::glam::Vec2;

pub use self::canvas::{CELL, Canvas, Color, Primitive};
use self::menu::Menu;
use crate::camera::{Camera, region_of_interest};
use crate::catalogue::{Catalogue, Subject};
use crate::print;
use crate::session::{Command, Frame, News, Session, Setup, Verdict};

/// The size of a new window, in points.
pub const SIZE: Vec2 = Vec2::new(1280.0, 800.0);
/// How long a notice stays, in s.
const NOTICE_TIME: f32 = 6.0;
const MAX_NOTICES: usize = 5;

/// What moving the mouse does.
#[derive(Clone, Copy, PartialEq)]
enum Gesture {
    Drag,
    Orbit,
    Pan,
}

/// The open subject, and the state that is dropped with it.
struct Open {
    subject: Subject,
    session: Session,
    frame: Option<Frame>,
    failure: Option<String>,
    verdict: Option<Verdict>,
    /// How many attempts to grab a body have been sent to the session.
    grabs: usize,
}

impl Open {
    fn new(subject: Subject, setup: &Setup) -> Self {
        print(&format!("opening {} on {}", subject.name(), setup.backend));
        let (session, _) = Session::start(subject.clone(), setup.clone());
        Self { subject, session, frame: None, failure: None, verdict: None, grabs: 0 }
    }
}

pub struct Interface {
    catalogue: Catalogue,
    /// The setup with the player's changes. The next subject starts with it.
    setup: Setup,
    open: Open,
    /// Whether the session paused by itself, which the next subject does not inherit.
    is_at_end: bool,
    camera: Camera,
    /// Whether the camera is yet to frame the scene, and whether it keeps it framed.
    needs_framing: bool,
    is_tracking: bool,
    menu: Option<Menu>,
    shows_help: bool,
    shows_panels: bool,
    /// Each with its age in s.
    notices: VecDeque<(String, f32)>,
    keys: HashSet<KeyCode>,
    pointer: Vec2,
    gesture: Option<Gesture>,
    /// A running mean, in s.
    frame_time: f32,
    pub shows_shadows: bool,
}

impl Interface {
    pub fn new(catalogue: Catalogue, subject: Subject, setup: Setup) -> Self {
        Self {
            catalogue,
            is_tracking: matches!(subject, Subject::Scenario(_)),
            open: Open::new(subject, &setup),
            setup,
            is_at_end: false,
            camera: Camera::new(SIZE),
            needs_framing: true,
            menu: None,
            shows_help: true,
            shows_panels: true,
            notices: VecDeque::new(),
            keys: HashSet::new(),
            pointer: 0.5 * SIZE,
            gesture: None,
            frame_time: 1.0 / 60.0,
            shows_shadows: true,
        }
    }

    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    pub fn frame(&self) -> Option<&Frame> {
        self.open.frame.as_ref()
    }

    pub fn shows_debug_lines(&self) -> bool {
        self.setup.view.debug_lines
    }

    /// Catches up with the session, `seconds` after the last call, in a window of `size`.
    pub fn update(&mut self, size: Vec2, seconds: f32) {
        self.camera.size = size.max(Vec2::ONE);
        self.frame_time += (seconds - self.frame_time) * (0.05 + 2.0 * seconds).min(1.0);
        self.notices.iter_mut().for_each(|(_, age)| *age += seconds);
        self.notices.retain(|&(_, age)| age < NOTICE_TIME);
        while let Some(news) = self.open.session.news() {
            self.handle_news(news);
        }
        if let Some(frame) = self.open.session.new_frame() {
            self.receive(frame);
        }
        self.move_camera(seconds);
        self.send(Command::SetIntent(self.intent()));
    }

    fn send(&self, command: Command) {
        self.open.session.send(command);
    }

    fn open(&mut self, subject: Subject) {
        self.camera = Camera::new(self.camera.size);
        (self.needs_framing, self.is_tracking) = (true, matches!(subject, Subject::Scenario(_)));
        self.start(subject);
    }

    /// Leaves the camera where it is.
    fn start(&mut self, subject: Subject) {
        self.setup.view.paused &= !std::mem::take(&mut self.is_at_end);
        self.open = Open::new(subject, &self.setup);
        self.notices.clear();
        self.gesture = None;
    }

    fn notify(&mut self, notice: String) {
        print(&notice);
        if self.notices.len() == MAX_NOTICES {
            self.notices.pop_front();
        }
        self.notices.push_back((notice, 0.0));
    }

    fn handle_news(&mut self, news: News) {
        match news {
            News::Notice(notice) => self.notify(notice),
            News::Failure(failure) => {
                print(&format!("error: {failure}"));
                self.open.failure = Some(failure);
            }
            News::Verdict(verdict) => {
                let caveat = if verdict.disturbed { "disturbed: " } else { "" };
                print(&format!("{caveat}{}", verdict.result));
                self.open.verdict = Some(verdict);
            }
            News::Paused => {
                self.is_at_end = !self.setup.view.paused;
                self.setup.view.paused = true;
            }
        }
    }

    fn receive(&mut self, frame: Frame) {
        let old = self.open.frame.take();
        let old_avatar =
            old.as_ref().and_then(|old| old.avatar_status.as_ref()).map(|it| it.avatar);
        if let Some(avatar_status) =
            frame.avatar_status.as_ref().filter(|it| Some(it.avatar) != old_avatar)
        {
            self.camera.join(avatar_status);
            self.needs_framing = false;
        }
        self.needs_framing |= self.is_tracking && old.is_some_and(|old| old.scene != frame.scene);
        // Only the session can tell whether a press was on a body.
        let has_missed = frame.grabs == self.open.grabs && frame.grip.is_none();
        if self.gesture == Some(Gesture::Drag) && has_missed {
            self.gesture = Some(Gesture::Orbit);
        }
        self.open.frame = Some(frame);
    }

    fn move_camera(&mut self, seconds: f32) {
        let Some(frame) = &self.open.frame else { return };
        // The camera holds still during a gesture, so that it neither fights the mouse nor moves
        // the ray that holds a body.
        let seconds = if self.gesture.is_some() { 0.0 } else { seconds };
        let needs_framing = std::mem::take(&mut self.needs_framing);
        match &frame.avatar_status {
            Some(avatar_status) => self.camera.follow(avatar_status, seconds),
            None if needs_framing => self.camera.frame(region_of_interest(frame)),
            None if self.is_tracking && self.gesture.is_none() => {
                self.camera.track(region_of_interest(frame), seconds);
            }
            None => {}
        }
    }
}
