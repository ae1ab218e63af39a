//! Scenes of hulls and compound bodies. All but `rocks` follow Box3D's published benchmarks in kind.

use std::f32::consts::{PI, TAU};

use physics_core::Velocity;
use physics_core::glam::Vec3;

use super::levels::ground;
use super::{bin, centered, floor, lattice};
use crate::scene::{Body, Scene, Solid};

/// 16 × 16 × 8 hulls of 16 points that fall into a bin.
pub fn rocks() -> Scene {
    let (rock, mut scene) = (spiral(16, Vec3::new(0.6, 0.45, 0.5)), bin(25.0, 30.0));
    for position in lattice([16, 8, 16], Vec3::splat(1.5), 1.0) {
        scene.add_dynamic(rock.clone(), position);
    }
    scene
}

/// 16 × 16 × 16 small cubes in a turning drum of 36 staves and 4 paddles.
pub fn drum() -> Scene {
    let stave = |number: u8, radii: [f32; 2], lap: f32| {
        let angles = [-lap, 1.0 + lap].map(|it| (10.0 * (f32::from(number) + it)).to_radians());
        let section = angles.into_iter().flat_map(|it| radii.map(|r| [r * it.cos(), r * it.sin()]));
        Solid::Hull(section.flat_map(|[x, y]| [-10.0, 10.0].map(|z| Vec3::new(x, y, z))).collect())
    };
    let staves = (0..36).map(|number| stave(number, [16.0, 18.0], 0.1));
    let paddles = (0..4).map(|number| stave(9 * number, [14.0, 16.0], 0.0));
    let drum = Body::compound(staves.chain(paddles).collect(), Vec3::Y * 21.0, true);
    let velocity = Velocity { linear: Vec3::ZERO, angular: Vec3::Z * 25.0_f32.to_radians() };
    let mut scene = floor(120.0);
    scene.bodies.push(Body { velocity, ..drum });
    add_block(&mut scene, &Solid::Cuboid { size: Vec3::splat(0.4) }, [16; 3], 0.8, 12.0);
    scene
}

/// 21 × 10 × 21 hulls of 10 points that fall into a wide bin, through which a pillar ploughs.
pub fn junkyard() -> Scene {
    let (mut scene, pillar) = (bin(98.0, 40.0), prism(16, 4.0, [0.0, 23.0]));
    let velocity = Velocity { linear: Vec3::X * -3.7, angular: Vec3::ZERO };
    scene.bodies.push(Body { velocity, ..Body::new(pillar, Vec3::X * 35.0, true) });
    add_block(&mut scene, &spiral(10, Vec3::splat(1.5)), [21, 10, 21], 4.0, 25.0);
    scene
}

/// 8 × 40 × 8 hulls of 32 points that fall in a column.
pub fn boulders() -> Scene {
    let mut scene = floor(500.0);
    add_block(&mut scene, &spiral(32, Vec3::new(2.0, 1.9, 1.8)), [8, 40, 8], 4.0, 2.0);
    scene
}

/// 50 trunks of 22 hulls each, which topple onto a mesh of 240,000 half-metre triangles.
pub fn trees() -> Scene {
    let mut scene = ground([300, 400], 0.5, |x, z| 0.4 * (0.314 * x).sin() * (0.628 * z).sin());
    let mut top = 0.0;
    let trunk = Vec::from_iter((0..22).map(|number| {
        let (radius, bottom) = (0.75 * 0.95_f32.powi(number), top);
        top += 1.5 + 2.0 * radius;
        prism(6, radius, [bottom, top])
    }));
    for number in 0..50_u8 {
        let spin = (0.25 + 0.005 * f32::from(number)) * if number % 2 == 0 { 1.0 } else { -1.0 };
        let velocity = Velocity { linear: Vec3::X * -14.0 * spin, angular: Vec3::Z * spin };
        let position = Vec3::new(0.0, 1.0, 3.0 * f32::from(number) - 70.0);
        scene.bodies.push(Body { velocity, ..Body::compound(trunk.clone(), position, false) });
    }
    scene
}

/// The hull of `count` points that spiral over an ellipsoid with these `radii`.
fn spiral(count: u8, radii: Vec3) -> Solid {
    let golden_angle = PI * (3.0 - 5.0_f32.sqrt());
    let points = (0..count).map(f32::from).map(|number| {
        let (y, angle) = (1.0 - (2.0 * number + 1.0) / f32::from(count), golden_angle * number);
        let across = (1.0 - y * y).sqrt();
        Vec3::new(across * angle.cos(), y, across * angle.sin()) * radii
    });
    Solid::Hull(points.collect())
}

/// A regular prism between two `heights`.
fn prism(sides: u8, radius: f32, heights: [f32; 2]) -> Solid {
    let angles = (0..sides).map(|side| TAU * f32::from(side) / f32::from(sides));
    let edge =
        |angle: f32| heights.map(|y| Vec3::new(radius * angle.cos(), y, radius * angle.sin()));
    Solid::Hull(angles.flat_map(edge).collect())
}

/// Bodies in a regular grid, in layers from the height `bottom` up.
fn add_block(scene: &mut Scene, solid: &Solid, [x, y, z]: [usize; 3], pitch: f32, bottom: f32) {
    for number in 0..x * y * z {
        let layer = (number / (x * z)) as f32;
        let place = Vec3::new(centered(number % x, x), layer, centered(number / x % z, z));
        scene.add_dynamic(solid.clone(), place * pitch + Vec3::Y * bottom);
    }
}
