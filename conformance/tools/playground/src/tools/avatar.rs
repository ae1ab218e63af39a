//! Driving a vehicle, and walking a character.

use std::f32::consts::TAU;

use physics_api::prelude::*;
use physics_api::{Error, VehicleMut};

/// In m/s.
const WALKING_SPEED: f32 = 3.5;
const RUNNING_SPEED: f32 = 7.0;
const JUMPING_SPEED: f32 = 5.0;
/// Below this speed in m/s, the key that brakes changes between forwards and reverse.
const CREEPING_SPEED: f32 = 1.0;
/// How fast the steering follows the keys, in full locks a second.
const STEERING_RATE: f32 = 3.0;
/// The speed in m/s at which a key gives half of the full lock.
const HALF_LOCK_SPEED: f32 = 14.0;

/// What the held keys ask for.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Intent {
    /// From −1 to 1.
    pub forward: f32,
    /// From −1 to 1.
    pub right: f32,
    pub handbrake: bool,
    pub run: bool,
    pub crouch: bool,
    /// The camera's rotation about Y. A character walks relative to it.
    pub yaw: f32,
}

/// The vehicle or character that the player controls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Avatar {
    Vehicle(VehicleId),
    Character(CharacterId),
}

/// The avatar's pose, and a line about its state.
#[derive(Clone)]
pub struct AvatarStatus {
    pub avatar: Avatar,
    pub pose: Pose,
    pub summary: String,
}

impl Avatar {
    /// The avatar after `current`: each vehicle in turn, then each character, then none.
    pub fn after(current: Option<Self>, world: &AnyWorld) -> Option<Self> {
        let drivers = world.vehicles().map(|vehicle| Self::Vehicle(vehicle.id()));
        let mut all = drivers.chain(world.characters().map(|it| Self::Character(it.id())));
        if let Some(current) = current {
            all.find(|&avatar| avatar == current);
        }
        all.next()
    }

    /// Sets the controls for a step of `dt`.
    pub fn steer(self, world: &mut AnyWorld, intent: Intent, dt: f32) -> Result<(), Error> {
        match self {
            Self::Vehicle(vehicle) => drive(world.vehicle_mut(vehicle)?, intent, dt),
            Self::Character(character) => {
                let way = Vec3::new(intent.right, 0.0, -intent.forward).normalize_or_zero();
                let speed = if intent.run { RUNNING_SPEED } else { WALKING_SPEED };
                let mut character = world.character_mut(character)?;
                character.set_crouch(intent.crouch);
                character.set_walk(Quat::from_rotation_y(intent.yaw) * way * speed)
            }
        }
    }

    pub fn jump(self, world: &mut AnyWorld) -> Result<(), Error> {
        match self {
            Self::Vehicle(_) => Ok(()),
            Self::Character(character) => {
                world.character_mut(character)?.jump(JUMPING_SPEED).map(drop)
            }
        }
    }

    /// Leaves a vehicle parked, and a character standing.
    pub fn leave(self, world: &mut AnyWorld) -> Result<(), Error> {
        match self {
            Self::Vehicle(id) => {
                world.vehicle_mut(id)?.set_controls(Controls::default().brake(1.0))
            }
            Self::Character(id) => world.character_mut(id)?.set_walk(Vec3::ZERO),
        }
    }

    pub fn avatar_status(self, world: &AnyWorld) -> Result<AvatarStatus, Error> {
        let (body, summary) = match self {
            Self::Vehicle(vehicle) => {
                let vehicle = world.vehicle(vehicle)?;
                let gear = match vehicle.gear() {
                    Gear::Reverse => "reverse".to_owned(),
                    Gear::Forward(gear) => format!("gear {gear}"),
                    _ => "neutral".to_owned(),
                };
                let (speed, turns) = (vehicle.speed().abs(), vehicle.engine_speed() / TAU);
                let summary = format!("{:.0} km/h, {gear}, {:.0} rpm", 3.6 * speed, 60.0 * turns);
                (vehicle.chassis(), summary)
            }
            Self::Character(character) => {
                let character = world.character(character)?;
                let stance = match character.ground() {
                    None => "in the air",
                    Some(_) if character.is_crouching() => "crouching",
                    Some(_) => "on the ground",
                };
                (character.body(), format!("{:.1} m/s, {stance}", character.velocity().length()))
            }
        };
        Ok(AvatarStatus { avatar: self, pose: world.body(body)?.pose(), summary })
    }
}

fn drive(mut vehicle: VehicleMut<'_>, intent: Intent, dt: f32) -> Result<(), Error> {
    let speed = vehicle.speed();
    let brakes = intent.forward * speed < -CREEPING_SPEED;
    match vehicle.gear() {
        _ if brakes => {}
        Gear::Forward(_) | Gear::Neutral if intent.forward < 0.0 => {
            vehicle.set_gear(Gear::Reverse)?
        }
        Gear::Reverse | Gear::Neutral if intent.forward > 0.0 => {
            vehicle.set_gear(Gear::Forward(1))?
        }
        _ => {}
    }
    let (pedal, before) = (intent.forward.abs(), vehicle.controls().steering);
    let wanted = intent.right / (1.0 + speed.abs() / HALF_LOCK_SPEED);
    let turn = (wanted - before).clamp(-STEERING_RATE * dt, STEERING_RATE * dt);
    let controls = Controls::default().steering(before + turn).handbrake(intent.handbrake.into());
    vehicle.set_controls(if brakes { controls.brake(pedal) } else { controls.throttle(pedal) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::testing::{DT, grounds};

    fn add_car(world: &mut AnyWorld) -> VehicleId {
        let shell = ColliderDef::new(Shape::cuboid(Vec3::new(1.7, 0.6, 4.0)));
        let chassis = BodyDef::dynamic().collider(shell.position(Vec3::Y * 0.6)).mass(1200.0);
        let chassis = world.add_body(chassis).unwrap();
        world.add_vehicle(chassis, VehicleDef::car(2.6, 1.5, 0.32)).unwrap()
    }

    /// Returns where it ends up.
    fn hold(avatar: Avatar, world: &mut AnyWorld, intent: Intent, steps: usize) -> Vec3 {
        for _ in 0..steps {
            avatar.steer(world, intent, DT).unwrap();
            world.step(DT).unwrap();
        }
        avatar.avatar_status(world).unwrap().pose.position
    }

    #[test]
    fn a_car_turns_right_brakes_and_reverses() {
        for mut world in grounds() {
            let car = add_car(&mut world);
            let (avatar, ahead) =
                (Avatar::Vehicle(car), Intent { forward: 1.0, ..Intent::default() });
            let place = hold(avatar, &mut world, Intent { right: 0.3, ..ahead }, 150);
            assert!(place.z < -3.0 && place.x > 0.3, "{place}");
            let back = Intent { forward: -1.0, ..ahead };
            hold(avatar, &mut world, back, 1);
            assert_eq!(world.vehicle(car).unwrap().controls().brake, 1.0);
            hold(avatar, &mut world, back, 240);
            assert!(world.vehicle(car).unwrap().speed() < -2.0);
        }
    }

    #[test]
    fn a_character_walks_where_the_camera_looks_and_jumps() {
        for mut world in grounds() {
            let def = CharacterDef::capsule(0.3, 1.8).position(Vec3::Y * 0.02);
            let avatar = Avatar::Character(world.add_character(def).unwrap());
            let intent = Intent { forward: 1.0, yaw: TAU / 4.0, ..Intent::default() };
            let place = hold(avatar, &mut world, intent, 60);
            assert!(place.distance(Vec3::NEG_X * WALKING_SPEED) < 0.1, "{place}");
            avatar.jump(&mut world).unwrap();
            assert!(hold(avatar, &mut world, Intent::default(), 30).y > 1.0);
        }
    }

    #[test]
    fn control_passes_to_each_and_then_to_nobody() {
        for mut world in grounds() {
            let walker =
                Avatar::Character(world.add_character(CharacterDef::capsule(0.3, 1.8)).unwrap());
            let driver = Avatar::Vehicle(add_car(&mut world));
            let turns = [None, Some(driver), Some(walker)].map(|it| Avatar::after(it, &world));
            assert_eq!(turns, [Some(driver), Some(walker), None]);
        }
    }
}
