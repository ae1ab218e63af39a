//! The generators cover all that they claim to.

use std::collections::HashSet;
use std::mem::discriminant;

use physics_api::prelude::*;

use super::scenes;
use crate::properties::scene::bounding_radius;
use crate::properties::{Family, SceneDef};

fn range(values: impl Iterator<Item = f32>) -> (f32, f32) {
    values.fold((f32::MAX, f32::MIN), |(least, most), value| (least.min(value), most.max(value)))
}

fn kinds<T: Eq + std::hash::Hash>(values: impl Iterator<Item = T>) -> usize {
    HashSet::<T>::from_iter(values).len()
}

#[test]
fn a_seed_always_gives_the_same_scene() {
    assert!(scenes(20).eq(scenes(20)));
    assert_ne!(SceneDef::generate(0).bodies, SceneDef::generate(Family::ALL.len() as u64).bodies);
}

#[test]
fn scenes_have_every_kind_of_thing_and_span_each_range() {
    let scenes = Vec::from_iter(scenes(3000));
    let bodies = || scenes.iter().flat_map(|scene| &scene.bodies);
    let parts = || bodies().flat_map(|body| &body.colliders);
    let joints = || scenes.iter().flat_map(|scene| &scene.joints);
    let floors = scenes.iter().flat_map(|scene| &scene.ground.floor);

    assert_eq!(kinds(parts().map(|part| discriminant(part.shape.geometry()))), 7);
    assert_eq!(kinds(floors.map(|floor| discriminant(floor.shape.geometry()))), 3);
    assert_eq!(kinds(scenes.iter().map(|scene| discriminant(&scene.timing))), 4);
    // Each kind with limits and without, except that a fixed joint never has any and a slider
    // always has. A gear and a rack never have any either, and a pulley always has.
    assert_eq!(kinds(joints().map(|joint| (joint.kind, joint.has_limits()))), 2 * 11 - 5);
    assert!(bodies().any(|body| body.mass.center.is_some()));
    assert!(scenes.iter().any(|scene| scene.joints.len() > scene.bodies.len()), "no loop");
    assert!(joints().any(|joint| joint.kind == JointKind::Distance && joint.first.is_none()));

    let (fewest, most) = range(scenes.iter().map(|scene| scene.bodies.len() as f32));
    assert!(fewest == 1.0 && (500.0..=1000.0).contains(&most), "{most}");
    let (smallest, largest) = range(bodies().map(|body| 2.0 * bounding_radius(body)));
    assert!(smallest <= 0.011 && largest >= 10.0, "{smallest} to {largest}");
    let (_, speed) = range(bodies().map(|body| body.linear_velocity.length()));
    let (_, spin) = range(bodies().map(|body| body.angular_velocity.length()));
    assert!((speed - 50.0).abs() < 0.01 && (spin - 30.0).abs() < 0.01, "{speed}, {spin}");
    assert_eq!(range(parts().map(|part| part.material.restitution)), (0.0, 1.0));
}
