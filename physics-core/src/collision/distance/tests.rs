use glam::Vec3;
use proptest::prelude::*;

use super::*;
use crate::math;
use crate::testing::{config, pose, solid, spiral};

proptest! {
    #![proptest_config(config(2000))]

    /// The gap along any direction is at most the distance, and any two points are at least that
    /// far apart. So where both agree, they are right.
    #[test]
    fn the_closest_points_are_as_far_apart_as_the_gap_along_the_normal(one in solid(), other in solid(), pose in pose(1.6)) {
        let [first, second] = [&one, &other].map(|shape| shape.geometry().convex().unwrap());
        let on_second = |direction: Vec3| pose.transform_point(second.support(math::rotate(pose.rotation.conjugate(), direction)));
        let separation = |normal: Vec3| (on_second(-normal) - first.support(normal)).dot(normal);
        match closest(&first, &second, &pose) {
            Some(Closest { distance, normal, points: [from, to] }) => {
                prop_assert!((separation(normal) - distance).abs() < 1e-4);
                prop_assert!((from + normal * distance).abs_diff_eq(to, 1e-4));
                for direction in spiral(200) {
                    prop_assert!((from - first.support(direction)).dot(direction) < 1e-4);
                    prop_assert!((to - on_second(direction)).dot(direction) < 1e-4);
                }
            }
            None => prop_assert!(spiral(500).all(|normal| separation(normal) < 1e-4 - first.radius - second.radius)),
        }
    }
}
