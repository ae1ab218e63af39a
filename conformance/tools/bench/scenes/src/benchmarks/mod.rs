//! The scenes. The first three follow Box3D's published benchmarks in kind and size.

mod hulls;
mod islands;
mod levels;
mod ragdolls;

use physics_core::glam::Vec3;

use crate::scene::{Body, Joint, Scene, Solid, Work};

/// A scene, and how long it runs.
pub struct Benchmark {
    pub name: &'static str,
    pub steps: usize,
    pub build: fn() -> Scene,
    /// Whether it counts towards the geometric mean.
    pub counts: bool,
    /// Whether it is too large to run on any engine but native, unless they are named.
    pub is_huge: bool,
}

impl Benchmark {
    const fn main(name: &'static str, steps: usize, build: fn() -> Scene) -> Self {
        Self { name, steps, build, counts: true, is_huge: false }
    }

    const fn extra(name: &'static str, steps: usize, build: fn() -> Scene) -> Self {
        Self { counts: false, ..Self::main(name, steps, build) }
    }
}

pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark::main("pyramid", 200, pyramid),
    Benchmark::main("pyramids", 100, || pyramids(14)),
    Benchmark::main("net", 100, net),
    Benchmark::main("pile", 300, pile),
    Benchmark::main("rocks", 300, hulls::rocks),
    Benchmark::main("terrain", 300, levels::terrain),
    Benchmark::main("ragdolls", 300, ragdolls::ragdolls),
    Benchmark::main("drum", 400, hulls::drum),
    Benchmark::main("junkyard", 400, hulls::junkyard),
    Benchmark::main("boulders", 400, hulls::boulders),
    Benchmark::main("trees", 500, hulls::trees),
    Benchmark::main("props", 300, islands::props),
    Benchmark::main("chains", 300, islands::chains),
    Benchmark::extra("ordeals", 200, ordeals),
    Benchmark::extra("tables", 300, islands::tables),
    Benchmark::extra("ragdoll", 600, ragdolls::ragdoll),
    Benchmark::extra("characters", 300, levels::characters),
    Benchmark::extra("cars", 300, levels::cars),
    Benchmark::main("rays", levels::BATCHES, levels::rays),
    Benchmark::main("idle", 300, levels::idle),
    Benchmark::extra("rollback", 50, rollback),
    Benchmark::extra("replay", 40, levels::replay),
    Benchmark::extra("replay-level", 40, levels::replay_level),
    Benchmark::extra("mesh", 1, levels::mesh),
    Benchmark::extra("few", 2000, few),
    Benchmark::extra("heap", 300, levels::heap),
    Benchmark { is_huge: true, ..Benchmark::extra("pyramids-10x", 100, || pyramids(44)) },
];

/// One flat pyramid of cubes, 100 at the base.
fn pyramid() -> Scene {
    let mut scene = Scene { balanced: true, ..floor(200.0) };
    add_pyramid(&mut scene, 100, Vec3::ZERO);
    scene
}

/// `side` × `side` flat pyramids, 10 at the base and 12 m apart.
fn pyramids(side: usize) -> Scene {
    let mut scene = Scene { balanced: true, ..floor(12.0 * side as f32 + 32.0) };
    for row in 0..side {
        for column in 0..side {
            let place = Vec3::new(centered(column, side), 0.0, centered(row, side));
            add_pyramid(&mut scene, 10, 12.0 * place);
        }
    }
    scene
}

/// 100 × 100 spheres that hang from their top row, each jointed to its neighbours.
fn net() -> Scene {
    const SIDE: usize = 100;
    let world_bounds = [Vec3::splat(-200.0), Vec3::splat(200.0)];
    let mut scene = Scene { balanced: true, world_bounds, ..Scene::default() };
    for row in 0..SIDE {
        for column in 0..SIDE {
            let (body, position) =
                (scene.bodies.len(), Vec3::new(centered(column, SIDE), -(row as f32), 0.0));
            let solid = Solid::Sphere { radius: 0.4 };
            scene.bodies.push(Body::new(solid, position, row == 0));
            if row > 0 {
                let anchor = position + 0.5 * Vec3::Y;
                scene.joints.push(Joint::ball([body - SIDE, body], anchor));
            }
            if row > 0 && column > 0 {
                let anchor = position - 0.5 * Vec3::X;
                scene.joints.push(Joint::ball([body - 1, body], anchor));
            }
        }
    }
    scene
}

/// 16 × 16 × 16 spheres, cubes and capsules that fall into a bin.
fn pile() -> Scene {
    let mut scene = bin(25.0, 30.0);
    add_mixture(&mut scene, lattice([16; 3], Vec3::splat(1.5), 1.0));
    scene
}

/// 20 of the pile's shapes that fall into a small bin.
fn few() -> Scene {
    let mut scene = bin(5.0, 10.0);
    add_mixture(&mut scene, lattice([2, 5, 2], Vec3::splat(1.5), 1.0));
    scene
}

/// The pile, once it has landed.
fn rollback() -> Scene {
    Scene { lead_in: 200, work: Work::RollingBack, ..pile() }
}

/// 200 each of a tower of 20, a cube under one 1000 times heavier, and a hanging chain of 20 links
/// whose last is 100 times heavier.
fn ordeals() -> Scene {
    let mut scene = Scene { balanced: true, peer_tuning: Some((16, 240.0)), ..floor(200.0) };
    let cube = Solid::Cuboid { size: Vec3::ONE };
    let link = Solid::Capsule { radius: 0.1, straight_length: 0.8 };
    for copy in 0..200 {
        let foot = Vec3::new(9.0 * centered(copy % 20, 20), 0.0, 3.0 * centered(copy / 20, 10));
        let at = |x: f32, y: f32| foot + Vec3::new(x, y, 0.0);
        (0..20).for_each(|level| scene.add_dynamic(cube.clone(), at(0.0, level as f32 + 0.5)));
        scene.add_dynamic(cube.clone(), at(3.0, 0.5));
        scene.bodies.push(Body { density: 1e6, ..Body::new(cube.clone(), at(3.0, 1.5), false) });
        for place in 0..20 {
            let (body, top) = (scene.bodies.len(), 22.0 - place as f32);
            let density = if place == 19 { 1e5 } else { 1e3 };
            scene
                .bodies
                .push(Body { density, ..Body::new(link.clone(), at(-3.0, top - 0.5), false) });
            let holder = if place == 0 { 0 } else { body - 1 };
            scene.joints.push(Joint::ball([holder, body], at(-3.0, top)));
        }
    }
    scene
}

/// In turn a sphere, a cube and a capsule.
fn add_mixture(scene: &mut Scene, positions: impl Iterator<Item = Vec3>) {
    let solids = [
        Solid::Sphere { radius: 0.5 },
        Solid::Cuboid { size: Vec3::splat(0.9) },
        Solid::Capsule { radius: 0.3, straight_length: 0.6 },
    ];
    for (solid, position) in solids.iter().cycle().zip(positions) {
        scene.add_dynamic(solid.clone(), position);
    }
}

/// A square floor with its top at y = 0.
fn floor(width: f32) -> Scene {
    let half = 0.5 * width;
    let world_bounds = [Vec3::new(-half, 0.0, -half), Vec3::new(half, 200.0, half)];
    let mut scene = Scene { world_bounds, ..Scene::default() };
    scene.add_fixed(Solid::Cuboid { size: Vec3::new(width, 1.0, width) }, -0.5 * Vec3::Y);
    scene
}

/// A floor with four walls, 1 m thick, that stand `width` apart.
fn bin(width: f32, height: f32) -> Scene {
    let mut scene = floor(width + 2.0);
    for (across, along) in [(Vec3::X, Vec3::Z), (Vec3::Z, Vec3::X)] {
        let size = across + along * (width + 2.0) + Vec3::Y * height;
        for side in [-1.0, 1.0] {
            let position = 0.5 * (across * side * (width + 1.0) + Vec3::Y * height);
            scene.add_fixed(Solid::Cuboid { size }, position);
        }
    }
    scene
}

/// Cubes of 1 m that touch, with the middle of their base at `foot`.
fn add_pyramid(scene: &mut Scene, base: usize, foot: Vec3) {
    for row in 0..base {
        for column in 0..base - row {
            let place = Vec3::new(centered(column, base - row), row as f32 + 0.5, 0.0);
            scene.add_dynamic(Solid::Cuboid { size: Vec3::ONE }, foot + place);
        }
    }
}

/// Points in layers from the height `bottom` up, each nudged so that no column balances.
fn lattice([x, y, z]: [usize; 3], pitch: Vec3, bottom: f32) -> impl Iterator<Item = Vec3> {
    (0..x * y * z).map(move |number| {
        let place = Vec3::new(
            centered(number % x, x),
            (number / (x * z)) as f32,
            centered(number / x % z, z),
        );
        let nudge = |stride: usize| 0.02 * (stride * number % 11) as f32 - 0.1;
        place * pitch + Vec3::new(nudge(3), bottom, nudge(7))
    })
}

/// The position of one of `count` things in a row, relative to the row's middle.
fn centered(number: usize, count: usize) -> f32 {
    number as f32 - 0.5 * (count - 1) as f32
}
