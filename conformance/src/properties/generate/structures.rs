//! Structures that stand on a level floor at `y = 0`.
//!
//! Each is built from the bottom up. The centre of mass of each block, and of all that it carries,
//! is well inside its support. So each structure is statically stable, and so is every earlier
//! stage of it.

use std::f32::consts::FRAC_PI_2;

use physics_api::prelude::*;

use super::props::{MIN_THICKNESS, Style};
use super::{speed, spin};
use crate::properties::random::Random;
use crate::properties::scene::{bounds_of, pose_of};

/// Nothing is more than this many times as high as its base is wide.
const MAX_SLENDERNESS: f32 = 20.0;
/// The distance between neighbours in a course, in widths of a block.
const PITCH: f32 = 1.02;

/// A shape and its pose.
type Block = (Shape, Pose);

/// A structure of about `count` blocks.
pub fn structure(random: &mut Random, style: &Style, count: usize) -> Vec<BodyDef> {
    let flatness = random.pick(&[1.0, 0.5, 0.3, 0.1]);
    let size = Vec3::new(1.0, flatness, random.uniform(0.5, 1.0)) * style.size;
    let size = size.max(Vec3::splat(MIN_THICKNESS));
    let max_courses = (MAX_SLENDERNESS * size.z / size.y) as usize;
    let blocks = match random.integer(0, 4) {
        0 | 1 if count <= max_courses => tower(random, size, count),
        2 if count <= 3 * max_courses => crib(size, count),
        3 if (5..=30).contains(&count) => table(random, style.size, count - 5),
        _ if random.chance(0.5) => wall(size, count, max_courses),
        _ => pyramid(size, count, max_courses),
    };
    let heading = Pose::new(Vec3::ZERO, random.yaw());
    let bodies = blocks.into_iter().take(count).map(|(shape, pose)| {
        let mut collider = style.collider(random, shape);
        // Without friction, a structure is only neutrally stable.
        collider.material.friction = collider.material.friction.max(0.2);
        BodyDef::dynamic().collider(collider).pose(heading * pose)
    });
    bodies.collect()
}

/// A structure, and a prop that flies at one of its blocks.
pub fn demolition(random: &mut Random, style: &Style, count: usize) -> Vec<BodyDef> {
    let mut bodies = structure(random, style, count.max(2) - 1);
    let target = pose_of(&bodies[random.integer(0, bodies.len() - 1)]).position;
    let mut prop = style.prop(random);
    let (radius, bounds) = (1.1 * prop.half_size.length(), bounds_of(&bodies));

    let away = random.yaw() * Vec3::new(1.0, random.uniform(0.1, 1.0), 0.0).normalize();
    let mut position = target;
    while position.y < radius || bounds.grown(radius).contains_point(position) {
        position += away * 0.5 * radius;
    }
    prop.body.angular_velocity = random.direction() * spin(random, prop.length());
    let pose = Pose::new(position, random.rotation());
    bodies.push(prop.body.pose(pose).linear_velocity(-away * speed(random)));
    bodies
}

/// Boxes and upright cylinders, each a little askew.
fn tower(random: &mut Random, size: Vec3, count: usize) -> Vec<Block> {
    let (untidiness, roundness) = (random.pick(&[0.0, 0.05]), random.pick(&[0.0, 0.0, 0.5, 1.0]));
    let block = |course| {
        let is_round = random.chance(roundness);
        let shape =
            if is_round { Shape::cylinder(0.5 * size.x, size.y) } else { Shape::cuboid(size) };
        let position = random.in_box(Vec3::splat(untidiness * size.z)).with_y(level(size, course));
        (shape, Pose::new(position, Quat::from_rotation_y(untidiness * random.uniform(-5.0, 5.0))))
    };
    (0..count).map(block).collect()
}

/// Courses of three beams, each course across the last.
fn crib(size: Vec3, count: usize) -> Vec<Block> {
    let beam = size.with_z(size.x / 3.0 / PITCH);
    let block = |place: usize| {
        let (course, side) = (place / 3, [-1.0, 1.0, 0.0][place % 3]);
        let turn = Quat::from_rotation_y(FRAC_PI_2 * (course % 2) as f32);
        let position = turn * Vec3::new(0.0, level(size, course), side * size.x / 3.0);
        (Shape::cuboid(beam), Pose::new(position, turn))
    };
    (0..count).map(block).collect()
}

/// A slab on four loose legs, with small things on it.
fn table(random: &mut Random, width: f32, things: usize) -> Vec<Block> {
    let leg = (Vec3::new(0.1, 0.5, 0.1) * width).max(Vec3::splat(MIN_THICKNESS));
    let slab = (Vec3::new(1.0, 0.05, 1.0) * width).max(Vec3::splat(MIN_THICKNESS));
    let thing = leg.x;
    let legs = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)].map(|(x, z)| {
        (Shape::cuboid(leg), Vec3::new(0.44 * width * x, 0.5 * leg.y, 0.44 * width * z).into())
    });
    let top = (Shape::cuboid(slab), (Vec3::Y * (leg.y + 0.5 * slab.y)).into());
    let things = (0..things).map(|place| {
        let [x, z] = [place % 5, place / 5].map(|cell| (cell as f32 - 2.0) * PITCH * thing);
        let is_round = random.chance(0.5);
        let shape = if is_round {
            Shape::cylinder(0.5 * thing, thing)
        } else {
            Shape::cuboid(Vec3::splat(thing))
        };
        (shape, Vec3::new(x, leg.y + slab.y + 0.5 * thing, z).into())
    });
    legs.into_iter().chain([top]).chain(things).collect()
}

/// Bricks in running bond. Every other course ends in half bricks.
fn wall(size: Vec3, count: usize, max_courses: usize) -> Vec<Block> {
    let columns = count.isqrt().max(count.div_ceil(max_courses));
    let (pitch, joint) = (PITCH * size.x, (PITCH - 1.0) * size.x);
    let course = |course: usize| {
        let offset = 0.5 * (course % 2) as f32;
        (0..columns + course % 2).map(move |column| {
            let [left, right] = [0.0, 1.0].map(|side| {
                ((column as f32 + side - offset).clamp(0.0, columns as f32) - 0.5 * columns as f32)
                    * pitch
            });
            let center = Vec3::new(0.5 * (left + right), level(size, course), 0.0);
            (Shape::cuboid(size.with_x(right - left - joint)), center.into())
        })
    };
    (0..).flat_map(course).take(count).collect()
}

/// One block thick, and each course a block shorter than the last.
fn pyramid(size: Vec3, count: usize, max_courses: usize) -> Vec<Block> {
    let holds_all = |&base: &usize| (1..=base).rev().take(max_courses).sum::<usize>() >= count;
    let base = (1..count).find(holds_all).unwrap_or(count);
    let course = |course: usize| {
        let blocks = base - course;
        (0..blocks).map(move |column| {
            let x = (column as f32 - 0.5 * (blocks - 1) as f32) * PITCH * size.x;
            (Shape::cuboid(size), Vec3::new(x, level(size, course), 0.0).into())
        })
    };
    (0..base).flat_map(course).collect()
}

/// The height of the middle of a course.
fn level(size: Vec3, course: usize) -> f32 {
    size.y * (course as f32 + 0.5)
}
