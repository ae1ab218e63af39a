//! Vehicles, and room to drive them.

use physics_api::prelude::*;
use physics_api::{Error, WheelCast};

use super::{add_pyramid, ramp};

pub fn car(world: &mut AnyWorld) -> Result<(), Error> {
    add_car(world).and_then(|()| add_course(world))
}

pub fn motorcycle(world: &mut AnyWorld) -> Result<(), Error> {
    let frame = ColliderDef::new(Shape::cuboid(Vec3::new(0.3, 0.45, 1.3))).position(Vec3::Y * 0.6);
    let rider = ColliderDef::new(Shape::capsule(0.2, 0.45)).position(Vec3::new(0.0, 1.2, 0.15));
    let chassis =
        BodyDef::dynamic().colliders([frame, rider]).mass(250.0).center_of_mass(Vec3::Y * 0.6);
    let chassis = world.add_body(chassis)?;
    world.add_vehicle(chassis, VehicleDef::motorcycle(1.45, 0.32, 250.0))?;
    add_course(world)
}

pub fn tank(world: &mut AnyWorld) -> Result<(), Error> {
    let hull = ColliderDef::new(Shape::cuboid(Vec3::new(2.1, 0.9, 4.6))).position(Vec3::Y * 0.95);
    let turret = ColliderDef::new(Shape::cylinder(0.8, 0.5)).position(Vec3::Y * 1.65);
    let chassis = world.add_body(BodyDef::dynamic().colliders([hull, turret]).mass(12e3))?;
    let def = VehicleDef::tracked(3.6, 2.5, 0.35, 12e3).cast(WheelCast::Cylinder);
    world.add_vehicle(chassis, def)?;
    add_course(world)
}

fn add_course(world: &mut AnyWorld) -> Result<(), Error> {
    world.add_body(BodyDef::fixed().collider(ColliderDef::new(basin()?).friction(1.0)))?;
    world.add_body(ramp(Vec3::new(5.0, 1.4, 9.0), Vec3::new(-9.0, 0.0, -22.0))?)?;
    world.add_body(ramp(Vec3::new(5.0, 0.7, 6.0), Vec3::new(18.0, 0.0, -15.0))?)?;
    add_pyramid(world, 6, 0.8, 25.0, Vec3::new(0.0, 0.0, -35.0))?;
    add_pyramid(world, 5, 0.8, 25.0, Vec3::new(-9.0, 0.0, -42.0))?;
    let barrel = BodyDef::dynamic().collider(Shape::cylinder(0.3, 0.9)).mass(15.0);
    for place in 0..7 {
        world.add_body(barrel.clone().position(Vec3::new(7.0, 0.45, -6.0 * place as f32)))?;
    }
    let ball = BodyDef::dynamic().collider(Shape::sphere(1.2)).mass(30.0);
    world.add_body(ball.position(Vec3::new(-6.0, 1.2, -10.0))).map(drop)
}

fn add_car(world: &mut AnyWorld) -> Result<(), Error> {
    let shell = ColliderDef::new(Shape::cuboid(Vec3::new(1.6, 0.5, 4.0))).position(Vec3::Y * 0.6);
    let outline = [(0.75, 0.85, -0.9), (0.75, 0.85, 1.6), (0.6, 1.35, -0.2), (0.6, 1.35, 1.0)];
    let cabin = [-1.0, 1.0].map(|side| outline.map(|(x, y, z)| Vec3::new(side * x, y, z)));
    let chassis = BodyDef::dynamic()
        .collider(shell)
        .collider(Shape::convex_hull(cabin.as_flattened())?)
        .mass(1200.0)
        .center_of_mass(Vec3::Y * 0.5);
    let chassis = world.add_body(chassis)?;
    let def = VehicleDef::car(2.6, 1.8, 0.36).drive(Drive::All).mode(VehicleMode::Arcade);
    world.add_vehicle(chassis, def.anti_roll_bar(0, 1, 15e3)).map(drop)
}

/// Level ground in a ring of hills, which rise to a rim that keeps the car in.
fn basin() -> Result<Shape, Error> {
    const POINTS: usize = 101;
    const WIDTH: f32 = 300.0;
    let coordinate = |place: usize| WIDTH * (place as f32 / (POINTS - 1) as f32 - 0.5);
    let heights = (0..POINTS * POINTS).map(|number| {
        let (x, z) = (coordinate(number % POINTS), coordinate(number / POINTS));
        let beyond = |radius: f32| ((x.hypot(z) - radius) / 30.0).clamp(0.0, 1.0);
        let hills = 2.0 + 2.0 * (0.11 * x).sin() * (0.09 * z).cos();
        hills * beyond(55.0) + 22.0 * beyond(118.0).powi(2)
    });
    Shape::heightfield(POINTS, POINTS, heights.collect::<Vec<_>>(), Vec3::new(WIDTH, 1.0, WIDTH))
}
