//! The quarry. Its road runs from the origin along −Z.

use physics_api::Error;
use physics_api::prelude::*;
use serde::{Deserialize, Serialize};

pub const SWITCH: Vec3 = Vec3::new(3.0, 0.0, -2.0);
pub const GATE: Vec3 = Vec3::new(0.0, 0.0, -5.0);
pub const GUARD: Vec3 = Vec3::new(-7.0, 0.0, -14.0);
pub const CAR: Vec3 = Vec3::new(0.0, 0.0, -14.0);
pub const CRATES: Vec3 = Vec3::new(0.0, 0.0, -26.0);
const BARRIER: Vec3 = Vec3::new(0.0, 0.7, -36.0);
pub const EXIT: Vec3 = Vec3::new(0.0, 0.0, -48.0);

/// The user data of a crate.
pub const CRATE: u64 = 1;

/// The handles that the game keeps.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Level {
    pub hero: CharacterId,
    pub guard: CharacterId,
    pub switch: BodyId,
    pub gate: JointId,
    pub car: VehicleId,
    /// What holds the barrier.
    pub bolt: JointId,
    pub exit: BodyId,
}

impl Level {
    pub fn build(world: &mut impl World) -> Result<Self, Error> {
        world.add_body(ground()?)?;
        for (x, z) in [(-0.9, -0.45), (0.9, -0.45), (-0.9, 0.45), (0.9, 0.45)] {
            let wood = ColliderDef::new(Shape::cuboid(Vec3::splat(0.8))).density(100.0);
            let place = CRATES + Vec3::new(x, 0.4, z);
            world.add_body(BodyDef::dynamic().collider(wood).position(place).user_data(CRATE))?;
        }
        let person = CharacterDef::capsule(0.3, 1.8);
        Ok(Self {
            hero: world.add_character(person.clone().position(Vec3::Y * 0.05))?,
            guard: world.add_character(person.position(GUARD + Vec3::Y * 0.05))?,
            switch: world.add_body(zone(SWITCH, Vec3::ONE))?,
            gate: add_gate(world)?,
            car: add_car(world)?,
            bolt: add_barrier(world)?,
            exit: world.add_body(zone(EXIT, Vec3::new(12.0, 3.0, 1.0)))?,
        })
    }
}

/// A flat floor between two banks.
fn ground() -> Result<BodyDef, Error> {
    let (rows, across) = (17, [6.0, 2.0, 0.0, 0.0, 0.0, 0.0, 0.0, 2.0, 6.0]);
    let size = Vec3::new(64.0, 1.0, 128.0);
    let field = Shape::heightfield(rows, across.len(), across.repeat(rows), size)?;
    let tarmac = ColliderDef::new(field).material(Material::default().friction(1.0));
    Ok(BodyDef::fixed().collider(tarmac).position(Vec3::new(1.0, 0.0, -30.0)))
}

fn zone(foot: Vec3, size: Vec3) -> BodyDef {
    let sensor = ColliderDef::new(Shape::cuboid(size)).sensor(true);
    BodyDef::fixed().collider(sensor).position(foot + Vec3::Y * size.y / 2.0)
}

/// A gate that swings away from the player, with its motor as a brake.
fn add_gate(world: &mut impl World) -> Result<JointId, Error> {
    let leaf = BodyDef::dynamic().collider(Shape::cuboid(Vec3::new(3.0, 2.2, 0.2))).mass(120.0);
    let leaf = world.add_body(leaf.position(GATE + Vec3::Y * 1.2))?;
    let post = GATE + Vec3::new(-1.5, 1.2, 0.0);
    let hinge = JointDef::hinge(Attachment::World, leaf, post, Vec3::Y);
    world.add_joint(hinge.limits(0.0, 1.6).motor(Motor::velocity(0.0, 20_000.0)))
}

fn add_car(world: &mut impl World) -> Result<VehicleId, Error> {
    let shell = ColliderDef::new(Shape::cuboid(Vec3::new(1.7, 0.6, 4.0))).position(Vec3::Y * 0.6);
    let chassis = world.add_body(BodyDef::dynamic().collider(shell).mass(1200.0).position(CAR))?;
    let def = VehicleDef::car(2.6, 1.5, 0.32).drive(Drive::All).mode(VehicleMode::Arcade);
    let car = world.add_vehicle(chassis, def)?;
    world.vehicle_mut(car)?.set_controls(Controls::default().handbrake(1.0))?;
    Ok(car)
}

fn add_barrier(world: &mut impl World) -> Result<JointId, Error> {
    let pole = BodyDef::dynamic().collider(Shape::cuboid(Vec3::new(8.0, 0.15, 0.15))).mass(30.0);
    let pole = world.add_body(pole.position(BARRIER))?;
    world.add_joint(JointDef::fixed(Attachment::World, pole).break_force(5000.0))
}
