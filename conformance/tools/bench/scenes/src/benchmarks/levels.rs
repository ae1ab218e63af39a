//! Scenes with the parts of a level: terrain, casts, and much that lies still.

use physics_core::Ray;
use physics_core::glam::Vec3;

use super::{add_mixture, centered, lattice};
use crate::scene::{Body, Cast, Player, Scene, Solid, Work};

/// How many batches [`rays`] casts, each of 1,000 rays and 100 spheres.
pub const BATCHES: usize = 100;

/// 32 × 32 × 2 spheres, cubes and capsules that fall on hills.
pub fn terrain() -> Scene {
    let mut scene = hills(128);
    add_mixture(&mut scene, lattice([32, 2, 32], Vec3::new(3.0, 1.5, 3.0), 3.0));
    scene
}

/// 1,000 characters that walk on the hills.
pub fn characters() -> Scene {
    let mut scene = Scene { lead_in: 60, work: Work::Playing(Player::Character), ..hills(128) };
    for position in lattice([40, 1, 25], Vec3::new(2.9, 0.0, 4.5), 2.5) {
        scene.add_dynamic(Solid::Capsule { radius: 0.3, straight_length: 1.2 }, position);
    }
    scene
}

/// 100 cars that drive in circles on the hills.
pub fn cars() -> Scene {
    let mut scene = Scene { lead_in: 60, work: Work::Playing(Player::Car), ..hills(128) };
    for mut position in lattice([10, 1, 10], Vec3::splat(10.0), 1.3) {
        position.y += height(position.x, position.z);
        let chassis = Solid::Cuboid { size: Vec3::new(1.6, 0.5, 3.6) };
        scene.bodies.push(Body { density: 420.0, ..Body::new(chassis, position, false) });
    }
    scene
}

fn height(x: f32, z: f32) -> f32 {
    1.5 * (0.2 * x).sin() * (0.2 * z).cos()
}

/// Slanting casts from above into the terrain, as one engine leaves it after 300 steps.
pub fn rays() -> Scene {
    let mut random = fastrand::Rng::with_seed(1);
    let mut within = |range: f32| range * (2.0 * random.f32() - 1.0);
    let mut cast = |number: usize| {
        let origin = Vec3::new(within(45.0), 10.0, within(45.0));
        let direction = Vec3::new(within(1.5), -1.0, within(1.5)).normalize();
        let radius = (number >= 1000).then_some(0.25);
        Cast { ray: Ray::new(origin, direction).max_distance(100.0), radius }
    };
    let batches = (0..BATCHES).map(|_| (0..1100).map(&mut cast).collect()).collect();
    // The peers' queries see a body only after a step.
    Scene { settling: 300, lead_in: 1, work: Work::Casting(batches), ..terrain() }
}

/// 100,000 fixed tiles with a sleeping cube on every tenth, and a heap of 100 that stays awake.
pub fn idle() -> Scene {
    tiles(|_| true)
}

/// [`idle`] without the tiles and the sleepers that its heap does not reach.
pub fn heap() -> Scene {
    tiles(|place| (place - 5.5 * Vec3::X).abs().max_element() < 40.0)
}

fn tiles(is_kept: fn(Vec3) -> bool) -> Scene {
    let world_bounds = [Vec3::new(-200.0, 0.0, -125.0), Vec3::new(200.0, 200.0, 125.0)];
    let mut scene = Scene { world_bounds, lead_in: 120, ..Scene::default() };
    let tile =
        |number: usize| Vec3::new(centered(number % 400, 400), -0.5, centered(number / 400, 250));
    for number in (0..100_000).filter(|&number| is_kept(tile(number))) {
        scene.add_fixed(Solid::Cuboid { size: Vec3::ONE }, tile(number));
    }
    for number in (0..100_000).step_by(10).filter(|&number| is_kept(tile(number))) {
        let cube = Solid::Cuboid { size: Vec3::splat(0.8) };
        let body = Body::new(cube, tile(number) + 0.9 * Vec3::Y, false);
        scene.bodies.push(Body { can_sleep: true, ..body });
    }
    let heap = lattice([3, 12, 3], Vec3::splat(1.5), 1.0).take(100);
    add_mixture(&mut scene, heap.map(|position| position + 5.5 * Vec3::X));
    scene
}

/// Rollback of 50 bodies on a floor.
pub fn replay() -> Scene {
    let mut scene = Scene { lead_in: 60, work: Work::Replaying, ..super::floor(40.0) };
    add_mixture(&mut scene, lattice([5, 2, 5], Vec3::splat(1.5), 1.0));
    scene
}

/// [`replay`] beside 40,000 fixed boxes. They are added between its bodies, as a level streams in.
pub fn replay_level() -> Scene {
    let mut scene = replay();
    let bodies = std::mem::take(&mut scene.bodies);
    let every = 40_000 / bodies.len();
    let mut bodies = bodies.into_iter();
    for number in 0..40_000 {
        scene.bodies.extend((number % every == 0).then(|| bodies.next()).flatten());
        let place = Vec3::new(centered(number % 200, 200), -5.0, centered(number / 200, 200));
        scene.add_fixed(Solid::Cuboid { size: Vec3::ONE }, place);
    }
    scene
}

/// Hills of a million triangles, from their vertices to the end of the first step.
pub fn mesh() -> Scene {
    Scene { work: Work::Building, ..hills(708) }
}

/// A mesh of `cells` by `cells` square metres.
pub fn hills(cells: usize) -> Scene {
    ground([cells; 2], 1.0, height)
}

/// A mesh of so many square cells along X and Z. No `height` is below −1.5.
pub fn ground([columns, rows]: [usize; 2], cell: f32, height: fn(f32, f32) -> f32) -> Scene {
    let side = columns + 1;
    let vertices = (0..side * (rows + 1)).map(|number| {
        let (x, z) =
            (cell * centered(number % side, side), cell * centered(number / side, rows + 1));
        Vec3::new(x, height(x, z), z)
    });
    let triangles = (0..columns * rows).flat_map(|number| {
        let near = (number / columns * side + number % columns) as u32;
        let far = near + side as u32;
        [[near, far, near + 1], [near + 1, far, far + 1]]
    });
    let [x, z] = [columns, rows].map(|count| 0.5 * cell * count as f32);
    let world_bounds = [Vec3::new(-x, -1.5, -z), Vec3::new(x, 200.0, z)];
    let mut scene = Scene { world_bounds, ..Scene::default() };
    let solid = Solid::Mesh { vertices: vertices.collect(), triangles: triangles.collect() };
    scene.add_fixed(solid, Vec3::ZERO);
    scene
}
