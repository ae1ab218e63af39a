//! Where bodies and colliders end up, and how large.

use super::*;
use crate::{BodyKind, Shape};

#[test]
fn shapes_have_the_default_sizes() {
    let scene = read(&document([SPHERE, BOX, CAPSULE].map(|shape| solid(json!({}), shape))));
    let shapes: Vec<_> = scene.bodies.iter().map(|body| &body.def.colliders[0].shape).collect();
    assert_eq!(
        shapes,
        [&Shape::sphere(0.5), &Shape::cuboid(Vec3::ONE), &Shape::capsule(0.25, 0.5)]
    );
    assert!(scene.bodies.iter().all(|body| body.def.kind == BodyKind::Fixed));
}

#[test]
fn a_child_is_moved_turned_and_scaled_by_its_parent() {
    let parts =
        json!({"translation": [10, 0, 0], "rotation": turn(Vec3::Y, 90.0), "scale": [2, 2, 2]});
    let matrix = json!({"matrix": [0, 0, -2, 0,  0, 2, 0, 0,  2, 0, 0, 0,  10, 0, 0, 1]});
    for mut parent in [parts, matrix] {
        parent["children"] = json!([1]);
        let child = solid(json!({"translation": [1, 1, 0], "scale": [1, 2, 3]}), BOX);
        let body = only_body([parent, child]);
        assert_near(body.position, [10.0, 2.0, -2.0]);
        assert_near(body.rotation * Vec3::X, [0.0, 0.0, -1.0]);
        assert_near(box_size(&body, 0), [2.0, 4.0, 6.0]);
    }
}

#[test]
fn round_shapes_scale_evenly_whatever_the_signs() {
    let body = only_body([solid(json!({"scale": [-4, 4, 4]}), CAPSULE)]);
    assert_eq!(body.colliders[0].shape, Shape::capsule(1.0, 2.0));
}

#[test]
fn a_mirrored_body_is_turned_as_its_node_is() {
    let body = only_body([solid(json!({"scale": [1, -2, 3]}), BOX)]);
    assert_eq!(body.rotation, glam::Quat::IDENTITY);
    assert_near(box_size(&body, 0), [1.0, 2.0, 3.0]);
}

/// The plainest statement of what a transform means, with no splitting into pose and scale.
#[test]
fn the_corners_of_a_box_land_where_the_product_of_the_matrices_puts_them() {
    let corners =
        || (0..8).map(|bits| Vec3::from([1, 2, 4].map(|bit| (bits / bit % 2) as f32)) - 0.5);
    let signs = || corners().map(Vec3::signum);
    for (outer, inner) in signs().flat_map(|outer| signs().map(move |inner| (outer, inner))) {
        let levels = [
            (outer * 2.0, turn(Vec3::Y, 30.0), Vec3::new(1.0, 2.0, 3.0)),
            (inner * Vec3::new(1.0, 2.0, 3.0), turn(Vec3::Z, 50.0), Vec3::new(-2.0, 0.5, 1.0)),
        ];
        let [parent, child] = levels.map(|(scale, rotation, translation)| {
            let rotation = glam::Quat::from_array(rotation);
            glam::Mat4::from_scale_rotation_translation(scale, rotation, translation)
        });
        let (scale, rotation, translation) = levels[1];
        let body = only_body([
            node(json!({"matrix": parent.to_cols_array(), "children": [1]}), json!({"motion": {}})),
            solid(
                json!({"scale": scale.to_array(), "rotation": rotation, "translation": translation.to_array()}),
                BOX,
            ),
        ]);
        let pose = crate::Pose::new(body.position, body.rotation) * body.colliders[0].pose();
        for expected in corners().map(|corner| (parent * child).transform_point3(corner)) {
            let mut found =
                corners().map(|corner| pose.transform_point(corner * box_size(&body, 0)));
            assert!(found.any(|corner| corner.distance(expected) < 1e-4), "{outer} {inner}");
        }
    }
}

#[test]
fn descendants_join_the_nearest_moving_body() {
    let scene = read(&document([
        solid(json!({"name": "Wheel", "translation": [0, 0, 1]}), SPHERE),
        moving(json!({"name": "Cart", "translation": [5, 0, 0], "children": [2]}), json!({})),
        solid(json!({"name": "Mast", "translation": [0, 2, 0], "children": [3]}), CAPSULE),
        moving(json!({"translation": [0, 1, 0], "children": [0]}), json!({})),
    ]));
    let [cart, load] = &scene.bodies[..] else { panic!("{:?}", scene.bodies) };
    let names = |body: &crate::import::SceneBody| -> Vec<_> {
        body.collider_nodes.iter().map(|node| node.name.clone()).collect()
    };
    assert_eq!((cart.node.name.as_str(), load.node.name.as_str()), ("Cart", "node3"));
    assert_eq!([names(cart), names(load)], [["Cart", "Mast"], ["Wheel", "node3"]]);
    assert_near(cart.def.colliders[1].position, [0.0, 2.0, 0.0]);
    assert_near(load.def.position, [5.0, 3.0, 0.0]);
    assert_near(load.def.colliders[0].position, [0.0, 0.0, 1.0]);
}

#[test]
fn only_the_default_scene_is_read() {
    let mut document = document(["A", "B"].map(|name| solid(json!({"name": name}), BOX)));
    document["scenes"] = json!([{"nodes": [0, 0]}, {"nodes": [1.0]}]);
    assert_warns(&read(&document), &[("node 1 \"B\"", "not in the default scene")]);
    document["scene"] = json!(1);
    let names: Vec<_> = read(&document).bodies.into_iter().map(|body| body.node.name).collect();
    assert_eq!(names, ["B"]);
}

#[test]
fn nesting_may_be_of_any_depth() {
    let depth = 50_000;
    let links = (1..=depth).map(|child| json!({"children": [child], "translation": [0.001, 0, 0]}));
    assert_near(only_body(links.chain([solid(json!({}), BOX)])).position, [50.0, 0.0, 0.0]);
}

#[test]
fn what_is_approximated_or_ignored_is_said() {
    let mut document = document([
        json!({"scale": [3, 1, 1], "children": [1]}),
        solid(json!({"name": "Leaning", "rotation": turn(Vec3::Z, 45.0)}), BOX),
        solid(json!({"scale": [4, 0, 5]}), BOX),
        solid(json!({"scale": [0, 0, 0]}), BOX),
        json!({"children": [5]}),
        solid(json!({}), BOX),
        json!({"extensions": {"MSFT_rigid_bodies": {}}}),
    ]);
    document["animations"] = json!([{"channels": [{"target": {"node": 4, "path": "rotation"}}]}]);
    let scene = read(&document);
    assert_warns(
        &scene,
        &[
            ("node 1 \"Leaning\"", "sheared"),
            ("node 2", "thickened"),
            ("node 3", "scale is zero"),
            ("node 5", "animation"),
            ("node 6", "MSFT_rigid_bodies"),
        ],
    );
    assert_eq!(scene.bodies.len(), 3);
    assert!((box_size(&scene.bodies[0].def, 0).element_product() - 3.0).abs() < 1e-5);
    assert_near(box_size(&scene.bodies[1].def, 0), [4.0, 0.001, 5.0]);
    assert_near(scene.bodies[1].def.rotation * Vec3::Y, [0.0, 1.0, 0.0]);
}
