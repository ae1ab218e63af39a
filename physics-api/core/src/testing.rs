//! Seeded inputs for property tests.

use glam::Vec3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{Pose, Shape, math};

pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

pub fn vector(reach: f32) -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(-reach..reach).prop_map(Vec3::from)
}

pub fn direction() -> impl Strategy<Value = Vec3> {
    vector(1.0).prop_map(|vector| vector.normalize_or(Vec3::X))
}

/// Any pose, and often one that is square to the axes or nearly so, where ties lurk.
pub fn pose(reach: f32) -> impl Strategy<Value = Pose> {
    let quarter = Vec3::Z * std::f32::consts::FRAC_PI_2;
    let turn = prop_oneof![vector(3.0), vector(0.02), Just(Vec3::ZERO), Just(quarter)];
    (vector(reach), turn).prop_map(|(position, turn)| Pose::new(position, math::rotation(turn)))
}

pub fn shape() -> impl Strategy<Value = Shape> {
    prop_oneof![
        (0.1..1.0_f32).prop_map(Shape::sphere),
        (0.1..0.6_f32, 0.1..2.0_f32).prop_map(|(radius, length)| Shape::capsule(radius, length)),
        vector(2.0).prop_map(|size| Shape::cuboid(size.abs() + 0.1)),
    ]
}
