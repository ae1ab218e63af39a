//! Keys and the mouse, through to the world and back to the panels.

use miniquad::MouseButton;

use super::*;
use crate::session::View;
use crate::session::tests::{eventually, setup};

fn opened(name: &str, view: View) -> Interface {
    let catalogue = Catalogue::new();
    let subject = catalogue.resolve(name.as_ref()).unwrap();
    let mut interface = Interface::new(catalogue, subject, setup(view));
    interface.until(|it| it.frame().is_some());
    interface
}

fn paused() -> View {
    View { paused: true, ..View::default() }
}

impl Interface {
    #[track_caller]
    fn until(&mut self, done: impl Fn(&Self) -> bool) {
        eventually(|| {
            self.update(SIZE, 0.001);
            done(self).then_some(())
        });
    }

    fn type_text(&mut self, text: &str) {
        text.chars().for_each(|character| self.type_character(character, false));
    }

    fn shows(&self, wanted: &str) -> bool {
        let has = |primitive: &Primitive| matches!(primitive, Primitive::Text { text, .. } if text.contains(wanted));
        self.paint().primitives.iter().any(has)
    }
}

#[test]
fn typing_in_the_menu_gives_no_commands_and_opens_what_is_found() {
    let mut interface = opened("demo/yard", paused());
    interface.type_text("ozzzzz");
    interface.press_key(KeyCode::Enter);
    assert!(interface.shows("0 found"));
    (0..5).for_each(|_| interface.press_key(KeyCode::Backspace));
    interface.type_text("demo/char");
    interface.press_key(KeyCode::Enter);
    interface.until(|it| it.shows("Space jump"));
    assert!(interface.shows("demo/character") && interface.shows("paused"));
}

#[test]
fn a_click_opens_the_row_under_it() {
    let mut interface = opened("demo/yard", paused());
    interface.type_text("o");
    let row = interface.paint().primitives.into_iter().find_map(|primitive| match primitive {
        Primitive::Text { corner, text, .. } if text.starts_with("demo/car") => Some(corner),
        _ => None,
    });
    interface.press_button(MouseButton::Left, row.unwrap() + 0.5 * CELL);
    assert_eq!(interface.open.subject.name(), "demo/car");
}

#[test]
fn a_held_key_drives_the_car_and_the_camera_follows() {
    let mut interface = opened("demo/car", View { speed: 8.0, ..View::default() });
    interface.press_key(KeyCode::W);
    interface.until(|it| it.camera.target.z < -10.0);
    assert!(interface.shows("km/h"));
    interface.press_key(KeyCode::Tab);
    interface.until(|it| !it.shows("km/h"));
}

#[test]
fn a_press_holds_a_body_and_beside_any_it_orbits() {
    let mut interface = opened("flight/projectile", paused());
    interface.press_button(MouseButton::Left, 0.5 * SIZE);
    interface.until(|it| it.state().contains("holding"));
    let yaw = interface.camera.yaw;
    interface.move_pointer(0.6 * SIZE);
    assert_eq!(interface.camera.yaw, yaw);

    interface.press_button(MouseButton::Left, Vec2::ZERO);
    interface.until(|it| it.gesture == Some(Gesture::Orbit));
    interface.move_pointer(0.1 * SIZE);
    assert!(interface.camera.yaw < yaw);

    interface.type_text("++++++p");
    interface.until(|it| it.shows("proves nothing"));
}

#[test]
fn a_scenario_ends_paused_with_its_checks_and_restarts_running() {
    let mut interface = opened("flight/projectile", View { speed: 64.0, ..View::default() });
    interface.until(|it| it.shows("expected 4.905"));
    assert!(interface.shows("pass") && interface.shows("paused"));
    interface.type_text("r");
    assert!(!interface.setup.view.paused && !interface.shows("expected"));
}

#[test]
fn the_stages_of_a_step_are_shown_on_request() {
    let mut interface = opened("demo/car", paused());
    interface.type_text("tn");
    interface.until(|it| it.frame().is_some_and(|frame| frame.steps == 1));
    let (stage, _) = interface.frame().unwrap().times.stages[0];
    assert!(interface.shows(stage));
    interface.type_text("tn");
    interface.until(|it| it.frame().is_some_and(|frame| frame.times.stages.is_empty()));
}

#[test]
fn a_window_of_no_size_can_still_be_painted() {
    let mut interface = opened("flight/projectile", View { speed: 64.0, ..View::default() });
    interface.until(|it| it.open.verdict.is_some());
    interface.update(Vec2::ZERO, 0.0);
    assert!(interface.shows("pass"));
    interface.type_text("o");
    assert!(interface.shows("found"));
}
