//! Scenes start in a valid state, so that any failure is the engine's.

use physics_api::backend::collide::collide;
use physics_api::backend::query::overlaps;
use physics_api::prelude::*;

use super::{native, scenes};
use crate::properties::mechanics::{center_of_mass, mass_properties};
use crate::properties::scene::{bounds_of, shapes_of};
use crate::properties::{Property, SceneDef};

/// What rounding may leave of an overlap or a joint's error, in m or radians.
const ROUNDING: f32 = 1e-4;

fn assert_valid(scene: &SceneDef) {
    let (world, seed) = (scene.build(&native()).unwrap(), scene.seed);
    let bodies = Vec::from_iter(scene.bodies.iter().cloned().chain([scene.ground.body()]));
    let bounds = Vec::from_iter(bodies.iter().map(|body| bounds_of([body])));
    let pairs = (0..bodies.len()).flat_map(|one| (0..one).map(move |other| (one, other)));
    for (one, other) in pairs.filter(|&(one, other)| bounds[one].overlaps(&bounds[other])) {
        for first in shapes_of(&bodies[one]) {
            for second in shapes_of(&bodies[other]) {
                let manifold = collide(&first, &second, 0.0);
                let depth =
                    manifold.points.iter().map(|point| -point.separation).fold(0.0, f32::max);
                assert!(depth < ROUNDING, "seed {seed}: {one} is {depth} m into {other}");
            }
        }
    }
    for joint in world.joints() {
        for (axis, freedom) in joint.freedoms().iter() {
            let Some(Limits { lower, upper, .. }) = freedom.limits else { continue };
            let (position, speed) = (joint.position(axis), joint.speed(axis));
            let error = position - position.clamp(lower, upper);
            assert!(error.abs() < ROUNDING, "seed {seed}: {axis:?} is at {position}");
            assert!(lower < upper || speed.abs() < 0.01, "seed {seed}: {axis:?} moves at {speed}");
        }
    }
}

#[test]
fn nothing_overlaps_and_joints_are_closed_and_stay_so() {
    scenes(1000).for_each(|scene| assert_valid(&scene));
}

#[test]
fn variants_are_valid_too() {
    for scene in scenes(300) {
        Property::ALL.iter().filter_map(|&it| scene.variant(it)).for_each(|it| assert_valid(&it));
    }
}

#[test]
fn a_crowd_touches_its_structure_and_has_floor_under_it() {
    for scene in scenes(500).filter(|scene| scene.stable) {
        let crowded = scene.variant(Property::SameCrowded).unwrap();
        let (structure, crowd) = crowded.bodies.split_at(scene.bodies.len());
        let touches = crowd.iter().flat_map(shapes_of).any(|one| {
            let mut others = structure.iter().flat_map(shapes_of);
            others.any(|other| overlaps(&one, &other, ROUNDING))
        });
        let floor = scene.ground.whole_floor().unwrap().bounds();
        let Aabb { min, max } = bounds_of(crowd);
        let is_on_floor = [min, max].iter().all(|it| floor.contains_point(it.with_y(floor.max.y)));
        assert!(touches && is_on_floor && min.y.abs() < ROUNDING, "seed {}", scene.seed);
    }
}

/// Each block must have its centre of mass between the points that it rests on, whichever way one
/// looks. Those are all on earlier blocks, or on the floor.
#[test]
fn each_block_of_a_stable_structure_is_supported_by_earlier_ones() {
    for scene in scenes(1000).filter(|scene| scene.stable && scene.bodies.len() < 100) {
        for (place, block) in scene.bodies.iter().enumerate() {
            let (shape, center) = (shapes_of(block).next().unwrap(), center_of_mass(block));
            if shape.bounds().min.y.abs() < ROUNDING {
                continue;
            }
            let below = scene.bodies[..place].iter().flat_map(shapes_of);
            let manifolds = below.map(|other| collide(&shape, &other, ROUNDING));
            let manifolds = Vec::from_iter(manifolds.filter(|it| it.normal.y < -0.99));
            for heading in 0..16 {
                let outwards = Quat::from_rotation_y(0.4 * heading as f32) * Vec3::X;
                let mut points = manifolds.iter().flat_map(|manifold| manifold.points.iter());
                let is_held = points.any(|point| (point.position - center).dot(outwards) > 0.0);
                assert!(is_held, "seed {}: block {place} tips towards {outwards}", scene.seed);
            }
        }
    }
}

#[test]
fn mass_properties_are_those_that_a_world_finds() {
    for scene in scenes(50) {
        let world = scene.build(&native()).unwrap();
        for (def, body) in scene.bodies.iter().zip(world.bodies()) {
            assert!((mass_properties(def).mass / body.mass() - 1.0).abs() < 1e-5);
            assert!(center_of_mass(def).distance(body.center_of_mass()) < ROUNDING);
        }
    }
}
