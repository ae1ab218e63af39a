//! The accuracy of a run. It is measured from poses alone, and so in the same way for every engine.

use std::collections::HashSet;

use physics_bench_scenes::{Scene, Solid};
use physics_core::collide::{Placed, collide};
use physics_core::{Aabb, ColliderIndex, DenseIndex, Pose, Tree};
use serde::{Deserialize, Serialize};

/// Lengths are in m, and leave out the bodies that were lost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Quality {
    /// The farthest that a body moved during the run, in a scene that starts in balance.
    pub displacement: Option<f32>,
    /// The same at the end of the run. In a scene that swings, this depends on the phase.
    pub last_displacement: Option<f32>,
    /// The deepest penetration at the end.
    pub penetration: f32,
    /// The widest that a joint opened during the run, in a scene that has any.
    pub joint_error: Option<f32>,
    /// How many bodies left the scene's bounds or went non-finite, and how many casts missed.
    pub lost: usize,
}

/// Accumulates the [`Quality`] of a run.
pub struct QualityMeter<'a> {
    scene: &'a Scene,
    quality: Quality,
}

impl<'a> QualityMeter<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        Self { scene, quality: Quality::default() }
    }

    /// Whether it needs poses during the run. Reading those of a large world evicts the engine's
    /// data from the cache.
    pub fn needs_poses(&self) -> bool {
        self.scene.balanced || !self.scene.joints.is_empty()
    }

    /// An impact opens a joint for a single step, which sampling once a turn would miss.
    pub fn needs_poses_every_step(&self) -> bool {
        !self.scene.balanced && !self.scene.joints.is_empty()
    }

    pub fn observe(&mut self, poses: &[Pose]) {
        let (scene, kept) = (self.scene, self.kept(poses));
        let moves =
            kept.iter().map(|&body| poses[body].position.distance(scene.bodies[body].position));
        let is_kept = |body: &usize| kept.binary_search(body).is_ok();
        let joints = scene.joints.iter().filter(|joint| joint.bodies.iter().all(is_kept));
        let errors = joints.map(|joint| scene.joint_error(joint, poses));
        let Quality { displacement, last_displacement, joint_error, .. } = &mut self.quality;
        *last_displacement = scene.balanced.then(|| moves.fold(0.0, f32::max));
        *displacement = last_displacement.map(|last| last.max(displacement.unwrap_or(0.0)));
        *joint_error = errors.chain(*joint_error).reduce(f32::max);
    }

    /// The quality of the whole run, which ended with these `poses`.
    pub fn verdict(mut self, poses: &[Pose]) -> Quality {
        self.observe(poses);
        let kept = self.kept(poses);
        let penetration = penetration(self.scene, poses, &kept);
        Quality { penetration, lost: poses.len() - kept.len(), ..self.quality }
    }

    fn kept(&self, poses: &[Pose]) -> Vec<usize> {
        let world_bounds = Aabb::new(self.scene.world_bounds[0], self.scene.world_bounds[1]);
        let is_kept = |&body: &usize| {
            let Pose { position, rotation } = poses[body];
            self.scene.bodies[body].fixed
                || (world_bounds.contains_point(position) && rotation.is_finite())
        };
        (0..poses.len()).filter(is_kept).collect()
    }
}

fn penetration(scene: &Scene, poses: &[Pose], kept: &[usize]) -> f32 {
    let shapes = scene.with_shapes(Solid::shape);
    let parts = Vec::from_iter(kept.iter().flat_map(|&body| {
        shapes[body].1.iter().map(move |shape| (body, Placed { shape, pose: poses[body] }))
    }));
    let jointed: HashSet<_> = scene.joints.iter().map(|joint| joint.bodies).collect();
    let meet = |one: usize, other: usize| {
        !(one == other
            || scene.bodies[one].fixed && scene.bodies[other].fixed
            || jointed.contains(&[one, other])
            || jointed.contains(&[other, one]))
    };
    let (mut earlier, mut deepest) = (Tree::default(), 0.0_f32);
    for (number, (body, placed)) in parts.iter().enumerate() {
        let bounds = placed.bounds();
        earlier.overlapping(&bounds, |other| {
            let (owner, other) = &parts[other.slot()];
            if meet(*body, *owner) {
                deepest = deepest.max(-collide(placed, other, 0.0).separation);
            }
        });
        earlier.insert(&bounds, ColliderIndex::from_slot(number));
    }
    deepest
}

#[cfg(test)]
mod tests {
    use physics_bench_scenes::{BENCHMARKS, Body, Joint};
    use physics_core::glam::Vec3;

    use super::*;

    #[test]
    fn each_flaw_is_measured() {
        let world_bounds = [Vec3::splat(-10.0), Vec3::splat(10.0)];
        let mut scene = Scene { balanced: true, world_bounds, ..Scene::default() };
        for x in [0.0, 1.0, 2.0, 5.0, 7.0] {
            scene.add_dynamic(Solid::Sphere { radius: 0.5 }, Vec3::X * x);
        }
        scene.joints.push(Joint::ball([1, 2], Vec3::X * 1.5));
        let poses = |places: [f32; 5]| places.map(|x| Pose::from(Vec3::X * x));
        let mut meter = QualityMeter::new(&scene);
        meter.observe(&poses([0.0, 1.0, 2.0, 5.0, 9.0]));
        let expected = Quality {
            displacement: Some(2.0),
            last_displacement: Some(0.5),
            penetration: 0.125,
            joint_error: Some(0.375),
            lost: 2,
        };
        assert_eq!(meter.verdict(&poses([0.0, 0.875, 1.5, 11.0, f32::NAN])), expected);
    }

    #[test]
    fn the_scenes_have_their_sizes_and_start_flawless() {
        let sizes = [
            (5050, 0),
            (10_780, 0),
            (9900, 9900 + 99 * 99),
            (4096, 0),
            (2048, 0),
            (2048, 0),
            (2800, 2600),
            (4096, 0),
            (4410, 0),
            (2560, 0),
            (50, 0),
            (3200, 0),
            (3600, 3600),
            (8400, 4000),
            (2800, 0),
            (14, 13),
            (1000, 0),
            (100, 0),
        ];
        for (benchmark, size) in BENCHMARKS.iter().zip(sizes) {
            let scene = (benchmark.build)();
            let dynamic = scene.bodies.iter().filter(|body| !body.fixed).count();
            assert_eq!((dynamic, scene.joints.len()), size, "{}", benchmark.name);
            let poses: Vec<_> = scene.bodies.iter().map(Body::pose).collect();
            let quality = QualityMeter::new(&scene).verdict(&poses);
            assert!(quality.lost == 0 && quality.penetration < 1e-5, "{}", benchmark.name);
        }
    }
}
