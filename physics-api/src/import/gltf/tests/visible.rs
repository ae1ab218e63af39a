//! Documents without physics data.

use super::meshes::{model, plain, triangle_count};
use super::*;
use crate::BodyKind;
use crate::import::{ImportOptions, UpAxis};

fn read_with(document: &Value, options: ImportOptions) -> Scene {
    let text = document.to_string();
    Scene::from_bytes_with("test.gltf", text.as_bytes(), options, |_| unreachable!()).unwrap()
}

#[test]
fn all_that_the_scene_shows_is_one_fixed_mesh() {
    let mut document = model([
        json!({"mesh": 0, "children": [1], "scale": [2, -1, 1]}),
        json!({"mesh": 0, "translation": [5, 0, 0], "rotation": turn(Vec3::Y, 90.0)}),
        json!({"mesh": 0, "scale": [0, 0, 0]}),
        json!({"mesh": 0, "name": "In no scene"}),
    ]);
    document["scenes"] = json!([{"nodes": [0, 2]}]);
    let scene = read(&document);
    let def = &scene.bodies[0].def;
    assert_eq!((scene.bodies.len(), def.kind, triangle_count(&scene)), (1, BodyKind::Fixed, 8));
    assert_near(extent(def, 0).min, [0.0, -2.0, -1.0]);
    assert_near(extent(def, 0).max, [2.0 * (5.0 + 3.0), 0.0, 3.0]);
    assert_warns(&scene, &[]);
    assert_survives_odd_values(&document);
}

#[test]
fn options_apply_only_without_physics_data() {
    let options = ImportOptions::default().scale(2.0).up(UpAxis::Z);
    let scene = read_with(&model([json!({"mesh": 0})]), options);
    assert_near(extent(&scene.bodies[0].def, 0).max, [2.0, 6.0, 0.0]);

    let scene = read_with(&plain(), options);
    assert_eq!(scene.bodies, read(&plain()).bodies);
    assert_warns(&scene, &[("", "options are ignored")]);
}

#[test]
fn what_is_ignored_is_told_by_its_node() {
    let scene = read(&model([
        json!({"mesh": 0, "skin": 0}),
        json!({"mesh": 0, "extensions": {"MSFT_rigid_bodies": {}}}),
    ]));
    assert_warns(&scene, &[("node 0", "skin"), ("node 1", "MSFT")]);
}
