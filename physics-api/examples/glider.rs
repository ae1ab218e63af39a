//! A glider of three wings finds its own speed and slope.

use physics_api::prelude::*;
use physics_api::{Error, Wing};

const MASS: f32 = 300.0;
const AREA: f32 = 14.0;
/// How far the wing is tilted up against the tail, in radians.
const TRIM: f32 = 0.12;

/// Returns its velocity after five minutes.
fn glide(def: WorldDef) -> Result<Vec3, Error> {
    let mut world = AnyWorld::new(def)?;
    let glider = BodyDef::dynamic().mass(MASS).inertia(Vec3::new(600.0, 2400.0, 1800.0));
    let glider =
        world.add_body(glider.position(Vec3::Y * 1000.0).linear_velocity(Vec3::NEG_Z * 25.0))?;
    // The tail turns itself into the wind, which holds the wing at its angle of attack.
    let wing = Wing::new(AREA, Vec3::ZERO).pitched(TRIM);
    let tail = Wing::new(2.0, Vec3::Z * 4.0);
    let fin = Wing::new(1.0, Vec3::Z * 4.0).up(Vec3::X);
    for surface in [wing, tail, fin] {
        world.add_action(glider, surface.into())?;
    }
    for _ in 0..300 * 60 {
        world.step(1.0 / 60.0)?;
    }
    Ok(world.body(glider)?.linear_velocity())
}

fn main() -> Result<(), Error> {
    let velocity = glide(WorldDef::default())?;
    println!(
        "It flies at {:.1} m/s, {:.1} m for each that it sinks",
        velocity.length(),
        velocity.z / velocity.y
    );
    Ok(())
}

#[test]
fn its_lift_carries_it_and_its_drag_sets_its_slope() {
    let lift = 5.0 * TRIM;
    let speed = (2.0 * MASS * 9.81 / (1.225 * AREA * lift)).sqrt();
    let ratio = lift / (0.015 * (AREA + 3.0) / AREA + 0.04 * lift * lift);
    for backend in AnyWorld::BACKENDS {
        let velocity = glide(WorldDef::default().backend(*backend)).unwrap();
        assert!((velocity.length() / speed - 1.0).abs() < 0.02, "{backend}: {velocity}");
        assert!((velocity.z / velocity.y / ratio - 1.0).abs() < 0.05, "{backend}: {velocity}");
    }
}
