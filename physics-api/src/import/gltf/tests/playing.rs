//! How imported joints and triggers behave in a world.

use super::joints::{hanging, lock};
use super::*;
use crate::{AnyWorld, Body, SensorEventKind, World, WorldDef};

const DT: f32 = 1.0 / 60.0;

/// How far a box of 2 kg comes to hang below its start on a vertical slider, and under what gravity.
fn sag(limits: &[Value], drives: &[Value]) -> (f32, f32) {
    let slider = [lock("linearAxes", &[0, 2]), lock("angularAxes", &[0, 1, 2])];
    let limits = [&slider, limits].concat();
    let mut document = hanging(json!({"limits": limits, "drives": drives}));
    resources(&mut document["nodes"][2])["motion"]["mass"] = json!(2);
    let mut world = AnyWorld::new(WorldDef::default()).unwrap();
    let hanger = read(&document).add_to(&mut world).unwrap().bodies[1].1;
    (0..300).for_each(|_| world.step(DT).unwrap());
    (-1.0 - world.body(hanger).unwrap().position().y, -world.gravity().y)
}

#[test]
fn a_soft_limit_gives_by_the_weight_over_its_stiffness() {
    let limit = json!({"linearAxes": [1], "min": -0.5, "max": 0, "stiffness": 100, "damping": 20});
    let (found, gravity) = sag(&[limit], &[]);
    assert!((found - (0.5 + 2.0 * gravity / 100.0)).abs() < 0.005, "{found}");
}

#[test]
fn the_spring_of_an_inverted_limit_pulls_to_zero() {
    let limit = json!({"linearAxes": [1], "min": 1, "max": -1, "stiffness": 100, "damping": 20});
    let (found, gravity) = sag(&[limit], &[]);
    assert!((found - 2.0 * gravity / 100.0).abs() < 0.005, "{found}");
}

#[test]
fn only_a_drive_by_force_feels_the_mass() {
    for (mode, mass) in [("force", 2.0), ("acceleration", 1.0)] {
        let drive = json!({"type": "linear", "mode": mode, "axis": 1, "positionTarget": -1,
                           "stiffness": 100, "velocityTarget": 0, "damping": 20});
        let (found, gravity) = sag(&[], &[drive]);
        assert!((found - (1.0 + mass * gravity / 100.0)).abs() < 0.005, "{mode}: {found}");
    }
}

#[test]
fn a_mirrored_and_stretched_trigger_senses_over_its_height() {
    let trigger = json!({"trigger": {"geometry": {"shape": BOX}}});
    let sinking = json!({"linearVelocity": [0, -1, 0], "gravityFactor": 0});
    let scene = read(&document([
        node(json!({"scale": [1, -3, 2]}), trigger),
        moving(json!({"translation": [0, 3, 0]}), sinking),
    ]));
    let mut world = AnyWorld::new(WorldDef::default()).unwrap();
    scene.add_to(&mut world).unwrap();
    let mut events = Vec::new();
    for step in 1..=360_u16 {
        world.step(DT).unwrap();
        let tenths = (10.0 * DT * f32::from(step)).round();
        events.extend(world.sensor_events().iter().map(|event| (event.kind, tenths / 10.0)));
    }
    // They overlap while their centres are within 1.5 + 0.5 m.
    assert_eq!(events, [(SensorEventKind::Entered, 1.0), (SensorEventKind::Left, 5.0)]);
}
