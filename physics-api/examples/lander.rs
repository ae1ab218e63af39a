//! Land on a moon, a turn at a time.
//!
//! Arguments, all optional: the empty ship's mass and its fuel in kg, the moon's radius in m, and
//! its gravity in m/s². Each turn is a line of three numbers: the seconds that it lasts, the fuel to
//! burn in kg/s, and the direction of thrust in degrees east of straight up.

use std::error::Error;

use physics_api::prelude::*;
use physics_api::{PointGravity, Thruster};

const EXHAUST_SPEED: f32 = 3000.0;
const MAX_BURN: f32 = 50.0;
const START_HEIGHT: f32 = 1000.0;
const SAFE_SPEED: f32 = 3.0;
const DT: f32 = 1.0 / 60.0;

struct Lander {
    world: AnyWorld,
    ship: BodyId,
    engine: ActionId,
    empty_mass: f32,
    fuel: f32,
}

impl Lander {
    fn on(
        def: WorldDef,
        [empty_mass, fuel, radius, gravity]: [f32; 4],
    ) -> Result<Self, Box<dyn Error>> {
        if !(empty_mass > 0.0 && fuel >= 0.0) {
            return Err("the ship needs a mass, and its fuel cannot be negative".into());
        }
        let mut world = AnyWorld::new(def.gravity(Vec3::ZERO))?;
        // The origin is on the surface, where an `f32` is precise. Near it the moon is flat.
        world.add_body(BodyDef::fixed().collider(Shape::plane()))?;
        let ship = BodyDef::dynamic().collider(Shape::sphere(2.0)).mass(empty_mass + fuel);
        let ship = world.add_body(ship.position(Vec3::Y * (START_HEIGHT + 2.0)))?;
        world.add_action(ship, PointGravity::new(Vec3::NEG_Y * radius, radius, gravity).into())?;
        let engine = world.add_action(ship, Thruster::new(Vec3::ZERO).into())?;
        Ok(Self { world, ship, engine, empty_mass, fuel })
    }

    /// Returns the speed of the landing, if the turn ends in one.
    fn turn(
        &mut self,
        [seconds, burn, degrees]: [f32; 3],
    ) -> Result<Option<f32>, physics_api::Error> {
        self.world
            .body_mut(self.ship)?
            .set_rotation(Quat::from_rotation_z(-degrees.to_radians()))?;
        for _ in 0..(seconds / DT).round() as u32 {
            let burnt = (burn * DT).min(self.fuel);
            let thrust = Vec3::Y * (EXHAUST_SPEED * burnt / DT);
            self.world.set_action(self.engine, Thruster::new(thrust).into())?;
            let mut ship = self.world.body_mut(self.ship)?;
            ship.set_mass(self.empty_mass + self.fuel - 0.5 * burnt)?;
            let speed = ship.linear_velocity().length();
            self.fuel -= burnt;
            self.world.step(DT)?;
            if !self.world.contact_events().is_empty() {
                return Ok(Some(speed));
            }
        }
        Ok(None)
    }
}

fn parse_turn(line: &str) -> Option<[f32; 3]> {
    let numbers: Vec<f32> =
        line.split_whitespace().map(|word| word.parse().ok()).collect::<Option<_>>()?;
    let [seconds, burn, degrees] = numbers.try_into().ok()?;
    let is_sound = (0.0..=600.0).contains(&seconds) && (0.0..=MAX_BURN).contains(&burn);
    (is_sound && degrees.is_finite()).then_some([seconds, burn, degrees])
}

fn play() -> Result<(), Box<dyn Error>> {
    let mut settings = [5000.0, 2000.0, 1_737_400.0, 1.62];
    for (setting, word) in settings.iter_mut().zip(std::env::args().skip(1)) {
        *setting = word.parse().map_err(|_| format!("{word:?} is not a number"))?;
    }
    let (mut lander, mut lines) =
        (Lander::on(WorldDef::default(), settings)?, std::io::stdin().lines());
    loop {
        let ship = lander.world.body(lander.ship)?;
        if !ship.is_enabled() {
            return Err("the ship is lost in space".into());
        }
        let (height, velocity, fuel) =
            (ship.position().y - 2.0, ship.linear_velocity(), lander.fuel);
        println!(
            "Height {height:.0} m, up {:.1} m/s, east {:.1} m/s, fuel {fuel:.0} kg",
            velocity.y, velocity.x
        );
        println!("Seconds (to 600), burn (to {MAX_BURN} kg/s) and degrees from upright?");
        let Some(line) = lines.next().transpose()? else { return Ok(()) };
        let Some(turn) = parse_turn(&line) else {
            println!("That takes three numbers in those ranges, such as: 10 4 0");
            continue;
        };
        if let Some(speed) = lander.turn(turn)? {
            println!(
                "{} at {speed:.1} m/s.",
                if speed <= SAFE_SPEED { "Landed" } else { "Crashed" }
            );
            return Ok(());
        }
    }
}

fn main() {
    if let Err(error) = play() {
        eprintln!("error: {error}");
        std::process::exit(2);
    }
}

#[test]
fn it_follows_the_rocket_equation_and_falls_as_it_should() {
    for backend in AnyWorld::BACKENDS {
        let start = |gravity| {
            Lander::on(WorldDef::default().backend(*backend), [5000.0, 2000.0, 1.7e6, gravity])
                .unwrap()
        };
        let mut lander = start(0.0);
        assert_eq!(lander.turn([40.0, 50.0, 90.0]), Ok(None));
        let velocity = lander.world.body(lander.ship).unwrap().linear_velocity();
        let expected = Vec3::X * EXHAUST_SPEED * (7000.0_f32 / 5000.0).ln();
        assert!(velocity.distance(expected) < 1.0, "{backend}: {velocity}");

        let crash = start(1.62).turn([60.0, 0.0, 0.0]).unwrap().unwrap();
        assert!((crash - (2.0 * 1.62 * START_HEIGHT).sqrt()).abs() < 0.2, "{backend}: {crash}");
    }
}
