//! Calls on vehicles.

use physics_api::WheelCast;
use physics_api::prelude::*;

use super::{Outcome, shapes};
use crate::game::Game;
use crate::rng::{CallRng, FORCE, SIZE, Span};

const RATING: Span = 0.0..=1e10;
const ROTOR: Span = 1e-7..=1e7;
const RATIO: Span = 0.01..=1000.0;
const AREA: Span = 0.0..=1e6;

fn retune(wheel: &mut WheelDef, rng: &mut CallRng) {
    match rng.below(8) {
        0 => wheel.position = rng.offset(1.0),
        1 => wheel.radius = rng.number(0.2..=0.5, SIZE),
        2 => wheel.width = rng.number(0.1..=0.4, SIZE),
        3 => wheel.inertia = rng.number(0.5..=2.0, ROTOR),
        4 => wheel.brake_torque = rng.number(0.0..=3000.0, RATING),
        5 => wheel.suspension.droop = rng.number(0.05..=0.5, SIZE),
        6 => wheel.suspension.spring.stiffness = rng.number(20.0..=200.0, FORCE),
        _ => wheel.tyre.grip = rng.number(0.2..=2.0, 0.0..=100.0),
    }
}

fn def(rng: &mut CallRng, mass: f32) -> VehicleDef {
    match rng.below(10) {
        0 => return VehicleDef::motorcycle(rng.plain(1.0..=2.0), 0.3, mass.clamp(1.0, 1e4)),
        1 => return VehicleDef::tracked(rng.plain(1.0..=4.0), 2.0, 0.3, mass.clamp(1.0, 1e4)),
        _ => {}
    }
    let mut def = VehicleDef::car(rng.plain(1.0..=3.0), rng.plain(1.0..=2.0), 0.35)
        .sized_for(mass.clamp(1.0, 1e4))
        .drive(rng.choose(&[Drive::Front, Drive::Rear, Drive::All]))
        .each_wheel(|wheel| retune(wheel, rng));
    def.mode = rng.choose(&[VehicleMode::Simulation, VehicleMode::Arcade]);
    def.cast = rng.choose(&[WheelCast::Ray, WheelCast::Cylinder]);
    def.filter = rng.maybe(8, shapes::filter).unwrap_or_default();
    def.gearbox.automatic = !rng.one_in(4);
    match rng.below(13) {
        11 => def.max_lean = Some(rng.number(0.0..=1.0, 0.0..=1.5)),
        0 => def.axes = rng.rotation(),
        1 => def.engine.inertia = rng.number(0.1..=1.0, ROTOR),
        2 => def.engine.torque_curve = vec![(100.0, rng.number(0.0..=mass.min(300.0), RATING))],
        3 => def.gearbox.forward = vec![rng.number(0.5..=4.0, RATIO)],
        4 => def.gearbox.final_drive = rng.number(2.0..=5.0, RATIO),
        5 => def.drag_area = rng.number(0.0..=1.0, AREA),
        6 => def.downforce_area = rng.number(0.0..=1.0, AREA),
        7 => def.center_locking_torque = rng.number(0.0..=500.0, FORCE),
        8 => def.differentials.clear(),
        9 => def = def.wheel(WheelDef::new(rng.offset(1.0), 0.3)),
        10 => {
            let wheel = rng.below(5);
            rng.expect_invalid_if(wheel == 4);
            def = def.anti_roll_bar(0, wheel, rng.number(0.0..=mass.min(1e4), RATING));
        }
        _ => def.max_steering = rng.number(0.0..=1.5, 0.0..=1.5),
    }
    def
}

pub fn add(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let chassis = game.model.bodies.pick(rng);
    let body = game.world.body(chassis).ok();
    rng.expect_invalid_if(body.is_some_and(|body| body.kind() != BodyKind::Dynamic));
    let def = def(rng, body.map_or(1000.0, |body| body.mass()));
    game.world.add_vehicle(chassis, def).map(|vehicle| game.model.vehicles.add(vehicle, [chassis]))
}

pub fn remove(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let vehicle = game.model.vehicles.pick(rng);
    game.world.remove_vehicle(vehicle).map(|()| _ = game.model.vehicles.remove(vehicle))
}

pub fn control(game: &mut Game, rng: &mut CallRng) -> Outcome {
    let vehicle = game.model.vehicles.pick(rng);
    let chassis = game.world.body(game.world.vehicle(vehicle)?.chassis())?;
    let (kind, mass) = (chassis.kind(), chassis.mass());
    let mut vehicle = game.world.vehicle_mut(vehicle)?;
    match rng.below(7) {
        3 => vehicle.reset(Pose::new(rng.point(2.0), rng.rotation())),
        0 => {
            rng.expect_invalid_if(kind != BodyKind::Dynamic);
            vehicle.set_def(def(rng, mass))
        }
        1 => {
            let number = rng.below(8);
            let gear = rng.choose(&[Gear::Reverse, Gear::Neutral, Gear::Forward(number as u8)]);
            let exists = (1..=vehicle.def().gearbox.forward.len()).contains(&number);
            rng.expect_invalid_if(matches!(gear, Gear::Forward(_)) && !exists);
            vehicle.set_gear(gear).map(|()| assert_eq!(vehicle.gear(), gear))
        }
        2 => {
            let wheel = rng.below(6);
            rng.expect_invalid_if(wheel >= vehicle.def().wheels.len());
            vehicle.wheel(wheel).map(drop)
        }
        _ => {
            let mut controls = Controls::default().steering(rng.signed(1.0, 1.0));
            [controls.throttle, controls.brake, controls.handbrake, controls.clutch] =
                [1, 3, 6, 6].map(|one_in| rng.maybe(one_in, CallRng::fraction).unwrap_or(0.0));
            vehicle.set_controls(controls).map(|()| assert_eq!(vehicle.controls(), controls))
        }
    }
}
