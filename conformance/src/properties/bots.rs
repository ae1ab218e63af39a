//! Characters and vehicles that follow a script, and what is measured of them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use physics_api::Error;
use physics_api::backend::collide::collide;
use physics_api::prelude::*;

use super::invariants::greatest;
use super::scene::placed;
use super::{Property, SceneDef, Verdict};
use crate::Engine;

/// A character that is in the air and rises or sinks more slowly than this hangs there, in m/s.
const HANGING_SPEED: f32 = 0.05;
/// A prop may be this much faster than a hit explains, in m/s.
const SPARE_SPEED: f32 = 2.0;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Bot {
    pub kind: BotKind,
    pub orders: Vec<Order>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum BotKind {
    Character(CharacterDef),
    Vehicle(Box<(BodyDef, VehicleDef)>),
}

/// What a bot does from a time on. A character takes `walk` and `jump`, and a vehicle the rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Order {
    pub time: f32,
    pub walk: Vec3,
    pub jump: Option<f32>,
    pub controls: Controls,
    pub gear: Gear,
}

impl Bot {
    /// Adds it with the velocity that the ground has at each place.
    pub fn add(&self, world: &mut AnyWorld, ground: impl Fn(Vec3) -> Vec3) -> Result<(), Error> {
        match &self.kind {
            BotKind::Character(def) => {
                let id = world.add_character(def.clone())?;
                world.character_mut(id)?.launch(ground(def.position))
            }
            BotKind::Vehicle(parts) => {
                let chassis = world.add_body(parts.0.clone())?;
                world.add_vehicle(chassis, parts.1.clone())?;
                world.body_mut(chassis)?.set_linear_velocity(ground(parts.0.position))
            }
        }
    }
}

/// Gives the orders that fall due in the step of `dt` from `time`.
pub(super) fn command(bots: &[Bot], world: &mut AnyWorld, time: f32, dt: f32) -> Result<(), Error> {
    let mut characters = Vec::from_iter(world.characters().map(|it| it.id())).into_iter();
    let mut vehicles = Vec::from_iter(world.vehicles().map(|it| it.id())).into_iter();
    for bot in bots {
        let order = bot.orders.iter().find(|order| (time..time + dt).contains(&order.time));
        if let BotKind::Character(_) = bot.kind {
            let Some((id, order)) = characters.next().zip(order) else { continue };
            let mut character = world.character_mut(id)?;
            character.set_walk(order.walk)?;
            order.jump.map(|speed| character.jump(speed)).transpose()?;
        } else if let Some((id, order)) = vehicles.next().zip(order) {
            let mut vehicle = world.vehicle_mut(id)?;
            vehicle.set_controls(order.controls)?;
            vehicle.set_gear(order.gear)?;
        }
    }
    Ok(())
}

/// What each step of a level showed.
pub(super) struct Roaming(Vec<Reading>);

#[derive(Clone, Copy, Default)]
struct Reading {
    time: f32,
    /// How far a bot is in the ground or beyond the walls, in m.
    depth: f32,
    /// For how long a character has hung in the air, in s.
    hanging: f32,
    /// The speed of the fastest prop, over that which the bots and a fall can explain.
    fling: f32,
}

impl Roaming {
    /// It is `None` if the engine lacks an ability. One that fails breaks every property.
    pub fn record(scene: &SceneDef, engine: &Engine) -> Option<Self> {
        let mut readings = Vec::new();
        match catch_unwind(AssertUnwindSafe(|| run(scene, engine, &mut readings))) {
            Ok(Ok(())) => {}
            Ok(Err(Error::Unsupported { .. })) => return None,
            _ => {
                let (time, worst) = (readings.last().map_or(0.0, |it| it.time), f32::MAX);
                readings.push(Reading { time, depth: worst, hanging: worst, fling: worst });
            }
        }
        Some(Self(readings))
    }

    pub fn judge(&self, property: Property) -> Option<Verdict> {
        let measure: fn(&Reading) -> f32 = match property {
            Property::BotsStayOut => |it| it.depth,
            Property::BotsGetFree => |it| it.hanging,
            Property::BotsFlingNothing => |it| it.fling,
            _ => return None,
        };
        Some(greatest(property, self.0.iter().map(|it| (it.time, measure(it)))))
    }
}

fn run(scene: &SceneDef, engine: &Engine, readings: &mut Vec<Reading>) -> Result<(), Error> {
    let mut world = scene.build(engine)?;
    let ground = world.bodies().last().expect("a scene has its ground").id();
    let (mut time, mut bot_speed) = (0.0, 0.0_f32);
    let mut hanging = vec![0.0_f32; scene.bots.len()];
    for dt in scene.steps() {
        scene.step(&mut world, time, dt)?;
        time += dt;
        let ground = world.body(ground)?;
        let relative =
            |body: &dyn Body| body.linear_velocity() - ground.velocity_at(body.center_of_mass());
        let mut reading = Reading { time, ..Reading::default() };
        for (character, hanging) in world.characters().zip(&mut hanging) {
            let body = world.body(character.body())?;
            let hangs = character.ground().is_none() && relative(&body).y.abs() < HANGING_SPEED;
            *hanging = if hangs { *hanging + dt } else { 0.0 };
            reading.hanging = reading.hanging.max(*hanging);
            reading.depth = reading.depth.max(depth_in_ground(scene, &character, ground.pose()));
            bot_speed = bot_speed.max(character.walk().length() + character.knockback().length());
        }
        for vehicle in world.vehicles() {
            let rims = vehicle
                .wheels()
                .zip(&vehicle.def().wheels)
                .map(|(it, def)| it.spin.abs() * def.radius);
            bot_speed = rims
                .fold(bot_speed.max(relative(&world.body(vehicle.chassis())?).length()), f32::max);
        }
        for (place, body) in world.bodies().take(scene.bodies.len() + scene.bots.len()).enumerate()
        {
            let center = ground.pose().inverse_transform_point(body.center_of_mass());
            if let Some(prop) = scene.bodies.get(place) {
                let fall = 2.0 * scene.gravity * (prop.position.y - center.y).max(0.0);
                let most = 2.0 * bot_speed + SPARE_SPEED + fall.sqrt();
                reading.fling = reading.fling.max(relative(&body).length() / most);
            } else if let Some(room) = &scene.ground.room {
                let outside = center.distance(center.clamp(room.inside.min, room.inside.max));
                reading.depth = reading.depth.max(outside);
            }
        }
        readings.push(reading);
    }
    Ok(())
}

fn depth_in_ground(scene: &SceneDef, character: &dyn Character, ground: Pose) -> f32 {
    let pose = character.pose().relative_to(&ground);
    let parts = character.def().colliders.iter().map(|part| placed(pose, part));
    let depths = parts.flat_map(|part| {
        let pieces = scene.ground.colliders().map(|piece| placed(Pose::IDENTITY, piece));
        let near = pieces.filter(move |piece| piece.bounds().overlaps(&part.bounds()));
        near.map(move |piece| -collide(&piece, &part, 0.0).separation)
    });
    depths.fold(0.0, f32::max)
}
