//! Shapes, in each draft's spelling.

use super::*;

fn with_shape(shape: Value) -> Value {
    let mut document = omi([block(json!({}))]);
    document["extensions"]["OMI_physics_shape"]["shapes"][0] = shape;
    document
}

/// A shape with the name of its extension, list and index in `OMI_collider`.
fn with_collider(shape: Value) -> Value {
    let mut document = omi([json!({"extensions": {"OMI_collider": {"collider": 0}}})]);
    document["extensions"] = json!({"OMI_collider": {"colliders": [shape]}});
    document
}

#[test]
fn each_shape_has_the_size_that_its_draft_gives() {
    let cases = [
        ("box", json!({}), [0.5, 0.5, 0.5]),
        ("box", json!({"size": [1, 2, 3]}), [0.5, 1.0, 1.5]),
        ("sphere", json!({}), [0.5, 0.5, 0.5]),
        ("sphere", json!({"radius": 2}), [2.0, 2.0, 2.0]),
        ("cylinder", json!({}), [0.5, 1.0, 0.5]),
        ("cylinder", json!({"radius": 2, "height": 3}), [2.0, 1.5, 2.0]),
        ("capsule", json!({}), [0.5, 1.0, 0.5]),
        // With `radius`, as Godot writes it, the height includes the ends.
        ("capsule", json!({"radius": 0.4, "height": 1.8}), [0.4, 0.9, 0.4]),
        ("capsule", json!({"radius": 0.4, "height": 0.8}), [0.4, 0.4, 0.4]),
        ("convex", json!({"mesh": 0}), [1.0, 2.0, 3.0]),
        ("hull", json!({"mesh": 0}), [1.0, 2.0, 3.0]),
        ("trimesh", json!({"mesh": 0}), [1.0, 2.0, 3.0]),
    ];
    for (kind, mut properties, corner) in cases {
        let nested = with_shape(json!({"type": kind, kind: properties}));
        properties["type"] = json!(kind);
        for document in [nested, with_shape(properties.clone()), with_collider(properties)] {
            let scene = read(&document);
            let def = &scene.bodies[0].def;
            assert_near(extent(def, 0).max, corner);
            assert_eq!(def.colliders[0].shape.geometry().has_volume(), kind != "trimesh");
            assert_warns(&scene, &[]);
        }
    }
}

#[test]
fn with_two_radii_the_height_is_between_the_ends() {
    let round = json!({"radiusBottom": 0.4, "radiusTop": 0.4, "height": 1.8});
    for (kind, top) in [("capsule", 1.3), ("cylinder", 0.9)] {
        let scene = read(&with_shape(json!({"type": kind, kind: round})));
        assert_near(extent(&scene.bodies[0].def, 0).max, [0.4, top, 0.4]);
    }
}

#[test]
fn a_shape_of_the_earlier_drafts_may_be_a_trigger() {
    for is_trigger in [false, true] {
        let scene = read(&with_collider(json!({"type": "box", "isTrigger": is_trigger})));
        assert_eq!(scene.bodies[0].def.colliders[0].sensor, is_trigger);
    }
}

#[test]
fn a_shape_that_godot_could_not_export_is_left_out() {
    let mut document = omi([block(json!({})), body(json!({}), json!({"collider": {"shape": 1}}))]);
    document["extensions"]["OMI_physics_shape"]["shapes"] =
        json!([{"type": "", "": {}}, {"type": "box"}]);
    let scene = read(&document);
    assert_eq!(scene.bodies.len(), 1);
    assert_warns(&scene, &[("node 0", "world boundary")]);
}

#[test]
fn a_broken_shape_is_named_with_the_cause() {
    for (shape, words) in [
        (json!({"type": "torus"}), "node 0: its shape's type is \"torus\""),
        (json!({"type": "trimesh", "trimesh": {"mesh": -1}}), "node 0: its trimesh has no mesh"),
        (json!({"type": "convex", "convex": {"mesh": 3}}), "node 0 refers to mesh 3"),
        (json!({"type": "capsule", "capsule": {"radius": 1, "height": -2}}), "height is -2"),
    ] {
        assert_refused(with_shape(shape).to_string(), words);
    }
}
