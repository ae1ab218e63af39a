//! A character, and what it can climb, ride and push.

use physics_api::Error;
use physics_api::prelude::*;

use super::{add_pyramid, block, ramp};

pub fn build(world: &mut AnyWorld) -> Result<(), Error> {
    world.add_body(BodyDef::fixed().collider(Shape::plane()))?;
    world.add_character(CharacterDef::capsule(0.3, 1.8).position(Vec3::Y * 0.02))?;

    // Three ways up to a terrace: stairs, a slope, and one that is too steep.
    world.add_body(block(Vec3::new(10.0, 2.0, 4.0), Vec3::new(0.0, 0.0, -11.0)))?;
    for stair in (1..=8).map(|stair| stair as f32) {
        let foot = Vec3::new(0.0, 0.0, -5.6 - 0.4 * stair);
        world.add_body(block(Vec3::new(2.5, 0.25 * stair, 0.4), foot))?;
    }
    world.add_body(ramp(Vec3::new(2.5, 2.0, 5.0), Vec3::new(-3.5, 0.0, -4.0))?)?;
    world.add_body(ramp(Vec3::new(2.5, 2.0, 1.4), Vec3::new(3.5, 0.0, -7.6))?)?;
    add_pyramid(world, 4, 0.6, 60.0, Vec3::new(0.0, 2.0, -12.0))?;
    add_pyramid(world, 3, 0.6, 60.0, Vec3::new(3.0, 0.0, -3.0))?;

    // A tunnel that is high enough only to crouch in.
    let tunnel = Vec3::new(-8.0, 0.0, -6.0);
    world.add_body(block(Vec3::new(2.2, 0.2, 4.0), tunnel + Vec3::Y * 1.3))?;
    for side in [-1.0, 1.0] {
        world.add_body(block(Vec3::new(0.2, 1.3, 4.0), tunnel + Vec3::X * side))?;
    }

    let turntable = BodyDef::kinematic().collider(Shape::cylinder(2.0, 0.2));
    world.add_body(turntable.position(Vec3::new(8.0, 0.1, -6.0)).angular_velocity(Vec3::Y))?;

    let pivot = Vec3::new(-4.0, 0.4, -1.0);
    let plank = BodyDef::dynamic().collider(Shape::cuboid(Vec3::new(4.0, 0.1, 1.0))).mass(40.0);
    let plank = world.add_body(plank.position(pivot).rotation(Quat::from_rotation_z(-0.17)))?;
    world.add_joint(JointDef::hinge(Attachment::World, plank, pivot, Vec3::Z))?;
    world.add_body(block(Vec3::new(0.15, 0.3, 0.8), pivot.with_y(0.0))).map(drop)
}
