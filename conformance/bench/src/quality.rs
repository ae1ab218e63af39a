//! How well an engine did, judged from the final poses alone and so alike for all.

use std::collections::HashSet;

use physics_core::collide::{Placed, collide};
use physics_core::{Aabb, ColliderIndex, DenseIndex, Pose, Tree};
use serde::{Deserialize, Serialize};

use crate::scene::Scene;

/// Lengths are in m, and leave out the bodies that were lost.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quality {
    /// The farthest that a body moved, in a scene that starts in balance.
    pub displacement: Option<f32>,
    /// The deepest overlap.
    pub penetration: f32,
    /// The widest that a joint has opened, in a scene that has any.
    pub joint_error: Option<f32>,
    /// How many bodies left the scene's confines or went non-finite.
    pub lost: usize,
}

impl Quality {
    pub fn of(scene: &Scene, poses: &[Pose]) -> Self {
        let confines = Aabb::new(scene.confines[0], scene.confines[1]);
        let is_kept = |&body: &usize| {
            let Pose { position, rotation } = poses[body];
            scene.bodies[body].fixed || (confines.contains_point(position) && rotation.is_finite())
        };
        let kept: Vec<_> = (0..poses.len()).filter(is_kept).collect();
        let moves =
            kept.iter().map(|&body| poses[body].position.distance(scene.bodies[body].position));
        let joints = scene.joints.iter().filter(|joint| joint.bodies.iter().all(is_kept));
        Self {
            displacement: scene.balanced.then(|| moves.fold(0.0, f32::max)),
            penetration: penetration(scene, poses, &kept),
            joint_error: joints.map(|joint| scene.joint_error(joint, poses)).reduce(f32::max),
            lost: poses.len() - kept.len(),
        }
    }
}

fn penetration(scene: &Scene, poses: &[Pose], kept: &[usize]) -> f32 {
    let shapes: Vec<_> = scene.bodies.iter().map(|body| body.solid.shape()).collect();
    let placed = |body: usize| Placed { shape: &shapes[body], pose: poses[body] };
    let jointed: HashSet<_> = scene.joints.iter().map(|joint| joint.bodies).collect();
    let meet = |one: usize, other: usize| {
        !(scene.bodies[one].fixed && scene.bodies[other].fixed
            || jointed.contains(&[one, other])
            || jointed.contains(&[other, one]))
    };
    let (mut earlier, mut deepest) = (Tree::default(), 0.0_f32);
    for &body in kept {
        let bounds = placed(body).bounds();
        earlier.overlapping(&bounds, |other| {
            if meet(body, other.slot()) {
                deepest = deepest.max(-collide(&placed(body), &placed(other.slot()), 0.0).gap);
            }
        });
        earlier.insert(&bounds, ColliderIndex::from_slot(body));
    }
    deepest
}

#[cfg(test)]
mod tests {
    use physics_core::glam::Vec3;

    use super::*;
    use crate::scene::{Joint, Solid};

    #[test]
    fn each_flaw_is_measured() {
        let confines = [Vec3::splat(-10.0), Vec3::splat(10.0)];
        let mut scene = Scene { balanced: true, confines, ..Scene::default() };
        for x in [0.0, 1.0, 2.0, 5.0, 7.0] {
            scene.add_dynamic(Solid::Sphere { radius: 0.5 }, Vec3::X * x);
        }
        scene.joints.push(Joint { bodies: [1, 2], pivot: Vec3::X * 1.5 });
        let poses = [0.0, 0.875, 1.5, 11.0, f32::NAN].map(|x| Pose::from(Vec3::X * x));
        let expected = Quality {
            displacement: Some(0.5),
            penetration: 0.125,
            joint_error: Some(0.375),
            lost: 2,
        };
        assert_eq!(Quality::of(&scene, &poses), expected);
    }
}
