//! Floors and rooms. No point of a floor is above `y = 0`.

use std::f32::consts::TAU;

use physics_api::prelude::*;

use super::props::{MIN_THICKNESS, Style};
use crate::properties::random::Random;
use crate::properties::scene::{Ground, Room, bounds_of};
use crate::properties::variants::MAX_CROWD_SIDE;

/// A little over the least cell that a heightfield may have, in m.
const MIN_CELL: f32 = 0.00101;

/// What a scene requires of its floor.
#[derive(Clone, Copy, PartialEq)]
pub enum Relief {
    /// Level and without walls, with room for the crates of `Property::SameCrowded`.
    Level,
    /// No requirement: the floor may be hilly, and may have walls.
    Any,
}

/// A box, a mesh or a heightfield under `bodies`.
pub fn generate(random: &mut Random, style: &Style, bodies: &[BodyDef], relief: Relief) -> Ground {
    let bounds = bounds_of(bodies);
    let extent = bounds.max.max(-bounds.min);
    let is_walled = relief == Relief::Any && random.chance(0.5);
    let margin = if is_walled {
        random.log_uniform(0.5, 8.0)
    } else {
        MAX_CROWD_SIDE as f32 * random.uniform(1.5, 4.0)
    };
    let half_width = extent.x.max(extent.z) + margin * style.size;
    let thickness = (style.size * random.log_uniform(0.05, 2.0)).max(MIN_THICKNESS);

    let floor = if random.chance(0.5) {
        let size = Vec3::new(2.0 * half_width, thickness, 2.0 * half_width);
        ColliderDef::new(Shape::cuboid(size)).position(Vec3::NEG_Y * 0.5 * thickness)
    } else {
        let is_hilly = relief == Relief::Any && random.chance(0.7);
        let slope = if is_hilly { random.uniform(0.05, 0.6) } else { 0.0 };
        ColliderDef::new(terrain(random, half_width, slope))
    };
    let material = style.material(random);
    let room = is_walled.then(|| {
        let bottom = floor.shape.bounds(&floor.position.into()).min.y;
        // The walls stand a little in from the floor's edge, so that there is no crack.
        let corner = Vec3::new(1.0, 0.0, 1.0) * (half_width - 0.25 * style.size);
        let top = extent.y + margin * style.size;
        room(Aabb::new((-corner).with_y(bottom), corner.with_y(top)), thickness, material)
    });
    Ground { floor: vec![floor.material(material)], room, ..Ground::default() }
}

/// Waves, or a basin, that are about as steep as `slope`.
pub fn terrain(random: &mut Random, half_width: f32, slope: f32) -> Shape {
    let side = random.integer(3, 33).min(1 + (2.0 * half_width / MIN_CELL) as usize);
    let cell = 2.0 * half_width / (side - 1) as f32;
    let is_basin = random.chance(0.4);
    let wavelength = cell * random.uniform(3.0, 10.0);
    let [phase_x, phase_z] = [(); 2].map(|()| random.uniform(0.0, TAU));
    let height = |x: f32, z: f32| {
        if is_basin {
            return slope * (0.5 * (x * x + z * z) / half_width - half_width);
        }
        let wave = |along: f32, phase: f32| (TAU * along / wavelength + phase).sin() - 1.0;
        slope * wavelength / TAU * (wave(x, phase_x) + wave(z, phase_z))
    };
    let points = (0..side * side).map(|point| {
        let [x, z] = [point % side, point / side].map(|line| line as f32 * cell - half_width);
        Vec3::new(x, height(x, z), z)
    });
    let shape = if random.chance(0.5) {
        let size = Vec3::new(2.0 * half_width, 1.0, 2.0 * half_width);
        Shape::heightfield(side, side, Vec::from_iter(points.map(|point| point.y)), size)
    } else {
        Shape::mesh(Vec::from_iter(points), triangles(random, side as u32))
    };
    shape.expect("a grid is a valid surface")
}

/// Two triangles for each cell of a square grid with `side` points each way, split along a random
/// diagonal.
fn triangles(random: &mut Random, side: u32) -> Vec<[u32; 3]> {
    let cells = (0..side - 1).flat_map(|row| (0..side - 1).map(move |column| row * side + column));
    let split = |first: u32| {
        let mut corners = [first, first + side, first + side + 1, first + 1];
        corners.rotate_left(random.integer(0, 1));
        [[corners[0], corners[1], corners[2]], [corners[0], corners[2], corners[3]]]
    };
    cells.flat_map(split).collect()
}

pub fn room(inside: Aabb, thickness: f32, material: Material) -> Room {
    let outside = 2.0 * inside.grown(thickness).half_size();
    let walls = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::Y].map(|outwards| {
        let size = Vec3::select(outwards.cmpeq(Vec3::ZERO), outside, Vec3::splat(thickness));
        let center = inside.center() + outwards * (inside.half_size() + 0.5 * thickness);
        ColliderDef::new(Shape::cuboid(size)).position(center).material(material)
    });
    Room { inside, walls: walls.to_vec() }
}
