//! Many small islands, in which masses differ or joints swing.

use physics_core::glam::Vec3;

use super::{centered, floor};
use crate::scene::{Body, Joint, Scene, Solid};

/// 20 × 20 heaps of 8 boxes, whose sizes differ up to sixfold.
pub fn props() -> Scene {
    let mut scene = floor(400.0);
    for number in 0..3200 {
        let (heap, half) = (number / 8, 0.08 + 0.4 * scatter(number));
        let position = Vec3::new(
            6.0 * (heap % 20) as f32 + 0.3 * scatter(number + 9000),
            0.6 + 1.1 * (number % 8) as f32,
            6.0 * (heap / 20) as f32 + 0.3 * scatter(number + 19000),
        );
        scene.add_dynamic(Solid::Cuboid { size: Vec3::new(2.6, 1.2, 2.0) * half }, position);
    }
    scene
}

/// 300 chains of 12 spheres, which are let go from level.
pub fn chains() -> Scene {
    let world_bounds = [Vec3::new(-4.0, -4.0, -4.0), Vec3::new(4.0, 1.0, 304.0)];
    let mut scene = Scene { world_bounds, ..Scene::default() };
    for number in 0..300 * 13 {
        let (chain, link) = (number / 13, number % 13);
        let position = Vec3::new(0.25 * link as f32, 0.0, chain as f32);
        scene.bodies.push(Body::new(Solid::Sphere { radius: 0.1 }, position, link == 0));
        if link > 0 {
            scene.joints.push(Joint::ball([number - 1, number], position - 0.125 * Vec3::X));
        }
    }
    scene
}

/// 20 × 20 tables of 40 kg, each with 6 mugs of 0.3 kg.
pub fn tables() -> Scene {
    let mut scene = Scene { balanced: true, ..floor(80.0) };
    let (table, mug) = (Vec3::new(1.6, 0.75, 0.9), Vec3::new(0.08, 0.1, 0.08));
    let mut add = |size: Vec3, mass: f32, foot: Vec3| {
        let body = Body::new(Solid::Cuboid { size }, foot + 0.5 * size.y * Vec3::Y, false);
        scene.bodies.push(Body { density: mass / size.element_product(), ..body });
    };
    for number in 0..400 {
        let foot = 3.0 * Vec3::new(centered(number % 20, 20), 0.0, centered(number / 20, 20));
        add(table, 40.0, foot);
        for place in 0..6 {
            let across = 0.5 * Vec3::new(centered(place % 3, 3), 0.0, centered(place / 3, 2));
            add(mug, 0.3, foot + across + table.y * Vec3::Y);
        }
    }
    scene
}

/// A number from 0 to 1 that looks random.
fn scatter(number: usize) -> f32 {
    let mixed = (number as u32 ^ 0x5bd1).wrapping_mul(2_654_435_761).rotate_left(13);
    (mixed.wrapping_mul(2_246_822_519) >> 8) as f32 / (1 << 24) as f32
}
