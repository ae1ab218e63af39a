//! A lap of a hilly track, by a simple driver, in both vehicle modes.

use std::f32::consts::TAU;

use physics_api::Error;
use physics_api::prelude::*;

/// The track is a circle of this radius, in m.
const RADIUS: f32 = 60.0;
const DT: f32 = 1.0 / 60.0;

fn hills() -> Result<BodyDef, Error> {
    let height = |point: u16| {
        let [x, z] = [point % 81, point / 81].map(|place| 2.0 * f32::from(place) - 80.0);
        2.0 * (0.07 * x).cos() * (0.08 * z).sin()
    };
    let heights = Vec::from_iter((0..81 * 81).map(height));
    let shape = Shape::heightfield(81, 81, heights, Vec3::new(160.0, 1.0, 160.0))?;
    Ok(BodyDef::fixed().collider(ColliderDef::new(shape).friction(1.0)))
}

/// Returns the lap's time, and the farthest that the car strayed from the middle of the track.
fn lap(def: WorldDef, mode: VehicleMode) -> Result<(f32, f32), Error> {
    let mut world = AnyWorld::new(def)?;
    world.add_body(hills()?)?;
    let shell = ColliderDef::new(Shape::cuboid(Vec3::new(1.7, 0.6, 4.0))).position(Vec3::Y * 0.6);
    let chassis = BodyDef::dynamic().collider(shell).mass(1200.0);
    let chassis = world.add_body(chassis.position(Vec3::new(RADIUS, 0.3, 0.0)))?;
    let car = VehicleDef::car(2.6, 1.5, 0.32).drive(Drive::All).anti_roll_bar(0, 1, 15e3);
    let car = world.add_vehicle(chassis, car.mode(mode))?;
    let pace = if mode == VehicleMode::Arcade { 22.0 } else { 17.0 };

    let (mut time, mut round, mut stray) = (0.0, 0.0, 0.0_f32);
    while round < TAU && time < 120.0 {
        let body = world.body(chassis)?;
        let position = body.position().with_y(0.0);
        let aim = Quat::from_rotation_y(0.2) * position.normalize() * RADIUS - position;
        let aim = body.rotation().inverse() * aim;
        round += position.cross(body.linear_velocity()).y / position.length_squared() * DT;
        stray = stray.max((position.length() - RADIUS).abs());

        let lag = 0.5 * (pace - world.vehicle(car)?.speed());
        let pedals =
            Controls::default().throttle(lag.clamp(0.0, 1.0)).brake((-lag).clamp(0.0, 0.3));
        world
            .vehicle_mut(car)?
            .set_controls(pedals.steering(aim.x.atan2(-aim.z).clamp(-1.0, 1.0)))?;
        world.step(DT)?;
        time += DT;
    }
    Ok((time, stray))
}

fn main() -> Result<(), Error> {
    for mode in [VehicleMode::Simulation, VehicleMode::Arcade] {
        let (time, stray) = lap(WorldDef::default(), mode)?;
        println!("{mode:?}: {time:.2} s, at most {stray:.1} m off the line");
    }
    Ok(())
}

#[test]
fn both_modes_get_round_on_the_track() {
    for backend in AnyWorld::BACKENDS {
        for (mode, pace) in [(VehicleMode::Simulation, 17.0), (VehicleMode::Arcade, 22.0)] {
            let (time, stray) = lap(WorldDef::default().backend(*backend), mode).unwrap();
            // Getting up to speed costs a few seconds.
            let lost = time - TAU * RADIUS / pace;
            assert!(
                (0.0..6.0).contains(&lost) && stray < 4.0,
                "{backend}, {mode:?}: {time} s, {stray} m"
            );
        }
    }
}
