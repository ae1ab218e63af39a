use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use proptest::prelude::*;

use super::*;
use crate::collide::Placed;
use crate::query::cast_ray;
use crate::testing::{config, direction, vector};
use crate::{Ray, Shape, Sweep};

fn bounds() -> impl Strategy<Value = Aabb> {
    (vector(6.0), vector(2.0)).prop_map(|(center, size)| Aabb::around(center, size.abs() + 0.01))
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn searches_match_brute_force_after_any_edits(
        edits in prop::collection::vec((0..40_u32, prop::option::weighted(0.8, bounds())), 1..200),
        region in bounds(),
        (origin, heading) in (vector(12.0), direction()),
    ) {
        let (mut tree, mut leaves) = (Tree::default(), BTreeMap::new());
        for (collider, bounds) in edits {
            match (leaves.remove(&collider), bounds) {
                (None, Some(bounds)) => {
                    leaves.insert(collider, (tree.insert(&bounds, ColliderIndex(collider)), bounds));
                }
                (Some((proxy, _)), Some(bounds)) => {
                    tree.update(proxy, &bounds);
                    leaves.insert(collider, (proxy, bounds));
                }
                (Some((proxy, _)), None) => tree.remove(proxy),
                (None, None) => {}
            }
        }
        let matching = |wanted: &dyn Fn(&Aabb) -> bool| -> BTreeSet<u32> {
            leaves.iter().filter(|(_, (_, bounds))| wanted(bounds)).map(|(&index, _)| index).collect()
        };

        let mut found = BTreeSet::new();
        tree.overlapping(&region, |collider| assert!(found.insert(collider.0)));
        prop_assert_eq!(found, matching(&|bounds| bounds.overlaps(&region)));

        let ray = Ray::new(origin, heading).max_distance(15.0);
        let mut found = BTreeSet::new();
        tree.along(&Sweep::new(ray, Vec3::ZERO), |collider| {
            assert!(found.insert(collider.0));
            f32::MAX
        });
        prop_assert_eq!(found, matching(&|bounds| {
            let (shape, center) = (Shape::cuboid(bounds.max - bounds.min), bounds.min.midpoint(bounds.max));
            bounds.contains_point(origin) || cast_ray(&ray, &Placed { shape: &shape, pose: center.into() }).is_some()
        }));
    }
}

#[test]
fn leaves_in_a_row_or_in_one_place_make_a_shallow_tree() {
    for spacing in [0.0, 1.5] {
        let mut tree = Tree::default();
        for index in 0..4096 {
            let center = Vec3::X * spacing * index as f32;
            tree.insert(&Aabb::around(center, Vec3::ONE), ColliderIndex(index));
        }
        let height = tree.node(tree.root.unwrap()).height;
        assert!(height <= 2 * 12, "height {height} at spacing {spacing}");
    }
}
