//! Remembering the triangles near a shape changes no contact.

use glam::Vec3;
use proptest::prelude::*;

use crate::collide::{Placed, Regions, TriangleCache, predict_surface, predict_surface_among};
use crate::testing::{config, solid, vector};
use crate::{Pose, Shape, math};

fn height(x: f32, z: f32) -> f32 {
    0.4 * x.sin() * (0.7 * z).cos()
}

proptest! {
    #![proptest_config(config(60))]

    /// The finest cells are too many to remember.
    #[test]
    fn a_shape_that_tumbles_over_hills_meets_the_same_regions(
        shape in solid(),
        (travel, turn) in (vector(0.06), vector(0.1)),
        cell in prop_oneof![0.06..0.3_f32, 0.3..2.0_f32],
    ) {
        let at = |line: usize| (line as f32 - 20.0) * cell;
        let heights = Vec::from_iter((0..41 * 41).map(|n| height(at(n % 41), at(n / 41))));
        let hills = Shape::heightfield(41, 41, heights, Vec3::new(40.0 * cell, 1.0, 40.0 * cell)).unwrap();
        let hills = Placed { shape: &hills, pose: Pose::IDENTITY };

        let (mut cache, mut touched) = (TriangleCache::default(), false);
        for step in (0..80).map(|step| step as f32) {
            let mut placed = Placed { shape: &shape, pose: Pose::new(travel * step, math::rotation(turn * step)) };
            // It hops, and each time lands a little into the ground.
            let Vec3 { x, z, .. } = placed.pose.position;
            let hop = 0.3 * (0.1 * step).cos().abs() - 0.05;
            placed.pose.position.y += height(x, z) + hop - placed.bounds().min.y;

            let (mut plain, mut cached) = (Regions::new(), Regions::new());
            predict_surface(&hills, &placed, travel, 0.02, &mut plain);
            predict_surface_among([&hills, &placed], &[], (travel, 0.02), Some(&mut cache), &mut cached);
            prop_assert_eq!(&cached, &plain, "at step {}", step);
            touched |= !plain.is_empty();
        }
        prop_assume!(touched);
    }
}
