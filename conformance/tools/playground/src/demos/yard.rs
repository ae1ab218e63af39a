//! Things to knock over.

use physics_api::Error;
use physics_api::prelude::*;

use super::{add_pyramid, block, ramp};

pub fn build(world: &mut AnyWorld) -> Result<(), Error> {
    world.add_body(BodyDef::fixed().collider(Shape::plane()))?;
    add_pyramid(world, 7, 0.7, 300.0, Vec3::new(0.0, 0.0, -2.0))?;
    add_wrecking_ball(world, Vec3::new(4.5, 6.0, -2.0))?;
    add_cradle(world, Vec3::new(-5.5, 3.0, -1.0))?;
    add_solids(world, Vec3::new(-1.0, 0.0, 2.0))?;
    add_dominoes(world, Vec3::new(-4.5, 0.0, 4.5))?;

    world.add_body(ramp(Vec3::new(2.6, 1.6, 3.0), Vec3::new(5.0, 0.0, 3.5))?)?;
    let skeleton = Skeleton::humanoid(1.8, 75.0);
    for x in [4.4, 5.6] {
        let leaning = Quat::from_rotation_x(-0.8);
        Ragdoll::new(world, &skeleton, Pose::new(Vec3::new(x, 1.6, 2.4), leaning))?;
    }

    let zone = ColliderDef::new(Shape::cuboid(Vec3::new(2.6, 1.2, 2.0))).sensor(true);
    world.add_body(BodyDef::fixed().collider(zone).position(Vec3::new(5.0, 0.61, 4.6)))?;
    Ok(())
}

/// A ball on a chain that hangs from a gallows at `hook`.
fn add_wrecking_ball(world: &mut AnyWorld, hook: Vec3) -> Result<(), Error> {
    const LINKS: usize = 8;
    const LINK_LENGTH: f32 = 0.5;
    world.add_body(block(Vec3::new(0.3, hook.y, 0.3), hook.with_y(0.0) + Vec3::X * 2.5))?;
    world.add_body(block(Vec3::new(3.0, 0.3, 0.3), hook + Vec3::X * 1.15))?;
    let below = |links: f32| hook - Vec3::Y * LINK_LENGTH * links;
    let mut holder = Attachment::World;
    for place in (0..LINKS).map(|place| place as f32) {
        let link = BodyDef::dynamic().collider(Shape::capsule(0.07, LINK_LENGTH - 0.14));
        let link = world.add_body(link.mass(20.0).position(below(place + 0.5)))?;
        world.add_joint(JointDef::ball(holder, link, below(place)))?;
        holder = link.into();
    }
    let end = below(LINKS as f32);
    let ball = BodyDef::dynamic().collider(Shape::sphere(0.6)).mass(400.0);
    let ball = world.add_body(ball.position(end - Vec3::Y * 0.6))?;
    world.add_joint(JointDef::ball(holder, ball, end)).map(drop)
}

/// Newton's, with the middle of its bar at `top` and one ball drawn back.
fn add_cradle(world: &mut AnyWorld, top: Vec3) -> Result<(), Error> {
    world.add_body(block(Vec3::new(0.15, 0.15, 3.0), top))?;
    world.add_body(block(Vec3::new(1.0, 0.15, 0.15), top - Vec3::X * 0.5))?;
    world.add_body(block(Vec3::new(0.15, top.y, 0.15), top.with_y(0.0) - Vec3::X * 0.925))?;
    let steel = ColliderDef::new(Shape::sphere(0.25)).restitution(1.0).friction(0.0);
    for place in -2..=2 {
        let pivot = top + Vec3::Z * 0.502 * place as f32;
        let swing = Quat::from_rotation_x(if place == 2 { -0.7 } else { 0.0 });
        let center = pivot + swing * Vec3::NEG_Y * 2.0;
        let ball = world.add_body(BodyDef::dynamic().collider(steel.clone()).position(center))?;
        world.add_joint(JointDef::rod(Attachment::World, ball, [pivot, center]))?;
    }
    Ok(())
}

/// One of each kind, in a row from `start`.
fn add_solids(world: &mut AnyWorld, start: Vec3) -> Result<(), Error> {
    let corners = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| [0.5 * axis, -0.5 * axis]);
    let shapes = [
        Shape::sphere(0.4),
        Shape::cylinder(0.35, 0.9),
        Shape::convex_hull(corners.as_flattened())?,
        Shape::capsule(0.25, 0.6),
    ];
    for (place, shape) in shapes.into_iter().enumerate() {
        let body = BodyDef::dynamic().collider(ColliderDef::new(shape).density(300.0));
        let position = start + Vec3::new(1.1 * place as f32, 0.8, 0.0);
        world.add_body(
            body.position(position).rotation(Quat::from_rotation_x(0.1 * place as f32)),
        )?;
    }
    Ok(())
}

fn add_dominoes(world: &mut AnyWorld, start: Vec3) -> Result<(), Error> {
    let domino = ColliderDef::new(Shape::cuboid(Vec3::new(0.12, 0.9, 0.45))).density(300.0);
    for place in 0..12 {
        let position = start + Vec3::new(0.55 * place as f32, 0.45, 0.0);
        world.add_body(BodyDef::dynamic().collider(domino.clone()).position(position))?;
    }
    Ok(())
}
