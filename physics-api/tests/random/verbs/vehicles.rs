//! Calls on vehicles.

use physics_api::WheelCast;
use physics_api::prelude::*;

use super::{Outcome, shapes};
use crate::dice::{Dice, EFFORT, SIZE, Span};
use crate::game::Game;

const RATING: Span = 0.0..=1e10;
const ROTOR: Span = 1e-7..=1e7;
const RATIO: Span = 0.01..=1000.0;
const AREA: Span = 0.0..=1e6;

fn retune(wheel: &mut WheelDef, dice: &mut Dice) {
    match dice.below(8) {
        0 => wheel.position = dice.point(1.0),
        1 => wheel.radius = dice.number(0.2..=0.5, SIZE),
        2 => wheel.width = dice.number(0.1..=0.4, SIZE),
        3 => wheel.inertia = dice.number(0.5..=2.0, ROTOR),
        4 => wheel.brake_torque = dice.number(0.0..=3000.0, RATING),
        5 => wheel.suspension.droop = dice.number(0.05..=0.5, SIZE),
        6 => wheel.suspension.spring.stiffness = dice.number(20.0..=200.0, EFFORT),
        _ => wheel.tyre.grip = dice.number(0.2..=2.0, 0.0..=100.0),
    }
}

fn def(dice: &mut Dice, mass: f32) -> VehicleDef {
    let mut def = VehicleDef::car(dice.plain(1.0..=3.0), dice.plain(1.0..=2.0), 0.35)
        .sized_for(mass.clamp(1.0, 1e4))
        .drive(dice.choose(&[Drive::Front, Drive::Rear, Drive::All]))
        .each_wheel(|wheel| retune(wheel, dice));
    def.mode = dice.choose(&[VehicleMode::Simulation, VehicleMode::Arcade]);
    def.cast = dice.choose(&[WheelCast::Ray, WheelCast::Cylinder]);
    def.filter = dice.maybe(8, shapes::filter).unwrap_or_default();
    def.gearbox.automatic = !dice.one_in(4);
    match dice.below(12) {
        0 => def.axes = dice.rotation(),
        1 => def.engine.inertia = dice.number(0.1..=1.0, ROTOR),
        2 => def.engine.torque_curve = vec![(100.0, dice.number(0.0..=mass.min(300.0), RATING))],
        3 => def.gearbox.forward = vec![dice.number(0.5..=4.0, RATIO)],
        4 => def.gearbox.final_drive = dice.number(2.0..=5.0, RATIO),
        5 => def.drag_area = dice.number(0.0..=1.0, AREA),
        6 => def.downforce_area = dice.number(0.0..=1.0, AREA),
        7 => def.center_locking_torque = dice.number(0.0..=500.0, EFFORT),
        8 => def.differentials.clear(),
        9 => def = def.wheel(WheelDef::new(dice.point(1.0), 0.3)),
        10 => {
            let wheel = dice.below(5);
            dice.forbid(wheel == 4);
            def = def.anti_roll_bar(0, wheel, dice.number(0.0..=mass.min(1e4), RATING));
        }
        _ => def.max_steering = dice.number(0.0..=1.5, 0.0..=1.5),
    }
    def
}

pub fn add(game: &mut Game, dice: &mut Dice) -> Outcome {
    let chassis = game.books.bodies.pick(dice);
    let body = game.world.body(chassis).ok();
    dice.forbid(body.is_some_and(|body| body.kind() != BodyKind::Dynamic));
    let def = def(dice, body.map_or(1000.0, |body| body.mass()));
    game.world.add_vehicle(chassis, def).map(|vehicle| game.books.vehicles.add(vehicle, [chassis]))
}

pub fn remove(game: &mut Game, dice: &mut Dice) -> Outcome {
    let vehicle = game.books.vehicles.pick(dice);
    game.world.remove_vehicle(vehicle).map(|()| _ = game.books.vehicles.remove(vehicle))
}

pub fn control(game: &mut Game, dice: &mut Dice) -> Outcome {
    let vehicle = game.books.vehicles.pick(dice);
    let chassis = game.world.body(game.world.vehicle(vehicle)?.chassis())?;
    let (kind, mass) = (chassis.kind(), chassis.mass());
    let mut vehicle = game.world.vehicle_mut(vehicle)?;
    match dice.below(6) {
        0 => {
            dice.forbid(kind != BodyKind::Dynamic);
            vehicle.set_def(def(dice, mass))
        }
        1 => {
            let number = dice.below(8);
            let gear = dice.choose(&[Gear::Reverse, Gear::Neutral, Gear::Forward(number as u8)]);
            let exists = (1..=vehicle.def().gearbox.forward.len()).contains(&number);
            dice.forbid(matches!(gear, Gear::Forward(_)) && !exists);
            vehicle.set_gear(gear).map(|()| assert_eq!(vehicle.gear(), gear))
        }
        2 => {
            let wheel = dice.below(6);
            dice.forbid(wheel >= vehicle.def().wheels.len());
            vehicle.wheel(wheel).map(drop)
        }
        _ => {
            let mut controls = Controls::default().steering(dice.signed(1.0, 1.0));
            [controls.throttle, controls.brake, controls.handbrake, controls.clutch] =
                [1, 3, 6, 6].map(|one_in| dice.maybe(one_in, Dice::share).unwrap_or(0.0));
            vehicle.set_controls(controls).map(|()| assert_eq!(vehicle.controls(), controls))
        }
    }
}
