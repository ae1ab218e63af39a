//! Documents that are refused, and what the message says.

use super::*;
use crate::import::diagnostics::Diagnostics;
use crate::import::{ImportErrorKind, Node};

/// The error for a file in which a node of each name needs something that is missing.
fn unsupported(names: &[&str]) -> ImportErrorKind {
    let mut diagnostics = Diagnostics::default();
    for (index, name) in names.iter().enumerate() {
        diagnostics.unsupported(&Node::new(index, Some(name)), "cloth");
    }
    diagnostics.finish().unwrap_err()
}

#[test]
fn everything_that_is_missing_is_named_with_its_nodes() {
    let message = unsupported(&["Drum", ""]).to_string();
    assert!(message.ends_with("cloth (node 0 \"Drum\", node 1)"), "{message}");
}

#[test]
fn a_long_list_of_nodes_is_cut_in_the_message_only() {
    let error = unsupported(&[""; 20]);
    assert!(error.to_string().ends_with("node 11 and 8 more)"), "{error}");
    assert!(matches!(error, ImportErrorKind::Unsupported(all) if all[0].nodes.len() == 20));
}

#[test]
fn a_broken_node_is_named_with_the_cause() {
    let collider = |collider| node(json!({}), json!({"collider": collider}));
    let plain = |properties| solid(properties, BOX);
    let shifted = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 0, 0, 1];
    let by_rows = [1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
    let cases = [
        (solid(json!({}), 9), "node 0 refers to shape 9, but the file has 3"),
        (plain(json!({"children": [1]})), "node 0 refers to node 1"),
        (plain(json!({"children": [-1]})), "nodes[0].children[0]: -1.0 is not an index"),
        (plain(json!({"children": [0.5]})), "0.5 is not an index"),
        (plain(json!({"children": [0]})), "node 0: it is its own ancestor"),
        (plain(json!({"translation": [1, 2]})), "nodes[0].translation: invalid length 2"),
        (plain(json!({"translation": [1, "2", 3]})), "nodes[0].translation[1]: invalid type"),
        (plain(json!({"translation": [1e300, 0, 0]})), "node 0: position is [inf"),
        (plain(json!({"rotation": [0, 0, 0, 0]})), "node 0: rotation [0, 0, 0, 0] is no rotation"),
        (plain(json!({"scale": [1e9, 1, 1]})), "node 0: size is [1e9, 1, 1]"),
        (plain(json!({"scale": [1e200, 1e200, 1]})), "node 0: its transform overflows"),
        (plain(json!({"scale": [1e200, 1, 1]})), "node 0: its transform overflows"),
        (plain(json!({"matrix": by_rows})), "last row"),
        (plain(json!({"matrix": shifted, "scale": [2, 2, 2]})), "both a matrix"),
        (collider(json!({})), "missing field `geometry`"),
        (collider(json!({"geometry": {}})), "exactly one"),
        (collider(json!({"geometry": {"mesh": 0}})), "refers to mesh 0"),
        (collider(json!({"geometry": {"shape": 0}, "physicsMaterial": 0})), "physics material 0"),
        (collider(json!({"geometry": {"shape": 0}, "collisionFilter": 2})), "collision filter 2"),
        (moving(json!({}), json!({"mass": -1})), "node 0: mass is -1"),
        (moving(json!({}), json!({"mass": 1e-60})), "node 0: mass is 0"),
        (moving(json!({}), json!({"inertiaDiagonal": [1, -1, 1]})), "node 0: inertia is"),
        (moving(json!({}), json!({"gravityFactor": 1e9})), "node 0: gravity_scale is"),
        (moving(json!({}), json!({"isKinematic": "yes"})), "motion.isKinematic: invalid type"),
        (node(json!({}), json!({"trigger": {}})), "neither geometry nor nodes"),
        (json!({}), "no bodies"),
    ];
    for (node, words) in cases {
        assert_refused(document([node]).to_string(), words);
    }
}

#[test]
fn a_broken_shape_is_named_with_the_cause() {
    let cases = [
        (json!({"type": "sphere", "sphere": {"radius": 0}}), "radius is 0"),
        (json!({"type": "box", "box": {"size": [1, -1, 1]}}), "size is [1, -1, 1]"),
        (json!({"type": "capsule", "capsule": {"height": -1}}), "height is -1"),
        (json!({"type": "cylinder", "cylinder": {"radiusTop": -1}}), "radii 0.25 and -1"),
        (json!({"type": "plane", "plane": {"sizeZ": 0}}), "plane's size is 0"),
        (json!({"type": "torus"}), "\"torus\""),
    ];
    for (shape, words) in cases {
        let mut document = document([solid(json!({}), 0)]);
        shapes(&mut document)[0] = shape;
        assert_refused(document.to_string(), words);
    }
}

#[test]
fn nodes_must_form_trees() {
    let links =
        |children: &[&[usize]]| document(children.iter().map(|list| json!({"children": list})));
    assert_refused(
        links(&[&[], &[2], &[3], &[1, 0]]).to_string(),
        "node 3: it is its own ancestor",
    );
    assert_refused(
        links(&[&[2], &[2], &[]]).to_string(),
        "node 2: it is a child of node 0, and again",
    );

    let mut document = links(&[&[1], &[]]);
    document["scenes"] = json!([{"nodes": [0, 1]}]);
    assert_refused(document.to_string(), "node 1: it is both a root");
    document["scene"] = json!(1);
    assert_refused(document.to_string(), "refers to scene 1");
}

#[test]
fn numbers_that_json_lacks_are_located() {
    let text = document([solid(json!({"translation": [0, 777, 0]}), BOX)]).to_string();
    for number in ["NaN", "Infinity", "1e999", "null"] {
        assert_refused(text.replace("777", number), "nodes[0].translation[1]: ");
    }
}

#[test]
fn deeply_nested_json_does_not_overflow_the_stack() {
    let nest = "[".repeat(200_000) + &"]".repeat(200_000);
    let text = |property: &str| {
        document([solid(json!({property: 777}), BOX)]).to_string().replace("777", &nest)
    };
    assert_refused(text("children"), "nodes[0].children[0]: invalid type");
    assert_eq!(Scene::from_bytes("test.gltf", text("extras").as_bytes()).unwrap().bodies.len(), 1);
}

#[test]
fn no_single_odd_value_causes_a_panic_or_a_body_that_is_not_finite() {
    let motion = json!({
        "mass": 1, "centerOfMass": [0, 1, 0], "inertiaDiagonal": [1, 0, 1],
        "inertiaOrientation": [0, 0, 0, 1], "linearVelocity": [1, 0, 0], "angularVelocity": [1, 0, 0],
    });
    let sound = document([
        moving(json!({"children": [1], "scale": [1, 1, 1], "rotation": [0, 0, 0, 1]}), motion),
        solid(json!({"matrix": [0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 5, 0, 0, 1]}), BOX),
    ]);
    assert_survives_odd_values(&sound);
}
