//! The window: it hands events to the interface, and draws what that holds.

mod batch;
mod lines;
mod meshes;
mod overlay;
mod scenery;
mod styles;

use std::panic::{self, AssertUnwindSafe, catch_unwind};
use std::thread;
use std::time::{Duration, Instant};

use miniquad::conf::Conf;
use miniquad::{
    EventHandler, KeyCode, KeyMods, MouseButton, RenderingBackend, ShaderError, window,
};
use physics_api::glam::Vec2;

use self::overlay::Overlay;
use self::scenery::Scenery;
use crate::interface::{Interface, SIZE};
use crate::session::panic_message;

/// What miniquad reports for one notch of the wheel.
const NOTCH: f32 = if cfg!(target_os = "linux") { 1.0 } else { 120.0 };

const MIN_FRAME_TIME: Duration = Duration::from_millis(6);

type Gpu = dyn RenderingBackend;

/// Returns when the window is closed.
pub fn show(interface: impl FnOnce() -> Interface + 'static) -> Result<(), String> {
    let conf = Conf {
        window_title: "Physics playground".to_owned(),
        window_width: SIZE.x as i32,
        window_height: SIZE.y as i32,
        high_dpi: true,
        sample_count: 4,
        icon: None,
        ..Conf::default()
    };
    // Every panic is caught and reported: a session's in the window, and miniquad's below, since
    // that is how miniquad says that there is no display. `RUST_BACKTRACE=full` keeps the usual
    // output.
    if std::env::var_os("RUST_BACKTRACE").is_none_or(|depth| depth != "full") {
        panic::set_hook(Box::new(|_| {}));
    }
    let create = || -> Box<dyn EventHandler> {
        match Window::new(interface()) {
            Ok(window) => Box::new(window),
            Err(error) => panic::resume_unwind(Box::new(error.to_string())),
        }
    };
    catch_unwind(AssertUnwindSafe(|| miniquad::start(conf, create))).map_err(|panic| {
        let cause = panic_message(&*panic);
        format!("the window failed: {cause}\nIt needs a display with OpenGL 3.3.")
    })
}

struct Window {
    gpu: Box<Gpu>,
    scenery: Scenery,
    overlay: Overlay,
    interface: Interface,
    last_update: Instant,
}

impl Window {
    fn new(interface: Interface) -> Result<Self, ShaderError> {
        let mut gpu = window::new_rendering_backend();
        let scenery = Scenery::new(&mut *gpu)?;
        let overlay = Overlay::new(&mut *gpu, window::dpi_scale())?;
        Ok(Self { gpu, scenery, overlay, interface, last_update: Instant::now() })
    }
}

/// Converts pixels to points.
fn points(x: f32, y: f32) -> Vec2 {
    Vec2::new(x, y) / window::dpi_scale()
}

impl EventHandler for Window {
    fn update(&mut self) {
        let ((width, height), now) = (window::screen_size(), Instant::now());
        let elapsed = now - std::mem::replace(&mut self.last_update, now);
        self.interface.update(points(width, height), elapsed.as_secs_f32());
    }

    fn draw(&mut self) {
        let gpu = &mut *self.gpu;
        self.scenery.draw(gpu, &self.interface);
        self.overlay.draw(gpu, &self.interface.paint());
        gpu.commit_frame();
        // Without vsync, drawing would take a whole core from the engine.
        thread::sleep(MIN_FRAME_TIME.saturating_sub(self.last_update.elapsed()));
    }

    fn char_event(&mut self, character: char, modifiers: KeyMods, is_repeat: bool) {
        // AltGr, which types characters, comes as both.
        if modifiers.ctrl == modifiers.alt && !modifiers.logo {
            self.interface.type_character(character, is_repeat);
        }
    }

    fn key_down_event(&mut self, key: KeyCode, modifiers: KeyMods, _is_repeat: bool) {
        match key {
            KeyCode::Q if modifiers.ctrl => window::order_quit(),
            _ => self.interface.press_key(key),
        }
    }

    fn key_up_event(&mut self, key: KeyCode, _modifiers: KeyMods) {
        self.interface.release_key(key);
    }

    fn window_minimized_event(&mut self) {
        self.interface.release_keys();
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.interface.press_button(button, points(x, y));
    }

    fn mouse_button_up_event(&mut self, _button: MouseButton, _x: f32, _y: f32) {
        self.interface.release_button();
    }

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        self.interface.move_pointer(points(x, y));
    }

    fn mouse_wheel_event(&mut self, _sideways: f32, turn: f32) {
        self.interface.turn_wheel(turn / NOTCH);
    }
}
