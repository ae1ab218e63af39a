//! What the keys and the mouse do.
//!
//! Commands go by the character that is typed, and driving by the keys that are held.

use miniquad::{KeyCode, MouseButton};
use physics_api::AnyWorld;
use physics_api::glam::Vec2;

use super::menu::Menu;
use super::{Gesture, Interface};
use crate::session::{Command, Interaction, View};
use crate::tools::{Aim, Intent};

/// The slowest and the fastest that time may run.
const SPEEDS: (f32, f32) = (1.0 / 64.0, 64.0);

pub const HELP: &[(&str, &str)] = &[
    ("O", "open a scene"),
    ("PgUp PgDn", "previous, next"),
    ("R", "restart"),
    ("P  N", "pause, one step"),
    ("-  +", "slower, faster"),
    ("E  1 2 3", "switch engine"),
    ("Left drag", "move a body"),
    ("F  B", "shoot, blast"),
    ("Right drag", "orbit"),
    ("Shift drag", "pan"),
    ("Wheel  Z", "zoom, frame all"),
    ("Tab", "drive or walk"),
    ("T", "time the stages"),
    ("L  K", "lines, shadows"),
    ("I", "print the state"),
    ("H  U", "help, all panels"),
    ("Ctrl Q", "quit"),
];

impl Interface {
    pub fn type_character(&mut self, character: char, is_repeat: bool) {
        if character.is_control() {
            return;
        }
        if let Some(menu) = &mut self.menu {
            return menu.edit(&self.catalogue, |query| query.push(character));
        }
        let view = self.setup.view;
        let aim = Aim { ray: self.camera.ray(self.pointer), range: self.camera.distance };
        match character.to_ascii_lowercase() {
            'n' | '.' => {
                self.set_view(View { paused: true, ..view });
                self.send(Command::Step);
            }
            'f' => self.send(Command::Interaction(Interaction::Shoot(aim))),
            // Holding down any other key does no more than pressing it.
            _ if is_repeat => {}
            'b' => self.send(Command::Interaction(Interaction::Blast(aim))),
            'o' | '/' => self.menu = Some(Menu::new(&self.catalogue, &self.open.subject)),
            'r' => self.start(self.open.subject.clone()),
            'p' => self.set_view(View { paused: !view.paused, ..view }),
            '-' => self.set_view(View { speed: (0.5 * view.speed).max(SPEEDS.0), ..view }),
            '+' | '=' => self.set_view(View { speed: (2.0 * view.speed).min(SPEEDS.1), ..view }),
            'l' => self.set_view(View { debug_lines: !view.debug_lines, ..view }),
            't' => self.set_view(View { profiling: !view.profiling, ..view }),
            'e' => {
                let place = AnyWorld::BACKENDS.iter().position(|&it| it == self.setup.backend);
                self.switch(place.map_or(0, |place| (place + 1) % AnyWorld::BACKENDS.len()));
            }
            digit @ '1'..='3' => self.switch(digit as usize - '1' as usize),
            'z' => self.needs_framing = true,
            'k' => self.shows_shadows ^= true,
            'h' | '?' => self.shows_help ^= true,
            'u' => self.shows_panels ^= true,
            'i' => self.notify(self.state()),
            _ => {}
        }
    }

    pub fn press_key(&mut self, key: KeyCode) {
        if let Some(menu) = &mut self.menu {
            match key {
                KeyCode::Escape => self.menu = None,
                KeyCode::Enter | KeyCode::KpEnter => self.open_chosen(),
                KeyCode::Backspace => menu.edit(&self.catalogue, |query| _ = query.pop()),
                KeyCode::Up => menu.shift(-1),
                KeyCode::Down => menu.shift(1),
                KeyCode::PageUp => menu.shift(-20),
                KeyCode::PageDown => menu.shift(20),
                _ => {}
            }
        } else if self.keys.insert(key) {
            match key {
                KeyCode::Tab => self.send(Command::Interaction(Interaction::NextAvatar)),
                KeyCode::Space => self.send(Command::Interaction(Interaction::Jump)),
                KeyCode::PageUp => self.open(self.catalogue.neighbour(&self.open.subject, -1)),
                KeyCode::PageDown => self.open(self.catalogue.neighbour(&self.open.subject, 1)),
                KeyCode::Escape => self.open.verdict = None,
                _ => {}
            }
        }
    }

    pub fn release_key(&mut self, key: KeyCode) {
        self.keys.remove(&key);
    }

    /// A window that has lost the focus is not told when its keys come up.
    pub fn release_keys(&mut self) {
        self.keys.clear();
    }

    pub fn press_button(&mut self, button: MouseButton, pointer: Vec2) {
        self.release_button();
        self.pointer = pointer;
        if let Some(menu) = &mut self.menu {
            if menu.point_at(pointer, self.camera.size) {
                self.open_chosen();
            }
            return;
        }
        self.gesture = Some(match button {
            _ if self.holds(&[KeyCode::LeftShift, KeyCode::RightShift]) => Gesture::Pan,
            MouseButton::Middle => Gesture::Pan,
            MouseButton::Left if self.frame().is_some() => {
                self.open.grabs += 1;
                self.send(Command::Interaction(Interaction::Grab(self.camera.ray(pointer))));
                Gesture::Drag
            }
            _ => Gesture::Orbit,
        });
    }

    pub fn release_button(&mut self) {
        if self.gesture.take() == Some(Gesture::Drag) {
            self.send(Command::Interaction(Interaction::Release));
        }
    }

    pub fn move_pointer(&mut self, pointer: Vec2) {
        let motion = pointer - std::mem::replace(&mut self.pointer, pointer);
        match self.gesture {
            Some(Gesture::Drag) => {
                self.send(Command::Interaction(Interaction::Drag(self.camera.ray(pointer))))
            }
            Some(Gesture::Orbit) => self.camera.orbit(motion),
            Some(Gesture::Pan) => {
                self.is_tracking = false;
                self.camera.pan(motion);
            }
            None => {}
        }
    }

    pub fn turn_wheel(&mut self, notches: f32) {
        match &mut self.menu {
            Some(menu) => menu.shift((-3.0 * notches) as isize),
            None => {
                self.is_tracking = false;
                self.camera.zoom(notches);
            }
        }
    }

    pub(super) fn intent(&self) -> Intent {
        use KeyCode::{A, C, D, Down, Left, LeftShift, Right, RightShift, S, Space, Up, W};
        let axis = |more, less| f32::from(self.holds(more)) - f32::from(self.holds(less));
        Intent {
            forward: axis(&[W, Up], &[S, Down]),
            right: axis(&[D, Right], &[A, Left]),
            handbrake: self.holds(&[Space]),
            run: self.holds(&[LeftShift, RightShift]),
            crouch: self.holds(&[C]),
            yaw: self.camera.yaw,
        }
    }

    fn holds(&self, any_of: &[KeyCode]) -> bool {
        any_of.iter().any(|key| self.keys.contains(key))
    }

    fn set_view(&mut self, view: View) {
        self.is_at_end &= view.paused;
        self.setup.view = view;
        self.send(Command::View(view));
    }

    fn switch(&mut self, place: usize) {
        match AnyWorld::BACKENDS.get(place) {
            Some(&backend) => {
                self.setup.backend = backend;
                self.send(Command::Switch(backend));
            }
            None => self.notify(format!("Built in: {}.", AnyWorld::BACKENDS.join(", "))),
        }
    }

    fn open_chosen(&mut self) {
        if let Some(subject) = self.menu.as_ref().and_then(Menu::chosen) {
            self.menu = None;
            self.open(subject);
        }
    }
}
