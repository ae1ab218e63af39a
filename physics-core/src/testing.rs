//! Seeded inputs for property tests.

use glam::Vec3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{Pose, Shape, Surface, Triangle, math};

/// The seed is 1, unless `PROPTEST_RNG_SEED` gives another.
pub fn config(cases: u32) -> ProptestConfig {
    let defaults = ProptestConfig::default();
    let rng_seed = match defaults.rng_seed {
        RngSeed::Random => RngSeed::Fixed(1),
        given => given,
    };
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..defaults }
}

pub fn vector(extent: f32) -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(-extent..extent).prop_map(Vec3::from)
}

pub fn direction() -> impl Strategy<Value = Vec3> {
    vector(1.0).prop_map(|vector| vector.normalize_or(Vec3::X))
}

/// Any pose, and often one that is square to the axes or nearly so, where ties lurk.
pub fn pose(extent: f32) -> impl Strategy<Value = Pose> {
    let quarter = Vec3::Z * std::f32::consts::FRAC_PI_2;
    let turn = prop_oneof![vector(3.0), vector(0.02), Just(Vec3::ZERO), Just(quarter)];
    (vector(extent), turn).prop_map(|(position, turn)| Pose::new(position, math::rotation(turn)))
}

pub fn shape() -> impl Strategy<Value = Shape> {
    prop_oneof![
        (0.1..1.0_f32).prop_map(Shape::sphere),
        (0.1..0.6_f32, 0.1..2.0_f32).prop_map(|(radius, length)| Shape::capsule(radius, length)),
        vector(2.0).prop_map(|size| Shape::cuboid(size.abs() + 0.1)),
    ]
}

/// Scattered points, or points on a coarse grid, where many share a plane, a line or a place.
pub fn cloud() -> impl Strategy<Value = Vec<Vec3>> {
    let on_grid = vector(0.7).prop_map(|point| (point * 2.0).round() * 0.5);
    prop_oneof![prop::collection::vec(vector(0.8), 6..40), prop::collection::vec(on_grid, 6..40)]
}

/// A cone with its tip up or down, one that is cut off, or a tapered capsule. Some hardly taper,
/// and in some capsules one ball holds the other.
pub fn taper() -> impl Strategy<Value = Shape> {
    let ratio = prop_oneof![2 => Just(0.0), 3 => 0.0..1.0_f32, 1 => Just(1.0)];
    (0.1..0.8_f32, ratio, 0.1..2.0_f32, any::<[bool; 2]>()).prop_map(
        |(wide, ratio, length, [is_round, is_flipped])| {
            let narrow = (wide * ratio).max(if is_round { 0.01 } else { 0.0 });
            let [bottom, top] = if is_flipped { [narrow, wide] } else { [wide, narrow] };
            let new = if is_round { Shape::tapered_capsule } else { Shape::tapered_cylinder };
            new(bottom, top, length)
        },
    )
}

/// Any shape that has volume.
pub fn solid() -> impl Strategy<Value = Shape> {
    prop_oneof![
        3 => shape(),
        1 => (0.1..0.8_f32, 0.1..2.0_f32).prop_map(|(radius, length)| Shape::cylinder(radius, length)),
        2 => taper(),
        2 => cloud().prop_filter_map("flat", |points| Shape::convex_hull(points).ok()),
    ]
}

/// A rough heightfield 4 m across, the same as a mesh, or a soup of triangles.
pub fn surface() -> impl Strategy<Value = Shape> {
    let field = || {
        (2..9_usize, 2..9_usize, prop::collection::vec(-0.5..0.5_f32, 64)).prop_map(
            |(rows, columns, heights)| {
                Shape::heightfield(
                    rows,
                    columns,
                    &heights[..rows * columns],
                    Vec3::new(4.0, 1.0, 4.0),
                )
                .unwrap()
            },
        )
    };
    let soup = prop::collection::vec((vector(2.0), prop::array::uniform3(vector(0.7))), 1..60)
        .prop_map(|parts| {
            let vertices = Vec::from_iter(
                parts.iter().flat_map(|(at, three)| three.map(|corner| at + corner)),
            );
            let triangles =
                Vec::from_iter((0..parts.len() as u32).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]));
            Shape::mesh(vertices, triangles).unwrap()
        });
    prop_oneof![
        field(),
        field().prop_map(|field| field.scaled(Vec3::new(-1.0, 1.0, 1.0)).unwrap()),
        soup
    ]
}

/// Every triangle of a surface that has no flat ones.
pub fn triangles(surface: Surface<'_>) -> impl Iterator<Item = Triangle> {
    let count = match surface {
        Surface::Mesh(mesh) => mesh.triangles().len(),
        Surface::Heightfield(field) => field.triangle_count(),
    };
    (0..count as u32).map(move |index| surface.triangle(index))
}

/// `count` unit vectors, spread evenly along a Fibonacci spiral.
pub fn spiral(count: usize) -> impl Iterator<Item = Vec3> {
    (0..count).map(move |index| {
        let y = 1.0 - (2 * index + 1) as f64 / count as f64;
        let ((sine, cosine), radius) =
            (libm::sincos(2.399_963_229_728_653 * index as f64), (1.0 - y * y).sqrt());
        glam::DVec3::new(radius * cosine, y, radius * sine).as_vec3()
    })
}

/// The corners of a box.
pub fn corners(size: Vec3) -> [Vec3; 8] {
    std::array::from_fn(|n| {
        (Vec3::new((n & 1) as f32, (n >> 1 & 1) as f32, (n >> 2) as f32) - 0.5) * size
    })
}
